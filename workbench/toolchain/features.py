"""Asks clang which targets have a feature."""

import re
import shlex
from functools import cache

from workbench.catalog.targets import COMMON_TARGETS
from workbench.toolchain.hipcc import Toolchain


@cache
def _features_by_target(toolchain: Toolchain) -> dict[str, set[str]]:
    targets = [each for each in COMMON_TARGETS if each in toolchain.known_targets]
    compile = f"{shlex.quote(toolchain.clang)} -x c --target=amdgcn-amd-amdhsa -nogpulib -S -emit-llvm -o - -"
    script = f"for target in {' '.join(targets)}; do echo 'void f(void) {{}}' | {compile} -mcpu=$target; done"
    found = re.findall(r'"target-cpu"="(\w+)" "target-features"="([^"]*)"', toolchain.launcher.run(script)[1])
    return {target: set(re.findall(r"\+([\w-]+)", features)) for target, features in found}


def targets_with(toolchain: Toolchain | None, features: str) -> tuple[str, ...]:
    """Among the common ones that it knows. `features` are as in clang's messages."""
    needs = [set(each.split("|")) for each in features.split(",") if "wavefrontsize" not in each]
    known = _features_by_target(toolchain) if toolchain else {}
    return tuple(target for target, own in known.items() if all(own & any_of for any_of in needs))
