"""Makefiles and other build files."""
