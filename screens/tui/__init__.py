"""The Textual app: screens, the panes on them, and the flows that keys start."""
