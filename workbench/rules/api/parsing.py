"""Lets libclang read CUDA as it stands: the whole port's headers are laid over the toolchain's, in memory."""

from collections.abc import Sequence

from workbench.catalog.headers import HIP_RUNTIME, HIPCUB, RUNTIME_HEADERS
from workbench.catalog.libraries import LIBRARIES
from workbench.compat import supplies
from workbench.compat.contents import SUPPLIED, WARP
from workbench.cxx.unit import ParsedUnit
from workbench.rules.api.context import Context
from workbench.text.changes import Change
from workbench.text.paths import GPU_SUFFIXES
from workbench.toolchain.parser import OVERLAY, Parser, why_no_parsing

_overlays: dict[object, dict[str, str]] = {}  # by the options: they outlast a saved file, as a context does not


def _overlay(context: Context) -> dict[str, str]:
    names = (name for name in context.names.values() if name.hip and context.has_name(name.hip))
    aliases = "".join(supplies.alias_line(name.cuda, name.hip or "") + "\n" for name in names)
    headers = {**RUNTIME_HEADERS, "cub/cub.cuh": HIPCUB}
    headers |= (pair for library in LIBRARIES for pair in library.headers.items())
    texts = {header: supplies.stand_in_text(header, hip) for header, hip in headers.items()}
    texts[supplies.NAMES_HEADER] = supplies.header_text(supplies.NAMES_HEADER) + aliases
    texts["implicit.h"] = supplies.stand_in_text("cuda_runtime.h", HIP_RUNTIME)
    for own in SUPPLIED:
        texts[own.file] = supplies.header_text(own.file)
        texts |= dict.fromkeys(own.stands_for, f'#include "{OVERLAY}/{own.file}"\n')
    texts["implicit.h"] += f'#include "{WARP.file}"\n'
    # libclang finds a file in memory only where the path, as it is written, needs no folder on disk.
    return {f"{OVERLAY}/{name}": text.replace('"../', f'"{OVERLAY}/') for name, text in texts.items()}


def parse(
    path: str,
    context: Context,
    more_flags: Sequence[str] = (),
    changes: Sequence[Change] = (),
    *,
    is_precompiled: bool = False,
) -> ParsedUnit | None:
    """As if the changes were made. None where the toolchain's headers are out of reach.

    With precompiled headers it is several times as fast, but errors inside the bodies of their templates are missed.
    """
    if context.toolchain is None or why_no_parsing(context.toolchain):
        return None
    has_runtime = path.endswith(GPU_SUFFIXES) or (is_precompiled and _includes_runtime(path, context))
    overlay = {str(context.tree.root / change.path): change.after or "" for change in changes}
    overlay |= _overlays.get(context.options) or _overlays.setdefault(context.options, _overlay(context))
    flags = [*context.flags.flags(path).words, *more_flags]
    first = f"{OVERLAY}/implicit.h" if has_runtime else None
    parser = Parser(context.toolchain, context.targets[0], flags, overlay, first, is_precompiled)
    return ParsedUnit(path, context.tree, parser)


def _includes_runtime(path: str, context: Context) -> bool:
    includes = (each for source in context.visible_from(path) for each in context.outside_includes(source))
    return any(RUNTIME_HEADERS.get(each.header, each.header) == HIP_RUNTIME for each in includes)
