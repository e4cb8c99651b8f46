"""What to do next, for a screen with nothing to list."""

from typing import TYPE_CHECKING

from screens.comparison import comparison_sentences
from screens.unexplained import unexplained_failure
from screens.verdict import VERDICT_STYLES, verdict_sentences
from screens.words import sentence
from workbench.building.result import Outcome
from workbench.building.run import Build
from workbench.buildsys.kinds import is_build_file
from workbench.model import Impact
from workbench.port import Port
from workbench.verify.verdict import Outcome as Verdicts

if TYPE_CHECKING:  # NumPy is slow to import
    from workbench.verify.verification import Verification


def rules_before_problems(port: Port) -> list[str]:
    """Those with fixes to review, where the build's first problem has none. Such fixes often mend its cause."""
    problems = port.problems()
    if not problems or problems[0].fix or not port.is_build_current():
        return []
    needed = [each for each in port.findings() if each.fix and each.impact in (Impact.BUILD, Impact.WRONG_RESULT)]
    return [] if any(each.is_safe for each in needed) else list(dict.fromkeys(each.rule or "" for each in needed))


def after_a_failure(port: Port, build: Build) -> str:
    if rules_before_problems(port):
        return f"{sentence(build.summary)} The open fixes may mend that. Press n for those, or t to triage."
    return f"{sentence(build.summary)} Press n for the first, or t to triage."


def after_a_build(port: Port, build: Build) -> str:
    """For one that has ended with no problem to show."""
    if build.outcome is Outcome.BUILT:
        onward = " P makes the port small." * port.can_go_native() + " V runs it on the CPU." * (not port.verified())
        return sentence(port.build_summary(build)) + onward
    is_unported = any(each.fix and each.location and is_build_file(each.location.path) for each in port.findings())
    if build.outcome is Outcome.NO_GPU_CODE and is_unported:
        return "Not built: the build files still call nvcc. Accept their fixes, as A does, and build again."
    return sentence(build.summary) + " No problem was recognised in it: see the log's end." * bool(
        unexplained_failure(build)
    )


def after_a_verification(port: Port, verification: "Verification") -> tuple[str, str]:
    """A message, and its style."""
    if not (verified := verification.verdict and port.verified(even_if_outdated=True)):
        return (f"✗ {verification.error}", "bold red") if verification.error else ("Cancelled.", "yellow")
    *_, last = verdict_sentences(verified)
    if verified.is_of_a_preview:
        return f"With that fix, which is not accepted yet: {last}", VERDICT_STYLES[verified.verdict.outcome]
    if not port.verified():
        return f"{last} The files have changed since: V verifies again.", "yellow"
    onward = "Press n for the line." if verified.findings else "Press O to see what ran, or X to export."
    if verified.verdict.outcome is Verdicts.SAME and verified.findings:
        onward = "n shows what the runs noticed, and X exports."
    if verified.verdict.outcome is Verdicts.UNKNOWN and not verified.findings:
        onward = "R gives another command to run."
    if verified.verdict.differences:
        onward = "Press n for the line. " * bool(verified.findings) + "If it is harmless, press I to allow it."
    return f"{last} It ran in an emulator, on the CPU. {onward}", VERDICT_STYLES[verified.verdict.outcome]


def why_no_problem(port: Port) -> str:
    if (verification := port.verification()) and not verification.has_ended:
        return "the runs are still being compared"
    if port.verified():
        return "the runs have shown no difference, and no fault"
    return "there are no build problems" + ": b builds" * (port.latest_build() is None)


def next_step(port: Port) -> str:
    progress, build = port.progress(), port.latest_build()
    if progress is None or (not progress.is_done and not port.findings()):
        return "Looking through the repository. Findings appear as they are found."
    if port.findings() or port.problems():
        return "The filter hides every finding. Esc clears it."
    if not progress.files:
        return (
            "No C, C++ or CUDA file is tracked here.\n\nCommit the sources, open another folder, or try `hipwb demo`."
        )
    if verified := port.verified():
        *details, last = verdict_sentences(verified)
        onward = ["Next: X exports a branch for a pull request."] * (verified.verdict.outcome is Verdicts.SAME)
        return "\n\n".join([last, *onward, *details])
    if build and build.outcome is Outcome.RUNNING:
        return "Building. Errors appear in the list as hipcc prints them."
    if build and build.outcome is Outcome.BUILT and port.is_build_current():
        return (
            f"✓ The branch {port.current_branch} builds for {', '.join(build.targets)}.\n\n"
            f"{' '.join(comparison_sentences(port.comparison()))}\n\n"
            "It has not been run yet: V runs it on the CPU, beside the baseline. H shows its commits."
        )
    if reason := port.environment().why_no_toolchain:
        return f"No findings are left, but nothing can be built here: {reason}."
    return "No findings are left.\n\nPress b to build with hipcc."
