"""Turns a port that carries a translator into the few lines that its project needs."""
