"""Code, diffs and findings as styled text. Nothing here is a widget, and nothing is read as markup."""
