"""The settings in force, and the toolchain and targets that follow from them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.storage import consent, user_state
from workbench.storage.settings import FILE_NAME, load_settings, parse_targets
from workbench.toolchain.hipcc import NoToolchainError, Toolchain, find_toolchain, locate_hipcc

_TARGETS = "GPU targets"
_SETTINGS = "settings"


class Configuration:
    def __init__(self, root: Path | None, options: Mapping[str, object]) -> None:
        self._root = root
        self.settings, self._unconfirmed = load_settings(root, options)
        self.toolchain: Toolchain | None = None
        self.why_no_toolchain: str | None = None
        named = replace(self.settings, **self._unconfirmed)
        if named.hipcc and not named.launcher:
            if root and "hipcc" in self._unconfirmed and "/" in named.hipcc:
                self._unconfirmed["hipcc"] = str(root / Path(named.hipcc).expanduser())
            locate_hipcc(self._unconfirmed.get("hipcc", named.hipcc))
        if root and self._unconfirmed and consent.is_given(root, _SETTINGS, self._unconfirmed):
            self._adopt()

    @property
    def unconfirmed(self) -> str:
        """The repository's settings that would start a program, and are ignored until the user agrees."""
        return consent.describe(self._unconfirmed)

    def confirm(self) -> None:
        if self._root and self._unconfirmed:
            consent.give(self._root, _SETTINGS, self._unconfirmed)
            self._adopt()

    def _adopt(self) -> None:
        self.settings, self._unconfirmed = replace(self.settings, **self._unconfirmed), {}

    def probe(self) -> None:
        try:
            self.toolchain, self.why_no_toolchain = find_toolchain(self.settings), None
        except NoToolchainError as error:
            self.toolchain, self.why_no_toolchain = None, str(error)

    def require_toolchain(self) -> Toolchain:
        if self._unconfirmed:
            raise WorkbenchError(
                f"{FILE_NAME} sets {self.unconfirmed}, which nobody has confirmed: pass --yes to allow it"
            )
        if self.toolchain is None:
            self.probe()
        if self.toolchain is None:
            raise NoToolchainError(self.why_no_toolchain)
        return self.toolchain

    @property
    def targets(self) -> tuple[str, ...]:
        """Empty where nothing says: no setting, no GPU and no earlier answer."""
        gpus = self.toolchain.gpu_targets if self.toolchain else ()
        return self.settings.arch or gpus or tuple(user_state.recall(_TARGETS) or ())

    def choose_targets(self, answer: str) -> None:
        try:
            targets = parse_targets(answer)
        except ValueError as error:
            raise WorkbenchError(f"the target {error}") from None
        if self.toolchain:
            self.toolchain.check_targets(targets)
        user_state.remember(_TARGETS, targets)
        self.settings = replace(self.settings, arch=targets)
