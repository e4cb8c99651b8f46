"""What is kept in files, outside git's history: records that apps share, the user's answers, and caches."""
