"""Which findings are still open, in what order, and which of them are the same as earlier ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from workbench.model import Finding, Fix, Impact, Location
from workbench.rules.registry import all_rules
from workbench.source.changes import is_supplied
from workbench.source.tree import Tree
from workbench.vcs.decisions import Decision
from workbench.vcs.repository import name_of


def still_open(findings: Iterable[Finding], tree: Tree) -> list[Finding]:
    """What matters most comes first. A dual port settles a name for every file at once, without changing any."""

    @cache
    def is_in_place(fix: Fix) -> bool:
        return all(is_supplied(supply, tree.get(supply.path)) for supply in fix.supplies)

    ranks = {name: (rule.mechanical, rule.order, name) for name, rule in all_rules().items()}
    impacts = list(Impact)
    found = (each for each in findings if each.fix is None or each.fix.edits or not is_in_place(each.fix))
    return sorted(
        found, key=lambda each: (impacts.index(each.impact), ranks[each.rule or ""], _place_key(each.location))
    )


def as_disputes(disputed: Mapping[str, Sequence[Decision]], findings: Iterable[Finding]) -> list[Finding]:
    """One whose fix was committed is no longer found, so it is described from the records."""
    found = {finding.id: finding for finding in findings if finding.id in disputed}
    listed = []
    for finding_id, records in disputed.items():
        sides = "; ".join(
            f"{name_of(each.author)} {each.kind}ed it{f' ({each.text})' * bool(each.text)}" for each in records
        )
        about = max((each.about for each in records), key=len) or f"finding {finding_id}"
        way_out = "Accept or reject it once more to settle that. Rejecting does not revert a commit: undo that too."
        finding = found.get(finding_id) or Finding(None, Impact.NOTE, None, about, "", id=finding_id)
        listed.append(
            replace(
                finding,
                message=f"{finding.message}: {sides}",
                explanation=f"{way_out}\n\n{finding.explanation}".strip(),
            )
        )
    return listed


def successors(earlier: Sequence[Finding], findings: Iterable[Finding]) -> list[Finding]:
    """What has become of findings after other fixes, which may have settled them, or changed their lines and ids."""
    now = {finding.id: finding for finding in findings if finding.fix}
    kept = [with_same_fix(each, now[each.id]) or now[each.id] for each in earlier if each.id in now]
    lost = {_likeness(each) for each in earlier if each.id not in now}
    ids = {each.id for each in earlier}
    return kept + [each for each in now.values() if lost and each.id not in ids and _likeness(each) in lost]


def _place_key(location: Location | None) -> tuple[str, int, int]:
    return (location.path, location.line, location.column) if location else ("", 0, 0)


def with_same_fix(earlier: Finding, now: Finding | None) -> Finding | None:
    """`now`, with the fix that makes the edits that `earlier`'s made, wherever they have moved."""

    def essence(fix: Fix) -> tuple[object, ...]:
        return fix.safety, fix.supplies, [(edit.path, edit.end - edit.start, edit.text) for edit in fix.edits]

    if now is None or earlier.fix is None:
        return None
    same = (fix for fix in now.choices if essence(fix) == essence(earlier.fix))
    fix = next(same, None)
    return replace(now, fix=fix) if fix else None


def _likeness(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.location and finding.location.path, finding.message, finding.is_safe
