"""CUDA on HIP. The workbench installs all of it for itself, and a port gets the parts that it uses."""
