"""Turns the IR that hipcc made for a GPU into IR for the host, one named pass for each step."""
