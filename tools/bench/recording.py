"""Recording and comparing the two builds' commands, beside the build's own time."""

import time
from collections.abc import Iterator

from tools.bench.corpus import copies, forget
from tools.bench.programs import for_amd_on_all_cores, seconds_of
from tools.bench.table import Bench, Row, duration, ratio_row
from workbench.errors import WorkbenchError
from workbench.port import Port


def record(bench: Bench) -> Iterator[Row]:
    root = copies(bench.project, bench.scratch / "recorded")
    with Port(root, {"arch": ["gfx90a"]}) as port:
        port.unattended(review=True, allow_dirty=False, say=lambda _: None).accept_scanned()
        plan = port.plan_build()
        port.confirm_build(plan)
        forget(bench.cache)
        times = []
        for _ in range(2):
            began = time.perf_counter()
            comparison = port.compare_builds(plan)
            times.append(time.perf_counter() - began)
    if comparison.why_not:
        raise WorkbenchError(f"there is no comparison: {comparison.why_not}")
    build = seconds_of(for_amd_on_all_cores("sh", "-c", plan.command), root / plan.folder)
    what = f"recording both builds, {comparison.sources} sources, cold"
    yield ratio_row(what, times[0], "its build on all cores", build, 1 / 10)
    yield Row("the same, with the build files unchanged", duration(times[1]))
