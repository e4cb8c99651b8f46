"""What the comparison of the two builds has shown, in sentences."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence

from screens.words import count
from workbench.building.nvidia import NvidiaCheck
from workbench.building.observer import BuildComparison
from workbench.text.lists import named


def _by_folder(paths: Sequence[str]) -> list[str]:
    sizes = Counter(map(posixpath.dirname, paths))
    shown = (
        f"{folder}/ ({sizes[folder]})" if (folder := posixpath.dirname(path)) and sizes[folder] > 1 else path
        for path in paths
    )
    return list(dict.fromkeys(shown))


def comparison_sentences(comparison: BuildComparison | None) -> Iterator[str]:
    if comparison is None:
        yield "The commands of these build files have not been compared with the CUDA build's."
        return
    if comparison.why_not:
        yield f"Not compared with the CUDA build: {comparison.why_not}."
    else:
        outcome = count(len(comparison.differences), "difference") if comparison.differences else "no difference"
        yield f"Compared with the CUDA build's commands for {count(comparison.sources, 'source')}: {outcome}."
    if comparison.stopped_at:
        yield f"That is only part of the build, because the recording stopped early ({comparison.stopped_at})."
    if comparison.never_compiled:
        yield f"GPU sources that this build leaves out: {named(_by_folder(comparison.never_compiled))}."
    if comparison.options_off:
        yield f"Options that were off (-D NAME=ON, or D): {named(comparison.options_off)}."


def nvidia_sentences(check: NvidiaCheck) -> Iterator[str]:
    yield from (f"- {command}" for command in check.lost)
    yield from (f"+ {command}" for command in check.gained)
    yield "Built with nvcc (compiled, not run)." if check.status == 0 else f"Failed with exit status {check.status}."
    if check.why_not:
        yield f"Its commands were not compared with those before the port, as {check.why_not}."
    elif check.lost or check.gained:
        yield "Its commands are not what they were before the port: see above."
    else:
        yield "Its commands are what they were before the port."
