"""The port's commits on the current branch, and which of their patches still stand, however they were rewritten."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.model import Style
from workbench.vcs import snapshots
from workbench.vcs.command import nul_separated
from workbench.vcs.repository import Repository
from workbench.vcs.snapshots import Snapshot, read_snapshots
from workbench.vcs.trailers import MARKER, reverted_commit, trailer_values

_FIELDS = "%x1f".join(["%H", "%s", "%an", "%as", "%at", "%ct", "%B"])
_SEARCHED_SUBJECTS = 500  # of the latest snapshots


@dataclass(frozen=True)
class PortCommit:
    id: str
    subject: str
    author: str
    date: str
    rules: tuple[str, ...]
    style: Style | None
    reverts: str | None
    is_reverted: bool

    @property
    def is_standing(self) -> bool:
        """Neither a revert nor reverted."""
        return not (self.reverts or self.is_reverted)


class LogEntry(NamedTuple):
    id: str
    subject: str
    author: str
    date: str
    author_time: str
    commit_time: str
    message: str


@dataclass(frozen=True)
class Patch:
    """What one accept changed. A commit holds one, or after a squash several."""

    id: str  # empty where the release that made it wrote none
    commit: LogEntry | None  # none where a squash has dropped its message
    original: Snapshot | None  # none where another clone made it

    @property
    def subject(self) -> str:
        return self.original.subject if self.original else self.commit.subject if self.commit else ""


def patch_id_of(original: Snapshot) -> str:
    return "".join(trailer_values(original.message, "Patch"))


@dataclass
class _Replay:
    """Goes through a branch's commits, oldest first."""

    originals: dict[str, Snapshot]  # by patch id, oldest first
    entries: list[LogEntry] = field(default_factory=list)
    standing: list[Patch] = field(default_factory=list)
    undone: list[tuple[Patch, LogEntry]] = field(default_factory=list)  # each with the commit that undid it
    reverts: dict[str, str] = field(default_factory=dict)  # the commits that only take something back

    def take(self, entry: LogEntry) -> None:
        made, undone = (trailer_values(entry.message, key) for key in ("Patch", "Undoes"))
        target = self._reverted_by(entry)
        is_revert = target is not None and entry.message.count(MARKER) <= 1
        if made or (MARKER in entry.message and not (undone or reverted_commit(entry.message))):
            self._apply(entry, made or [""])
        elif not (is_revert or MARKER in entry.message):
            return  # it reverts somebody else's commit
        else:
            self.reverts[entry.id] = target.id if target else reverted_commit(entry.message) or undone[0]
        for patch_id in undone:
            known = (each for each in reversed(self.standing) if each.id == patch_id)
            self._undo(next(known, Patch(patch_id, None, self.originals.get(patch_id))), entry)
        if target and is_revert and not undone:
            self._revert(target, entry)
        self.entries.append(entry)

    def _apply(self, entry: LogEntry, ids: list[str]) -> None:
        order = list(self.originals) if len(ids) > 1 else []
        for patch_id in sorted(ids, key=lambda each: order.index(each) if each in order else -1):
            self.standing.append(Patch(patch_id, entry, self.originals.get(patch_id)))
        self.undone = [pair for pair in self.undone if not (pair[0].id and pair[0].id in ids)]

    def _reverted_by(self, entry: LogEntry) -> LogEntry | None:
        """After a rebase, the id in a revert's message names no commit here, and its subject has to do."""
        if (named := reverted_commit(entry.message)) is None:
            return None
        by_id = (each for each in self.entries if each.id.startswith(named))
        in_force = {patch.commit.id for patch in self.standing if patch.commit} | {by.id for _, by in self.undone}
        by_subject = (
            each
            for each in reversed(self.entries)
            if each.id in in_force and entry.subject == f'Revert "{each.subject}"'
        )
        return next(by_id, None) or next(by_subject, None)

    def _revert(self, target: LogEntry, entry: LogEntry) -> None:
        restored = [patch for patch, by in self.undone if by is target]
        self.undone = [pair for pair in self.undone if pair[1] is not target]
        for patch in [each for each in reversed(self.standing) if each.commit is target]:
            self._undo(patch, entry)
        self.standing += reversed(restored)

    def _undo(self, patch: Patch, entry: LogEntry) -> None:
        if patch in self.standing:
            self.standing.remove(patch)
        self.undone.append((patch, entry))

    def commits(self) -> list[PortCommit]:
        in_force = {patch.commit.id for patch in self.standing if patch.commit} | {by.id for _, by in self.undone}
        reverted = set(self.reverts.values())
        return [
            PortCommit(
                *entry[:4],
                rules=tuple(dict.fromkeys(trailer_values(entry.message, "Rule"))),
                style=next((style for style in Style if style in trailer_values(entry.message, "Style")), None),
                reverts=self.reverts.get(entry.id),
                is_reverted=entry.id not in in_force and (entry.id in reverted or entry.id not in self.reverts),
            )
            for entry in reversed(self.entries)
        ]


