"""The names and headers that a fix may use."""

from collections.abc import Iterable

from workbench.catalog.libraries import Library
from workbench.catalog.names import Name
from workbench.toolchain.hipcc import Toolchain
from workbench.toolkit.contents import provider_of


class Installed:
    """The toolchain is the authority. Without one the catalog is believed; the user's own pairs always are."""

    def __init__(self, toolchain: Toolchain | None, users_names: Iterable[str]) -> None:
        self._toolchain = toolchain
        self._users_names = frozenset(users_names)

    def has_name(self, hip_name: str) -> bool:
        return self._toolchain is None or hip_name in self._toolchain.names or hip_name in self._users_names

    def has_header(self, header: str) -> bool:
        return self._toolchain is None or header in self._toolchain.headers

    def has_library(self, library: Library) -> bool:
        return not library.headers or any(map(self.has_header, library.headers.values()))

    def can_use(self, name: Name) -> bool:
        """Whether the toolchain has its counterpart, or a header of the port's supplies that."""
        hip = name.hip
        return hip is not None and (self.has_name(hip) or (self.has_library(name.library) and bool(provider_of(hip))))
