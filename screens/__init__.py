"""All that talks to a person: the command line (`cli`) and the Textual app (`tui`)."""
