"""What a run or a verification has shown, in sentences."""

from collections.abc import Iterator, Sequence

from screens.words import count, named
from workbench.session.verified import Verified
from workbench.verify.comparing.result import Allowance
from workbench.verify.job import Limits
from workbench.verify.kernels import Kernel
from workbench.verify.run import Run, Stage
from workbench.verify.verdict import Doubt, Outcome, Reason, Verdict

VERDICT_STYLES = {Outcome.SAME: "green", Outcome.DIFFERS: "red", Outcome.UNKNOWN: "yellow"}

_STAGES = {
    Stage.WAITING: "waiting",
    Stage.BUILDING: "building",
    Stage.RUNNING: "running",
    Stage.REPEATING: "running again, to see what varies by itself",
    Stage.TRACING: "running again, to find the line",
    Stage.NOT_BUILT: "does not build",
}
_REASONS = {
    Reason.PORT_NOT_BUILT: "the port does not build for {run}",
    Reason.ORIGINAL_NOT_BUILT: "the original does not build for the model of CUDA, so only the widths were compared: "
    "{detail}",
    Reason.NO_COMMAND: "{detail}",
    Reason.OUT_OF_TIME: "the run like {run} passed its limit of {seconds} s, as a CPU is far slower than a GPU: "
    "give it a smaller input, or raise --time-limit",
    Reason.OUT_OF_MEMORY: "the run like {run} passed its limit of {mebibytes:,} MiB: give it a smaller input, "
    "or raise --memory-limit",
    Reason.NOT_MODELLED: "{detail}{at} is not modelled",
    Reason.FAILS_EVERYWHERE: "the command fails in every run",
    Reason.ORIGINAL_FAILS: "the original fails with exit status {detail}, so there is no result to compare with",
    Reason.SAYS_IT_FAILS: "every run prints “{detail}”",
    Reason.NO_KERNEL: "the command launched no kernel",
    Reason.NOTHING_SEEN: "no result of any kernel reached the host",
    Reason.STRAY_WRITE: "every run writes outside its memory{at}, and what a GPU then computes is undefined",
    Reason.UNSTEADY: "two runs like {run} give different results: give the program a fixed seed, or mend its race",
    Reason.NOT_COMPARABLE: "a result of {run} cannot be compared{at} ({detail})",
    Reason.BORROWED_ASSEMBLY: "the original's PTX{at} is not modelled, so its translation was not checked",
}
_ALLOWANCES = {
    Allowance.TIMINGS: "timings",
    Allowance.DEVICE: "the device's properties",
    Allowance.ROUNDING: "rounding",
    Allowance.ORDER: "the order of values or lines",
    Allowance.VARIATION: "values that depend on the order of threads",
    Allowance.LAYOUT: "partial results for each warp or block",
    Allowance.UNWRITTEN: "memory that no run writes",
}


def stage_of(run: Run) -> str:
    if run.stage is Stage.RUNNING and run.seconds_so_far:
        return f"running: {run.seconds_so_far} s of {run.limits.seconds}, {count(run.kernels_so_far, 'kernel')}"
    return _STAGES.get(run.stage) or f"exit status {run.execution and run.execution.status}"


def reason_of(doubt: Doubt, limits: Limits) -> str:
    at = f" at {doubt.location}" if doubt.location else ""
    return _REASONS[doubt.reason].format(
        run=doubt.run, detail=doubt.detail, at=at, seconds=limits.seconds, mebibytes=limits.memory_bytes >> 20
    )


def headline(verdict: Verdict) -> str:
    if verdict.outcome is Outcome.DIFFERS:
        return "differs on " + " and ".join(each.run for each in verdict.divergences)
    return "same at 32 and 64 lanes" if verdict.outcome is Outcome.SAME else "could not tell"


def short_headline(verdict: Verdict) -> str:
    return "✗ differs" if verdict.outcome is Outcome.DIFFERS else headline(verdict)


def _kernel_sentences(kernels: Sequence[Kernel]) -> Iterator[str]:
    if ran := [f"{each.name} ({count(each.launches, 'launch')})" for each in kernels if each.launches]:
        yield f"{count(len(ran), 'kernel')} ran: {named(ran)}."
    if idle := [f"{each.name} ({each.location})" for each in kernels if not each.launches]:
        yield f"{count(len(idle), 'kernel')} never ran: {named(idle)}."


def verdict_sentences(verified: Verified) -> Iterator[str]:
    """The verdict itself comes last."""
    verdict = verified.verdict
    if verdict.models:
        yield from _kernel_sentences(verified.kernels)
    if verdict.allowances:
        yield f"Allowed for {', '.join(text for each, text in _ALLOWANCES.items() if each in verdict.allowances)}."
    if verdict.borrowed:
        yield f"Clang refuses the original at {named(list(map(str, verdict.borrowed)))}: the port's lines stood in."
    if models := ", ".join(map(str, verdict.models)):
        on_gpu = f"on this machine's {verdict.gpu.name}" if verdict.gpu else "on no GPU"
        yield f"Ran `{verdict.command}` on the CPU, in a model of {models}, and {on_gpu}."
    if verdict.outcome is Outcome.UNKNOWN:
        reasons = dict.fromkeys(reason_of(each, verdict.limits) for each in verdict.doubts)
        yield f"Could not tell: {'; '.join(reasons)}."
    elif verdict.outcome is Outcome.SAME:
        has_original = verdict.models[0].is_cuda
        yield f"Same at 32 and 64 lanes{' as the original' if has_original else ' (there is no CUDA original)'}."
    else:
        yield f"It {headline(verdict)}."
