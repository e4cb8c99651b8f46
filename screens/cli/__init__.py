"""The `hipwb` command."""
