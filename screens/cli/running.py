"""`hipwb run` and `hipwb verify`."""

import os
import shlex
import stat
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from screens.cli import questions
from screens.cli.machine_output import place_json, print_json
from screens.cli.opening import opened, wait_for_analysis
from screens.cli.options import (
    HERE,
    Arch,
    BuildCommand,
    BuildSystem,
    Defines,
    Folder,
    Format,
    Output,
    RunCommand,
    Targets,
    TimeLimit,
    Yes,
)
from screens.cli.printing import say, show, show_problems
from screens.verdict import part_headline, reason_of, stage_of, verdict_sentences
from screens.words import count
from workbench.emulator.like import Like
from workbench.errors import WorkbenchError
from workbench.model import Finding
from workbench.port import Port
from workbench.sandbox.sandbox import refusal_of
from workbench.session.verified import Verified
from workbench.text.file import encode
from workbench.text.lists import named
from workbench.verify.faults import describe
from workbench.verify.judging import limit_met
from workbench.verify.run import Run, Stage
from workbench.verify.verdict import Outcome, Verdict
from workbench.verify.verification import Verification

COULD_NOT_TELL = 4
_STATUSES = {Outcome.SAME: 0, Outcome.DIFFERS: 1, Outcome.UNKNOWN: COULD_NOT_TELL}
_SHOWN_LINES = 8
_MAX_JSON_LINES = 10_000

MemoryLimit = Annotated[int | None, typer.Option("--memory-limit", min=1, help="MiB for each run of the command.")]


class _Progress:
    def __init__(self, stages: Sequence[Stage]) -> None:
        self._stages = stages
        self._said: dict[Run, Stage] = {}

    def __call__(self, run: Run) -> None:
        if self._said.get(run) is not (stage := run.stage):
            self._said[run] = stage
            if stage in self._stages:
                say(f"{run}: {stage_of(run)}")


def _build_problems(port: Port, run: Run) -> list[Finding]:
    port.read_log(f"the build for {run}", encode("\n".join(run.build_log)))
    return port.problems()


def _prepare(port: Port, *, yes: bool) -> None:
    questions.confirm_settings(port, yes=yes)
    port.probe_toolchain(is_required=True)
    port.refresh()


def _run(port: Port, like: Like | None, command: str, *, yes: bool) -> int:
    _prepare(port, yes=yes)
    plan = port.plan_verify().build
    questions.confirm_plan(port, plan, yes=yes)
    like = like or Like.parse(plan.targets[0])
    run, execution = port.run(like, command, _Progress([Stage.BUILDING]))
    if execution is None:
        say("\n".join(run.build_log[-30:]))
        if refused := run.sandbox.refused():
            say(f"hipwb: {refusal_of(refused)}.")
        say(f"hipwb: it does not build for {run}: `hipwb build` explains a port's errors.")
        return 1
    for incident in execution.events.incidents:
        say(f"hipwb: {incident.location or 'no line in this repository'}: {describe(incident)}")
    if execution.files:
        say(f"hipwb: it wrote {named(list(execution.files))} in {execution.files_folder}")
    if execution.refused:
        say(f"hipwb: {refusal_of(execution.refused)}.")
    launches = sum(each.launches for each in execution.events.kernels)
    say(f"hipwb: ran on the CPU, in an emulator of {run}, with {count(launches, 'kernel launch')}.")
    if doubt := limit_met(run):
        say(f"hipwb: could not tell: {reason_of(doubt, run.limits)}.")
        return COULD_NOT_TELL
    return execution.status


def _waited_for(port: Port, verification: Verification) -> Verified:
    progress = _Progress([stage for stage in Stage if stage not in (Stage.WAITING, Stage.ENDED)])
    said: set[str] = set()
    while not verification.wait(0.05):
        for run in () if verification.parts else verification.runs:
            progress(run)
        for name in (name for name, verdict in verification.parts.items() if verdict and name not in said):
            said.add(name)
            say(f"{name}: has run ({len(said)} of {len(verification.parts)})")
    if not (verified := verification.verdict and port.verified(even_if_outdated=True)):
        raise verification.error or WorkbenchError("the verification was cancelled")
    return verified


