"""What nvcc's main headers declare. Only names and types are read."""

import ctypes
import os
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
_ENUM, _METHOD = 5, 21
_CLASSES = (_STRUCT, 4, 31)  # with classes, and templates of either
_NAMED = (*_CLASSES, _FUNCTION, _METHOD, _TEMPLATE)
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


def toolkit_folder() -> Path:
    """nvcc's include folder."""
    said = subprocess.run(["nvcc", "-M", "-x", "cu", os.devnull], capture_output=True, text=True, check=True).stdout
    return Path(re.findall(r"(\S+)/cuda_runtime\.h", said)[0]).resolve()


def macros() -> set[str]:
    """Those for programs to use: the headers' own guards and helpers are left out."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.cu").write_text(f"#include <cuda.h>\n#include <math_constants.h>\n{INCLUDES}")
        command = ["nvcc", "-arch=sm_90", "-E", "-Xcompiler", "-dD", "all.cu"]
        text = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    names, is_nvidias = set[str](), False
    for file, directive, name in re.findall(r'(?m)^# \d+ "(.*?)"|^#(define|undef) (\w+)', text):
        is_nvidias = "/bin/../" in file and "/nv/" not in file if file else is_nvidias
        names = names - {name} if directive == "undef" else names | {name} if name and is_nvidias else names
    return {
        name
        for name in names
        if re.fullmatch(r"(?:cu|CU)\w+|__[a-z_]+[a-z]__", name) and not name.endswith(("_h__", "_H_"))
    }


def device_properties() -> list[str]:
    struct = next(each for each in top_level(preprocessed("").cursor) if each.spelling == "cudaDeviceProp")
    return [each.spelling for each in struct.get_children() if each.spelling != "reserved"]


def group_names() -> set[str]:
    """The types and functions of cooperative groups, and their public methods."""
    headers = ("", "/reduce", "/scan", "/memcpy_async")
    tree = preprocessed("".join(f"#include <cooperative_groups{each}.h>\n" for each in headers))
    scopes = [each for each in tree.cursor.get_children() if each.spelling == "cooperative_groups"]
    names = set()
    for scope in scopes:
        for each in scope.get_children():
            if each.spelling == "__v1" or (each.is_definition() and each._kind_id in _CLASSES):
                scopes.append(each)
            if each._kind_id in _NAMED and each.access_specifier.name in ("PUBLIC", "INVALID"):
                names.add(each.spelling)
    return {name for name in names if re.fullmatch(r"[a-z]\w+", name)}
