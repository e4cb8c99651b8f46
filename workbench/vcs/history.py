"""The port's commits: how their messages are written, and reading them back."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.model import Style
from workbench.text.changes import Change
from workbench.vcs.repository import Repository, nul_separated

FORMAT = "1"
MAX_LISTED_FINDINGS = 11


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


def compose_message(
    subject: str,
    paragraphs: Sequence[str],
    *,
    style: Style | None = None,
    rules: Sequence[str] = (),
    findings: Sequence[str] = (),
    reverts: str = "",
) -> str:
    listed = list(findings[:MAX_LISTED_FINDINGS])
    if len(findings) > len(listed):
        listed.append(f"+{len(findings) - len(listed)}")
    trailers = [
        *(("Rule", rule) for rule in rules),
        *(("Findings", " ".join(listed[start : start + 4])) for start in range(0, len(listed), 4)),
        ("Style", style),
        ("Reverts", reverts),
        ("Format", FORMAT),
    ]
    body = [
        "\n".join(textwrap.fill(line, 72, break_long_words=False, break_on_hyphens=False) for line in part.splitlines())
        for part in paragraphs
        if part
    ]
    return "\n\n".join([subject, *body, "".join(f"Hipwb-{key}: {value}\n" for key, value in trailers if value)])


def with_co_authors(message: str, people: Iterable[str]) -> str:
    return message + "".join(f"Co-authored-by: {' '.join(person.split())}\n" for person in people)


class History:
    """The port's commits. A long history is searched once, and after that only what is new."""

    def __init__(self, repository: Repository) -> None:
        self.head = ""
        self.commits: list[PortCommit] = []  # newest first
        self._repository = repository
        self._records: list[str] = []

    def catch_up(self) -> bool:
        """Whether HEAD has moved."""
        repository, head = self._repository, self._repository.head()
        if head == self.head:
            return False
        is_on_top = bool(self.head) and repository.is_ancestor(self.head, head)
        options = ("-z", "--no-show-signature", "--grep=^Hipwb-Format:", "--format=%H%x1f%s%x1f%an%x1f%as%x1f%B")
        log = repository.git("log", *options, f"{self.head}..{head}" if is_on_top else head, "--")
        self._records = nul_separated(log) + (self._records if is_on_top else [])
        self.head, self.commits = head, _port_commits(self._records)
        return True


def _port_commits(records: list[str]) -> list[PortCommit]:
    commits = []
    reverted: set[str] = set()
    for record in records:
        commit_id, subject, author, date, body = record.split("\x1f", 4)
        rules, styles, reverts = (
            [line.partition(": ")[2].strip() for line in body.splitlines() if line.startswith(f"Hipwb-{key}: ")]
            for key in ("Rule", "Style", "Reverts")
        )
        style = next((style for style in Style if style in styles), None)
        reverted_id = reverts[0] if reverts else None
        commits.append(
            PortCommit(commit_id, subject, author, date, tuple(rules), style, reverted_id, commit_id in reverted)
        )
        if commit_id not in reverted:
            reverted.update(reverts)
    return commits


def changes_of(repository: Repository, commit_id: str) -> list[Change]:
    paths = nul_separated(repository.git("diff-tree", "-r", "-z", "--no-commit-id", "--name-only", commit_id))
    before = repository.read_objects(f"{commit_id}^:{path}" for path in paths)
    after = repository.read_objects(f"{commit_id}:{path}" for path in paths)
    return [Change(*versions) for versions in zip(paths, before, after, strict=True)]
