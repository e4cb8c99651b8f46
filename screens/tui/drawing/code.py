"""Syntax colours, a line at a time, in the terminal's own palette."""

import re
from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String
from rich.text import Text

from screens.words import printable
from workbench.buildsys.make.project import MakeProject

_STYLES = (
    (Comment.Preproc, "magenta"),
    (Comment.PreprocFile, "yellow"),
    (Comment, "dim italic"),
    (Keyword.Type, "cyan"),
    (Keyword, "magenta"),
    (String, "yellow"),
    (Number, "bright_cyan"),
    (Name.Builtin, "cyan"),
    (Name.Function, "bright_blue"),
    (Name.Variable, "bright_blue"),
)
_MAX_COLOURED = 500  # characters: the lexer is slow on generated one-line tables
# The lexer wants a whole Makefile, so these few patterns stand in for it.
_MAKE_STYLES = (
    (r"\$[({][\w.-]+[)}]|\$[@<^]", "cyan"),
    (r"^\s*(?:ifn?eq|ifn?def|else|endif|export|-?include|define|endef)\b", "magenta"),
    (r"[\w.-]+(?=\s*[:?+]?=\s)|^[^\s:=#][^:=#]*(?=:(?!=))", "bright_blue"),
    (r"#.*", "not bold dim italic default"),
)


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name, stripnl=False)


@lru_cache(maxsize=4096)
def _coloured(line: str, path: str, in_comment: bool) -> Text:
    text = Text(line, end="")
    if len(line) > _MAX_COLOURED:
        return text
    if MakeProject.is_build_file(path):
        for pattern, style in _MAKE_STYLES:
            text.highlight_regex(pattern, style)
        return text
    language = "python" if path.endswith(".py") else "cmake" if re.search(r"CMakeLists|\.cmake\Z", path) else "cuda"
    opening = "/*" if in_comment else ""
    for start, kind, value in _lexer(language).get_tokens_unprocessed(f"{opening}{line}\n"):
        if style := next((style for family, style in _STYLES if kind[: len(family)] == family), ""):
            text.stylize(style, max(start - len(opening), 0), start + len(value) - len(opening))
    return text


def coloured(line: str, path: str, *, in_comment: bool = False) -> Text:
    return _coloured(printable(line.rstrip("\r\n")), path, in_comment).copy()
