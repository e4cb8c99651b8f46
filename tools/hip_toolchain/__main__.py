"""Assembles toolchains that compile and link, from the headers of a HIP release and clang 20. It needs no root.

    python -m tools.hip_toolchain [6.2] [7.1]
    export ROCM_PATH=/var/tmp/hipwb-hip-7.1 PATH=/var/tmp/hipwb-hip-7.1/bin:$PATH

HIP_TOOLCHAINS names another folder than /var/tmp. docs/testing.md says which parts are AMD's.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.hip_toolchain.assembly import TRITON_WHEELS, assemble, is_assembled, prefix_of

NO_MICROMAMBA = """micromamba is missing. It fetches clang 20 from conda-forge, and Debian 12 and 13 do not package it.
With conda or mamba at hand, run `conda install --channel conda-forge micromamba`.
Otherwise follow "Micromamba Installation" in the Mamba manual: it is one program, to be put on the PATH."""


def main(releases: list[str]) -> None:
    if not TRITON_WHEELS.keys() >= set(releases):
        sys.exit(__doc__)
    missing = [release for release in releases or TRITON_WHEELS if not is_assembled(release)]
    if missing and not shutil.which("micromamba"):
        sys.exit(NO_MICROMAMBA)
    with TemporaryDirectory() as downloads:
        for release in missing:
            print(f"Assembling HIP {release}'s headers with clang 20 in {prefix_of(release)}", flush=True)
            try:
                assemble(release, Path(downloads))
            except (OSError, subprocess.CalledProcessError) as error:
                sys.exit(f"HIP {release} could not be assembled: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
