"""A project's own switch that builds it without something that HIP lacks."""

from workbench.cxx.tokens import SourceFile
from workbench.model import Fix, Impact, Safety
from workbench.rules.api.context import Context


def without(what: str, words: str, source: SourceFile, context: Context) -> tuple[Fix | None, Impact | None]:
    """`words` is a pattern for a part of the switch's name. Where the switch is off, the finding is only a note."""
    project = context.build_files.project_above(source.path)
    switch = project and context.once(("switch", project.main_file, words), lambda: project.switch_for(words))
    if not switch:
        return None, None
    if not switch.is_on:
        return None, Impact.NOTE
    look_at = f"The AMD build loses all that {switch.name} turns on. Check what the project does without {what}."
    title = f"Build without {what} on AMD GPUs, by turning {switch.name} off"
    return Fix(title, Safety.REVIEW, switch.turning_off, look_at=look_at) if switch.turning_off else None, None
