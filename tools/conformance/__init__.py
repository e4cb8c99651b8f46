"""Enumerates what nvcc declares, and compares what HIP computes for it with what an NVIDIA GPU did."""
