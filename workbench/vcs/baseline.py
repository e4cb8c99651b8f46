"""The repository as it would be without the port."""

from workbench.text.changes import Change
from workbench.vcs.diffs import changes_in, tree_diff
from workbench.vcs.history import History
from workbench.vcs.repository import Repository


def changes_without_port(repository: Repository, history: History) -> list[Change]:
    """From HEAD to the latest commit in it that no port commit leads to, such as upstream's last merged one."""
    if not history.commits:
        return []
    first = history.commits[-1].id
    ported = {first, *repository.git("rev-list", "--ancestry-path", f"{first}..HEAD", "--").split()}
    others = repository.git("rev-list", "--topo-order", f"{first}..HEAD", "--").split()
    if not (baseline := next((each for each in others if each not in ported), repository.resolve(f"{first}^"))):
        return []
    diffs = tree_diff(repository, "HEAD", baseline)
    return changes_in(repository, [each for each in diffs if {each.old_mode[:2], each.new_mode[:2]} <= {"10", "00"}])
