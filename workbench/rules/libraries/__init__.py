"""CUDA's libraries and their ROCm counterparts."""
