"""Mutates HIP programs, asks `hipwb verify` which are wrong, and counts what `hipwb scan` finds.

    python -m tools.hazard_benchmark SEEDS --work SCRATCH [--count 200] [--seed 0] [--scan-again]

SEEDS is a folder of programs (*.hip) that give the same at 32 and at 64 lanes, and of their headers. Results are kept
in SCRATCH, so an interrupted run goes on where it stopped.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

from tools.hazard_benchmark.mutations import HELPERS_FILE, Mutant, mutant_of
from workbench.vcs.command import create_repository

_SOURCE = "main.hip"
_MAKEFILE = f"program: {_SOURCE}\n\thipcc -std=c++17 -O2 -w --offload-arch=gfx90a $< -o $@\n"
_TRIES_FOR_EACH = 20  # a small seed has few mutants
Result = dict[str, Any]


def _mutants(seeds: Path, count: int, random: Random) -> list[tuple[str, Mutant]]:
    found: dict[str, tuple[str, Mutant]] = {}
    for seed in islice(cycle(sorted(seeds.glob("*.hip"))), count * _TRIES_FOR_EACH):
        mutant = mutant_of(seed.read_text(), random)
        found.setdefault(mutant.source, (f"{len(found):03}-{seed.stem}", mutant))
    return list(found.values())[:count]


def _answer(folder: Path, *words: str) -> Result:
    command = [str(Path(sys.executable).with_name("hipwb")), *words, "--format", "json"]
    printed = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True).stdout
    return dict(json.loads(printed or "{}"))


def _try(folder: Path, mutant: Mutant, seeds: Path, scans_again: bool) -> Result:
    kept = folder.with_suffix(".json")
    result: Result = json.loads(kept.read_text()) if kept.exists() else {"name": folder.name, "faults": mutant.faults}
    if not folder.exists():
        folder.mkdir(parents=True)
        headers = {each.name: each.read_text() for each in seeds.glob("*.h")}
        for name, text in {
            _SOURCE: mutant.source,
            HELPERS_FILE: mutant.helpers,
            "Makefile": _MAKEFILE,
            **headers,
        }.items():
            (folder / name).write_text(text)
        create_repository(folder, "Start")
    if scans_again or "findings" not in result:
        # A scan also lists what a run has found, so it is made on a clone.
        clone = folder.with_suffix(".clone")
        subprocess.run(["git", "clone", "--quiet", folder, clone], capture_output=True)
        hazards = [each for each in _answer(clone, "scan")["findings"] if each["impact"] == "wrong-result"]
        places = [place for each in hazards for place in (each, *each["related"])]
        result["findings"] = [f"{each['file']}:{each['line']}: {each['rule']}: {each['message']}" for each in hazards]
        result["names_the_line"] = any(
            each["file"] == _SOURCE and each["line"] in mutant.fault_lines for each in places
        )
    if "outcome" not in result:
        result["outcome"] = _answer(folder, "verify", "--yes", "--run", "./program").get("verify", {}).get("outcome")
    kept.write_text(json.dumps(result))
    return result


def _report(results: list[Result]) -> None:
    wrong, right = ([each for each in results if each["outcome"] == outcome] for outcome in ("differs", "same"))
    missed, alarms = [each for each in wrong if not each["findings"]], [each for each in right if each["findings"]]
    for label, group in (("missed", missed), ("false alarm", alarms)):
        for each in group:
            print(f"{label}: {each['name']} {each['faults']} {each['findings']}")
    true, false = (sum(len(each["findings"]) for each in group) for group in (wrong, right))
    print(f"{len(wrong)} differ, {len(right)} are the same, and {len(results) - len(wrong + right)} have no verdict")
    print(f"found: {len(wrong) - len(missed)} of {len(wrong)}")
    print(f"with a changed line among the finding's places: {sum(each['names_the_line'] for each in wrong)}")
    print(f"findings that are in a wrong program: {true} of {true + false}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seeds", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the random choices")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--scan-again", action="store_true", help="keep only the verdicts, after a change to the rules")
    given = parser.parse_args()
    with ThreadPoolExecutor(given.jobs) as pool:
        tries = [
            pool.submit(_try, given.work.absolute() / name, mutant, given.seeds, given.scan_again)
            for name, mutant in _mutants(given.seeds, given.count, Random(given.seed))
        ]
        _report([each.result() for each in tries])


if __name__ == "__main__":
    main()
