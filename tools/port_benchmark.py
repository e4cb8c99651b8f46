"""Ports every CUDA project in a folder, with hipwb and with hipify-perl, and counts what then builds.

    python -m tools.port_benchmark FOLDER --work SCRATCH [--only 'a*-cuda'] [--nvcc-arguments ARCH=sm_80]

Each project is copied into a repository of its own, with the neighbouring folders that it names. Results are kept in
SCRATCH, so an interrupted run goes on where it stopped. The toolchain is that of your own hipwb settings; behind a
launcher, SCRATCH must be visible there.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from workbench.buildsys.kinds import is_build_file, project_at, projects_in
from workbench.buildsys.make.converting import convert_in_place
from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.make.syntax import Makefile
from workbench.buildsys.make.translation import Translator
from workbench.cxx.includes import reach
from workbench.cxx.tree import Tree
from workbench.errors import WorkbenchError
from workbench.session.configuration import Configuration
from workbench.text.changes import apply_edits
from workbench.text.file import decode, encode
from workbench.text.paths import SOURCE_SUFFIXES, is_compat, is_inside
from workbench.toolchain.bundles import targets_in_files
from workbench.toolchain.hipcc import Toolchain
from workbench.toolchain.launcher import Launcher
from workbench.vcs.command import create_repository, nul_separated, run_git
from workbench.vcs.repository import Repository

SECONDS = 900
BUILT = "built"
UNTOUCHED = "the same commands and sources"
NEVER_BUILT = "did not build before either"
_NO_FAULT = (BUILT, UNTOUCHED, NEVER_BUILT)
STAGES = ("hipify", "hipwb", "nvcc")


def _neighbours(folder: Path, name: str) -> list[str]:
    texts = (
        decode(file.read_bytes())
        for file in (folder / name).rglob("*")
        if file.is_file() and (file.name.endswith(SOURCE_SUFFIXES) or is_build_file(file.name))
    )
    named = {other for text in texts for other in re.findall(r"\.\./(\w[\w+.-]*)", text)}
    return sorted(other for other in named if (folder / other).is_dir())


def _first_error(output: str) -> str:
    complaint = re.search(r"^.*(?:error\b|\*\*\*|not found).*", output, re.MULTILINE)
    return complaint[0].strip()[:300] if complaint else "no GPU code was made"


@dataclass(frozen=True)
class Trial:
    """One project's way through the stages. Each gives BUILT, or why not."""

    folder: Path
    name: str
    work: Path
    toolchain: Toolchain
    target: str
    nvcc_arguments: str

    @property
    def origin(self) -> Path:
        """The port stays here, to be read."""
        return self.work / self.name / "repository"

    def _start_afresh(self) -> None:
        shutil.rmtree(self.origin, ignore_errors=True)
        for name in reach([self.name], lambda name: _neighbours(self.folder, name)):
            shutil.copytree(self.folder / name, self.origin / name, symlinks=True)
        create_repository(self.origin, f"Add {self.name}")
        run_git(self.origin, "clean", "--quiet", "-fdx")  # now it is as a clone would be

    @contextmanager
    def _clone(self, *options: str) -> Iterator[Tree]:
        clone = self.origin.with_name("clone")
        shutil.rmtree(clone, ignore_errors=True)
        run_git(self.origin, "clone", "--quiet", *options, ".", str(clone))
        try:
            yield Tree(clone, Repository(clone).tracked_files())
        finally:
            shutil.rmtree(clone)

    def _build_for_amd(self, tree: Tree) -> str:
        projects = projects_in(tree, self.name)
        if len(projects) != 1:
            return f"it holds {len(projects)} projects"
        command = projects[0].build_command([self.target], self.toolchain)
        status, output = self.toolchain.launcher.run(command, tree.root / projects[0].folder, SECONDS)
        made = Repository(tree.root).git("ls-files", "--others").splitlines()
        sources = filter(None, (tree.get(path) for path in tree.paths if path.endswith(SOURCE_SUFFIXES)))
        only_calls_libraries = made and not any(
            "__global__" in each.code for each in sources if is_inside(each.path, self.name)
        )
        held = targets_in_files(self.toolchain, tree.root, made).values()
        is_made = only_calls_libraries or any(self.target in targets for targets in held)
        return BUILT if is_made and not status else _first_error(output)

    def nvcc(self) -> str:
        if self._is_untouched_for_nvidia():
            return UNTOUCHED
        after = self._build_for_nvidia()
        return after if after == BUILT or self._build_for_nvidia("--branch=main") == BUILT else NEVER_BUILT

    def _is_untouched_for_nvidia(self) -> bool:
        """Whether make would run the same commands on the same files."""
        changed = nul_separated(run_git(self.origin, "diff", "-z", "--name-only", "main", "HEAD"))
        if not all(is_compat(path) or MakeProject.is_build_file(path) for path in changed):
            return False
        plans = []
        for branch in ((), ("--branch=main",)):
            with self._clone(*branch) as tree:
                plans.append(Launcher().run(f"make --dry-run {self.nvcc_arguments}", tree.root / self.name))
        return plans[0] == plans[1]

    def _build_for_nvidia(self, *clone_options: str) -> str:
        with self._clone(*clone_options) as tree:
            is_make = isinstance(project_at(tree, self.name), MakeProject)
            command = "make {}" if is_make else "cmake -B build {} && cmake --build build"
            status, output = Launcher().run(command.format(self.nvcc_arguments), tree.root / self.name, SECONDS)
        return _first_error(output) if status else BUILT

    def hipify(self) -> str:
        """It does not touch Makefiles, so it is given ours, converted in place."""
        if not self.origin.exists():
            self._start_afresh()
        with self._clone("--branch=main") as tree:
            sources = sorted(f"./{path}" for path in tree.paths if path.endswith(SOURCE_SUFFIXES))
            self.toolchain.launcher.run(
                f"hipify-perl -inplace -quiet-warnings {shlex.join(sources)}", tree.root, SECONDS
            )
            for file in filter(None, map(tree.get, filter(MakeProject.is_build_file, tree.paths))):
                edits = convert_in_place(
                    makefile := Makefile(file), Translator(makefile).rewrites(), has_shuffles=False
                )
                (tree.root / file.path).write_bytes(encode(apply_edits(file.text, edits)))
            return self._build_for_amd(tree)

    def hipwb(self) -> str:
        self._start_afresh()
        words = ["port", self.name, "--review", "--yes", "--arch", self.target, "--format", "json"]
        program = Path(sys.executable).with_name("hipwb")
        done = subprocess.run([program, *words], cwd=self.origin, capture_output=True, text=True, timeout=SECONDS)
        self.origin.with_name("port.json").write_text(done.stdout)
        if done.returncode == 0:
            left = Repository(self.origin).edited_files()
            return f"the port left {min(left)} uncommitted" if left else BUILT
        if not done.stdout:
            return done.stderr.strip().rpartition("\n")[2]
        answer = json.loads(done.stdout)
        causes = (f"{each['file']}:{each['line']}: {each['message']} [{each['rule']}]" for each in answer["findings"])
        return next(causes, str(answer["build"]["summary"]))

    def results(self, stages: list[str], again: list[str]) -> dict[str, str]:
        record = self.work / self.name / "results.json"
        results: dict[str, str] = json.loads(record.read_text()) if record.exists() else {}
        for stage in STAGES:
            if stage in stages and (stage not in results or stage in again):
                run: Callable[[], str] = getattr(self, stage)
                try:
                    results[stage] = run()
                except (subprocess.TimeoutExpired, WorkbenchError) as error:
                    results[stage] = str(error)
                record.write_text(json.dumps(results, indent=1))
                print(f"{self.name}: {stage}: {results[stage]}", file=sys.stderr, flush=True)
        return results


