"""Programs that generate parts of the project. They are not installed."""
