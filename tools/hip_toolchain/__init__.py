"""Assembles toolchains from the headers of HIP 6.2 or 7.1 and clang 20."""
