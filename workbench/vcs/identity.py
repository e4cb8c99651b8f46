"""People's names, as git writes them: `Name <address>`."""

import os
import re

from workbench.errors import WorkbenchError


def act_as(person: str) -> None:
    """`Name` or `Name <address>`, for all that this process commits and records."""
    parts = re.fullmatch(r"\s*([^<>\x00-\x1f]*[^<>\s\x00-\x1f])\s*(?:<([^<>\s]+)>)?\s*", person)
    if parts is None:
        raise WorkbenchError(f"--as takes 'Name' or 'Name <address>', not {person!r}")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": parts[1]} | ({f"GIT_{role}_EMAIL": parts[2]} if parts[2] else {}))


def name_of(author: str) -> str:
    return author.partition(" <")[0]
