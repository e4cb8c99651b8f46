"""What to do next, for a screen with nothing to list."""

from screens.comparison import comparison_sentences
from screens.words import sentence
from workbench.building.result import Outcome
from workbench.building.run import Build
from workbench.buildsys.kinds import is_build_file
from workbench.port import Port


def after_a_build(port: Port, build: Build) -> str:
    """For one that has ended with no problem to show."""
    if build.outcome is Outcome.BUILT:
        return sentence(port.build_summary(build))
    is_unported = any(each.fix and each.location and is_build_file(each.location.path) for each in port.findings())
    if build.outcome is Outcome.NO_GPU_CODE and is_unported:
        return "Not built: the build files still call nvcc. Accept their fixes, as A does, and build again."
    return sentence(build.summary)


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
    if build and build.outcome is Outcome.RUNNING:
        return "Building. Errors appear in the list as hipcc prints them."
    if build and build.outcome is Outcome.BUILT:
        return (
            f"✓ The branch {port.current_branch} builds for {', '.join(build.targets)}.\n\n"
            f"{' '.join(comparison_sentences(port.comparison()))}\n\n"
            "It has been compiled, not run: test it on an AMD GPU, then push the branch. H shows its commits."
        )
    if reason := port.environment().why_no_toolchain:
        return f"No findings are left, but nothing can be built here: {reason}."
    return "No findings are left.\n\nPress b to build with hipcc."
