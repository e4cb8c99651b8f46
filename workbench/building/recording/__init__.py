"""Runs a build in a scratch copy with wrappers for its compilers, and keeps the commands that it gives them."""
