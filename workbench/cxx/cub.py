"""A file's use of CUB and hipCUB."""

import re

from workbench.catalog.headers import is_cub_header
from workbench.cxx.conditions import branches_around
from workbench.cxx.preprocessor import Preprocessor
from workbench.cxx.tokens import Include, SourceFile

CUB_NAMESPACE = re.compile(r"cub(?<![\w$]cub)(?:(?=\s*::)|(?<=namespace cub)(?=\s*;))")


def cub_includes(source: SourceFile, preprocessor: Preprocessor) -> list[Include]:
    """Of CUB or hipCUB, in the AMD build."""
    return [each for each in preprocessor.outside_includes(source) if each.header.startswith(("cub/", "hipcub/"))]


def is_half_renamed(header: str) -> bool:
    """CUB's headers end in .cuh, and hipCUB's in .hpp."""
    return is_cub_header(header) == header.endswith(".hpp") or header in ("hipcub/cub.hpp", "cub/hipcub.cuh")


def is_mixed(source: SourceFile, preprocessor: Preprocessor) -> bool:
    includes = cub_includes(source, preprocessor)
    # Includes in different branches are a project's own switch between the two.
    kinds = {(is_cub_header(each.header), *branches_around(source, each.start)) for each in includes}
    if any(is_half_renamed(each.header) for each in includes) or any(
        (not kind[0], *kind[1:]) in kinds for kind in kinds
    ):
        return True
    if kinds == {(True,)}:
        return re.search(r"\bhipcub\s*::", source.code) is not None
    return (
        kinds == {(False,)} and CUB_NAMESPACE.search(source.code) is not None and not has_own_cub(source, preprocessor)
    )


def has_own_cub(source: SourceFile, preprocessor: Preprocessor) -> bool:
    """A vendored CUB, an alias of hipCUB, or something else of that name."""
    visible = preprocessor.visible_from(source.path)
    return any(re.search(r"\bnamespace\s+cub\s*[{=]|#\s*define\s+cub\b", other.code) for other in visible)
