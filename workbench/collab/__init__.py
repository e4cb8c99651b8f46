"""Working with others: decisions, claims, presence, and syncing with a remote."""
