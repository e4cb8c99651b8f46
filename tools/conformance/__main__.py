"""Usage: python -m tools.conformance write|check FOLDER [LIKE...]

`write` puts the CUDA program there, for an NVIDIA GPU. `check` ports it there, and compares its runs with a GPU's.
"""

import sys
from pathlib import Path

from tools.conformance import checking
from tools.conformance.declarations import device_functions
from tools.conformance.programs import calls_of, project


def main(action: str, folder: str, *likes: str) -> int:
    if action == "write":
        checking.write(Path(folder), project(list(calls_of(device_functions()))))
        return 0
    checking.port(Path(folder))
    status = 0
    for like in likes or ("cuda", "gfx90a", "gfx1030"):
        found = checking.differing(Path(folder), like)
        print(f"like {like}: {len(found)} differ", *map("{}: {}".format, found, found.values()), sep="\n")
        status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
