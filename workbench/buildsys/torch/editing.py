"""Edits the lists of flags and libraries in a setup.py."""

import ast
import json
from collections.abc import Iterator, Sequence

from workbench.buildsys.torch.syntax import ON_ROCM, String, import_torch, nodes_for_amd, span_of
from workbench.model import Edit
from workbench.text.file import TextFile

COMPILE_FLAGS = "extra_compile_args"
LINK_FLAGS = "extra_link_args"
LIBRARIES = "libraries"


def _appending(string: String) -> ast.Call | None:
    call = string.parent
    is_append = isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "append"
    return call if is_append and isinstance(call, ast.Call) else None


def replace_item(file: TextFile, string: String, words: Sequence[str]) -> Edit | None:
    """Each word is a string of its own. None where the string is no item of a list."""
    quote = file.text[string.end]
    items = f"{quote}, {quote}".join(words)
    if isinstance(string.parent, ast.List | ast.Tuple):
        return file.edit(string.start, string.end, items)
    if len(words) > 1 and (call := _appending(string)):
        start = span_of(file, call.func)[1] - len("append")
        return file.edit(start, span_of(file, call)[1], f"extend([{quote}{items}{quote}])")
    return None


def remove_item(file: TextFile, string: String) -> Edit | None:
    """With its quotes and comma. None where the string is no item of a list."""
    if call := _appending(string):
        return file.edit(span_of(file, call.func)[1] - len("append"), span_of(file, call)[1], "extend([])")
    if not isinstance(string.parent, ast.List | ast.Tuple):
        return None
    start, end = span_of(file, string.node)
    rest = file.text[end:].lstrip(" \t")
    if rest.startswith(","):
        return file.edit(start, len(file.text) - len(rest[1:].lstrip(" \t")), "")
    before = file.text[:start].rstrip(" \t")
    is_after_another = before.endswith(",") and isinstance(string.parent, ast.List)  # a tuple of one needs its comma
    return file.edit(len(before) - 1 if is_after_another else start, end, "")


def add_to_extensions(file: TextFile, keyword: str, words: Sequence[str]) -> tuple[Edit, ...]:
    """On ROCm alone, since one script always serves both builds."""
    added = f"({json.dumps(list(words))} if {ON_ROCM} else [])"
    calls = (node for node, _ in nodes_for_amd(file) if isinstance(node, ast.Call))
    extensions = (call for call in calls if ast.unparse(call.func).endswith("CUDAExtension"))
    edits = dict.fromkeys(edit for call in extensions for edit in _add_to_call(file, call, keyword, added))
    return (*edits, *import_torch(file)) if edits else ()


def _add_to_call(file: TextFile, call: ast.Call, keyword: str, added: str) -> Iterator[Edit]:
    value = next((each.value for each in call.keywords if each.arg == keyword), None)
    if value is None:
        ends = [span_of(file, each)[1] for each in call.args] + [span_of(file, each)[1] for each in call.keywords]
        if ends and all(each.arg for each in call.keywords):  # a ** may hold the keyword already
            text = f'{{"cxx": [], "nvcc": {added}}}' if keyword == COMPILE_FLAGS else added
            yield file.edit(max(ends), max(ends), f", {keyword}={text}")
    elif listed := _nvcc_flags(file, value) if keyword == COMPILE_FLAGS else value:
        start, end = span_of(file, listed)
        if added.strip("()") not in file.text[start:end]:
            is_simple = isinstance(listed, ast.List | ast.Name | ast.BinOp)
            yield file.edit(end, end, f" + {added}" if is_simple else f") + {added}")
            if not is_simple:
                yield file.edit(start, start, "list(")


def _nvcc_flags(file: TextFile, value: ast.expr) -> ast.expr | None:
    """None for a plain list, which torch gives to the host's compiler too."""
    if isinstance(value, ast.Name):
        assignments = (node for node, _ in nodes_for_amd(file) if isinstance(node, ast.Assign))
        values = [each.value for each in assignments if ast.unparse(each.targets[0]) == value.id]
        value = values[0] if len(values) == 1 else value
    pairs = zip(value.keys, value.values, strict=True) if isinstance(value, ast.Dict) else ()
    return next((flags for key, flags in pairs if isinstance(key, ast.Constant) and key.value == "nvcc"), None)
