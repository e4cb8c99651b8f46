"""What a run or a verification has shown, in sentences."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from screens.words import count
from workbench.session.verified import Verified
from workbench.text.lists import named
from workbench.triage.logs.lines import MAX_LOG_BYTES
from workbench.verify.comparing.result import Tolerance
from workbench.verify.coverage import ChangedLine
from workbench.verify.job import Limits
from workbench.verify.kernels import Kernel
from workbench.verify.piped_input import MAX_INPUT_BYTES
from workbench.verify.run import Run, Stage
from workbench.verify.verdict import Doubt, Outcome, Reason, Verdict

VERDICT_STYLES = {Outcome.SAME: "green", Outcome.DIFFERS: "red", Outcome.UNKNOWN: "yellow"}

_STAGES = {
    Stage.WAITING: "waiting",
    Stage.BUILDING: "building",
    Stage.RUNNING: "running",
    Stage.EXPERIMENTING: "running again, to see what its results depend on",
    Stage.TRACING: "running again, to find the line",
    Stage.NOT_BUILT: "does not build",
}
_REASONS = {
    Reason.PORT_NOT_BUILT: "the port does not build for {run}: {detail}",
    Reason.BASELINE_NOT_BUILT: "the baseline does not build for the emulator, so only the widths were compared: "
    "{detail}",
    Reason.NO_COMMAND: "{detail}",
    Reason.OUT_OF_TIME: "the run like {run} passed its limit of {seconds} s, as a CPU is far slower than a GPU: "
    "give it a smaller input, or raise --time-limit",
    Reason.OUT_OF_MEMORY: "the run like {run} passed its limit of {mebibytes:,} MiB: give it a smaller input, "
    "or raise --memory-limit",
    Reason.NOT_MODELLED: "{detail}{at} cannot be emulated",
    Reason.FAILS_EVERYWHERE: "the command fails in every run",
    Reason.NOT_FOUND: "a program or its library was not found, and the build makes {detail}",
    Reason.BASELINE_FAILS: "the baseline fails with exit status {detail}, so there is no result to compare with",
    Reason.SAYS_IT_FAILS: "every run prints “{detail}” (if that is no failure, pass --ignore-lines or --check)",
    Reason.NO_KERNEL: "the command launched no kernel",
    Reason.NOTHING_SEEN: "no result of any kernel reached the host",
    Reason.STRAY_WRITE: "every run writes outside its memory{at}, and what a GPU then computes is undefined",
    Reason.MAY_CRASH: "{detail}{at}, which NVIDIA's GPUs survive and AMD's may not",
    Reason.UNSTEADY: "two runs like {run} give different results{at}: give the program a fixed seed, or mend its race",
    Reason.NOT_COMPARABLE: "a result of {run}{at} is neither explained nor clearly wrong ({detail}): "
    "--tolerance or --check can settle it",
    Reason.BORROWED_ASSEMBLY: "the baseline's PTX{at} cannot be emulated, so its translation was not checked",
    Reason.BORROWED_EDIT: "the baseline builds only with a person's edit{at}, so that edit was not checked",
    Reason.NO_BASELINE: "{detail}",
    Reason.BASELINE_OUTDATED: "the results are not those from before the port, but later commits have changed the "
    "sources too: pass --baseline HEAD to compare with today's CUDA code",
    Reason.REFUSED_WRITE: "{detail}",
    Reason.OUT_OF_INPUT: f"the piped input is over its limit of {MAX_INPUT_BYTES >> 20} MiB: pass it as a file",
    Reason.FLOODED: f"the run like {{run}} prints more than the limit of {MAX_LOG_BYTES >> 20} MiB: send it to a file",
    Reason.STOPS_EVERYWHERE: "in every run{at}, {detail}",
    Reason.KERNEL_MISSING: "the run like {run} never launches the kernel {detail}, as the baseline does",
    Reason.CHECK_FAILS: "your check fails on the run like {run} itself ({detail})",
}
_TOLERANCES = {
    Tolerance.TIMINGS: "timings",
    Tolerance.DEVICE: "the device's properties",
    Tolerance.VERSION: "CUDA's version",
    Tolerance.ROUNDING: "rounding",
    Tolerance.ORDER: "the order of values or lines",
    Tolerance.VARIATION: "values that the baseline gives too, in another order or with other rounding",
    Tolerance.LAYOUT: "partial results for each warp",
    Tolerance.UNWRITTEN: "memory that no run writes",
    Tolerance.GIVEN: "your tolerance",
    Tolerance.IGNORED_LINES: "the lines that you ignore",
    Tolerance.CHECK: "what your check accepts",
}


def stage_of(run: Run) -> str:
    if run.stage is Stage.RUNNING and run.seconds_so_far:
        return f"running: {run.seconds_so_far} s of {run.limits.seconds}, {count(run.kernels_so_far, 'kernel')}"
    return _STAGES.get(run.stage) or f"exit status {run.execution and run.execution.status}"


def reason_of(doubt: Doubt, limits: Limits) -> str:
    at = f" at {doubt.location}" if doubt.location else ""
    reason = _REASONS[doubt.reason].format(
        run=doubt.run, detail=doubt.detail, at=at, seconds=limits.seconds, mebibytes=limits.memory_bytes >> 20
    )
    if not doubt.progress:
        return reason
    copies, launches = doubt.progress
    if not copies:
        return f"{reason} (up to then, no result could be compared)"
    work = f"{count(launches, 'launch')} and {count(copies, 'result')} that reached the host"
    return f"{reason} (up to then, all runs were the same for {work})"


def _reasons(verdict: Verdict) -> str:
    return "; ".join(dict.fromkeys(reason_of(each, verdict.limits) for each in verdict.doubts))


def part_headline(verdict: Verdict) -> str:
    """Of one test or program among several."""
    if verdict.is_for_the_host_only:
        return "uses no GPU"
    return headline(verdict) + f": {_reasons(verdict)}" * (verdict.outcome is Outcome.UNKNOWN)


def headline(verdict: Verdict) -> str:
    if verdict.outcome is Outcome.DIFFERS:
        return "differs on " + " and ".join(each.run for each in verdict.divergences)
    return "same at 32 and 64 lanes" if verdict.outcome is Outcome.SAME else "could not tell"


def short_headline(verdict: Verdict) -> str:
    return "✗ differs" if verdict.outcome is Outcome.DIFFERS else headline(verdict)


def _kernel_sentences(kernels: Sequence[Kernel]) -> Iterator[str]:
    if ran := [f"{each.name} ({count(each.launches, 'launch')})" for each in kernels if each.launches]:
        yield f"{len(ran)} of {count(len(kernels), 'kernel')} ran: {named(ran)}."
    if idle := [f"{each.name} ({each.location})" for each in kernels if not each.launches]:
        yield f"{count(len(idle), 'kernel')} never ran: {named(idle)}."


def _line_sentences(lines: Sequence[ChangedLine]) -> Iterator[str]:
    unseen = [str(each.location) for each in lines if not each.has_run]
    if lines:
        seen = f"Of the {count(len(lines), 'line')} of GPU code that the port changed, {len(lines) - len(unseen)} ran"
        yield f"{seen}; not seen to run: {named(unseen)}." if unseen else f"{seen}."


def _part_sentences(parts: Mapping[str, Verdict]) -> Iterator[str]:
    groups = defaultdict(list)
    for name, verdict in parts.items():
        groups["uses no GPU" if verdict.is_for_the_host_only else headline(verdict)].append(name)
    for outcome, names in groups.items():
        yield f"{len(names)} of {len(parts)} tests or programs: {outcome} ({named(names)})."


def verdict_sentences(verified: Verified) -> Iterator[str]:
    """The verdict itself comes last."""
    verdict = verified.verdict
    if verdict.models:
        yield from _part_sentences(verdict.parts)
        yield from _kernel_sentences(verified.kernels)
        yield from _line_sentences(verified.changed_lines)
    if verdict.tolerances:
        yield f"Allowed for {', '.join(text for each, text in _TOLERANCES.items() if each in verdict.tolerances)}."
    if options := verdict.criteria.as_options():
        yield f"Judged with `{shlex.join(options)}`."
    if verdict.baseline:
        yield f"The baseline is the code at {verdict.baseline[:7]}."
    if verdict.resized:
        yield f"Your uncommitted change of a number was made there too, at {named(list(map(str, verdict.resized)))}."
    if verdict.edited:
        yield f"Your uncommitted edits in {named(verdict.edited)} count as part of the port."
    if verdict.input_bytes:
        yield f"Each run got the {count(verdict.input_bytes, 'byte')} of piped input."
    if verdict.on_toolkit:
        yield "The build files are not ported, so the AMD runs were built on the workbench's CUDA toolkit."
    if verdict.shared_libraries:
        yield f"Both sides use {named(verdict.shared_libraries)}, so nothing was compared with NVIDIA's own."
    if any("RAND" in each for each in verdict.shared_libraries):
        yield (
            "Both sides drew the same random numbers. For a seed, ROCm's generators give other numbers than cuRAND's, "
            "apart from Philox's bits in a kernel, so results that depend on them will differ between the vendors."
        )
    if verdict.borrowed:
        places = named(list(map(str, verdict.borrowed)))
        yield (
            f"The emulator compiles with clang, which refuses the original code at {places}. "
            "So the baseline has the port's version of those lines."
        )
    if models := ", ".join(map(str, verdict.models)):
        on_gpu = f"on this machine's {verdict.gpu.name}" if verdict.gpu else "on no GPU"
        yield f"Ran `{verdict.command}` on the CPU, in an emulator of {models}, and {on_gpu}."
    if verdict.outcome is Outcome.UNKNOWN:
        yield f"Could not tell: {_reasons(verdict)}."
    elif verdict.outcome is Outcome.SAME:
        has_baseline = verdict.models[0].is_cuda
        yield f"Same at 32 and 64 lanes{' as the baseline' if has_baseline else ' (there is no CUDA baseline)'}."
    else:
        yield f"It {headline(verdict)}."
