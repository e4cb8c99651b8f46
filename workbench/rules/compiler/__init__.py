"""The compiler's limits and faults, and what a GPU target lacks."""
