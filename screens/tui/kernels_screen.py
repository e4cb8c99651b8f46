"""The kernels view: what each compiled kernel costs, with its source, its findings and its assembly."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from screens.kernel_table import kernel_sentences
from screens.tui import commands
from screens.tui.dialogs import Ask
from screens.tui.drawing.details import finding_lines, joined
from screens.tui.drawing.lines import Line, plain, prose
from screens.tui.finding_screen import FindingScreen
from screens.tui.flows import building
from screens.tui.flows.session import Session
from screens.tui.panes.kernels import AssemblyPane, KernelsPane
from workbench.errors import WorkbenchError
from workbench.kernels.assembly import Instruction
from workbench.model import Finding
from workbench.session.kernels import KernelRow
from workbench.toolchain.kernel_cost import KernelCost

_SHARED = tuple(each for each in (*commands.DECIDING, *commands.BUILDING) if each.key in "armuUebVx][")


class KernelsScreen(FindingScreen):
    COMMAND_GROUPS = (commands.KERNELS, _SHARED, commands.ANYWHERE)
    BINDINGS: ClassVar[list[BindingType]] = commands.bindings(*COMMAND_GROUPS)
    AUTO_FOCUS = "KernelsPane"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = KernelsPane()
        self.assembly = AssemblyPane()
        self._opened: KernelCost | None = None  # the one whose assembly is shown
        self._read_for: object = None  # the build

    def compose(self) -> ComposeResult:
        yield from (self.status, self.steps, self.table)
        with Horizontal(id="middle"):
            yield from (self.source, self.detail, self.assembly)
        yield from (self.message, self.key_bar)

    def on_mount(self) -> None:
        self.port.on_change()

    def _post(self, show: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # the app has closed
            self.call_later(show, *arguments)

    def _in_background(self, work: Callable[[], None]) -> None:
        """These compile, so neither other keys nor quitting wait for them."""

        def run() -> None:
            try:
                work()
            except (WorkbenchError, OSError) as error:
                self._post(self.complain, str(error))

        threading.Thread(target=run, name="kernels", daemon=True).start()

    def _read(self) -> None:
        self.port.kernels.measure()
        self.port.kernels.try_fixes(partial(self._post, self.message.show_progress))
        self._post(self.message.show_progress, "")

    async def update(self) -> None:
        port, build = self.port, self.port.latest_build()
        if self.session.started.is_set() and (build is None or build.has_ended) and self._read_for != (build,):
            self._read_for = (build,)
            self._in_background(self._read)
        rows, status = await asyncio.to_thread(lambda: (port.kernels.rows(), self.read_status()))
        self.show_status(status)
        self.table.when_empty = (
            "No kernel matches." if rows else "The kernels appear here after a build, which b starts."
        )
        self.table.show(rows)
        self.show_selection()

    def selection(self) -> Sequence[Finding]:
        return self.table.row.findings[:1] if self.table.row else ()

    def _lines(self, row: KernelRow, width: int, height: int) -> list[Line]:
        is_stale = not self.port.is_build_current()
        remark = prose("The files have changed since these figures: b builds again.", width, "yellow") * is_stale
        findings = [finding_lines(self.port, each, width, height) for each in row.findings]
        figures = [prose(each, width) for each in (*kernel_sentences(row), row.cost.name)]
        return joined(remark, *findings, *figures)

    def show_selection(self) -> None:
        row = self.table.row
        if self._opened and not (row and row.cost.key == self._opened.key):
            self._opened = None
        self.assembly.display, self.detail.display = bool(self._opened), not self._opened
        if not self._opened:
            self.show_source(row.cost.location if row else None)
            self.detail.label(title=plain("Finding" if row and row.findings else "Details"))
            self.show_details(partial(self._lines, row) if row else lambda *_: [], row and row.cost.key)

    def on_pane_moved(self) -> None:
        if self.focused is self.table:
            self.visiting = None
            self.show_selection()
        elif self.focused is self.source and (place := self.source.location):
            self.assembly.go_to_line(place.path, place.line)
        elif self.focused is self.assembly and (each := self.assembly.instruction) and each.location:
            self.show_source(each.location)

    def on_kernels_pane_opened(self) -> None:
        if self.table.row:
            self._opened = self.table.row.cost
            self.assembly.show([], "reading")
            self.show_selection()
            self.assembly.focus()
            self._in_background(partial(self._disassemble, self._opened))

    def _disassemble(self, kernel: KernelCost) -> None:
        """The real build's comes at once, and one with lines after a compilation."""

        def show(instructions: list[Instruction], remark: str) -> None:
            if self._opened is kernel:
                self.assembly.show(instructions, remark)

        real = self.port.kernels.instructions(kernel)
        self._post(show, real, "finding the lines" if kernel.location else "a library's")
        if kernel.location:
            try:
                self._post(show, self.port.kernels.instructions_with_lines(kernel), "source lines in yellow")
            except WorkbenchError as why:
                self._post(show, real, "without lines")
                self._post(self.message.show, f"The lines are not known: {why}.", "yellow")

    def action_sort(self, step: int) -> None:
        self.table.reorder(step=step)

    async def action_filter(self) -> None:
        async def ask(session: Session) -> str:
            body = "Words of a kernel's name, file or target. With none, all are shown."
            if (answer := await session.ask(Ask("Filter", body, "filters", self.table.filter))) is not None:
                self.table.filter = answer
                self.table.reorder()
            return ""

        await self.start(ask)

    async def action_measure_baseline(self) -> None:
        async def measure(session: Session) -> str:
            plan = self.port.plan_build(for_nvidia=True)
            if not await building.is_agreed(session, plan):
                return ""

            def work() -> None:
                self.port.kernels.measure_baseline(plan)
                self._read()

            self._in_background(work)
            return "Building the baseline with nvcc. Its figures appear when that has ended."

        await self.start(measure)

    def action_leave(self) -> None:
        if self.maximized:
            self.minimize()
        elif self._opened or self.focused is not self.table:
            self._opened = None
            self.table.focus()
            self.show_selection()
        else:
            self.dismiss()
