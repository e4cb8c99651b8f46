"""The baseline's variant of the toolkit: its warps and PTX are CUDA's own, and HIP's types are mended."""

import re
import shlex
import shutil
from pathlib import Path

from workbench.catalog.headers import HIP_RUNTIME
from workbench.emulator.llvm import Llvm
from workbench.text.file import decode, encode
from workbench.toolchain.hipcc import Toolchain
from workbench.toolkit.contents import WARP

_OWN = Path(__file__).with_name("cuda")
# Where HIP 5's types compute something else than CUDA's: a header, a pattern, and its replacement.
_MENDS = (
    # One value in braces sets x alone.
    (
        "amd_hip_vector_types.h",
        r"(HIP_vector_base\(T x_\) noexcept : data\{x_)((?:, x_)+)\}",
        lambda found: f"{found[1]}{found[2].replace('x_', 'T()')}}}",
    ),
    # The members of __half2 are halves, and not their bits.
    (
        "amd_hip_fp16.h",
        r"(?s)(struct __half2 \{.{0,400}?)unsigned short x;(\s*)unsigned short y;",
        r"\1__half x;\2__half y;",
    ),
    ("amd_hip_fp16.h", r"(__builtin_amdgcn_rcph\(x)(\.[xy]\))", r"\1.data\2"),  # which took those bits for a value
)


def adapt_for_baseline(include: Path, toolchain: Toolchain) -> None:
    shutil.copytree(_OWN, include, dirs_exist_ok=True)
    (include / WARP.file).write_text("#include <hipwb_warp.h>\n")
    folders = shlex.join(toolchain.include_folders)
    Llvm(toolchain).run(
        f'for each in {folders}; do [ -e "$each/{HIP_RUNTIME}" ] && exec cp -RL "$each/hip" .; done', include
    )
    for name, pattern, replacement in _MENDS:
        if (file := include / "hip/amd_detail" / name).exists():
            file.write_bytes(encode(re.sub(pattern, replacement, decode(file.read_bytes()))))
