"""How many wrong kernels `hipwb scan` finds, and how many of its findings are right."""
