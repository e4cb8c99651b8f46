"""Takes the documentation's screenshots from the real app, on the sample projects and with the real hipcc."""

import asyncio
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from textual.pilot import Pilot

from screens.tui.app import Opened, WorkbenchApp
from workbench.demo import make_demo
from workbench.port import Port

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
SIZE = (120, 36)


async def until(pilot: Pilot[None], condition: Callable[[], object]) -> None:
    while not condition():
        await pilot.pause(0.1)
    await pilot.pause(1)


def is_idle(port: Port) -> bool:
    progress = port.progress()
    return progress is not None and progress.files > 0 and progress.is_done


async def build(pilot: Pilot[None], port: Port) -> None:
    await until(pilot, lambda: is_idle(port))
    await pilot.press("b")
    await until(pilot, lambda: port.builder.latest and port.builder.latest.finished.is_set())


async def until_tried(pilot: Pilot[None], port: Port) -> None:
    problem = port.problems()[0]
    await until(
        pilot, lambda: all((verdict := port.verdict(problem, fix)) and verdict.is_final for fix in problem.choices)
    )


def save(app: WorkbenchApp, name: str) -> None:
    picture = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(title="hipwb"), flags=re.DOTALL)
    (PICTURES / name).write_text(picture.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas"))


async def workbench(port: Port) -> None:
    app = WorkbenchApp("", lambda: Opened(port, yes=True))
    async with app.run_test(size=SIZE) as pilot:
        await until(pilot, lambda: is_idle(port))
        mechanical = [each for each in port.findings() if each.rule not in ("kernel-pointer", "spaced-launch")]
        await asyncio.to_thread(port.accept_by_rule, mechanical)
        await build(pilot, port)
        await pilot.press("n")
        await until_tried(pilot, port)
        save(app, "workbench.svg")


async def triage(port: Port) -> None:
    app = WorkbenchApp("", lambda: Opened(port, yes=True))
    async with app.run_test(size=SIZE) as pilot:
        await build(pilot, port)
        await pilot.press("t")
        await until_tried(pilot, port)
        save(app, "triage.svg")


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_STATE_HOME=scratch, XDG_CACHE_HOME=scratch, XDG_CONFIG_HOME=scratch)
        for sample, scene in (("heat-plate", workbench), ("ambiguous-shuffle", triage)):
            with Port(make_demo(sample, Path(scratch)), {"arch": ["gfx90a"]}) as opened:
                asyncio.run(scene(opened))
