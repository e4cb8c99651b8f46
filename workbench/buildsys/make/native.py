"""Native build lines for a Makefile: a block of variables, to which nvcc's own flags are split off where they stand."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from workbench.buildsys.make.driver import HEADING, include_of
from workbench.buildsys.make.syntax import REFERENCE, Kind, Makefile, Statement
from workbench.buildsys.make.translation import ASK_THE_GPU, COMPILER, HOST_INCLUDES, Rewrite, Translator
from workbench.buildsys.native import Needs, NotNativeError, VendorVariables
from workbench.buildsys.nvcc_flags import SEPARATE_COMPILATION, UNSET_VALUES
from workbench.model import Edit, Style
from workbench.text.changes import apply_edits
from workbench.text.file import TextFile, Word, join_lines
from workbench.text.paths import COMPAT_FOLDER, UNIT_SUFFIXES

_HIP_NVCC = re.compile(r"\$\(or \$\(HIP_NVCC\),((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)")
_OF_THE_DRIVER = re.compile(r"HIP_ARCH \?= .*|override \S+ = \$\(HIP_(?:NVCC|COMPAT)\)")
_HOST_COMPILER = re.compile(r"\$[({](?:CC|CXX)[)}]|(?:.*/)?(?:g\+\+|gcc|c\+\+|cc|clang(?:\+\+)?|mpi\w+)(?:-\d+)?")
_MODULES = re.compile(r"--?(?:ptx|cubin|fatbin)")
_ROCM_LIBRARIES = "-L$(ROCM_PATH)/lib"
_FORM = "$(%s)"
_BUILT_IN = ("AR", "CC", "CXX", "LD")
_OTHER_SYSTEM = re.compile(r"(?:else )?ifeq *\((?! *,).*(?i:_NT|windows|darwin|mingw|cygwin)(?!.*, *\)\Z).*")

_Split = tuple[int, int, str]  # nvcc's words from start to end, and hipcc's


def anchor_of(makefile: Makefile) -> Statement | None:
    """The statement of a native block after which more of the AMD build's variables can be set."""
    return next((each for each in makefile.assignments.get("HIP_CC", []) if "$(HIPCC)" in each.value), None)


def without_driver(makefile: Makefile) -> tuple[Makefile, list[str]]:
    """As it was before the port, and the lines that fixes or people have added to the port's block."""
    file, include = makefile.file, include_of(makefile)
    edits = [file.edit(*found.span(), found[1]) for found in _HIP_NVCC.finditer(file.text)]
    kept = []
    if include:
        start, end = _block_span(makefile, include)
        lines = (each.strip() for each in file.text[start:end].splitlines())
        own = (HEADING, "ifeq ($(USE_HIP),1)", "endif", "", makefile.text_of(include).strip())
        kept = [each for each in lines if each not in own and not _OF_THE_DRIVER.fullmatch(each)]
        if any(re.match(r"HIP_DROPPED_FLAGS|if|else|define", each) for each in kept):
            raise NotNativeError(f"the block in {file.path} has more than variables for hipcc")
        edits.append(file.edit(start, end, ""))
    return Makefile(TextFile(file.path, apply_edits(file.text, edits))), kept


def _block_span(makefile: Makefile, include: Statement) -> tuple[int, int]:
    """With its heading, and the empty line after it."""
    statements = makefile.statements
    if include.conditionals:
        start = include.conditionals[-1]
        end = makefile.conditional_ends.get(start, include.end)
    else:
        start = next((each.start for each in statements if each.end == include.start and each.name), include.start)
        end = next((each.start for each in statements if each.start > start and not each.words), include.end)
    for each in statements:
        text = makefile.text_of(each).strip()
        start = each.start if each.end == start and text == HEADING else start
        if each.start == end and not text:
            return start, each.end
    return start, end


