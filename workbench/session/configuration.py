"""The settings in force, and the toolchain and targets that follow from them."""

import os
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.forking import run_in_fork
from workbench.storage import consent, user_state
from workbench.storage.settings import Settings, load_settings, parse_targets, validated
from workbench.toolchain.hipcc import NoToolchainError, Toolchain, find_toolchain, locate_hipcc

_TARGETS = "GPU targets"
_SETTINGS = "settings"
_early_probes: list[int] = []  # process ids


@dataclass(frozen=True)
class Environment:
    """What a port is built with, as far as that is known."""

    settings: Settings
    unconfirmed: str  # the repository's settings that are ignored until the user agrees
    toolchain: Toolchain | None
    why_no_toolchain: str | None
    targets: tuple[str, ...]


def probe_soon() -> None:
    """Asks the user's usual hipcc in another process. The answer is cached, and `probe` meets any error again."""

    def probe() -> None:
        if not (settings := load_settings(None, {})[0]).launcher:  # which may have a queue to wait in each time
            find_toolchain(settings)

    if pid := run_in_fork(probe):
        _early_probes.append(pid)


class Configuration:
    def __init__(self, root: Path | None, options: Mapping[str, object]) -> None:
        self._root = root
        self.settings, self._unconfirmed = load_settings(root, options)
        self.toolchain: Toolchain | None = None
        self.why_no_toolchain: str | None = None
        self.last_targets: tuple[str, ...] = ()  # of the repository's last build
        if self.settings.hipcc and not self.settings.launcher:
            locate_hipcc(self.settings.hipcc)
        if (
            root
            and "/" in self._unconfirmed.get("hipcc", "")
            and not replace(self.settings, **self._unconfirmed).launcher
        ):
            self._unconfirmed["hipcc"] = str(root / Path(self._unconfirmed["hipcc"]).expanduser())
        if root and self._unconfirmed and consent.is_given(root, _SETTINGS, self._unconfirmed):
            self._adopt()

    @property
    def unconfirmed(self) -> str:
        """The repository's settings that would start a program, and are ignored until the user agrees."""
        return consent.describe(self._unconfirmed)

    def environment(self) -> Environment:
        return Environment(self.settings, self.unconfirmed, self.toolchain, self.why_no_toolchain, self.targets)

    def confirm(self) -> None:
        if self._root and self._unconfirmed:
            consent.give(self._root, _SETTINGS, self._unconfirmed)
            self._adopt()

    def _adopt(self) -> None:
        self.settings, self._unconfirmed = replace(self.settings, **self._unconfirmed), {}
        self.toolchain = None  # any that is known was found without them

    def probe(self) -> None:
        with suppress(IndexError, ChildProcessError):
            os.waitpid(_early_probes.pop(), 0)
        try:
            self.toolchain, self.why_no_toolchain = find_toolchain(self.settings), None
        except NoToolchainError as error:
            self.toolchain, self.why_no_toolchain = None, str(error)

    def require_toolchain(self) -> Toolchain:
        if self.toolchain is None:
            self.probe()
        if self.toolchain is None:
            raise NoToolchainError(self.why_no_toolchain)
        return self.toolchain

    @property
    def targets(self) -> tuple[str, ...]:
        """Empty where nothing says: no setting, no GPU, no earlier build and no earlier answer."""
        gpus = self.toolchain.gpu_targets if self.toolchain else ()
        return self.settings.arch or gpus or self.last_targets or tuple(user_state.recall(_TARGETS) or ())

    def choose_targets(self, answer: str) -> None:
        try:
            targets = parse_targets(answer)
        except ValueError as error:
            raise WorkbenchError(f"the target {error}") from None
        if self.toolchain:
            self.toolchain.check_targets(targets)
        user_state.remember(_TARGETS, targets)
        self.settings = replace(self.settings, arch=targets)

    def choose_run_command(self, command: str) -> None:
        self.settings = replace(self.settings, run_command=command.strip() or None)

    def choose_criterion(self, setting: str, answer: str) -> None:
        value: object = answer.strip()
        if value and setting == "tolerance":
            with suppress(ValueError):
                value = float(answer)
        elif value and setting == "ignore_lines":
            value = list(dict.fromkeys([*self.settings.ignore_lines, answer]))
        unset = {setting: getattr(Settings(), setting)}
        self.settings = replace(self.settings, **(validated({setting: value}, "") if answer.strip() else unset))

    def choose_options(self, answer: str) -> None:
        try:
            self.settings = self.settings.with_build_options([word for word in shlex.split(answer) if word != "-D"])
        except ValueError as error:
            raise WorkbenchError(f"an option {error}") from None
