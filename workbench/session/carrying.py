"""Which fixes stay right after other commits, so that their files need not be analysed again."""

import re
from collections.abc import Sequence
from dataclasses import replace

from workbench.analysis.registry import all_rules
from workbench.analysis.scanner import Scanner
from workbench.catalog.names import in_hip_spelling
from workbench.cxx.conditions import is_unconditional
from workbench.cxx.tree import Tree
from workbench.model import Edit, Finding, Fix
from workbench.text.changes import Change, are_current, each_once, paths_of
from workbench.text.paths import SOURCE_SUFFIXES, is_compat, is_translator
from workbench.text.rebasing import Trail

Chosen = list[tuple[Finding, Fix]]  # each with its fix, as that applies to the files now

_NEW_INCLUDE = re.compile(r'(?P<line>#include ["<](?P<header>[^\n">]+)[">]\r?\n)(?:\r?\n)?')


def is_renaming(findings: Sequence[Finding]) -> bool:
    rules = all_rules()
    return all(name in rules and rules[name].mechanical for name in {each.rule for each in findings})


def fixes_of(findings: Sequence[Finding]) -> list[Fix]:
    return each_once(finding.fix for finding in findings if finding.fix)


def places_of(findings: Sequence[Finding]) -> set[str]:
    """Their files, and those that their fixes change."""
    return {each.location.path for each in findings if each.location} | paths_of(fixes_of(findings))


class Carrier:
    """Follows a run of commits. Every `tree` has the files as those so far have left them."""

    def __init__(self, scanner: Scanner | None) -> None:
        self.changed: set[str] = set()
        self._reworked: set[str] = set()  # by more than renames and includes, which change no type
        self._scanner = scanner
        self._trail = Trail()

    def add(self, chosen: Chosen, changes: Sequence[Change], tree: Tree) -> None:
        self._trail.add(changes)
        self.changed.update(each.path for each in changes)
        if not is_renaming([finding for finding, _ in chosen]):
            reworking = (fix for fix in each_once(fix for _, fix in chosen) if not _is_about_headers(fix, tree))
            self._reworked |= paths_of(reworking)

    def carry(self, findings: Sequence[Finding], tree: Tree) -> tuple[Chosen, list[Finding]]:
        """The findings of one rule whose fixes still hold, and those that must be found again."""
        moved = {id(fix): self._moved(fix, tree) for fix in fixes_of(findings)}
        chosen = [(each, fix) for each in findings if (fix := moved.get(id(each.fix)))]
        if not are_current(filter(None, moved.values()), tree):  # a git hook may have formatted a file
            chosen = [(each, fix) for each, fix in chosen if are_current([fix], tree)]
        if self.changed and not is_renaming(findings):
            doubted = [(each, fix) for each, fix in chosen if each.log_lines or not _is_about_headers(fix, tree)]
            if doubted and not self._are_unaffected(doubted):
                dropped = {id(each) for each, _ in doubted}
                chosen = [each for each in chosen if id(each[0]) not in dropped]
        kept = {id(each) for each, _ in chosen}
        return chosen, [each for each in findings if each.fix and id(each) not in kept]

    def _are_unaffected(self, chosen: Chosen) -> bool:
        findings = [each for each, _ in chosen]
        if self._scanner is None or any(each.log_lines for each in findings):
            return False
        if not self._scanner.rests_on(places := places_of(findings), self.changed):
            return True
        # libclang reads CUDA and HIP alike. A fix that writes one of CUDA's names would miss its renaming, though.
        from_tokens = {each.id for report in self._scanner.reports()[0] for each in report.findings}
        written = " ".join(edit.text for fix in fixes_of(findings) for edit in fix.edits)
        is_by_types = from_tokens.isdisjoint(each.id for each in findings) and in_hip_spelling(written) == written
        return is_by_types and not self._scanner.rests_on(places, self._reworked)

    def _moved(self, fix: Fix, tree: Tree) -> Fix | None:
        """None where one of its edits meets a change."""
        moved = self._trail.carried(fix, goes_first=lambda edit: _new_include(edit) is not None)
        if moved is None or moved is fix or not any(map(_new_include, moved.edits)):
            return moved
        return replace(moved, edits=tuple(filter(None, (_beside_other_includes(each, tree) for each in moved.edits))))


def _new_include(edit: Edit) -> re.Match[str] | None:
    return _NEW_INCLUDE.fullmatch(edit.text) if edit.start == edit.end else None


def _is_about_headers(fix: Fix, tree: Tree) -> bool:
    """Whether it only provides headers, includes them, or changes which one an include names."""

    def is_in_include(edit: Edit) -> bool:
        source = tree.get(edit.path) if edit.path.endswith(SOURCE_SUFFIXES) else None
        directive = source.directive_at(edit.start) if source and source.digest == edit.basis else None
        return directive is not None and directive.keyword == "include" and edit.start < edit.end <= directive.end

    are_headers = all(is_compat(each.path) and not is_translator(each.path) for each in fix.supplies)
    return are_headers and all(_new_include(each) or is_in_include(each) for each in fix.edits)


def _beside_other_includes(edit: Edit, tree: Tree) -> Edit | None:
    """An earlier commit may have added the same include, or another one with the empty line that goes below it."""
    if not ((new := _new_include(edit)) and (source := tree.get(edit.path)) and source.digest == edit.basis):
        return edit
    if any(each.header == new["header"] and is_unconditional(source, each.start) for each in source.includes):
        return None
    return replace(edit, text=new["line"]) if source.text.startswith("#include", edit.start) else edit