class History:
    """A long history is searched once, and after that only what is new."""

    def __init__(self, repository: Repository) -> None:
        self.head = ""
        self.commits: list[PortCommit] = []  # newest first, as the next two
        self.standing: list[Patch] = []
        self.undone: list[tuple[Patch, LogEntry]] = []
        self.originals: list[Snapshot] = []  # of every branch, oldest first
        self._repository = repository
        self._snapshots_tip: str | None = None
        self._entries: list[LogEntry] = []  # oldest first

    def catch_up(self) -> bool:
        """Whether HEAD has moved."""
        repository, head = self._repository, self._repository.head()
        tip = repository.resolve(snapshots.REFERENCE)
        if (head, tip) == (self.head, self._snapshots_tip):
            return False
        has_moved = head != self.head
        if tip != self._snapshots_tip:
            self.originals, self._snapshots_tip = read_snapshots(repository, tip) if tip else [], tip
        # A record that comes late may name a commit that was passed over.
        is_on_top = has_moved and bool(self.head) and repository.is_ancestor(self.head, head)
        self._entries = (self._entries if is_on_top else []) + self._log(f"{self.head}..{head}" if is_on_top else head)
        replay = _Replay({patch_id: each for each in self.originals if (patch_id := patch_id_of(each))})
        for entry in _with_trailers(self._entries, self.originals):
            replay.take(entry)
        self.head, self.commits = head, replay.commits()
        self.standing, self.undone = replay.standing[::-1], replay.undone[::-1]
        return has_moved

    def _log(self, span: str) -> list[LogEntry]:
        subjects = {each.subject for each in self.originals[-_SEARCHED_SUBJECTS:]}
        searches = (f"--grep={text}" for text in (MARKER, "This reverts commit", *subjects))
        options = ("-z", "--reverse", "--topo-order", "--no-show-signature", "--fixed-strings", f"--format={_FIELDS}")
        log = self._repository.git("log", *options, *searches, span, "--")
        return [LogEntry(*record.split("\x1f", len(LogEntry._fields) - 1)) for record in nul_separated(log)]


def _with_trailers(entries: Sequence[LogEntry], known: Sequence[Snapshot]) -> Iterable[LogEntry]:
    """Where a hook or a person has dropped them, a commit is known by its id, or by its author's time and subject."""
    present = {entry.id for entry in entries}
    by_id = {each.commit: each for each in known}
    rewritten = [each for each in known if each.commit not in present]
    for entry in entries:
        alike = (each for each in rewritten if (str(each.time), each.subject) == (entry.author_time, entry.subject))
        if MARKER not in entry.message and (original := by_id.get(entry.id) or next(alike, None)):
            rewritten = [each for each in rewritten if each is not original]
            entry = entry._replace(message=original.message)
        if MARKER in entry.message or reverted_commit(entry.message):
            yield entry
