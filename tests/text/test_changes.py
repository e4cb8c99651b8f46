import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.cxx.tree import Tree
from workbench.model import Fix, Safety, Supply
from workbench.text.changes import Change, apply_edits, carry, compatible, moved_line, plan_changes
from workbench.text.diff import unified
from workbench.text.file import TextFile, encode
from workbench.text.rebasing import Trail

texts = st.lists(st.sampled_from(["a", "b ", "\n", "\n", "\r\n", "\t", "\udce9", "\x0c"]), max_size=80).map("".join)


@st.composite
def edited_texts(draw):
    file = TextFile("my file.cu", draw(texts))
    cuts = sorted(draw(st.lists(st.integers(0, len(file.text)), max_size=8)))
    edits = {file.edit(start, end, draw(texts)[:6]) for start, end in zip(cuts[::2], cuts[1::2], strict=False)}
    return Change(file.path, file.text, apply_edits(file.text, edits), tuple(sorted(edits)))


@given(change=edited_texts(), knows_edits=st.booleans())
@settings(max_examples=300)
def test_git_applies_every_diff_to_the_same_bytes(tmp_path, change, knows_edits):
    if change.before != change.after:
        file = tmp_path / change.path
        file.write_bytes(encode(change.before))
        patch = unified([change if knows_edits else Change(change.path, change.before, change.after)])
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=encode(patch), cwd=tmp_path, check=True)
        assert file.read_bytes() == encode(change.after)


@given(st.lists(st.sampled_from(["same", "ours", "theirs", "theirs adds", "theirs removes"]), max_size=30))
def test_a_change_carries_over_other_lines_edits(fates):
    def version(ours, theirs):
        lines = {"ours": "fixed {}\n"} if ours else {}
        if theirs:
            lines |= {"theirs": "mine {}\n", "theirs adds": "line {0}\nnew {0}\n", "theirs removes": ""}
        return "".join(lines.get(fate, "line {}\n").format(number) for number, fate in enumerate(fates))

    carried = carry(Change("a", version(False, False), version(True, False)), version(False, True))
    assert carried.after == version(True, True)


def test_a_change_is_not_carried_onto_the_same_line():
    assert carry(Change("a", "one\ntwo\n", "one\n2\n"), "one\nzwei\n") is None


def test_lines_are_followed_through_edits():
    before, after = "a\nb\nCC = nvcc\nc\n", "top\na\nb\nifeq\nCC = hipcc -x\nelse\nCC = nvcc -O\nendif\nc\n"
    assert [moved_line(line, before, after) for line in (1, 2, 3, 4)] == [2, 3, 7, 9]


def test_of_two_overlapping_fixes_the_first_is_kept():
    file = TextFile("a", "abcdef")
    first, clashing, beside = (Fix("", Safety.SAFE, (file.edit(*span, "x"),)) for span in ((0, 3), (2, 4), (3, 5)))
    assert compatible([first, clashing, beside, first]) == [first, beside]


@given(st.permutations(["#define a 1", "#define b 2", "#define c 3", "#define d 4"]), st.integers(0, 4))
def test_supplies_give_one_header_in_any_order(tmp_path, lines, split):
    header = tmp_path / "names.h"
    header.unlink(missing_ok=True)
    for batch in (lines[:split], lines[split:], lines):
        fixes = [Fix("", Safety.SAFE, supplies=(Supply("names.h", "// seed\n", line),)) for line in batch]
        for change in plan_changes(fixes, Tree(tmp_path, ())):
            header.write_text(change.after)
    assert header.read_text() == "// seed\n" + "\n".join(sorted(lines)) + "\n"


@given(st.data(), texts)
def test_edits_that_are_carried_over_others_do_what_all_would_do_at_once(data, text):
    file, trail, taken, now = TextFile("a.cu", text), Trail(), [], text
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    for number, (start, end) in enumerate(data.draw(st.lists(spans, max_size=6))):
        edit = file.edit(start, end, f"<{number}>")
        if carried := trail.carried(Fix("", Safety.SAFE, (edit,))):
            assert carried.edits[0].basis == TextFile("a.cu", now).digest
            before, now = now, apply_edits(now, carried.edits)
            trail.add([Change("a.cu", before, now, carried.edits)])
            taken.append(edit)
        else:
            assert any(start <= other.end and other.start <= end for other in taken)
    assert now == apply_edits(text, taken)
