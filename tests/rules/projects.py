"""A rule's example as a repository with an open port."""

from contextlib import contextmanager

import pytest

from tests.repositories import Repo
from workbench.analysis.pool import Pool
from workbench.rules.api.rule import HERE, Failure, Rule

PLAIN_MAKEFILE = "main.o: main.cu\n\tnvcc -std=c++17 -c -o $@ main.cu\n"
HIP_MAKEFILE = "main.o: main.cu\n\thipcc -std=c++17 --offload-arch=gfx90a -c main.cu\n"


def files_of(example):
    files = {path: HERE.sub("", text) for path, text in example.marked_files.items()}
    if isinstance(example, Failure):
        return {"Makefile": HIP_MAKEFILE, **files}
    return files if {"CMakeLists.txt", "setup.py", "build.sh"} & files.keys() else {"Makefile": PLAIN_MAKEFILE, **files}


def uses_types(rule):
    return type(rule).in_unit is not Rule.in_unit


@contextmanager
def failing_on_crashes():
    """The product outlives a rule that crashes, and the rule then looks quiet. Every hook runs as a pool's task."""
    tasks, submit = [], Pool.submit

    def recording(*arguments, **options):
        tasks.append(future := submit(*arguments, **options))
        return future

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Pool, "submit", recording)
        try:
            yield
        finally:  # a crash is the likelier cause of whatever else went wrong
            errors = {str(task.exception()) for task in tasks if task.done() and task.exception()}
            assert not errors, f"a worker's task crashed: {errors}"


class ExampleProject:
    def __init__(self, repo, port):
        self.repo = repo
        self.port = port
        self.auto = port.unattended(review=True, allow_dirty=False, say=print)

    def _plan(self):
        self.port.confirm_build(plan := self.port.plan_build())
        return plan

    def fail(self, log):
        """Builds, or reads the log that stands in for the build. Returns the log."""
        plan = self._plan()
        build = self.port.read_log("log", log.encode()) if log else self.auto.build(plan)
        assert self.port.problems(), "\n".join(build.log)
        return "\n".join(build.log)

    def build(self):
        return self.auto.build(self._plan())

    def build_and_fix(self):
        return self.auto.build_and_fix(self._plan())

    def assert_holds(self, text):
        assert any(text in self.repo.read(path) for path in self.port._workspace.tree.paths), self.repo.git(
            "diff", "main"
        )


@contextmanager
def opened(example, place, scanned, **options):
    repo = Repo.create(place.folder, files_of(example))
    with failing_on_crashes():
        yield ExampleProject(repo, scanned(repo, **options, **place.options))
