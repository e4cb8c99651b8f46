"""Parses a file with libclang, with its flags and the toolkit's headers."""

import re
from collections.abc import Sequence

from workbench.catalog.headers import HIP_RUNTIME, RUNTIME_HEADERS
from workbench.cxx.unit import ParsedUnit
from workbench.rules.api.context import Context
from workbench.storage.cache import writable_user_cache
from workbench.text.changes import Change
from workbench.text.paths import GPU_SUFFIXES
from workbench.toolchain.parser import Parser, why_no_parsing
from workbench.toolkit.installation import IMPLICIT_HEADER, installed

_GPU_SYNTAX = re.compile(r"<<<|\b__global__\b")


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
    has_runtime = is_gpu_source(path, context) or (is_precompiled and _includes_runtime(path, context))
    toolkit = installed(context.toolchain, writable_user_cache(), context.policy.names)
    texts = {change.path: change.after or "" for change in changes}
    texts |= toolkit.in_place_of_ports([*context.tree.compat_files, *texts], context.tree.text_of, str(toolkit.include))
    unsaved = {str(context.tree.root / path): text for path, text in texts.items()}
    flags = [*context.flags.flags(path).words, *more_flags]
    first = IMPLICIT_HEADER if has_runtime else None
    parser = Parser(context.toolchain, context.targets[0], flags, toolkit.include, unsaved, first, is_precompiled)
    return ParsedUnit(path, context.tree, parser)


def is_gpu_source(path: str, context: Context) -> bool:
    """By its name, or by what only a GPU compiler can read: a build may give a C++ file to nvcc."""
    source = None if path.endswith(GPU_SUFFIXES) else context.tree.get(path)
    return source is None or (source.has_any("<<<", "__global__") and _GPU_SYNTAX.search(source.statements) is not None)


def _includes_runtime(path: str, context: Context) -> bool:
    includes = (each for source in context.visible_from(path) for each in context.preprocessor.outside_includes(source))
    return any(RUNTIME_HEADERS.get(each.header, each.header) == HIP_RUNTIME for each in includes)
