"""A folder that `make` builds."""

import re
import shlex
from collections.abc import Sequence
from functools import cached_property

from workbench.buildsys.make.syntax import Kind, Makefile, split_words
from workbench.buildsys.project import Project
from workbench.text.paths import SOURCE_SUFFIXES, join
from workbench.toolchain.hipcc import Toolchain

_QUOTE = re.compile(r"""(?<!\\)["']""")
_MAKEFILE = re.compile(
    r"(GNUm|M|m)akefile([._-](?!am\Z|in\Z|md\Z|txt\Z)\w+)?|.*\.(mk|mak|make)|[Mm]ake\.(inc|config|defs)"
)


class MakeProject(Project):
    kind = "make"
    main_files = ("GNUmakefile", "makefile", "Makefile")
    is_for_gpus = re.compile(r"(?im)nvcc|hipcc|\.(?:cu|hip)\b|^-?include\b")

    @staticmethod
    def is_build_file(path: str) -> bool:
        return _MAKEFILE.fullmatch(path.rpartition("/")[2]) is not None

    def prepare(self) -> None:
        """A Makefile has its own places for what it makes."""

    def build_command(self, targets: Sequence[str], toolchain: Toolchain | None = None) -> str:
        # -B: make cannot tell that objects came from nvcc or another target. -k: show every file's errors.
        return f"make -B -k USE_HIP=1 HIP_ARCH={shlex.quote(' '.join(targets))}"

    @cached_property
    def _words(self) -> list[str]:
        """Of the Makefile and those that it includes, with variables filled in."""
        words: list[str] = []
        paths = [self.main_file]
        for path in paths:
            if not (file := self.tree.get(path)):
                continue
            makefile = file.derive(Makefile)
            plain = (
                word for statement in makefile.statements if not statement.conditionals for word in statement.words
            )
            always = {makefile.expand(word.text) for word in plain}
            for statement in (each for each in makefile.statements if each.words):
                expanded = [word.text for word in split_words(makefile.expand(statement.value))]
                # Flags that only some builds have, such as -DDEBUG, are left out; folders do no harm.
                words += (word for word in expanded if not word.startswith("-D") or word in always)
                if statement.kind is Kind.OTHER and expanded[:1] and expanded[0].endswith("include"):
                    paths += sorted({join(self.folder, word) for word in expanded[1:]} & self.tree.paths - set(paths))
        return words

    def compile_words(self) -> list[str]:
        return [_QUOTE.sub("", word).replace("\\", "") for word in self._words if "$" not in word]

    def named_files(self) -> list[str]:
        named = {join(self.folder, word) for word in self._words} & self.tree.paths
        return sorted(path for path in named if path.endswith(SOURCE_SUFFIXES) or self.is_build_file(path))
