"""Accepts, rejections, claims and notes: append-only records under `refs/hipwb/`, out of the pull request's sight.

Each record is one file, named after its content, so two histories merge by taking every file of both.
"""

import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum

from workbench.model import Finding
from workbench.text.file import digest
from workbench.vcs.command import nul_separated
from workbench.vcs.references import commit_tree
from workbench.vcs.repository import Entry, Repository

REFERENCE = "refs/hipwb/decisions"
FORMAT = 1


class Kind(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    REOPEN = "reopen"
    NOTE = "note"
    CLAIM = "claim"
    RELEASE = "release"


_VERDICTS = (Kind.ACCEPT, Kind.REJECT, Kind.REOPEN)


@dataclass(frozen=True)
class Decision:
    kind: str
    findings: Sequence[str]
    text: str
    author: str
    time: int  # seconds since 1970
    sequence: int  # above that of every record known when it was made, since clocks differ
    head: str  # the commit that was checked out
    # The records on its findings that it overrules. Without the list, it overrules all with a lower sequence.
    overrules: Sequence[str] | None = None
    about: str = ""  # its first finding, for when that is no longer found
    undoes_rejection: bool = False  # a reopening by undo, which redo can take back


@dataclass(frozen=True)
class Discussion:
    """What people have said of one finding."""

    owners: list[str]
    notes: list[Decision]
    rejection: Decision | None


def described(findings: Sequence[Finding]) -> str:
    return f"{findings[0].location}: {findings[0].message}" if len(findings) == 1 else ""


def entries_at(repository: Repository, revision: str | None) -> dict[str, Entry]:
    """Whatever is there, folders too: a later release may have put it there."""
    rows = (row.split("\t", 1) for row in nul_separated(repository.git("ls-tree", "-z", revision))) if revision else ()
    return {name: (" ".join(words.split()[:2]), words.split()[2]) for words, name in rows}


class Decisions:
    """All records, as they stood when this was made."""

    def __init__(self, repository: Repository, earlier: "Decisions | None" = None) -> None:
        self._repository = repository
        self.tip = repository.resolve(REFERENCE)
        self._entries = entries_at(repository, self.tip)
        self._named: dict[str, Decision] = {
            name: record for name, record in (earlier._named if earlier else {}).items() if name in self._entries
        }
        new = [name for name in self._entries if name not in self._named]
        for name, text in zip(new, repository.read_objects(self._entries[name][1] for name in new), strict=True):
            if record := _parse(text or ""):
                self._named[name] = record
        self.unreadable = [name for name in self._entries if name not in self._named]
        order = sorted(self._named, key=lambda name: (self._named[name].sequence, self._named[name].time, name))
        self.records = [self._named[name] for name in order]
        self.notes: dict[str, list[Decision]] = defaultdict(list)
        # By finding, the records that nothing has overruled: several, where they were made apart.
        self._verdicts: dict[str, list[str]] = {}
        self._claims: dict[str, list[str]] = {}
        for name, record in zip(order, self.records, strict=True):
            self._take_in(name, record)
        ever_rejected = (
            finding for record in self.records if record.kind == Kind.REJECT for finding in record.findings
        )
        standing = {finding: [self._named[name] for name in self._verdicts[finding]] for finding in ever_rejected}
        kinds = {finding: {record.kind for record in records} for finding, records in standing.items()}
        self.rejected = {finding: standing[finding][-1] for finding in kinds if kinds[finding] == {Kind.REJECT}}
        self.disputed = {each: standing[each] for each in kinds if Kind.REJECT in kinds[each] and len(kinds[each]) > 1}

    def _take_in(self, name: str, record: Decision) -> None:
        if record.kind == Kind.NOTE:
            for finding in record.findings:
                self.notes[finding].append(record)
        elif (table := self._table(record.kind)) is not None:
            overruled = record.overrules
            for finding in record.findings:
                earlier = table.get(finding) if overruled is not None else None
                table[finding] = (
                    [*(each for each in earlier if each not in (overruled or ())), name] if earlier else [name]
                )

    def _table(self, kind: str) -> dict[str, list[str]] | None:
        return self._verdicts if kind in _VERDICTS else self._claims if kind in (Kind.CLAIM, Kind.RELEASE) else None

    def current(self) -> "Decisions":
        return self if self._repository.resolve(REFERENCE) == self.tip else Decisions(self._repository, self)

    def owners(self, finding: str) -> list[str]:
        records = (self._named[name] for name in self._claims.get(finding, ()))
        return list(dict.fromkeys(record.author for record in records if record.kind == Kind.CLAIM))

    def discussion(self, finding: str) -> Discussion:
        return Discussion(self.owners(finding), self.notes.get(finding, []), self.rejected.get(finding))

    def last_rejection(self) -> Decision | None:
        return max(self.rejected.values(), key=lambda record: record.sequence, default=None)

    def last_undone_rejection(self) -> tuple[Decision, Decision] | None:
        """The reopening, if nothing has overruled it, and the rejection."""
        for name, record in sorted(self._named.items(), key=lambda pair: -pair[1].sequence):
            if record.undoes_rejection and all(self._verdicts.get(each) == [name] for each in record.findings):
                overruled = (self._named.get(each) for each in record.overrules or ())
                if rejection := next((each for each in overruled if each and each.kind == Kind.REJECT), None):
                    return record, rejection
        return None

    def commits_accepting(self, findings: list[str]) -> list[str]:
        """Those that were made for these findings, newest first. A commit's trailers list only the first of many."""
        accepts = (record for record in reversed(self.records) if record.kind == Kind.ACCEPT)
        return [record.head for record in accepts if findings and list(record.findings[: len(findings)]) == findings]

    def accepted_in(self, commit: str) -> list[str]:
        accepts = (record for record in self.records if record.kind == Kind.ACCEPT and record.head == commit)
        return [finding for record in accepts for finding in record.findings]

    def with_record(
        self, kind: Kind, findings: Sequence[str], text: str = "", about: str = "", *, undoes_rejection: bool = False
    ) -> "Decisions":
        """Stores one more record, and returns the decisions as they then stand."""
        return self._with_records(kind, [(self._repository.head(), findings, about)], text, undoes_rejection)

    def with_accepts(self, by_commit: Mapping[str, Sequence[Finding]]) -> "Decisions":
        subjects = [(commit, [each.id for each in found], described(found)) for commit, found in by_commit.items()]
        return self._with_records(Kind.ACCEPT, subjects, "", undoes_rejection=False)

    def _with_records(
        self, kind: Kind, subjects: Sequence[tuple[str, Sequence[str], str]], text: str, undoes_rejection: bool
    ) -> "Decisions":
        """One for each commit, with its findings' ids and their description."""
        repository = self._repository
        with repository.locked():
            now = self.current()
            first = max((record.sequence for record in now.records), default=0) + 1
            table, contents = now._table(kind) or {}, []
            for sequence, (head, findings, about) in enumerate(subjects, first):
                overruled = sorted({name for finding in findings for name in table.get(finding, ())})
                made = (repository.author, int(time.time()), sequence, head)
                record = Decision(kind, list(findings), text, *made, overruled, about, undoes_rejection)
                contents.append(json.dumps({"format": FORMAT, **vars(record)}, indent=1) + "\n")
            blobs = zip(contents, repository.store_blobs(contents), strict=True)
            entries = now._entries | {f"{digest(content)}.json": ("100644 blob", blob) for content, blob in blobs}
            commit_tree(
                repository, REFERENCE, entries, [now.tip] if now.tip else [], f"Record a decision: {kind}", now.tip
            )
            return Decisions(repository, now)


def _parse(text: str) -> Decision | None:
    try:
        stored = json.loads(text)
        record = Decision(**{field.name: stored[field.name] for field in fields(Decision) if field.name in stored})
        texts = (
            record.kind,
            record.text,
            record.author,
            record.head,
            record.about,
            *record.findings,
            *(record.overrules or ()),
        )
        well_typed = all(isinstance(value, str) for value in texts) and isinstance(record.sequence + record.time, int)
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return record if well_typed and stored.get("format") == FORMAT else None
