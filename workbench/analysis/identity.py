"""Finding ids that survive edits elsewhere in a file, and the port's own renames."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from workbench.catalog.names import in_hip_spelling
from workbench.cxx.tree import Tree
from workbench.model import Finding
from workbench.text.file import TextFile, digest

ID_BYTES = 6
_FUNCTION = re.compile(r"\b(\w++)\s*\(")
_SPACES = " \t\r\f\v"
_NO_SPACES = str.maketrans("", "", _SPACES)


def make_id(*parts: object) -> str:
    return digest("\0".join(map(str, parts)), ID_BYTES)


def _functions_of(lines: Iterable[str]) -> Iterator[str]:
    """For each line, a guess from the indentation. One that is not indented is in none."""
    function = ""
    for line in lines:
        if line[:1] in " \t":
            yield function
            continue
        may_be_head = "(" in line and not (line[0] in "#/" or line.rstrip(_SPACES).endswith(";"))
        if may_be_head and (head := _FUNCTION.search(line)):
            function = head[1]
        yield ""


def _anchors(file: TextFile, wanted: set[int]) -> dict[int, tuple[str, str, int]]:
    """Each wanted line as: its function, its text, and how many lines like it come before it there.

    Renamed lines count too, or accepting one of two equal lines would hand its id to the other.
    """
    lines = file.text[file.start :].split("\n", max(wanted))[: max(wanted)]
    functions = list(_functions_of(lines))
    relevant = {functions[number - 1] for number in wanted if 0 < number <= len(lines)}
    indexes = [index for index, function in enumerate(functions) if function in relevant]
    texts = in_hip_spelling("\n".join([lines[index] for index in indexes])).translate(_NO_SPACES).split("\n")
    anchors = {}
    earlier: dict[tuple[str, str], int] = {}
    for index, text in zip(indexes, texts, strict=False):
        key = (functions[index], text)
        earlier[key] = earlier.get(key, -1) + 1
        if index + 1 in wanted:
            anchors[index + 1] = (*key, earlier[key])
    return anchors


def with_ids(findings: Iterable[Finding], tree: Tree) -> list[Finding]:
    by_path = defaultdict(list)
    for finding in findings:
        if finding.location:
            by_path[finding.location.path].append((finding.location.line, finding))
    identified = []
    for path, found in by_path.items():
        anchors = _anchors(tree.get(path) or TextFile(path, ""), {line for line, _ in found})
        repeats: dict[tuple[object, ...], int] = {}
        for line, finding in found:
            key = (finding.rule, path, anchors.get(line), finding.subject)
            repeat = repeats[key] = repeats.get(key, -1) + 1
            identified.append(finding.with_id(make_id(*key, repeat)))
    return identified
