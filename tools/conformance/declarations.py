"""What nvcc's main headers declare. Only names and types are read."""

import ctypes
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from clang import cindex

HEADERS = ("cuda_runtime.h", "cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuComplex.h")
INCLUDES = "".join(f"#include <{header}>\n" for header in HEADERS)

_SKIP_BODIES_AND_KEEP_GOING = 0x40 | 0x200
_CLANG_OPTIONS = ("-x", "cuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-std=c++17", "-ferror-limit=0")
# The Python bindings lack some kinds of cursor, so they go by libclang's numbers.
_STRUCT, _FUNCTION, _PARAMETER, _LINKAGE, _CONSTRUCTOR, _CONVERSION, _TEMPLATE, _DEVICE = 2, 8, 10, 23, 24, 26, 30, 413
_ENUM = 5
_INTERNAL = re.compile(r"__cuda|__internal|__u128|__assert|operator (?:new|delete)|\w+_ptsz")
# What a template is called with.
_TEMPLATE_ARGUMENTS = {"tex": "float4", "surf": "float4", "atomic": "longlong2"}


@dataclass(frozen=True)
class Function:
    name: str  # for a conversion, `static_cast<Type>`
    parameters: tuple[str, ...]
    result: str
    header: str

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


def preprocessed(source: str) -> Any:
    """libclang's tree of what nvcc's preprocessor makes of it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.cu").write_text(source)
        subprocess.run(["nvcc", "-arch=sm_90", "-E", "all.cu", "-o", "all.ii"], cwd=folder, check=True)
        return cindex.Index.create().parse(f"{folder}/all.ii", _CLANG_OPTIONS, options=_SKIP_BODIES_AND_KEEP_GOING)


def header_of(cursor: Any) -> str:
    """Empty for one that is not the toolkit's."""
    ask, name = cindex.conf.lib.clang_getPresumedLocation, cindex._CXString()
    ask.argtypes = [cindex.SourceLocation, *[ctypes.c_void_p] * 3]
    ask(cursor.location, ctypes.byref(name), None, None)
    path = cindex._CXString.from_result(name)
    return Path(path).name if "/bin/../" in path else ""


def top_level(cursor: Any) -> Iterator[Any]:
    for child in cursor.get_children():
        yield from top_level(child) if child._kind_id == _LINKAGE else [child]


def _spelled(type: Any) -> str:
    """A constant that is passed by reference is as good as a value."""
    text = re.sub(r"(?:__)?restrict\b|(?<=\*)const|\b(?:struct|enum|std::) ?", "", type.spelling).strip()
    return text.removeprefix("const ").removesuffix(" &") if re.fullmatch(r"const [^*]*", text) else text


def _function(cursor: Any, owner: str = "") -> Function | None:
    children = list(cursor.get_children())
    if not any(each._kind_id == _DEVICE for each in children) or _INTERNAL.match(name := cursor.spelling):
        return None
    parameters = tuple(_spelled(each.type) for each in children if each._kind_id == _PARAMETER)
    result, header = _spelled(cursor.result_type), header_of(cursor)
    if cursor._kind_id == _CONSTRUCTOR:
        is_conversion = parameters and parameters[0].rstrip("& ") != owner
        return Function(owner, parameters, owner, header) if is_conversion else None
    if cursor._kind_id == _CONVERSION:
        return Function(f"static_cast<{result}>", (owner,), result, header)
    if cursor._kind_id == _TEMPLATE:
        argument = next((type for start, type in _TEMPLATE_ARGUMENTS.items() if name.startswith(start)), "")
        typed = tuple(re.sub(r"\b_?T\b", argument, each) for each in parameters)
        name += f"<{argument}>" * (typed == parameters)
        return Function(name, typed, "auto", header) if argument else None
    # The headers that end in .hpp hold the definitions, and their helpers.
    return Function(name, parameters, result, header) if header.endswith(".h") else None


@cache
def device_functions() -> list[Function]:
    found: list[Function | None] = []
    for cursor in (each for each in top_level(preprocessed(INCLUDES).cursor) if header_of(each)):
        if cursor._kind_id in (_FUNCTION, _TEMPLATE):
            found.append(_function(cursor))
        elif cursor._kind_id == _STRUCT and re.match(r"__half|__nv_(?:bfloat|fp8)", cursor.spelling):
            members = (each for each in cursor.get_children() if each._kind_id in (_CONSTRUCTOR, _CONVERSION))
            found += (_function(each, cursor.spelling) for each in members)
    return list({str(each): each for each in found if each}.values())


def host_names() -> set[str]:
    """The functions, types and enumerators of the runtime's and the driver's headers."""
    names = set()
    for cursor in (each for each in top_level(preprocessed("#include <cuda.h>\n").cursor) if header_of(each)):
        children = list(cursor.get_children())
        is_for_host = header_of(cursor) != "cuda_device_runtime_api.h"
        names |= {each.spelling for each in (cursor, *children * (cursor._kind_id == _ENUM)) if is_for_host}
    return {name for name in names if re.fullmatch(r"(?:cu(?:da)?[A-Z]|CU)\w+", name)}
