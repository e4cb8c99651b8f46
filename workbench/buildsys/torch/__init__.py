"""Torch extensions. Torch renames copies of their sources when it builds, so a port does only the rest."""
