"""CUDA's names and headers, their HIP counterparts, and advice where there is none."""
