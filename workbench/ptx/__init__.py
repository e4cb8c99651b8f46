"""Inline PTX: reading it, and writing it in C++."""
