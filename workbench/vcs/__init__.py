"""The only code that touches git: the repository, commits, their history and stored decisions."""
