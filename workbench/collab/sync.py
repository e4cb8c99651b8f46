"""Exchanges the decisions and the port's branch with a remote. Nothing is forced, and no commit is rewritten."""

import tempfile

from workbench.collab import decisions
from workbench.errors import WorkbenchError
from workbench.text.changes import Change, with_lines_of
from workbench.text.paths import is_compat
from workbench.vcs import references
from workbench.vcs.command import GitError, nul_separated, with_settings
from workbench.vcs.index import NEW_FILE_MODE, stage
from workbench.vcs.repository import Repository

_ATTEMPTS = 3  # somebody else may push between the fetch and the push
_MAY_ASK = {"GIT_TERMINAL_PROMPT": "1"}
_NO_PROGRAMS = {"core.hooksPath": "/dev/null", "credential.helper": "", "core.alternateRefsCommand": "true"}
_UNATTENDED = {
    "GIT_ALLOW_PROTOCOL": "file:ssh:https:http",
    "GIT_ASKPASS": "false",
    "GIT_SSH_COMMAND": "ssh -o BatchMode=yes -o ConnectTimeout=10",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "10",
}


def choose_remote(repository: Repository, branch: str, wanted: str | None) -> str:
    remotes = repository.git("remote").split()
    named = (
        wanted or repository.ask("config", f"branch.{branch}.remote") or repository.ask("config", "remote.pushDefault")
    )
    remote = named or (remotes[0] if len(remotes) == 1 else "origin")
    if remote not in remotes or remote.startswith("-"):
        way_out = (
            f"pass --remote with one of {', '.join(remotes)}" if remotes else "add one with `git remote add origin URL`"
        )
        raise WorkbenchError(f"there is no remote {remote}: {way_out}")
    return remote


def _tracking_decisions(remote: str) -> str:
    return f"refs/hipwb/remotes/{remote}/decisions"


def receive_decisions(repository: Repository, remote: str) -> bool:
    """Whether there were new ones. It sends nothing, asks nobody, and runs no program that the repository names."""
    tracking = _tracking_decisions(remote)
    environment = {**with_settings(_NO_PROGRAMS), **_UNATTENDED}
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--upload-pack=git-upload-pack")
    # With a pattern, it is no error that the remote has none.
    repository.git(
        "fetch", *options, "--no-write-fetch-head", remote, f"+{decisions.REFERENCE}*:{tracking}*", env=environment
    )
    theirs = repository.resolve(tracking)
    return _Decisions(repository, remote, decisions.REFERENCE, tracking).take_in(theirs) is not None


def sync(repository: Repository, branch: str, remote: str) -> list[str]:
    """Returns what happened. Decisions go first, so a conflict in code does not hold them up."""
    repository.check_ready_to_commit()
    exchanges = (
        _Decisions(repository, remote, decisions.REFERENCE, _tracking_decisions(remote)),
        _Branch(repository, remote, f"refs/heads/{branch}", f"refs/remotes/{remote}/{branch}"),
    )
    return [sentence for exchange in exchanges for sentence in exchange.run()]


class _Exchange:
    what = ""

    def __init__(self, repository: Repository, remote: str, reference: str, tracking: str) -> None:
        self._repository = repository
        self._remote = remote
        self._reference = reference
        self._tracking = tracking

    def _take(self, ours: str | None, theirs: str, *, has_diverged: bool) -> None:
        raise NotImplementedError

    def _count(self, older: str | None, newer: str) -> str:
        span = [newer, f"^{older}"] if older else [newer, "--grep=^Hipwb-Format:\\|^Record "]
        number = int(self._repository.git("rev-list", "--count", "--no-merges", *span, "--"))
        return f"{number} {self.what}{'s' * (number != 1)}"

    def take_in(self, theirs: str | None) -> str | None:
        repository = self._repository
        with repository.locked():
            ours = repository.resolve(self._reference)
            if not theirs or (ours and repository.is_ancestor(theirs, ours)):
                return None
            self._take(ours, theirs, has_diverged=ours is not None and not repository.is_ancestor(ours, theirs))
            return f"Received {self._count(ours, theirs)} from {self._remote}."

    def run(self) -> list[str]:
        repository = self._repository
        said: list[str] = []
        for attempts_left in reversed(range(_ATTEMPTS)):
            theirs = self._fetch()
            said += filter(None, [self.take_in(theirs)])
            ours = repository.resolve(self._reference)
            if ours is None or ours == theirs:
                break
            try:
                repository.git("push", "--quiet", "--no-force", self._remote, f"{ours}:{self._reference}", env=_MAY_ASK)
            except GitError as error:
                if not attempts_left or self._fetch() == theirs:
                    raise WorkbenchError(
                        f"{self._remote} refused {self._reference} ({error.reason}): nothing here is lost"
                    ) from None
            else:
                return [*said, f"Sent {self._count(theirs, ours)} to {self._remote}."]
        return said

    def _fetch(self) -> str | None:
        repository = self._repository
        if not repository.git("ls-remote", self._remote, self._reference, env=_MAY_ASK):
            return None
        repository.git(
            "fetch", "--quiet", "--no-tags", self._remote, f"+{self._reference}:{self._tracking}", env=_MAY_ASK
        )
        return repository.resolve(self._tracking)


