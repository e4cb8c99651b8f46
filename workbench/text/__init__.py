"""Files, edits and diffs, with every byte kept."""
