"""Small CUDA projects for `hipwb demo`."""
