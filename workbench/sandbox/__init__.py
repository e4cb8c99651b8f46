"""The one way to copy a repository and run something in it, confined to folders of ours."""
