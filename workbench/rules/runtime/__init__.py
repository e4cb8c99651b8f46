"""The CUDA runtime's headers, names and calls."""
