"""The port's own textures, for whatever an AMD GPU's refuse."""

import re
from dataclasses import replace

from workbench.model import Fix
from workbench.rules.api.context import Context
from workbench.rules.api.providing import has_header, provide_header
from workbench.text.paths import SOURCE_SUFFIXES, is_compat
from workbench.toolkit.contents import PLAIN_TEXTURES

_OF_TEXTURES = re.compile(
    r"\b(?:tex[123C]\w*|surf[123]D\w+|(?:cuda|hip|cu)\w*(?:Tex(?:ture)?Object|Array|Memcpy3D|FilterMode|ResourceDesc)\w*)\b"
)
_BEYOND_PLAIN_TEXTURES = re.compile(
    r"\b(?:tex[123]D(?:Layered)?(?:Lod|Grad|gather)|texCubemap\w*|surf[123]D\w+|texture\s*<|cu(?:Tex|Array)\w+"
    r"|(?:cuda|hip)(?:\w*Mipmapped\w*|Graphics\w*Array|ArrayGet\w+|GetChannelDesc|GetTextureObject\w+|Memcpy\w*ArrayToArray"
    r"|Memcpy(?:To|From|2DFrom)ArrayAsync))\b"
)


def serve_from_plain_memory(context: Context) -> Fix | None:
    """For every file at once: a handle of the port's must never reach one of HIP's functions, or the reverse."""
    sources = context.sources(
        path for path in context.tree.under(context.scope, SOURCE_SUFFIXES) if not is_compat(path)
    )
    users = [each for each in sources if _OF_TEXTURES.search(each.code)]
    if not users or any(_BEYOND_PLAIN_TEXTURES.search(each.code) or each.path.endswith(".c") for each in users):
        return None
    fixes = [
        provide_header(each, PLAIN_TEXTURES, context) for each in users if not has_header(each, PLAIN_TEXTURES, context)
    ]
    return replace(fixes[0], edits=tuple(edit for each in fixes for edit in each.edits)) if fixes else None
