"""A build's log: its lines, one reader for each tool, and the place in the repository that an error means."""
