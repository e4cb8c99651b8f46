"""The headers that the original is compiled with: CUDA's names over HIP's headers, mended where those differ."""

import re
import shlex
import shutil
import time
from functools import cache
from pathlib import Path

from filelock import FileLock

from workbench.catalog.headers import HIP_RUNTIME
from workbench.catalog.names import catalog_names
from workbench.compat.contents import HOST_LAYOUTS, WARP
from workbench.compat.overlay import overlay_headers
from workbench.compat.supplies import NAMES_HEADER, header_names, header_text
from workbench.storage.cache import key_of
from workbench.text.file import decode, encode
from workbench.text.paths import COMPAT_FOLDER
from workbench.toolchain.parser import OVERLAY
from workbench.verify.llvm import Llvm

_WARP_HEADER = "#include <hipwb_warp.h>\n"

_SECONDS_KEPT_UNUSED = 86_400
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


def _copy_hips_headers(llvm: Llvm, folder: Path) -> None:
    folders = " ".join(map(shlex.quote, llvm.toolchain.include_folders))
    llvm.run(f'for each in {folders}; do [ -e "$each/{HIP_RUNTIME}" ] && exec cp -RL "$each/hip" .; done', folder)
    for name, pattern, replacement in _MENDS:
        if (file := folder / "hip/amd_detail" / name).exists():
            file.write_bytes(encode(re.sub(pattern, replacement, decode(file.read_bytes()))))


@cache
def _definitions(folder: Path) -> list[tuple[str, str]]:
    """Each line with its macro. The folder is named after its content, so it is read once."""
    return re.findall(r"(?m)^(#define (\w+).*\n)", (folder / NAMES_HEADER).read_text())


def without_ports_edits(path: str, text: str, folder: Path, there: str) -> str:
    """What the baseline gets for a file of the port's hip_compat/. The port chooses names, and no meaning of any."""
    name = path.rpartition(f"{COMPAT_FOLDER}/")[2]
    if not (folder / name).is_file():
        return text
    mapped = set(re.findall(r"(?m)^#define (\w+)", text)) if name == NAMES_HEADER or name not in header_names() else ()
    aliases = "".join(line for line, macro in _definitions(folder) if macro in mapped)
    if name != NAMES_HEADER:
        return f'#include "{there}/{name}"\n{aliases}'
    included = {HOST_LAYOUTS.file, *re.findall(r'(?m)^#include "(.*?)"', text)}.intersection(header_names())
    return header_text(name) + "".join(f"#include <{each}>\n" for each in sorted(included)) + aliases


def cuda_headers(llvm: Llvm, home: Path) -> Path:
    """A folder that is searched after the port's own hip_compat/."""
    toolchain = llvm.toolchain
    folder = home / f"cuda-headers-{key_of(toolchain.fingerprint)[:16]}"
    with llvm.scratch(home) as scratch, FileLock(home / "cuda-headers.lock"):
        if not folder.exists():
            for other in home.glob("cuda-headers-*"):  # another toolchain's may be in use
                if time.time() - other.stat().st_mtime > _SECONDS_KEPT_UNUSED:
                    shutil.rmtree(other, ignore_errors=True)
            shutil.copytree(_OWN, draft := scratch / "headers")
            _copy_hips_headers(llvm, draft)
            names = ((each.cuda, each.hip) for each in catalog_names().values() if each.hip in toolchain.names)
            for path, text in overlay_headers((cuda, hip) for cuda, hip in names if hip).items():
                name = path.removeprefix(f"{OVERLAY}/")
                # So hip_compat/'s list of names comes first.
                text = re.sub(rf'#include "(?:{re.escape(OVERLAY)}/)?(.*)"', r"#include <\1>", text)
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_text(_WARP_HEADER if name == WARP.file else text)
            draft.rename(folder)
        folder.touch()
    return folder