def _for_other_systems(makefile: Makefile) -> set[int]:
    """Where the statements start that only Windows or macOS reads. The AMD build is for Linux."""
    is_other, found = dict[int, bool](), set()
    for each in makefile.statements:
        if each.kind is Kind.CONDITIONAL and each.words[0].text != "endif":
            opening = each.conditionals[-1] if each.words[0].text == "else" and each.conditionals else each.start
            is_other[opening] = _OTHER_SYSTEM.fullmatch(each.value) is not None
        elif any(map(is_other.get, each.conditionals)):
            found.add(each.start)
    return found


class NativeMakefile:
    def __init__(self, makefile: Makefile, needs: Needs, variables: VendorVariables) -> None:
        self._makefile, self._needs, self._variables = makefile, needs, variables
        self._translator = Translator(makefile)
        self._anchor = anchor_of(makefile)
        self._overrides: dict[str, str] = {}
        self._elsewhere = _for_other_systems(makefile)
        is_set = re.compile(r"(?m)^override (\S+) =").findall(makefile.file.text if self._anchor else "")
        self._overridden = set(is_set)
        self.rewrites = [
            each
            for each in self._translator.rewrites()
            if each.statement.name not in is_set and self._is_shared(each.statement) and self._splits(each)
        ]

    @property
    def has_work(self) -> bool:
        """A Makefile that names no nvcc, and was not seen to use CUDA, is left alone."""
        is_needed = any(each.names_compiler for each in self.rewrites) or self._is_in(self._needs.cuda_folders)
        return is_needed and bool(self.rewrites or any(self._additions()))

    def _is_in(self, folders: frozenset[str]) -> bool:
        """One that others include may serve any folder."""
        folder, name = posixpath.split(self._makefile.file.path)
        return folder in folders if name.lower().endswith("makefile") else bool(folders)

    def _is_shared(self, statement: Statement) -> bool:
        """In the convert style, no conditional tells the block's own statements."""
        is_own = statement is self._anchor or statement.name in ("HIP_ARCH", "HIP_COMPAT")
        return not is_own and statement.start not in self._elsewhere

    def _for_hipcc(self, nvidia: str, amd: str) -> str:
        needs = self._needs
        if amd == COMPILER:
            return "$(HIP_CC)"
        if amd == HOST_INCLUDES:
            return f"-I$(HIP_COMPAT) {HOST_INCLUDES}"
        if amd.startswith("-l") and amd[2:] in needs.absent_libraries:
            return ""
        if amd == "-lamdhip64":
            return f"{_ROCM_LIBRARIES} {amd} $(HIP_LIBS)" + " $(HIP_OPENMP)" * needs.has_gpu_openmp
        if amd.startswith("-l"):
            return f"{_ROCM_LIBRARIES} {amd}"
        return "--genco" if _MODULES.fullmatch(nvidia) else amd

    def _splits(self, rewrite: Rewrite) -> list[_Split]:
        """Neighbours become one, except that a flag for the host compiler stays where it is."""
        text = self._makefile.file.text
        splits: list[_Split] = []
        is_open = False
        for start, end, amd in rewrite.replacements:
            first, _, rest = text[start:end].partition(" ")
            if amd and amd == re.sub(r"\A-(?=-std|-shared)", "", text[start:end]) and not _MODULES.fullmatch(amd):
                continue  # clang takes those two as they are; or a step that hipcc lacks, which the comparison finds
            if amd in (_ROCM_LIBRARIES, "") and (root := self._toolkit_root(text[start:end])):
                self._overrides[root] = "$(ROCM_PATH)"
            elif first in ("-Xcompiler", "--compiler-options") and rest.strip() == amd:
                splits.append((start, start + len(first), ""))
                is_open = False
            elif is_open and not text[splits[-1][1] : start].strip(" \t\\\r\n"):
                splits[-1] = splits[-1][0], end, _joined(splits[-1][2], self._for_hipcc(text[start:end], amd))
            else:
                splits.append((start, end, self._for_hipcc(text[start:end], amd)))
                is_open = amd != COMPILER
        return splits

    def _toolkit_root(self, flag: str) -> str:
        """The variable that names the toolkit's folder in it."""
        root = re.fullmatch(rf"""(?:-L|-Wl,-rpath[=,])"?{REFERENCE.pattern}/lib[\w/]*"?""", flag)
        return root[1] if root and self._needs.style is Style.DUAL else ""

    def _whole_variables(self) -> dict[str, str]:
        """Those that hold nothing but what nvcc alone understands. One line in the block then does for all values."""
        values: dict[int, str] = {}
        for rewrite in self.rewrites:
            splits, words = self._splits(rewrite), rewrite.statement.words
            if all(any(start <= word.start < end for start, end, _ in splits) for word in words):
                values[rewrite.statement.start] = _joined(*(amd for _, _, amd in splits))
        found = {}
        for name, assignments in self._makefile.assignments.items() if self._needs.style is Style.DUAL else ():
            for_amd = {values.get(each.start) for each in assignments if each.words and self._is_shared(each)}
            has_default = name in _BUILT_IN and all(each.conditionals for each in assignments)
            if len(for_amd) == 1 and not has_default and (value := for_amd.pop()) is not None:
                found[name] = value
        return found

    def _edits(self) -> Iterator[Edit]:
        file, whole = self._makefile.file, self._whole_variables()
        self._overrides |= whole
        for rewrite in (each for each in self.rewrites if each.statement.name not in whole):
            for start, end, amd in self._splits(rewrite):
                nvidia = re.sub(r"[ \t]*\\\r?\n\s*", " ", file.text[start:end])
                reference = self._variables.reference(nvidia, amd, _FORM)
                yield file.edit(start - (not reference and file.text[start - 1] == " "), end, reference)

    def _additions(self) -> Iterator[Edit]:
        """To the commands, of what no flag of theirs stands for."""
        file, needs = self._makefile.file, self._needs
        # One under a conditional may be there only where CUDA is installed.
        always = (amd for each in self.rewrites if not each.statement.conditionals for _, _, amd in each.replacements)
        lacks_includes = self._is_in(needs.host_folders) and HOST_INCLUDES not in always
        for statement in (each for each in self._makefile.statements if each.kind is Kind.RECIPE and each.words):
            commands = self._translator.commands_in(statement)
            for last in (command[-1] for command in commands if needs.overrides):
                end = last.start - 1 if last.text in ("&&", "||", "|", ";") else last.end - last.text.endswith(";")
                yield file.edit(end, end, " $(HIP_OVERRIDES)")
            for first in (each for command in commands for each in self._objects_after_sources(command)):
                yield file.edit(first.start, first.start, "$(HIP_OBJECTS) ")
            program = statement.words[0]
            programs = [program.text, *self._makefile.expand(program.text).split()[:1]]
            is_host = not commands and any(map(_HOST_COMPILER.fullmatch, programs))
            if is_host and lacks_includes:
                yield file.edit(program.end, program.end, " $(HIP_INCLUDES)")

    def _objects_after_sources(self, command: Sequence[Word]) -> Iterator[Word]:
        """The first of each run."""
        follows_a_source = False
        for previous, word in pairwise(command):
            values = self._makefile.expand(word.text)
            if previous.text != "-o" and follows_a_source and re.search(r"\S\.(?:o|a|so)\b(?!\.)", values):
                follows_a_source = False
                yield word
            elif word.text == "$<" or values.endswith(UNIT_SUFFIXES):
                follows_a_source = True

    def _opening(self, kept: Sequence[str], values: str) -> list[str]:
        needs, folder = self._needs, posixpath.dirname(self._makefile.file.path)
        flags = [
            *("$(addprefix --offload-arch=,$(HIP_ARCH))", "-std=c++17", "-Qunused-arguments", "-I$(HIP_COMPAT)"),
            *[f"-include $(HIP_COMPAT)/{needs.first_header}"] * bool(needs.first_header),
            *["-fPIC"] * needs.is_linked_by_host,
            *["-fuse-ld=lld"] * needs.has_libraries_first,  # it takes them in any order
            *[SEPARATE_COMPILATION] * needs.is_relocatable,
            *[UNSET_VALUES] * needs.has_shuffles,
        ]
        compat = posixpath.relpath(needs.compat_folder, folder or ".")
        lines = [
            "export HIP_PLATFORM = amd",
            *["ROCM_PATH ?= /opt/rocm"] * ("ROCM_PATH" in values or "HIP_INCLUDES" in values),
            "HIPCC ?= hipcc",
            f"HIP_ARCH ?= {ASK_THE_GPU}",
            f"HIP_COMPAT := $(dir $(lastword $(MAKEFILE_LIST))){compat}",
            f"HIP_CC = $(HIPCC) {' '.join(flags)} $(HIPCC_FLAGS) $(HIP_LIBS)" + " $(HIP_OPENMP)" * needs.has_gpu_openmp,
            *kept,
        ]
        if needs.has_gpu_openmp:
            lines += [
                "# What clang compiles needs its OpenMP runtime, also where gcc links.",
                "HIP_LLVM := $(shell HIP_PLATFORM=amd $(HIPCC) -print-resource-dir 2> /dev/null)/../..",
                "HIP_OPENMP = -L$(HIP_LLVM) -Wl,-rpath,$(HIP_LLVM) -lomp",
            ]
        lines += [f"HIP_INCLUDES = -I$(HIP_COMPAT) {HOST_INCLUDES}"] * ("$(HIP_INCLUDES)" in values)
        if "HIP_OBJECTS" in values:
            lines += ["# hipcc takes all that follows a source for more source.", "HIP_OBJECTS = -x none"]
        if "HIP_OVERRIDES" in values:
            lines += [
                "# nvcc optimises kernels at any -O, and ROCm needs C++17.",
                f"HIP_OVERRIDES = {' '.join(needs.overrides)}",
            ]
        return lines

    def _settings(self) -> tuple[list[str], list[str]]:
        """For AMD's branch of the block, and for NVIDIA's."""
        new = self._variables.take_new(are_local=True)
        overrides = {name: value for name, value in self._overrides.items() if name not in self._overridden}
        for_amd = [f"override {name} = {value}".rstrip() for name, value in overrides.items()]
        return for_amd + [f"{name} = {amd}" for name, _, amd in new if amd], [
            f"{name} = {nvidia}" for name, nvidia, _ in new
        ]

    def ported(self, kept: Sequence[str]) -> str:
        """The text of a Makefile that has no block yet."""
        edits = [*self._edits(), *self._additions()]
        for_amd, for_nvidia = self._settings()
        lines = [*self._opening(kept, " ".join([*for_amd, *(each.text for each in edits)])), *for_amd]
        if self._needs.style is Style.DUAL:
            lines = [HEADING, "ifeq ($(USE_HIP),1)", *lines, *["else"] * bool(for_nvidia), *for_nvidia, "endif"]
        file = self._makefile.file
        return apply_edits(file.text, [file.insert_lines(self._makefile.top, join_lines(lines) + "\n"), *edits])

    def update(self) -> tuple[Edit, ...]:
        """For the flags that have come since a Makefile got its block."""
        file, anchor, edits = self._makefile.file, self._anchor, list(self._edits())
        assert anchor
        for_amd, for_nvidia = self._settings()
        for_amd[:0] = ["ROCM_PATH ?= /opt/rocm"] * ("ROCM_PATH" in "".join(for_amd) and "ROCM_PATH ?=" not in file.text)
        edits += [file.insert_lines(anchor.end, join_lines(for_amd))] * bool(for_amd)
        if for_nvidia:
            inside = [each for each in self._makefile.statements if anchor.conditionals[-1] in each.conditionals]
            has_else = any(each.value == "else" for each in inside)
            edits.append(file.insert_lines(inside[-1].end, join_lines([*["else"] * (not has_else), *for_nvidia])))
        return tuple(edits)


def needs_of(makefile: Makefile) -> Needs:
    """As far as an update asks, of one that has its block."""
    anchor = anchor_of(makefile)
    return Needs(Style.DUAL if anchor and anchor.conditionals else Style.CONVERT, COMPAT_FOLDER)


def _joined(*texts: str) -> str:
    """A folder or a library is named once."""
    words = " ".join(texts).split()
    return " ".join(
        each for at, each in enumerate(words) if not (each[:2] in ("-L", "-l", "$(") and each in words[:at])
    )
