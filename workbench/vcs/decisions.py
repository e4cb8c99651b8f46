"""Rejections and notes: append-only records under `refs/hipwb/`, out of the pull request's sight.

Each record is one file, named after its content, so two histories merge by taking every file of both.
"""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from enum import StrEnum

from filelock import FileLock

from workbench.source.text import digest
from workbench.vcs.repository import Repository

REFERENCE = "refs/hipwb/decisions"
FORMAT = 1


class Kind(StrEnum):
    REJECT = "reject"
    REOPEN = "reopen"
    NOTE = "note"


@dataclass(frozen=True)
class Decision:
    kind: str
    findings: Sequence[str]
    text: str
    author: str
    time: int  # seconds since 1970
    sequence: int  # above that of every record known when it was made, since clocks differ
    head: str  # the commit that was checked out


class Decisions:
    """All records, as they stood when this was made."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._tip = repository.resolve(REFERENCE)
        self._entries = repository.committed_entries(REFERENCE) if self._tip else {}
        self.unreadable: list[str] = []
        self.records: list[Decision] = []
        texts = repository.read_objects(blob for _, blob in self._entries.values())
        for name, text in zip(self._entries, texts, strict=True):
            if record := _parse(text or ""):
                self.records.append(record)
            else:
                self.unreadable.append(name)
        self.records.sort(key=lambda record: (record.sequence, record.time, record.author, record.kind))
        self.rejected: dict[str, Decision] = {}
        self.notes: dict[str, list[Decision]] = defaultdict(list)
        for record in self.records:
            for finding in record.findings:
                if record.kind == Kind.REJECT:
                    self.rejected[finding] = record
                elif record.kind == Kind.REOPEN:
                    self.rejected.pop(finding, None)
                elif record.kind == Kind.NOTE:
                    self.notes[finding].append(record)

    def last_rejection(self) -> Decision | None:
        return max(self.rejected.values(), key=lambda record: record.sequence, default=None)

    def with_record(self, kind: Kind, findings: Sequence[str], text: str = "") -> "Decisions":
        """Stores one more record, and returns the decisions as they then stand."""
        repository = self._repository
        with FileLock(repository.git_folder / "hipwb.lock"):
            current = Decisions(repository)
            sequence = max((record.sequence for record in current.records), default=0) + 1
            record = Decision(
                kind, list(findings), text, repository.author(), int(time.time()), sequence, repository.head()
            )
            content = json.dumps({"format": FORMAT, **asdict(record)}, indent=1) + "\n"
            blob = repository.git("hash-object", "-w", "--stdin", stdin=content).strip()
            entries = {**current._entries, f"{digest(content)}.json": ("100644", blob)}
            listing = "".join(f"{mode} blob {entry}\t{name}\0" for name, (mode, entry) in entries.items())
            tree = repository.git("mktree", "-z", stdin=listing).strip()
            parents = ("-p", current._tip) if current._tip else ()
            tip = repository.git("commit-tree", "--no-gpg-sign", *parents, "-m", f"Record a {kind}", tree).strip()
            repository.git("update-ref", REFERENCE, tip, current._tip or "")
        return Decisions(repository)


def _parse(text: str) -> Decision | None:
    try:
        stored = json.loads(text)
        record = Decision(**{field.name: stored[field.name] for field in fields(Decision)})
        texts = (record.kind, record.text, record.author, record.head, *record.findings)
        well_typed = all(isinstance(value, str) for value in texts) and isinstance(record.sequence + record.time, int)
    except (ValueError, KeyError, TypeError):
        return None
    return record if well_typed and stored.get("format") == FORMAT else None
