"""Keeps nvcc's flags in a setup.py from torch's ROCm build, which hands them to hipcc as they are."""

import ast
import json
from collections.abc import Iterator, Sequence
from itertools import groupby

from workbench.buildsys import nvcc_flags
from workbench.buildsys.torch.syntax import ON_ROCM, Rewrite, mentions_rocm, parse_script, span_of
from workbench.model import Edit
from workbench.text.file import TextFile


def guard_flags(file: TextFile) -> Iterator[Rewrite]:
    return _rewrites(file, parse_script(file))


def _refusal(start: int, flags: list[str], edits: Sequence[Edit], look_at: list[str]) -> Rewrite:
    written = " ".join(flag.partition("$")[0] for flag in flags)
    return Rewrite(start, f"hipcc refuses {written}", written, tuple(edits), tuple(look_at))


def _word(node: ast.expr) -> str:
    """What is computed stays as a word that is no flag."""
    first = (
        node.values[0]
        if isinstance(node, ast.JoinedStr) and node.values
        else node.left
        if isinstance(node, ast.BinOp)
        else node
    )
    text = first.value if isinstance(first, ast.Constant) and isinstance(first.value, str) else ""
    return text if first is node and text else f"{text}${node.lineno}_{node.col_offset}"


def _appended(node: ast.AST) -> ast.expr | None:
    call = node.value if isinstance(node, ast.Expr) else None
    is_append = isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "append"
    return call.args[0] if is_append and isinstance(call, ast.Call) and len(call.args) == 1 else None


def _rewrites(file: TextFile, node: ast.AST) -> Iterator[Rewrite]:
    if isinstance(node, ast.If | ast.IfExp) and mentions_rocm(node.test):
        return
    if isinstance(node, ast.List):
        yield from _in_list(file, node)
    for _, children in ast.iter_fields(node):
        listed = children if isinstance(children, list) else [children]
        for is_append, run in groupby(listed, key=lambda child: _appended(child) is not None):
            if is_append:
                yield from _in_appends(file, list(run))
            else:
                yield from (each for child in run if isinstance(child, ast.AST) for each in _rewrites(file, child))


def _translated(items: list[ast.expr]) -> tuple[list[str], list[str], list[str]]:
    words = [_word(item) for item in items]
    for_hip, translations = nvcc_flags.translate_all(words, for_nvcc=False)
    for_hip += [nvcc_flags.SEPARATE_COMPILATION] * any(each.separate for each in translations)
    return words, for_hip, [each.look_at for each in translations if each.look_at]


def _in_list(file: TextFile, node: ast.List) -> Iterator[Rewrite]:
    words, for_hip, look_at = _translated(node.elts)
    if words == for_hip:
        return
    start, end = span_of(file, node)
    written = {word: file.text[slice(*span_of(file, item))] for word, item in zip(words, node.elts, strict=True)}
    listed = ", ".join(written.get(word) or json.dumps(word) for word in for_hip)
    edits = file.edit(start, start, f"([{listed}] if {ON_ROCM} else "), file.edit(end, end, ")")
    yield _refusal(start, [word for word in words if word not in for_hip], edits, look_at)


def _in_appends(file: TextFile, statements: list[ast.stmt]) -> Iterator[Rewrite]:
    words, for_hip, look_at = _translated([item for each in statements if (item := _appended(each))])
    refused = [(word, each) for word, each in zip(words, statements, strict=True) if word not in for_hip]
    edits = []
    for _, run in groupby(enumerate(refused), key=lambda pair: statements.index(pair[1][1]) - pair[0]):
        spans = [span_of(file, statement) for _, (_, statement) in run]
        start, end = spans[0][0], spans[-1][1]
        indent = file.text[file.line_span(file.location(start).line)[0] : start]
        step = "\t" if "\t" in indent else "    "
        if not indent.strip():
            edits.append(
                file.edit(start, end, f"if not {ON_ROCM}:\n{indent}{file.text[start:end]}".replace("\n", f"\n{step}"))
            )
    if edits:
        lost = [f"The AMD build also goes without {word}." for word in for_hip if word not in words]
        yield _refusal(edits[0].start, [word for word, _ in refused], edits, look_at + lost)
