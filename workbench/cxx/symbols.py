"""The names that linkers and code generators print."""

import re


def demangle(symbol: str) -> str:
    """Anything that is not a mangled name comes back as it is."""
    import cxxfilt  # slow to import, and a scan does not need it

    try:
        return str(cxxfilt.demangle(symbol.removesuffix(".kd")))
    except (cxxfilt.Error, UnicodeError):
        return symbol


def without_template_arguments(name: str) -> str:
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return name


def bare_name(symbol: str) -> str:
    """`sum` of `void ops::sum<float>(float*)`."""
    text = demangle(symbol).replace("(anonymous namespace)", "").replace("__device_stub__", "")
    names = re.findall(r"\w+", without_template_arguments(text).partition("(")[0])
    return names[-1] if names else ""


def kernel_name(symbol: str) -> str:
    """`ops::sum<float>` of `void ops::sum<float>(float*)`."""
    text, depth = demangle(symbol).removeprefix("void "), 0
    for at in reversed(range(len(text))) if text.endswith(")") else ():
        depth += (text[at] == ")") - (text[at] == "(")
        if depth == 0:
            return text[:at].rpartition("::type ")[2] if text.startswith("std::enable_if<") else text[:at]
    return text
