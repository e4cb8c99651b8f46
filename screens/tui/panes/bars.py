"""The keys and the messages at the bottom."""

from rich.text import Text
from textual.widget import Widget

from screens.words import printable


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
    _is_progress = False

    def show_progress(self, message: str) -> None:
        """Work in the background never covers or clears the answer to a key."""
        if self._is_progress or not self._text:
            self.show(message, "dim")
            self._is_progress = True

    def show(self, message: str, style: str = "") -> None:
        self._is_progress = False
        if message or self.display:
            self._text = Text.assemble(
                (printable(message), style)
            )  # as a span, or Textual takes "green" for a web colour
            self.display = bool(message)
            self.refresh(layout=True)

    def render(self) -> Text:
        return self._text
