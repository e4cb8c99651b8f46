"""Errors that a person can act on."""


class WorkbenchError(Exception):
    """Unusable input. The message is one line: the cause, then the way out."""


class StaleFixError(WorkbenchError):
    """A file changed after its fix was computed."""


class UncommittedEditsError(WorkbenchError):
    """A fix touches files with uncommitted edits, and nobody has agreed to that yet."""

    def __init__(self, paths: list[str]) -> None:
        more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        super().__init__(
            f"there are uncommitted edits in {paths[0]}{more}: commit or stash them, "
            "or pass --allow-dirty to commit only the fix"
        )
        self.paths = paths
