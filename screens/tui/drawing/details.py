"""What the detail pane says of a finding, a group or a commit."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from screens.tui.drawing.diff import diff_lines
from screens.tui.drawing.lines import BLANK, MARKS, Line, plain, prose, wrapped
from screens.words import count, fix_kind
from workbench.analysis.registry import all_rules
from workbench.errors import StaleFixError, WorkbenchError
from workbench.model import Finding, Fix
from workbench.port import Port
from workbench.text.diff import CONTEXT_LINES
from workbench.text.paths import is_compat
from workbench.vcs.history import PortCommit
from workbench.vcs.identity import name_of

_TALLIED = {"safe": "safe", "review": "to review", "manual": "with no fix"}
_WORDS = {"safe": "Safe fix", "review": "Review"}
_MAX_PREVIEWED_FILES = 20
_UNCONFIRMED = "Unconfirmed: the source suggests this, but the compiled code has not shown it."
_ROOM_FOR_ALL = 22  # rows; in a lower pane a diff has less context


def _around(diff: list[Line], remarks: list[Line], height: int) -> list[Line]:
    """Remarks go above the diff only where they leave it most of the pane."""
    return remarks + diff if len(remarks) <= height // 5 or not diff else joined(diff, remarks)


def fix_lines(
    port: Port, finding: Finding, fix: Fix, diff: list[Line], width: int, height: int, lead: str = ""
) -> list[Line]:
    remarks = prose(fix.look_at, width, "yellow") if fix.look_at else []
    mark, colour = MARKS[fix.safety]
    heading = wrapped(
        Text.assemble((f"{lead}{mark} {_WORDS[fix.safety]}: ", f"bold {colour}"), plain(fix.title)), width
    )
    if verdict := port.verdict(finding, fix):
        heading += prose(str(verdict), width, "red" if verdict.is_worse else "green" if verdict.comparison else "dim")
    elif check := port.proof(fix):
        remarks += prose(check, width, "dim")
    return heading + _around(diff, remarks, height)


def preview_lines(port: Port, findings: Sequence[Finding], width: int, height: int) -> list[Line]:
    try:
        changes = sorted(port.preview(findings), key=lambda change: is_compat(change.path))  # the user's own first
    except StaleFixError:
        return prose("The file has changed. Recomputing the fix…", width, "dim")
    except WorkbenchError as error:
        return prose(f"Cannot be committed: {error}.", width, "red")
    edited = [change.path for change in changes if change.path in port.edited_files]
    remark = (
        prose(f"Your uncommitted edits in {', '.join(edited[:3])} stay out of the commit.", width, "yellow")
        if edited
        else []
    )
    return remark + diff_lines(changes, width, CONTEXT_LINES if height >= _ROOM_FOR_ALL else 1)


def joined(*sections: list[Line]) -> list[Line]:
    return [line for section in sections if section for line in (BLANK, *section)][1:]


def decision_lines(port: Port, finding: Finding, width: int) -> list[Line]:
    discussion = port.discussion(finding)
    records = [("Note from", note) for note in discussion.notes]
    if rejection := discussion.rejection:
        records.insert(0, ("Rejected (r reopens) by", rejection))
    texts = [f"Claimed by {name_of(owner)}" for owner in discussion.owners]
    texts += (f"{what} {name_of(record.author)}: {record.text or 'no reason given'}" for what, record in records)
    return [line for text in texts for line in prose(text, width, "cyan")]


def place_lines(finding: Finding, width: int, heading: str = "Places") -> list[Line]:
    lines = prose(f"{heading} (] and [ visit them)", width, "bold") if finding.related else []
    for related in finding.related:
        text = Text.assemble(
            "→ ", plain(str(related.location), "underline bright_blue"), " ", plain(related.message[:300])
        )
        lines += wrapped(text, width, related.location, indent=2)
    return lines


def finding_lines(port: Port, finding: Finding, width: int, height: int) -> list[Line]:
    head = prose(finding.message[:1000], width, "bold")
    head += prose(_UNCONFIRMED, width, "dim") if finding.is_unconfirmed else []
    why = prose(finding.explanation or "No rule knows this error. Press e to edit the line.", width)
    is_fixed = (build := port.latest_build()) is not None and finding.id in build.fixed
    if finding.fix:
        fix = fix_lines(port, finding, finding.fix, preview_lines(port, [finding], width, height), width, height)
        fix += prose("There are other choices: t shows them.", width, "dim") if finding.alternatives else []
    elif is_fixed:
        fix = prose("✓ Its fix is committed. Press b to build again.", width, "green")
    else:
        fix = prose("○ No automatic fix: e edits the line, r rejects.", width, "dim") if finding.explanation else []
    middle = (fix, why) if finding.fix or is_fixed else (why, fix)
    footer = prose(" · ".join(filter(None, [finding.rule, finding.impact, finding.id])), width, "dim")
    return joined(head, decision_lines(port, finding, width), *middle, place_lines(finding, width), footer)


def group_lines(port: Port, title: str, findings: Sequence[Finding], width: int, height: int) -> list[Line]:
    if len(findings) == 1:
        return finding_lines(port, findings[0], width, height)
    kinds = Counter(map(fix_kind, findings))
    files = {finding.location.path for finding in findings if finding.location}
    tally = Text("  ").join(
        Text(f"{MARKS[kind][0]} {kinds[kind]:,} {_TALLIED[kind]}", MARKS[kind][1]) for kind in MARKS if kinds[kind]
    )
    head = prose(title, width, "bold") + wrapped(tally + f"  in {count(len(files), 'file')}", width)
    rules = {finding.rule for finding in findings}
    rule = all_rules().get(rules.pop() or "") if len(rules) == 1 else None
    why = prose(rule.explanation, width) if rule else []
    if findings[0].log_lines:
        why = prose("n goes to each of them, and t opens them one at a time.", width)
    fixable = [finding for finding in findings if finding.fix and not port.is_rejected(finding)]
    cautions = dict.fromkeys(finding.fix.look_at for finding in fixable if finding.fix and finding.fix.look_at)
    remarks = [line for caution in list(cautions)[:5] for line in prose(caution, width, "yellow")]
    first = set(sorted(files)[:_MAX_PREVIEWED_FILES])
    shown = [
        each for each in fixable if not (each.location and each.fix and each.fix.edits) or each.location.path in first
    ]
    if len(shown) < len(fixable):
        remarks += prose(f"This is the diff of the first {len(first)} files. Enter lists them all.", width, "dim")
    return joined(head, _around(preview_lines(port, shown, width, height), remarks, height), why)


def commit_lines(port: Port, commit: PortCommit, width: int) -> list[Line]:
    state = ", since reverted" if commit.is_reverted else "" if commit.reverts else " · u reverts it"
    head = prose(commit.subject, width, "bold") + prose(
        f"{commit.id[:10]} by {commit.author}, {commit.date}{state}", width, "dim"
    )
    return joined(head, diff_lines(port.changes_of(commit), width))
