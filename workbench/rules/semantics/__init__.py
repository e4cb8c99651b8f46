"""Code that hipcc accepts, and reads otherwise than nvcc does."""
