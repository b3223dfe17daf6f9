"""Everything that Numba compiles. Kernels allocate nothing and check nothing: their callers do."""
