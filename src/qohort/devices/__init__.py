"""Where a fitted quantum model runs: with shots, on a simulated or real device, or in other software."""
