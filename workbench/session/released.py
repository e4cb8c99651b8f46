"""What the first release's `Port` offered beyond today's face. Scripts may rely on it; the front ends do not use it."""

from workbench.analysis.scanner import Scanner
from workbench.building.builder import Builder
from workbench.building.result import passed
from workbench.collab.decisions import Decisions
from workbench.collab.presence import Presence
from workbench.cxx.tree import Tree
from workbench.rules.api.context import Setup
from workbench.session.configuration import Configuration
from workbench.session.sharing import recovery_notice
from workbench.session.workspace import Workspace
from workbench.vcs.history import History
from workbench.vcs.repository import Repository


class ReleasedParts:
    _workspace: Workspace

    @property
    def repository(self) -> Repository:
        return self._workspace.repository

    @property
    def configuration(self) -> Configuration:
        return self._workspace.configuration

    @property
    def tree(self) -> Tree:
        return self._workspace.tree

    @property
    def history(self) -> History:
        return self._workspace.history

    @property
    def decisions(self) -> Decisions:
        return self._workspace.decisions

    @property
    def presence(self) -> Presence:
        return self._workspace.presence

    @property
    def builder(self) -> Builder:
        return self._workspace.builder

    @property
    def scanner(self) -> Scanner | None:
        return self._workspace.scanner

    @property
    def setup(self) -> Setup:
        return self._workspace.setup

    @property
    def recovery(self) -> str | None:
        return recovery_notice(self._workspace.recovery)

    def with_hazards(self, summary: str) -> str:
        """`Port.build_summary` does this from the build's data."""
        return summary.replace(f"{passed(0)}:", f"{passed(len(self._workspace.hazards()))}:", 1)
