"""Finding ids that survive edits elsewhere in a file, and the port's own renames."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from workbench.catalog.names import in_hip_spelling
from workbench.cxx.tree import Tree
from workbench.model import Finding
from workbench.text.file import TextFile, digest

ID_BYTES = 6
_FUNCTION = re.compile(r"\b(\w++)\s*\(")
_NO_SPACES = str.maketrans("", "", " \t\r\f\v")


def make_id(*parts: object) -> str:
    return digest("\0".join(map(str, parts)), ID_BYTES)


def _anchors(file: TextFile, wanted: set[int]) -> dict[int, tuple[str, str, int]]:
    """Each wanted line as: its function, its text, and how many lines like it come before it there.

    Renamed lines count too, or accepting one of two equal lines would hand its id to the other.
    """
    text = file.text[file.start :]
    lines, as_written = in_hip_spelling(text).translate(_NO_SPACES).split("\n"), text.split("\n")
    texts = {lines[number - 1] for number in wanted if number <= len(lines)}
    anchors, function = {}, ""
    earlier: dict[tuple[str, str], int] = {}
    for number, (line, written) in enumerate(zip(lines, as_written, strict=True), 1):
        is_indented = written[:1] in " \t"
        if not (is_indented or written[0] in "#/" or line.endswith(";")) and (head := _FUNCTION.search(written)):
            function = head[1]
        if line in texts:
            key = (function if is_indented else "", line)
            earlier[key] = earlier.get(key, -1) + 1
            anchors[number] = (*key, earlier[key])
    return anchors


def with_ids(findings: Iterable[Finding], tree: Tree) -> list[Finding]:
    by_path = defaultdict(list)
    for finding in findings:
        if finding.location:
            by_path[finding.location.path].append((finding.location.line, finding))
    identified = []
    for path, found in by_path.items():
        anchors = _anchors(tree.get(path) or TextFile(path, ""), {line for line, _ in found})
        repeats: Counter[tuple[object, ...]] = Counter()
        for line, finding in found:
            key = (finding.rule, path, anchors.get(line), finding.subject)
            identified.append(finding.with_id(make_id(*key, repeats[key])))
            repeats[key] += 1
    return identified
