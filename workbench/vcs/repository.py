"""A git work tree, and questions about it that change nothing."""

import fcntl
import getpass
import os
import re
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from workbench.errors import WorkbenchError
from workbench.storage.shared_files import make_folder
from workbench.text.file import decode, encode
from workbench.vcs.answers import Answers
from workbench.vcs.command import GitError, by_path, nul_separated, run_git, with_settings

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
Entry = tuple[str, str]  # a file's mode and blob id


class Repository:
    def __init__(self, path: Path) -> None:
        """Opens the repository that holds `path`."""
        if not path.exists():
            raise WorkbenchError(f"{path} does not exist: give the path of a git repository, or try `hipwb demo`")
        folder = (path if path.is_dir() else path.parent).resolve()
        try:
            places = ("--show-toplevel", "--git-dir", "--git-common-dir")
            top, git_folder, common = run_git(folder, "rev-parse", "--path-format=absolute", *places).splitlines()
        except GitError as error:
            if "not a git repository" not in error.reason:
                raise WorkbenchError(f"git cannot use {folder} as a work tree ({error.reason})") from None
            raise WorkbenchError(
                f"{folder} is not in a git repository: run `git init && git add -A && git commit` there first"
            ) from None
        self.root = Path(top).resolve()
        self.git_folder = Path(git_folder)
        self.common_folder = Path(common)  # with the refs, which linked work trees share
        self.shared_folder = self.git_folder / "hipwb"
        self._answers = Answers(self.git_folder, self.common_folder)
        self._turn = threading.RLock()
        self._held = threading.local()
        self.opened_folder = "" if folder == self.root else folder.relative_to(self.root).as_posix()
        if self.resolve("HEAD") is None:
            raise WorkbenchError(
                f"{self.root} has no commits: commit the CUDA sources first (git add -A && git commit)"
            )

    def git(self, *words: str, stdin: str | IO[bytes] = "", env: Mapping[str, str] | None = None) -> str:
        return run_git(self.root, *words, stdin=stdin, env=env, held=getattr(self._held, "files", ()))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against every other hipwb. Git inherits the lock, so it lasts while a killed hipwb's git is still at work."""
        with self._turn:
            if getattr(self._held, "files", ()):
                yield
                return
            file = os.open(make_folder(self.common_folder / "hipwb") / "lock", os.O_RDONLY | os.O_CREAT, 0o666)
            try:
                fcntl.flock(file, fcntl.LOCK_EX)
                self._held.files = (file,)
                yield
            finally:
                self._held.files = ()
                fcntl.flock(file, fcntl.LOCK_UN)  # also for what a hook has left running
                os.close(file)

    def ask(self, *words: str) -> str | None:
        """For git's questions, which say no by failing."""
        try:
            return self.git(*words).strip()
        except GitError:
            return None

    def _ask_about(self, reference: str, *words: str) -> str | None:
        """Git is silent where the answer is no. Any other failure may pass, and is not kept."""

        def ask() -> str:
            try:
                return self.git(*words).strip()
            except GitError as error:
                if error.output:
                    raise
                return ""

        with suppress(GitError):
            return self._answers.about_reference(reference, words, ask) or None
        return None

    def resolve(self, revision: str) -> str | None:
        words = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return self._ask_about(revision, *words)

    def head(self) -> str:
        return self.resolve("HEAD") or self.git("rev-parse", "HEAD").strip()  # which says what is wrong

    def branch(self) -> str | None:
        """None for a detached HEAD."""
        reference = self._ask_about("HEAD", "symbolic-ref", "--quiet", "HEAD")
        return reference and reference.removeprefix("refs/heads/")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def committed_entries(self, paths: Iterable[str]) -> dict[str, Entry]:
        words = ("ls-tree", "-r", "-z", "HEAD")
        listed = by_path(self._answers.about_reference("HEAD", words, lambda: self.git(*words)))
        return {path: (listed[path][:6], listed[path].rpartition(" ")[2]) for path in paths if path in listed}

    def about_index(self, *words: str) -> str:
        """For a command whose answer changes only with the index."""
        return self._answers.about_index(words, lambda: self.git(*words))

    def _index_listing(self) -> str:
        """A row for each entry, ended by a NUL: its mode, blob and stage, a tab, its path."""
        return self.about_index("ls-files", "--stage", "-z")

    def _tracked(self, *modes: str) -> list[str]:
        listing = (
            self.git("ls-files", "--stage", "--recurse-submodules", "-z")
            if self.submodules()
            else self._index_listing()
        )
        return [row.split("\t", 1)[1] for row in nul_separated(listing) if row.startswith(modes)]

    def tracked_files(self) -> list[str]:
        """With those of checked-out submodules, but no links, which may lead anywhere."""
        return self._tracked("100")

    def tracked_paths(self) -> list[str]:
        """With links too."""
        return self._tracked("100", "120")

    def submodules(self) -> list[str]:
        return re.findall(r"\x00160000 [^\t]*\t([^\x00]*)", "\0" + self._index_listing())

    def edited_files(self) -> set[str]:
        """Tracked files with staged or unstaged edits."""
        status = self.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules")
        return {row[3:] for row in nul_separated(status)}

    def read_objects(self, names: Iterable[str]) -> list[str | None]:
        """The text of blobs, named by id or as `commit:path`."""
        request = "".join(f"{name}\n" for name in names)
        data = encode(self.git("cat-file", "--batch", stdin=request)) if request else b""
        texts: list[str | None] = []
        at = 0
        while at < len(data):
            start = data.index(b"\n", at) + 1
            size = data[at:start].split()[-1]
            texts.append(decode(data[start : start + int(size)]) if size.isdigit() else None)
            at = start + int(size) + 1 if size.isdigit() else start
        return texts

    def store_blobs(self, texts: Sequence[str]) -> list[str]:
        """Their ids. Many go into one pack, which is several times as fast as a file for each."""
        with tempfile.TemporaryFile() as stream:
            for mark, data in enumerate(map(encode, texts), 1):
                stream.write(b"blob\nmark :%d\ndata %d\n%b\n" % (mark, len(data), data))
            stream.writelines(b"get-mark :%d\n" % mark for mark in range(1, len(texts) + 1))
            stream.seek(0)
            return self.git(
                "fast-import", "--quiet", "--depth=0", stdin=stream, env=with_settings({"pack.compression": "1"})
            ).split()

    def signs_commits(self) -> bool:
        return self.ask("config", "--bool", "commit.gpgsign") == "true"

    @cached_property
    def author(self) -> str:
        """`Name <address>`. Git would make one up from the host's name, which nobody wants sent upstream."""
        named = self.ask("config", "user.email") or os.environ.get("GIT_AUTHOR_EMAIL") or os.environ.get("EMAIL")
        identity = self.ask("var", "GIT_AUTHOR_IDENT")
        if not (named and identity and self.ask("var", "GIT_COMMITTER_IDENT")):
            raise WorkbenchError(
                "git does not know who you are: run `git config --global user.name NAME` and the same for user.email"
            )
        return identity.rsplit(" ", 2)[0]

    def user(self) -> str:
        """As `author`, but for showing: whoever git does not know is still somebody."""
        return (self.ask("var", "GIT_AUTHOR_IDENT") or f"{getpass.getuser()} <> 0 0").rsplit(" ", 2)[0]

    def check_ready_to_commit(self) -> None:
        for marker, operation in _UNFINISHED.items():
            if (self.git_folder / marker).exists():
                raise WorkbenchError(f"a {operation} is in progress: finish it, or run `git {operation} --abort`")
        if self.branch() is None:
            raise WorkbenchError("HEAD is detached: run `git switch BRANCH`, or `git switch -c NEW` to stay here")
        if re.search(r"\x00\d+ \w+ [123]\t", "\0" + self._index_listing()):
            raise WorkbenchError("some files have unresolved conflicts: settle them and `git add` them first")
        lock = self.git_folder / "index.lock"
        for _ in range(20):  # an editor or a prompt takes it for a moment
            time.sleep(0.05 * lock.exists())
        if lock.exists():
            raise WorkbenchError(f"another git command is running: wait for it, or remove {lock} if none is")
        _ = self.author


def root_of(path: Path) -> Path | None:
    """For commands that also work outside a repository."""
    try:
        return Repository(path).root
    except WorkbenchError:
        return None
