"""Which GPU targets a program, a library or an object holds code for, as the toolchain's own bundler tells."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from workbench.toolchain.hipcc import Toolchain

_BINARY_STARTS = (b"\x7fELF", b"!<arch>", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB")
_FILES_IN_A_RUN = 200
_TARGET = re.compile(r"amdgcn-amd-amdhsa--?(gfx[0-9a-f]+(?:-\d+)?(?:-generic)?)")
# Relocatable device code and loadable modules are bundles themselves. Linked code has one in a section.
# Starting clang or the bundler takes longer than all the rest, so neither is started needlessly.
_LIST = """\
bundler={beside_clang}
[ -x "$bundler" ] || bundler=$({clang} -print-prog-name=clang-offload-bundler)
objcopy=$(command -v objcopy || {clang} -print-prog-name=llvm-objcopy)
scratch=$(mktemp -d) || exit
# A program has one bundle for each source, and the bundler takes all that follows a compressed one for a part of it.
first_bundle() {{
  case $(head -c 5 "$1" | od -An -tx1) in
    *43\\ 43\\ 4f\\ 42\\ 0[2-9]) truncate -s $(od -An -tu4 -j8 -N4 "$1") "$1" ;;
  esac
}}
list() {{
  "$objcopy" --dump-section .hip_fatbin="$scratch/section" "$1" "$scratch/copy" && [ -s "$scratch/section" ] &&
    first_bundle "$scratch/section" && "$bundler" --list --type=o --input="$scratch/section"
  {{ [ ! -s "$scratch/section" ] || grep -qaF __CLANG_OFFLOAD_BUNDLE__hip "$1"; }} &&
    "$bundler" --list --type=o --input="$1"
  rm -f "$scratch/section"
  # With clang's new offload driver, a relocatable object names its targets among this section's strings.
  grep -qaF .llvm.offloading "$1" && "$objcopy" --dump-section .llvm.offloading="$scratch/new" "$1" "$scratch/copy" &&
    tr '\\0' '\\n' < "$scratch/new" | LC_ALL=C sed -n 's/^gfx[-+:[:alnum:]]*$/amdgcn-amd-amdhsa--&/p'
}}
for file in {files}; do
  echo hipwb-file
  if ar t "$file" > /dev/null; then
    mkdir "$scratch/members" && ar x --output "$scratch/members" "$file"
    for member in "$scratch"/members/*; do list "$member"; done
    rm -r "$scratch/members"
  else
    list "$file"
  fi
done 2> /dev/null
rm -r "$scratch"
"""


def is_binary(file: Path) -> bool:
    try:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            return stream.read(32).startswith(_BINARY_STARTS)
    except OSError:
        return False


def targets_in_files(toolchain: Toolchain, folder: Path, paths: Iterable[str]) -> dict[str, set[str]]:
    """For those of the paths, which start at `folder`, that are binaries."""
    binaries = [path for path in paths if is_binary(folder / path)]
    found: dict[str, set[str]] = {}
    for start in range(0, len(binaries), _FILES_IN_A_RUN):
        batch = binaries[start : start + _FILES_IN_A_RUN]
        script = _LIST.format(
            clang=shlex.quote(toolchain.clang),
            beside_clang=shlex.quote(posixpath.join(posixpath.dirname(toolchain.clang), "clang-offload-bundler")),
            files=shlex.join(toolchain.launcher.there(folder / path) for path in batch),
        )
        listings = toolchain.launcher.run(script, folder, timeout=None)[1].split("hipwb-file\n")[1:]
        found |= {path: set(_TARGET.findall(listing)) for path, listing in zip(batch, listings, strict=False)}
    return found
