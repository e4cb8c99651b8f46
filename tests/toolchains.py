"""The toolchains that tests use beside the machine's own hipcc. `make test` leaves out the tests that need one."""

import os
import shutil
from functools import cache

import pytest

from tests.repositories import require
from tools.hip_toolchain.assembly import is_assembled, prefix_of
from workbench.storage.settings import Settings
from workbench.toolchain.hipcc import NoToolchainError, find_toolchain

CHROOT = shutil.which("chroot") or "/usr/sbin/chroot"

other_toolchain = pytest.mark.other_toolchain


@cache
def own_hipcc_will_do(hip="", needs=""):
    """`hip` is a release, and `needs` a header."""
    try:
        own = find_toolchain(Settings())
    except NoToolchainError:
        return False
    return (not hip or own.label == f"HIP {hip}") and (not needs or needs in own.headers)


def marks_for(hip="", needs=""):
    return [other_toolchain] if (hip or needs) and not own_hipcc_will_do(hip, needs) else []


def root_with(release):
    """A Debian root, and the settings that enter it."""
    root = prefix_of(release)
    is_usable = (root / ".complete").exists() and os.geteuid() == 0
    require(is_usable, f"HIP {release} with its libraries: as root, run tools/make-hip-root {release}")
    if release == "5.7":
        return root, {"launcher": f"{CHROOT} {root}"}
    # This hipcc reads /proc.
    return root, {"launcher": f"unshare --mount-proc --root={root}", "sysroot": str(root), "path_map": {str(root): "/"}}


def switch_to(release, monkeypatch):
    """As a user of ROCm does."""
    require(is_assembled(release), f"HIP {release}'s headers with clang 20: run `make toolchains`")
    monkeypatch.setenv("ROCM_PATH", str(prefix_of(release)))
    monkeypatch.setenv("PATH", str(prefix_of(release) / "bin"), prepend=os.pathsep)
    assert find_toolchain(Settings()).label == f"HIP {release}"