class _Decisions(_Exchange):
    what = "decision"

    def _take(self, ours: str | None, theirs: str, *, has_diverged: bool) -> None:
        repository = self._repository
        own, received = decisions.entries_at(repository, ours), decisions.entries_at(repository, theirs)
        if ours and (has_diverged or not own.items() <= received.items()):  # a record is never given up
            references.commit_tree(repository, self._reference, received | own, [ours, theirs], "Merge decisions", ours)
        else:
            references.move(repository, self._reference, theirs, ours)


class _Branch(_Exchange):
    what = "commit"

    def _take(self, ours: str | None, theirs: str, *, has_diverged: bool) -> None:
        repository, name = self._repository, self._reference.removeprefix("refs/heads/")
        tip = self._merged(ours, theirs, name) if ours and has_diverged else theirs
        try:
            if repository.branch() == name:
                repository.git("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", tip)
            else:  # this refuses a branch that another work tree has checked out
                repository.git("fetch", "--quiet", ".", f"{tip}:{self._reference}")
        except GitError as error:
            raise WorkbenchError(
                f"{name} cannot take the commits from {self._remote} ({error.reason.rstrip(':')}): "
                "commit or stash your edits, and sync again; nothing was changed"
            ) from None

    def _merged(self, ours: str, theirs: str, name: str) -> str:
        """The merge is made without the work tree."""
        repository = self._repository
        try:
            tree = repository.git(
                "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs
            ).rstrip("\0")
        except GitError as error:
            tree, *paths = nul_separated(error.output) or [""]
            if not paths:
                raise
            united = self._united(ours, theirs, list(filter(is_compat, paths)))
            merged = {change.path for change in united if change.after is not None}
            if stuck := [path for path in paths if path not in merged]:
                raise WorkbenchError(
                    f"your commits and those on {self._remote} conflict in {', '.join(stuck[:5])}; the decisions are "
                    f"exchanged, and your files are as they were. On {name}, run `git merge {self._remote}/{name}`, "
                    "settle the conflict and commit, then sync again"
                ) from None
            tree = self._with_both(tree, united)
        message = f"Merge {self._remote}/{name}"
        signing = ["--gpg-sign"] * repository.signs_commits()
        return repository.git("commit-tree", *signing, "-p", ours, "-p", theirs, "-m", message, tree).strip()

    def _united(self, ours: str, theirs: str, paths: list[str]) -> list[Change]:
        """Two ports add lines to the same few headers, which git takes for a conflict."""
        repository = self._repository
        base = repository.git("merge-base", ours, theirs).strip()
        versions = (repository.read_objects(f"{commit}:{path}" for commit in (base, ours, theirs)) for path in paths)
        return [Change(path, None, with_lines_of(path, *texts)) for path, texts in zip(paths, versions, strict=True)]

    def _with_both(self, tree: str, changes: list[Change]) -> str:
        repository = self._repository
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            repository.git("read-tree", tree, env=index)
            stage(repository, [(change, NEW_FILE_MODE) for change in changes], index)
            return repository.git("write-tree", env=index).strip()
