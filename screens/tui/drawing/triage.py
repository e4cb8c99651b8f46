"""What the triage view says: one cause at a time, and what the last rebuild changed."""

from dataclasses import replace

from rich.text import Text

from screens.tui.drawing.details import decision_lines, fix_lines, joined, place_lines, preview_lines
from screens.tui.drawing.lines import Line, plain, prose, wrapped
from screens.tui.guidance import after_a_build
from screens.words import count
from workbench.building.result import Outcome
from workbench.building.run import Build
from workbench.model import Finding
from workbench.port import Port
from workbench.toolchain.diagnostic import Step

_MAX_LISTED = 4


def rebuild_lines(port: Port, width: int) -> list[Line]:
    build, previous = port.latest_build(), port.previous_build()
    if build is None or previous is None or build.outcome not in (Outcome.BUILT, Outcome.FAILED):
        return []
    lines = []
    for problems, word, style in zip(build.since(previous), ("✓ Fixed", "+ New"), ("green", "yellow"), strict=True):
        for problem in problems[:_MAX_LISTED]:
            text = Text.assemble(
                (f"{word}: ", f"bold {style}"), plain(f"{problem.location or ''} {problem.message}".strip())
            )
            text.truncate(width, overflow="ellipsis")
            lines += wrapped(text, width)
        lines += prose(f"  and {len(problems) - _MAX_LISTED} more", width, style) if len(problems) > _MAX_LISTED else []
    return lines or prose("The rebuild changed nothing.", width, "yellow")


def _choices(port: Port, build: Build, problem: Finding, chosen: int, width: int, height: int) -> list[Line]:
    if problem.id in build.fixed:
        return prose("✓ Its fix is committed. Press b to build again.", width, "green")
    if (error := build.error_of(problem)) and error.ambiguous:
        return prose(
            f"{count(len(error.ambiguous[1]), 'file')} fit {error.ambiguous[0]} equally: w says which.", width, "yellow"
        )
    if not problem.choices:
        return prose("○ No automatic fix: e edits the line, and b builds again.", width, "dim")
    sections = []
    for index, fix in enumerate(problem.choices):
        lead = f"{'›' if index == chosen else ' '}{index + 1} " if problem.alternatives else ""
        diff = preview_lines(port, [replace(problem, fix=fix)], width, height) if index == chosen else []
        sections.append(fix_lines(port, problem, fix, diff, width, height, lead))
    return joined(*sections)


def _folded(build: Build, problem: Finding, width: int) -> list[Line]:
    error = build.error_of(problem)
    numbers = {
        "error": len(problem.log_lines),
        "overload candidate": len(error.steps(Step.CANDIDATE)) if error else 0,
        "warning": build.warnings,
    }
    parts = ", ".join(count(number, noun) for noun, number in numbers.items() if number)
    return prose(" · ".join(filter(None, [problem.rule, f"in the log: {parts}"])), width, "dim")


def cause_lines(port: Port, problem: Finding, chosen: int, width: int, height: int) -> list[Line]:
    if (build := port.latest_build()) is None:
        return []
    what = prose(problem.message[:1000], width, "bold") + prose(
        problem.explanation.replace("\n\n", " ") or "No rule knows this error.", width
    )
    return joined(
        rebuild_lines(port, width),
        what,
        decision_lines(port, problem, width),
        _choices(port, build, problem, chosen, width, height),
        place_lines(problem, width, "How the compiler got there"),
        _folded(build, problem, width),
    )


def outcome_lines(port: Port, width: int, _height: int) -> list[Line]:
    """For a build with no cause to show."""
    if (build := port.latest_build()) is None:
        return []
    if build.outcome is Outcome.RUNNING:
        tail = [Line(plain(line[:width], "dim").copy) for line in build.log[-10:]]
        return joined(prose(f"Building: {build.title}", width, "bold yellow"), tail)
    summary = "No error was found in this log." if build.outcome is Outcome.READ else after_a_build(port, build)
    style = "bold green" if build.outcome is Outcome.BUILT else "bold yellow"
    return joined(
        rebuild_lines(port, width),
        prose(summary, width, style),
        prose("Esc goes back to the findings and the log.", width),
    )
