"""The widgets. Each draws only its visible lines, so that size costs nothing."""
