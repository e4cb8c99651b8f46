"""Runs a build in a scratch copy with stand-ins for its compilers, and keeps the commands that it gives them."""
