"""Accepts, undos and rejections at random, among git's commands and a person's edits. Nothing of theirs is lost."""

import random
from itertools import count

import pytest

from tests.repositories import PROGRAM
from workbench.collab.decisions import Kind
from workbench.errors import WorkbenchError

SOURCES = ("a.cu", "b c.cu", "sub/d.cu")
OWN_WORDS = "mine-[0-9]+"
STEPS = 45


class Work:
    """A person who writes words that are all different, so that each can be looked for."""

    def __init__(self, repo, port, seed):
        self.repo, self.port, self.random = repo, port, random.Random(seed)
        self.numbers = count()
        self.done = []

    def own_words(self):
        """On disk, staged and committed."""
        searches = (["--untracked", OWN_WORDS], ["--cached", OWN_WORDS], [OWN_WORDS, "HEAD"])
        return [sorted(self.repo.run("git", "grep", "-oE", *words).stdout.splitlines()) for words in searches]

    def finding(self):
        self.port.refresh()
        self.port.wait_for_analysis()
        return self.random.sample(found := self.port.findings(), min(len(found), self.random.randint(1, 2)))

    def accept(self):
        self.port.accept(self.finding(), allow_dirty=True)

    def reject(self):
        if findings := self.finding():
            self.port.decide(Kind.REJECT, findings)

    def undo(self):
        self.port.undo()

    def redo(self):
        self.port.redo()

    def undo_any(self):
        if self.port.commits:
            self.port.undo(self.random.choice(self.port.commits))

    def edit(self):
        """Anywhere: in a line that a fix has made, beside it, in hip_compat/, or in a new file."""
        word = f"mine-{next(self.numbers)}"
        path = self.random.choice([*self.repo.git("ls-files").splitlines(), f"{word}.txt"])
        lines = self.repo.read(path).splitlines() if (self.repo.root / path).exists() else [""]
        at = self.random.randrange(len(lines))
        lines[at] += self.random.choice([" ", "\n"]) + f"// {word}"
        self.repo.write(path, "\n".join(lines) + "\n")

    def git(self, *words):
        if self.repo.run("git", "-c", "core.editor=true", *words).returncode:
            for operation in ("rebase", "revert", "cherry-pick"):
                self.repo.run("git", operation, "--abort")

    def stage(self):
        self.git("add", "-A")

    def commit(self):
        self.stage()
        self.git("commit", "-qm", "Work")

    def amend(self):
        if self.repo.git("rev-list", "main..HEAD"):
            self.edit()
            self.stage()
            self.git("commit", "-q", "--amend", *self.random.choice([["--no-edit"], ["-m", "Reworded"]]))

    def rebase(self):
        self.commit()
        base = self.repo.git("commit-tree", "-p", "main", "-m", "Upstream", "main^{tree}")
        if self.repo.git("branch", "--show-current") != "main":
            self.git("branch", "-f", "main", base)
            self.git("rebase", "-q", "main")

    def squash(self):
        self.commit()
        command = self.random.choice(["squash", "fixup"])
        self.git("-c", f"sequence.editor=sed -i 2,4s/^pick/{command}/", "rebase", "-qi", "main")

    def cherry_pick(self):
        self.commit()
        if commits := self.repo.git("rev-list", "--reverse", "main..HEAD").split():
            self.git("switch", "-qc", f"picked-{next(self.numbers)}", "main")
            self.git("cherry-pick", *commits)

    def revert(self):
        self.commit()
        if commits := self.repo.git("rev-list", "-3", "main..HEAD").split():
            self.git("revert", "--no-edit", self.random.choice(commits))

    def step(self):
        ours = [*[self.accept] * 4, *[self.undo] * 3, self.redo, self.redo, self.undo_any, self.reject]
        theirs = [
            self.edit,
            self.edit,
            self.stage,
            self.amend,
            self.amend,
            self.rebase,
            self.squash,
            self.cherry_pick,
            self.revert,
        ]
        action = self.random.choice(ours + theirs)
        if action in theirs:
            action()
            return
        words, state = self.own_words(), self.repo.state()
        try:
            action()
            self.done.append(action.__name__)
        except WorkbenchError:
            assert self.repo.state() == state
        assert self.own_words() == words, action.__name__


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.long
def test_no_word_that_the_person_wrote_is_lost_or_changes_its_place_in_git(seed, make_repo, scanned):
    repo = make_repo(dict.fromkeys(SOURCES, PROGRAM))
    work = Work(repo, scanned(repo, style=["dual", "convert"][seed % 2]), seed)
    for _ in range(STEPS):
        work.step()
    assert {"accept", "undo"} <= set(work.done)
    assert work.own_words()[0]
