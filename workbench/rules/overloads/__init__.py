"""Overloads, operators and conversions that resolve differently, or not at all, with HIP's headers."""