def _json(verification: Verification, verified: Verified) -> dict[str, Any]:
    verdict = verified.verdict
    runs = [
        {
            "like": run.like.name,
            "lanes": run.like.lanes,
            "on_gpu": run.is_on_gpu,
            "status": run.execution.status,
            "seconds": round(run.execution.seconds, 2),
            "output": "".join(f"{line}\n" for line in run.output[-_MAX_JSON_LINES:]),
            "folder": str(run.execution.files_folder) if run.execution.files else None,
        }
        for run in verification.runs
        if run.execution
    ]
    return {
        "outcome": verdict.outcome,
        "summary": " ".join(verdict_sentences(verified)),
        "command": verification.command,
        "runs": runs,
        "kernels": [
            {"name": each.name, **place_json(each.location), "launches": each.launches} for each in verified.kernels
        ],
        "changed_lines": [{**place_json(each.location), "ran": each.has_run} for each in verified.changed_lines],
        "parts": [
            {"name": name, "command": each.command, "outcome": each.outcome, "summary": part_headline(each)}
            for name, each in verdict.parts.items()
        ],
        "reasons": [reason_of(each, verdict.limits) for each in verdict.doubts],
        "allowed": sorted(verdict.tolerances),
        "baseline": verdict.baseline or None,
        "options": verdict.criteria.as_options(),
        "on_toolkit": verdict.on_toolkit,
        "shared_libraries": verdict.shared_libraries,
        "borrowed": [place_json(each) for each in verdict.borrowed],
    }


def _show_runs(verification: Verification, verdict: Verdict) -> None:
    for name, part in verdict.parts.items():
        show(f"{name}: {part_headline(part)}")
    for run in (each for each in verification.runs if each.execution and not (verdict.parts and verdict.is_same)):
        wrote = run.execution and run.execution.files and f"; its files are in {run.execution.files_folder}"
        show(f"{run}: {stage_of(run)}{wrote or ''}")
        if verdict.outcome is not Outcome.SAME:
            show("".join(f"  | {line[:200]}\n" for line in run.output[-_SHOWN_LINES:]))


def _piped_input() -> int | None:
    """Not a terminal, nor /dev/null."""
    return None if sys.stdin is None or stat.S_ISCHR(os.fstat(0).st_mode) else 0


def _verify(port: Port, output: Format, ids: list[str], *, yes: bool) -> int:
    _prepare(port, yes=yes)
    questions.confirm_verify(port, plan := port.plan_verify(), yes=yes)
    port.analyse()
    if ids:
        wait_for_analysis(port)
    verification = port.start_verify(plan, list(map(port.find, ids)), stdin=_piped_input())
    verified = _waited_for(port, verification)
    unbuilt = [run for run in verification.runs if run.stage is Stage.NOT_BUILT and not run.like.is_cuda]
    findings = _build_problems(port, unbuilt[0]) if unbuilt else verified.findings
    if output is Format.JSON:
        hazards = [each for each in port.hazards() if each.id not in {finding.id for finding in findings}]
        print_json(port, [*findings, *hazards], verify=_json(verification, verified))
    else:
        _show_runs(verification, verified.verdict)
        show_problems(port, findings, tries=False)
        show("\n".join(verdict_sentences(verified)))
    return 1 if unbuilt else _STATUSES[verified.verdict.outcome]


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND", help="A program, `ctest`, a script.")],
    like: Annotated[str | None, typer.Option("--like", help="A target such as gfx90a or gfx1030, or cuda.")] = None,
    arch: Arch = None,
    build_command: BuildCommand = None,
    yes: Yes = False,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    build_system: BuildSystem = None,
    defines: Defines = None,
    targets: Targets = None,
) -> int:
    """Build a copy if need be, and run a command in it with its GPU work on the CPU."""
    chosen = Like.parse(like) if like else None
    with opened(
        HERE,
        arch=arch,
        build_command=build_command,
        time_limit=time_limit,
        memory_limit=memory_limit,
        build_system=build_system,
        configure_options=defines,
        targets=targets,
    ) as port:
        return _run(port, chosen, shlex.join(command), yes=yes)


def verify(
    path: Folder = HERE,
    command: RunCommand = None,
    previewed: Annotated[
        list[str] | None, typer.Option("--with", metavar="ID", help="As if this finding's fix were accepted.")
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option("--tolerance", metavar="REL", help="Numbers may differ by this fraction.")
    ] = None,
    ignore_lines: Annotated[
        list[str] | None, typer.Option("--ignore-lines", metavar="REGEX", help="Lines not to compare. Repeatable.")
    ] = None,
    check: Annotated[
        str | None, typer.Option("--check", metavar="COMMAND", help="Judges each run's results, by its exit status.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option("--baseline", metavar="REF", help="The commit with the code before the port.")
    ] = None,
    arch: Arch = None,
    build_command: BuildCommand = None,
    yes: Yes = False,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    output: Output = Format.TEXT,
    build_system: BuildSystem = None,
    defines: Defines = None,
    targets: Targets = None,
) -> int:
    """Run the CUDA baseline, and the port at 64 and 32 lanes, on the CPU, and compare them."""
    with opened(
        path,
        run_command=command,
        tolerance=tolerance,
        ignore_lines=ignore_lines,
        check_command=check,
        baseline=baseline,
        arch=arch,
        build_command=build_command,
        time_limit=time_limit,
        memory_limit=memory_limit,
        build_system=build_system,
        configure_options=defines,
        targets=targets,
    ) as port:
        return _verify(port, output, previewed or [], yes=yes)
