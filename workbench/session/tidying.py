"""Makes a fix's new lines read as a person's: one conditional for neighbours, in the project's own format."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path

from workbench.cxx.conditions import MENTIONS_AMD, Branch, branches_of
from workbench.cxx.tokens import SourceFile
from workbench.cxx.tree import Tree
from workbench.model import Edit
from workbench.text.changes import Change, apply_edits, replacements
from workbench.text.file import TextFile, decode, encode, split_lines
from workbench.text.paths import SOURCE_SUFFIXES, folders_above, is_compat, join

_FORMAT_FILES = (".clang-format", "_clang-format")
_SECONDS_TO_FORMAT = 20


def has_format(tree: Tree, path: str) -> bool:
    return any(join(folder, name) in tree.paths for folder in folders_above(path) for name in _FORMAT_FILES)


def tidied(changes: Sequence[Change], tree: Tree) -> list[Change]:
    return [_tidied(each, tree) for each in changes]


def _tidied(change: Change, tree: Tree) -> Change:
    path, before, after = change.path, change.before, change.after
    if before is None or after is None or is_compat(path) or not path.endswith(SOURCE_SUFFIXES):
        return change
    if sum("#endif" in each.text for each in change.edits) > 1:
        after = joined(SourceFile(path, after), _new_offsets(change.edits))
    if has_format(tree, path):
        after = _formatted(tree.root / path, before, after)
    return change if after == change.after else Change(path, before, after, _edits(TextFile(path, before), after))


def _new_offsets(edits: Sequence[Edit]) -> list[range]:
    """Where their texts stand once they are made."""
    shifts = accumulate((len(each.text) - (each.end - each.start) for each in edits), initial=0)
    return [range(each.start + by, each.start + by + len(each.text)) for each, by in zip(edits, shifts, strict=False)]


def _edits(file: TextFile, after: str) -> tuple[Edit, ...]:
    starts = [0, *accumulate(map(len, old := split_lines(file.text)))]
    changed = replacements(old, split_lines(after))
    return tuple(Edit(file.path, starts[start], starts[end], "".join(new), file.digest) for start, end, new in changed)


def _conditionals(source: SourceFile, new: Sequence[range]) -> Iterator[list[Branch]]:
    """The new ones that test for AMD's build, each as its branches."""
    chains: dict[int, list[Branch]] = {}
    for branch in branches_of(source):
        chains[branch.closing.start] = [*chains.pop(branch.opening.start, []), branch]
    for chain in sorted(chains.values(), key=lambda each: each[0].opening.start):
        directives = [*(each.opening for each in chain), chain[-1].closing]
        is_plain = [each.keyword for each in directives[1:-1]] in ([], ["else"])
        is_new = all(
            any(each.start in span and each.end - 1 in span for span in new) for each in directives[:: len(chain)]
        )
        if is_plain and is_new and MENTIONS_AMD.search(chain[0].condition):
            yield chain


def joined(source: SourceFile, new: Sequence[range]) -> str:
    """Conditionals with the same test become one, where only comments and empty lines part them."""
    text, runs = source.text, list[list[list[Branch]]]()
    for chain in _conditionals(source, new):
        last = runs[-1][-1] if runs else []
        is_alike = [each.condition for each in last] == [each.condition for each in chain]
        if (
            is_alike
            and last[-1].closing.end <= chain[0].opening.start
            and not source.code[last[-1].closing.end : chain[0].opening.start].strip()
        ):
            runs[-1].append(chain)
        else:
            runs.append([chain])
    edits = []
    for run in (each for each in runs if each[1:]):
        # What parted them stays with the project's own lines, which are in the last branch.
        gaps = [*(text[one[-1].closing.end : other[0].opening.start] for one, other in pairwise(run)), ""]
        pieces = []
        for at, branch in enumerate(run[0]):
            pieces.append(text[branch.opening.start : branch.opening.end])
            for chain, gap in zip(run, gaps, strict=True):
                pieces += [text[chain[at].opening.end : chain[at].closing.start], gap * (branch is run[0][-1])]
        edits.append(Edit(source.path, run[0][0].opening.start, run[-1][-1].closing.start, "".join(pieces), ""))
    return apply_edits(text, edits)


@lru_cache(maxsize=256)
def _formatted(file: Path, before: str, after: str) -> str:
    """Only the lines that differ. Without clang-format, or where it refuses the project's settings, they stay."""
    lines, written, shift = split_lines(after), set[int](), 0
    for start, end, new in replacements(split_lines(before), lines):
        written.update(range(start + shift, start + shift + len(new)))
        shift += len(new) - (end - start)
    if not (written and (program := shutil.which("clang-format"))):
        return after
    # A suffix that it does not know would be taken for C++ anyway, but .h could be taken for Objective-C.
    words = [program, f"--assume-filename={file.with_suffix('.cpp')}", "--sort-includes=false"]
    try:
        ranges = (f"--lines={each + 1}:{each + 1}" for each in sorted(written))
        done = subprocess.run(
            [*words, *ranges], input=encode(after), capture_output=True, check=True, timeout=_SECONDS_TO_FORMAT
        )
    except (subprocess.SubprocessError, OSError):
        return after
    for start, end, new in reversed(replacements(lines, split_lines(decode(done.stdout)))):
        is_only_space = re.sub(r"[\s\\]", "", "".join(lines[start:end])) == re.sub(r"[\s\\]", "", "".join(new))
        if start < end and written.issuperset(range(start, end)) and is_only_space:
            lines[start:end] = new
    return "".join(lines)
