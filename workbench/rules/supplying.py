"""Fixes that give the AMD build one of the port's own headers."""

import posixpath

from workbench.compat import supplies
from workbench.model import Fix, Safety
from workbench.rules.context import Context
from workbench.rules.editing import add_include_at_top
from workbench.source.tokens import SourceFile


def supply_header(source: SourceFile, header: str, what: str, context: Context) -> Fix | None:
    """None where the file includes it already. A dual port includes it from the names' header, and edits no source."""
    folder, title = context.compat_folder(source.path), f"Supply {what} to the AMD build"
    if not context.renames_in_place(source):
        return Fix(
            title, Safety.SAFE, supplies=(supplies.own_header(folder, header), supplies.included(folder, header))
        )
    relative = posixpath.relpath(posixpath.join(folder, header), posixpath.dirname(source.path) or ".")
    if any(include.header == relative for include in source.includes):
        return None
    edit = add_include_at_top(source, relative, quoted=True)
    return Fix(title, Safety.SAFE, (edit,), (supplies.own_header(folder, header),))
