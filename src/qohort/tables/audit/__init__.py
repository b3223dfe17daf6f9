"""The traps that inflate results: identifiers, leaks, related rows and odd values."""
