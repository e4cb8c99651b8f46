"""A setup.py as Python's tree and as strings, with their places in the text."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from workbench.model import Edit
from workbench.text.file import TextFile, Word, decode, encode

ON_ROCM = "torch.version.hip"
_OPENING_QUOTE = re.compile(r"[A-Za-z]*(\"{3}|'{3}|[\"'])")
_WORD = re.compile(r"\S+")


class String(NamedTuple):
    node: ast.expr
    parent: ast.AST
    start: int  # inside the quotes
    end: int
    words: tuple[Word, ...]


@dataclass(frozen=True)
class Rewrite:
    """Of something in the script that ROCm's build stumbles over. Without edits, it needs a person."""

    start: int
    message: str
    subject: str
    edits: tuple[Edit, ...] = ()
    look_at: tuple[str, ...] = ()


def _parse(file: TextFile) -> ast.Module:
    return ast.parse(encode(file.text).replace(b"\xef\xbb\xbf", b"", 1).decode("latin-1").encode("ascii", "replace"))


def parse_script(file: TextFile) -> ast.Module:
    """Raises SyntaxError."""
    return file.derive(_parse)


def span_of(file: TextFile, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
    """Python counts columns in bytes."""
    ends = ((node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0))
    start, end = (file.line_span(line)[0] + len(decode(encode(file.line(line))[:column])) for line, column in ends)
    return start, end


def mentions_rocm(node: ast.expr) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(hip|rocm)", ast.unparse(node)))


def import_torch(file: TextFile) -> tuple[Edit, ...]:
    """For `ON_ROCM`, unless the script imports it already."""
    imports = [node for node in parse_script(file).body if isinstance(node, ast.Import | ast.ImportFrom)]
    if any(ast.unparse(node) == "import torch" for node in imports):
        return ()
    first = next((node for node in imports if "torch" in ast.unparse(node)), None)
    line = first.lineno if first else (imports[-1].end_lineno or 0) + 1 if imports else 1
    return (file.insert_lines(file.line_span(line)[0], "import torch\n"),)


def nodes_for_amd(file: TextFile) -> list[tuple[ast.AST, ast.AST]]:
    """Each with its parent, outside the branches that ROCm does not take. A script that is no Python 3 has none."""
    try:
        return list(_walk(parse_script(file)))
    except SyntaxError:
        return []


def _walk(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    children: list[ast.AST] = [] if isinstance(parent, ast.JoinedStr) else list(ast.iter_child_nodes(parent))
    if isinstance(parent, ast.If | ast.IfExp) and (test := ast.unparse(parent.test)) in (ON_ROCM, f"not {ON_ROCM}"):
        taken = parent.body if test == ON_ROCM else parent.orelse
        children = [*taken] if isinstance(taken, list) else [taken]
    for child in children:
        yield child, parent
        yield from _walk(child)


def strings_of(file: TextFile) -> list[String]:
    """Those that the AMD build may use, which leaves out docstrings."""
    found = []
    for node, parent in nodes_for_amd(file):
        if isinstance(node, ast.Constant | ast.JoinedStr) and not isinstance(parent, ast.Expr):
            start, end = span_of(file, node)
            if quote := _OPENING_QUOTE.match(file.text, start, end):
                start, end = quote.end(), end - len(quote[1])
                words = tuple(Word(word[0], *word.span()) for word in _WORD.finditer(file.text, start, end))
                found.append(String(node, parent, start, end, words))
    return found
