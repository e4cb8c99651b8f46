"""Patterns for the errors that several rules answer."""

import re

MISSING_HEADER = r"'(.+)' file not found|(\S+): No such file"
UNDECLARED_NAME = (
    r"(?:undeclared identifier|type name|incomplete type) '(?:struct |enum )?(\w+)"
    r"|(\w+)\W (?:was not declared|does not name)"
)
MISSING_CMAKE_PACKAGE = re.compile(r"provided by\s+\"([\w-]+)\"|Could NOT find (\w+)")