def summary(results: dict[str, dict[str, str]]) -> Iterator[str]:
    yield "| stage | built | of | share |\n|---|---|---|---|"
    for stage in ("hipify", "hipwb"):
        if outcomes := [each[stage] for each in results.values() if stage in each]:
            yield (
                f"| {stage} | {outcomes.count(BUILT)} | {len(outcomes)} | {outcomes.count(BUILT) / len(outcomes):.1%} |"
            )
    with_nvcc = [each["nvcc"] for each in results.values() if "nvcc" in each]
    yield "\nWith nvcc, after the port:"
    yield from (f"- {outcome}: {with_nvcc.count(outcome)}" for outcome in _NO_FAULT)
    for stage, heading in (("nvcc", "Broken for nvcc"), ("hipwb", "Not built after hipwb port")):
        failures = [
            f"- {name}: {each[stage]}" for name, each in results.items() if each.get(stage, BUILT) not in _NO_FAULT
        ]
        yield from (f"\n{heading}: {len(failures)}", *failures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one project in each subfolder")
    parser.add_argument("--work", type=Path, required=True, help="a scratch folder")
    parser.add_argument("--only", action="append", help="a pattern for the subfolders' names; repeatable")
    parser.add_argument("--arch", default="gfx90a")
    parser.add_argument("--nvcc-arguments", default="", help="for make or cmake in the NVIDIA builds")
    parser.add_argument("--stage", action="append", choices=STAGES, help="run only these; repeatable")
    parser.add_argument("--again", action="append", choices=STAGES, default=[], help="forget this stage's results")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    given = parser.parse_args()
    toolchain = Configuration(None, {}).require_toolchain()
    stages = given.stage or [stage for stage in STAGES if shutil.which("nvcc") or stage != "nvcc"]
    folders = {folder for pattern in given.only or ["*"] for folder in given.folder.glob(pattern) if folder.is_dir()}
    trials = [
        Trial(given.folder, folder.name, given.work.absolute(), toolchain, given.arch, given.nvcc_arguments)
        for folder in sorted(folders)
    ]
    with ThreadPoolExecutor(given.jobs) as pool:
        results = pool.map(lambda trial: trial.results(stages, given.again), trials)
        print("\n".join(summary({trial.name: result for trial, result in zip(trials, results, strict=True)})))


if __name__ == "__main__":
    main()
