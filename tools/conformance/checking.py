"""Ports the programs as a user would, and runs them on the CPU."""

import subprocess
import sys
from pathlib import Path

from tools.conformance.declarations import Function, device_functions
from tools.conformance.judging import differences, results_in
from tools.conformance.programs import Call, calls_of, compiled_calls, project
from workbench.catalog.gaps import Gap, gap_of


def gap_for(function: Function) -> Gap | None:
    return gap_of(function.name.partition("<")[0], str(function))


def _provided() -> list[Function]:
    return [each for each in device_functions() if not gap_for(each)]


def _calls() -> list[Call]:
    return list(calls_of(_provided()))


def _hipwb(folder: Path, *words: str) -> str:
    command = [str(Path(sys.executable).with_name("hipwb")), words[0], "--yes", *words[1:]]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"hipwb {words[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def write(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def port(folder: Path) -> None:
    """It raises unless every function that is no listed gap compiles."""
    run = {call.function for call in _calls()}
    others = compiled_calls([each for each in _provided() if each not in run])
    write(folder, project(_calls()) | {"not_run.cu": others.encode()})
    for words in (("init", "-qb", "main"), ("add", "-A"), ("commit", "-qm", "Call every function")):
        subprocess.run(["git", *words], cwd=folder, check=True)
    _hipwb(folder, "port", "--review", "--arch", "gfx90a")


def differing(folder: Path, like: str) -> dict[str, str]:
    return differences(_calls(), results_in(_hipwb(folder, "run", "--like", like, "--", "./app")))
