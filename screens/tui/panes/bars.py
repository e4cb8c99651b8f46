"""The status line at the top, and the keys and messages at the bottom."""

import posixpath

from rich.text import Text
from textual.widget import Widget

from screens.tui.drawing.lines import plain
from screens.tui.panes.log import outcome_style
from screens.tui.panes.pane import shortened
from screens.words import count, printable
from workbench.build.run import Outcome
from workbench.port import Port
from workbench.vcs.repository import name_of


def _analysis(port: Port) -> Text:
    progress = port.progress()
    if progress is None:
        return Text("starting", "yellow")
    if progress.files_left:
        return Text(f"scan {progress.files - progress.files_left}/{progress.files}", "yellow")
    if progress.units_left:
        return Text(f"types {progress.units - progress.units_left}/{progress.units}", "yellow")
    return Text("analysed", "dim")


def _build(port: Port) -> Text:
    build = port.builder.latest
    if build is None:
        return Text("not built", "dim")
    if build.outcome is Outcome.BUILT and (hazards := port.hazards()):
        return Text(f"builds, with {count(len(hazards), 'hazard')} open", "bold yellow")
    words = {Outcome.RUNNING: "building", Outcome.BUILT: "✓ built", Outcome.FAILED: "✗ failed", Outcome.READ: "log"}
    return Text(words.get(build.outcome, build.outcome.value), f"bold {outcome_style(build)}")


class StatusLine(Widget):
    def __init__(self, port: Port) -> None:
        super().__init__()
        self._port = port
        self._parts: list[Text] = []

    def show(self, findings_left: int) -> None:
        port = self._port
        toolchain, targets = port.configuration.toolchain, port.configuration.targets
        no_toolchain = Text("no hipcc", "red") if port.configuration.why_no_toolchain else Text("HIP …", "dim")
        parts = [
            plain(posixpath.join(port.repository.root.name, port.scope).rstrip("/"), "bold"),
            plain(port.current_branch or "detached", "green" if port.current_branch == port.branch_name else "magenta"),
            Text(toolchain.label, "cyan") if toolchain else no_toolchain,
            Text(",".join(targets), "cyan") if targets else Text("no target", "dim"),
            _analysis(port),
            Text(f"{findings_left:,} left", "bold"),
            _build(port),
        ]
        if parts != self._parts or [part.style for part in parts] != [part.style for part in self._parts]:
            self._parts = parts
            self.refresh()

    def render(self) -> Text:
        """When it is too long, the gaps give way first, then the longest parts."""
        parts, width = [part.copy() for part in self._parts], self.size.width - 1
        gap = "  │  " if sum(map(len, parts)) + 5 * len(parts) < width else " │ "
        while (
            sum(map(len, parts)) + len(gap) * (len(parts) - 1) > width and len(longest := max(parts[:4], key=len)) > 6
        ):
            longest.plain = shortened(longest.plain, len(longest) - 1)
        return Text(" ") + Text(gap, "dim").join(Text.assemble(part, style="not dim") for part in parts)


class PeopleLine(Widget):
    """Who else is here, and where. It takes no room while nobody is."""

    def __init__(self, port: Port) -> None:
        super().__init__()
        self._presence = port.presence
        self._text = ""

    def show(self) -> None:
        me = self._presence.me
        text = "  ·  ".join(
            f"{'Following ' * (each.seat == me.follows)}{name_of(each.author)}"
            + (" follows you" if each.follows == me.seat else f" at {each.place.label or 'the start'}")
            for each in self._presence.others
        )
        if text != self._text:
            self._text, self.display = text, bool(text)
            self.refresh()

    def render(self) -> Text:
        return plain(f" {self._text}  (F {'stops' if self._presence.me.follows else 'follows'})", "cyan")


class KeyBar(Widget):
    keys = ""

    def show(self, keys: str) -> None:
        if keys != self.keys:
            self.keys = keys
            self.refresh()

    def render(self) -> Text:
        """As many keys as fit, and always the way to help and the way out."""
        hints = [hint.split(" ", 1) for hint in filter(None, [*self.keys.split(", "), "? help", "q quit"])]
        while len(hints) > 2 and sum(len(key) + len(word) + 3 for key, word in hints) > self.size.width + 1:
            del hints[-3]
        return Text(" ") + Text("  ").join(Text.assemble((key, "bold bright_blue"), f" {word}") for key, word in hints)


class MessageLine(Widget):
    """Says what just happened, until the next thing is done."""

    _text = Text()

    def show(self, message: str, style: str = "") -> None:
        if message or self.display:
            self._text = Text(printable(message), style)
            self.display = bool(message)
            self.refresh(layout=True)

    def render(self) -> Text:
        return self._text
