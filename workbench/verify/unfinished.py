"""Where a run is out of time, or all crash, compares what they have handed to the host up to then."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from workbench.verify.events import Kind
from workbench.verify.execution import Execution
from workbench.verify.verdict import Outcome, Progress, Reason, Verdict

_SHARE_TO_REPEAT = 4  # a quarter of the way, so that the runs and their experiments end well within the limit


def copies_in_order(execution: Execution) -> int:
    """None can be paired with another run's where several threads or processes have made them."""
    copies = execution.events.copies
    return len(copies) if len({(each.process, each.thread) for each in copies}) == 1 else 0


def compare_beginnings(
    verdict: Verdict, executions: Sequence[Execution], judge_up_to: Callable[[int], Verdict]
) -> None:
    """`judge_up_to` executes each run again, and ends it after that many copies."""
    has_crashed = any(each.is_in_baseline and each.incident.kind is Kind.CRASH for each in verdict.faults)
    cut_short = [Reason.OUT_OF_TIME, *[Reason.FAILS_EVERYWHERE] * has_crashed]
    if verdict.divergences or not any(each.reason in cut_short for each in verdict.doubts):
        return
    common = min(map(copies_in_order, executions)) if len(executions) > 1 else 0
    rounds = zip(*(each.events.copies[:common] for each in executions), strict=True)
    equal = next((index for index, copies in enumerate(rounds) if len({each.digest for each in copies}) > 1), common)
    if equal < common:
        shortened = judge_up_to(count := max(equal + 1, common // _SHARE_TO_REPEAT))
        verdict.divergences = shortened.divergences
        verdict.faults = [each for each in verdict.faults if not verdict.is_explained_by(each.incident)]
        if shortened.outcome is Outcome.SAME:
            equal, verdict.tolerances = count, verdict.tolerances | shortened.tolerances
    launches = executions[0].events.copies[equal - 1].launches if equal else 0
    verdict.doubts = [
        replace(each, progress=Progress(equal, launches)) if each.reason in cut_short else each
        for each in verdict.doubts
    ]
