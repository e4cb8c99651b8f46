"""The description of a pull request, for a maintainer who has never heard of the workbench."""

from collections.abc import Iterator, Sequence

from screens import markdown
from screens.comparison import comparison_sentences
from screens.verdict import verdict_sentences
from screens.words import count
from workbench.building.result import Outcome
from workbench.model import Finding, Impact, Style
from workbench.port import Port
from workbench.session.exporting import Export, ExportedCommit
from workbench.session.overview import NOT_TRIED, Overview
from workbench.text.lists import named
from workbench.text.paths import COMPAT_FOLDER

TITLE = "Add support for AMD GPUs, through HIP"
_MAX_LISTED = 15
_OPENINGS = {
    Style.DUAL: "This lets the project build for AMD GPUs with ROCm, from the same sources. CUDA stays the default.",
    Style.CONVERT: "This moves the project from CUDA to HIP, so that it builds for AMD GPUs with ROCm.",
    None: "This lets the extension build with PyTorch for ROCm, which converts its sources as it builds them.",
}


def _files(commit: ExportedCommit) -> str:
    return named([markdown.code(each) for each in commit.paths], 4)


def _changes(export: Export) -> Iterator[str]:
    by_hand = {each.subject for each in export.hand_edits}
    return (
        f"- {markdown.text(each.subject)} ({_files(each)})" for each in export.commits if each.subject not in by_hand
    )


def _hand_edits(port: Port, export: Export) -> Iterator[str]:
    for each in export.hand_edits:
        said = markdown.prose(port.redactor().prose(each.reason))
        yield f"- **{markdown.text(each.subject)}** ({_files(each)}). {said}".rstrip()


def _how_to_build(port: Port, overview: Overview) -> Iterator[str]:
    if recipe := port.build_recipe():
        yield f"{f'In {markdown.code(port.scope)}:' if port.scope else 'With ROCm installed:'}\n"
        yield markdown.block(port.redactor().command(recipe)) + "\n"
    amd, debian = (
        ", ".join(markdown.code(getattr(each, name)) for each in overview.packages) for name in ("amd", "debian")
    )
    yield f"It needs AMD's packages {amd}, or Debian's {debian}."
    if overview.why_carried:
        why = markdown.prose(port.redactor().command(overview.why_carried))
        yield f"\nThe port carries a translator for nvcc's commands in `{COMPAT_FOLDER}/`, since {why}."


def _of_the_build(overview: Overview) -> tuple[list[str], list[str]]:
    """What is known, and what is not."""
    record = overview.build
    if record is None or (result := record.result) is None or overview.has_changed_since_build:
        return [], ["These files were not built for AMD GPUs as they stand."]
    targets = " and ".join(record.targets)
    if result.outcome is not Outcome.BUILT:
        return [], [f"The build for {targets} does not pass yet with {record.toolchain}."]
    compared = list(comparison_sentences(overview.comparison))
    shown = int(overview.comparison is not None and not overview.comparison.why_not)
    left = [each.replace(" (-D NAME=ON, or D)", "") for each in compared[shown:]]
    built = f"It compiles{' and links' * result.is_linked} for {targets} with {record.toolchain}."
    if (comparison := overview.comparison) and comparison.products:
        made, unbuilt = (
            [markdown.code(each) for each in paths] for paths in (comparison.products, comparison.unbuilt_products)
        )
        built += f" It makes {len(made)} of {len(made) + len(unbuilt)} programs and shared libraries: {named(made)}."
        left[:0] = [f"Not built: {named(unbuilt)}."] * bool(unbuilt)
    return [built, *compared[:shown]], ["Nothing was linked."] * (not result.is_linked) + left


def _of_nvidia(overview: Overview) -> tuple[list[str], list[str]]:
    check = overview.nvidia
    if overview.style is not Style.DUAL:
        return [], []
    if check is None:
        return [], ["The branch was not built with nvcc."]
    known, unknown = (["It builds with nvcc."], []) if check.status == 0 else ([], ["Its build with nvcc fails here."])
    if check.why_not:
        unknown.append(f"The commands of NVIDIA's build were not compared with those before, as {check.why_not}.")
    elif check.lost or check.gained:
        unknown.append(f"NVIDIA's build runs {count(len(check.gained), 'command')} that it did not run before.")
    else:
        known.append("NVIDIA's build is unchanged: it runs the same commands as before.")
    return known, unknown


def _of_runs(overview: Overview) -> tuple[list[str], list[str]]:
    verified = overview.verified
    on_gpu = (
        []
        if verified and verified.verdict.gpu
        else ["Nothing ran on an AMD GPU, so nothing is known of its speed there."]
    )
    if verified is None:
        return [], ["What it computes was not checked.", *on_gpu]
    *details, last = verdict_sentences(verified)
    return [" ".join([last, *reversed(details)])], on_gpu


def _items(findings: Sequence[Finding], port: Port) -> Iterator[str]:
    public = port.redactor().command
    for finding in findings[:_MAX_LISTED]:
        place = f"{markdown.code(finding.location)}: " if finding.location else ""
        rejection = port.discussion(finding).rejection
        why = f" Left as it is: {markdown.text(rejection.text)}" if rejection and rejection.text else ""
        yield f"- {place}{markdown.text(public(finding.message))}.{why}"
    if len(findings) > _MAX_LISTED:
        yield f"- and {len(findings) - _MAX_LISTED} more."


def description_of(port: Port, export: Export) -> str:
    overview = port.overview()
    checks = [check(overview) for check in (_of_the_build, _of_runs, _of_nvidia)]
    if export.uncommitted:
        checks = [
            ([], ["The checks were made with edits that are not part of this branch, so their results are left out."])
        ]
    public = port.redactor().command
    known, unknown = (
        [f"- {markdown.prose(public(each))}" for check in checks for each in check[side]] for side in (0, 1)
    )
    left = [each for each in (*port.findings(), *port.rejected()) if each.impact is not Impact.NOTE]
    flags = overview.comparison.changed_flags if overview.comparison else ()
    unknown += [f"- With an AMD GPU, {markdown.code(f'sh {export.gpu_check}')} checks the results there."] * bool(
        export.gpu_check
    )
    sections = {
        "What changed": list(_changes(export)),
        "Edited by hand": list(_hand_edits(port, export)),
        "Building for AMD": list(_how_to_build(port, overview)),
        "Flags that change their meaning": [f"- {markdown.prose(public(each))}" for each in flags],
        "What was checked": known,
        "What was not": unknown,
        "Still open": list(_items(left, port)),
    }
    body = (f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines)
    return "\n\n".join([f"# {TITLE}", _OPENINGS[overview.style], *body]) + "\n"


def unchecked_steps(port: Port) -> list[str]:
    """The commands that would let the description say more."""
    overview = port.overview()
    steps = {
        "hipwb port": overview.why_carried == NOT_TRIED,
        "hipwb build": not _of_the_build(overview)[0],
        "hipwb verify": overview.verified is None,
        "hipwb build --nvidia": overview.style is Style.DUAL and overview.nvidia is None,
    }
    return [command for command, is_missing in steps.items() if is_missing]
