"""C++ that nvcc accepts and clang does not."""
