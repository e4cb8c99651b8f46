"""Patterns for the errors that several rules answer."""

import re

from workbench.rules.api.build_error import BuildError

MISSING_HEADER = r"'(.+)' file not found|(\S+): No such file"
UNDECLARED_NAME = (
    r"(?:undeclared identifier|type name|incomplete type) '(?:struct |enum )?(\w+)"
    r"|(\w+)\W (?:was not declared|does not name)"
)
HOST_FROM_DEVICE = re.compile(r"call to __host__ function from __(?:device|global)__")
MISSING_CMAKE_PACKAGE = re.compile(r"provided by\s+\"([\w-]+)\"|Could NOT find (\w+)")
MISSING_COMPILER = re.compile(r"(\S*(?:nvcc|hipcc)): command not found")
UNKNOWN_FLAG = re.compile(
    r"(?:unknown argument|unsupported option|unrecognized command.line option|[Uu]nknown option"
    r"|language not recognized|unknown warning option)"
    r"\W+?['‘]([^'’]+)['’]|no such file or directory: '((?:arch=)?(?:compute|sm)_[^']+)'"
)
UNKNOWN_TARGET = re.compile(
    r"(?:invalid target ID|[Uu]nsupported (?:\w+ )?gpu architecture|cannot find ROCm device library for"
    r"|unknown target CPU"
    r"|not a recognized processor|invalid AMDGPU target)\W+((?:gfx|sm_|compute_)\w+|native)"
)


def runtime_call_on_device(error: BuildError) -> str | None:
    """The function of HIP's runtime that device code calls. A launch is such a call too."""
    called = re.search(
        r"(reference to __host__ function|no matching function for call to) '(_*hip[A-Z]\w*)", error.message
    )
    is_on_device = called and ("__host__" in called[1] or HOST_FROM_DEVICE.search(error.diagnostic.full_text))
    return called[2] if called and is_on_device else None


def nvcc_word(error: BuildError) -> str | None:
    """What a build file that is still written for nvcc would have, if that caused the error."""
    missing = MISSING_COMPILER.fullmatch(error.message)
    if error.is_from("nvcc") or (missing and missing[1].endswith("nvcc")):
        return "nvcc"
    if target := UNKNOWN_TARGET.search(error.message):
        return None if target[1].startswith("gfx") else "arch"
    flag = UNKNOWN_FLAG.search(error.message)
    return (flag[1] or flag[2]).partition("=")[0] if flag else None
