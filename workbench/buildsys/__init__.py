"""Kinds of project: how each is recognised, ported and built. A new kind is a package here and a line in `kinds`."""
