"""What has changed since the last build, and how many jobs the next one runs."""

import os

from workbench.building.result import Outcome
from workbench.building.run import BuildPlan, Sources
from workbench.sandbox.contents import Contents
from workbench.sandbox.sandbox import Sandbox
from workbench.text.paths import is_about_building
from workbench.vcs.diffs import tree_diff
from workbench.vcs.repository import Repository


def changed_files(repository: Repository, before: Sources, now: Sources) -> list[str] | None:
    """None where that commit is gone."""
    if before.head != now.head and not repository.resolve(before.head):
        return None
    committed = [each.path for each in tree_diff(repository, before.head, now.head)] if before.head != now.head else []
    return sorted({*committed, *(path for path, _ in before.edited.items() ^ now.edited.items())})


def fill_for_build(sandbox: Sandbox, contents: Contents, plan: BuildPlan, last: Outcome | None) -> None:
    """`last` is what came of the same build there. Its products stay, if this one will remake all that are outdated."""
    changed = sandbox.copy.outdated(contents)
    sources = [each for each in changed or () if not is_about_building(each)]
    # The same failure once more may come from what that build has left half made.
    if changed is not None and (last is Outcome.BUILT or (last is Outcome.FAILED and (sources or not plan.project))):
        sandbox.fill(contents, keeps_products=True)
        dry_run = f"{sandbox.relocated(plan.command)} -n"
        if plan.project is None or plan.project.keeps_track(sources, lambda: sandbox.run(dry_run, plan.folder)[1]):
            return
    sandbox.fill(contents)


def parallel_environment(jobs: int) -> dict[str, str]:
    """A person's own MAKEFLAGS come last, and win."""
    return {"MAKEFLAGS": f"-j{jobs} {os.environ.get('MAKEFLAGS', '')}".strip()} if jobs > 1 else {}
