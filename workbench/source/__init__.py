"""A repository's files as text: tokens, #if conditions, includes, edits and diffs."""
