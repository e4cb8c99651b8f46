"""Makes a port's headers few and short: one has the names, and the others only the code that is called."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.catalog.headers import (
    CUB_ALIAS,
    HIP_RUNTIME,
    HIP_RUNTIME_API,
    HIPCUB,
    INCLUDE_GUARDS,
    PREAMBLES,
    THRUST_FOR_HIP,
)
from workbench.cxx.conditions import is_unconditional
from workbench.cxx.tokens import Include, SourceFile
from workbench.model import Edit
from workbench.rules.api.context import Context
from workbench.rules.api.editing import add_include_at_top
from workbench.rules.api.providing import names_in_use, sources_served_by
from workbench.text.changes import apply_edits
from workbench.text.file import TextFile
from workbench.text.paths import COMPAT_FOLDER, SOURCE_SUFFIXES, compat_parent, is_inside, join
from workbench.toolkit import supplies
from workbench.toolkit.parts import CUT_WHEN_NATIVE, is_cut_from, parts_for, words_in
from workbench.toolkit.supplies import NAMES_HEADER

MAX_GUARDS = 8  # with more places to edit, shims make the smaller diff

_FOR_AMD = "#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)"
_OPENING = "// The CUDA names that this project uses, in terms of HIP's. To use another, add a line like these.\n"
_GUARD_MACROS = re.compile(r"// Code tests these.*\n(?:#  define .*\n)+\n")
_FOR_THE_GPU = frozenset(["__device__", "__global__", "__host__"])


@dataclass(frozen=True)
class Headers:
    folder: str  # where hip_compat/ is then
    texts: dict[str, str | None]  # by path, of the headers and of the sources that include them; none for one that goes
    numbered: dict[str, str]  # those sources with #line, so that every line keeps its number


class Narrower:
    def __init__(self, context: Context, folder: str, public: Collection[str], left_out: Collection[str]) -> None:
        """`public` are the headers that a library's users include. No AMD build reads the `left_out` folders."""
        self._context, self._folder = context, folder
        served = sources_served_by(folder, context)
        self._sources = [each for each in served if not any(is_inside(each.path, other) for other in left_out)]
        own = context.tree.under(folder, SOURCE_SUFFIXES)
        self._own = {each.path[len(folder) + 1 :]: each for each in context.sources(own)}
        self._public = [each for each in self._sources if each.path in public and self._needs_the_port(each)]
        home = posixpath.commonpath(
            [posixpath.dirname(each.path) for each in self._public] or [compat_parent(f"{folder}/")]
        )
        self._new_folder = join(home, COMPAT_FOLDER) if is_inside(home, compat_parent(f"{folder}/")) else folder

    @cached_property
    def _used(self) -> frozenset[str]:
        return frozenset[str]().union(*(words_in(each.text) for each in self._sources))

    @cached_property
    def _shims(self) -> dict[str, str]:
        """CUDA's headers whose shim does nothing but lead to HIP's, each with that."""
        found = {}
        for name, file in self._own.items():
            text = file.text.replace("\r\n", "\n")
            hip = "".join(re.findall(r"(?m)^#include <(.+)>", text)[-1:])
            is_tested = any(guard in self._used for guard, headers in INCLUDE_GUARDS.items() if headers[0] == name)
            if text == supplies.shim_text(name, hip) and not is_tested and not hip.startswith(THRUST_FOR_HIP):
                found[name] = hip
        return found

    def _needs_the_port(self, source: SourceFile) -> bool:
        names = self._own.get(NAMES_HEADER)
        mapped = re.findall(r"(?m)^#define (\w+)", names.text) if names else []
        includes_it = any(each.header in self._own or COMPAT_FOLDER in each.header for each in source.includes)
        return includes_it or not words_in(source.text).isdisjoint([*mapped, *_FOR_THE_GPU])

    def _runs(self, source: SourceFile) -> list[list[Include]]:
        """Of includes that shims serve, on neighbouring lines."""
        preprocessor, runs = self._context.preprocessor, list[list[Include]]()
        for include in preprocessor.outside_includes(source):
            if include.header in self._shims and not preprocessor.is_dead_on_amd(source, include.start):
                if runs and not source.text[runs[-1][-1].directive.end : include.directive.start].strip():
                    runs[-1].append(include)
                else:
                    runs.append([include])
        return runs

    @cached_property
    def _guarded(self) -> dict[SourceFile, list[list[Include]]]:
        """The sources that will include the names' header themselves."""
        all_runs = {each: runs for each in self._sources if (runs := self._runs(each))}
        editable = {each: runs for each, runs in all_runs.items() if self._can_edit(each, runs)}
        is_few = sum(len(runs) for each, runs in all_runs.items() if each not in self._public) <= MAX_GUARDS
        return {each: runs for each, runs in editable.items() if is_few or each in self._public}

    def _can_edit(self, source: SourceFile, runs: Sequence[Sequence[Include]]) -> bool:
        lines = (source.text[each.directive.start : each.directive.end] for run in runs for each in run)
        has_open_comment = any(line.count("/*") != line.count("*/") for line in lines)
        return not (self._context.policy.is_vendored(source.path) or has_open_comment)

    def _path_from(self, source: SourceFile, name: str) -> str:
        return posixpath.relpath(join(self._new_folder, name), posixpath.dirname(source.path) or ".")

    def _guards(self, source: SourceFile) -> Iterator[Edit]:
        for run in self._guarded.get(source, []):
            start, indent = run[0].directive.start, source.indent_at(run[0].start)
            hip = dict.fromkeys(self._shims[each.header] for each in run)
            others = (f"<{each}>" for each in hip if each not in (HIP_RUNTIME, HIP_RUNTIME_API))
            includes = [f"#include {each}" for each in (f'"{self._path_from(source, NAMES_HEADER)}"', *others)]
            yield source.insert_lines(start, "".join(f"{indent}{line}\n" for line in (_FOR_AMD, *includes, "#else")))
            yield source.insert_lines(run[-1].directive.end, f"{indent}#endif\n")

    def _lacking(self) -> list[SourceFile]:
        """The public headers that count on what nvcc includes by itself, except those that include such a one."""
        graph, having = (
            self._context.graph,
            {each.path for each in self._guarded if is_unconditional(each, self._guarded[each][0][0].start)},
        )
        lacking = []
        for source in sorted(self._public, key=lambda each: len(graph.closure([each.path]))):
            if source not in self._guarded and having.isdisjoint(graph.closure([source.path])):
                having.add(source.path)
                lacking.append(source)
        return lacking if NAMES_HEADER in self._own else []

    def _moved_includes(self, source: SourceFile) -> Iterator[Edit]:
        for include in source.includes if self._new_folder != self._folder else ():
            if COMPAT_FOLDER in include.header:
                name = include.header.rpartition(f"{COMPAT_FOLDER}/")[2]
                yield source.edit(include.start + 1, include.end - 1, self._path_from(source, name))

    def _names_header(self) -> str:
        file = self._own[NAMES_HEADER]
        text = re.sub(r"\A// The CUDA names.*\n// Only the AMD.*\n", _OPENING, file.text.replace("\r\n", "\n"))
        if self._used.isdisjoint(guard for guard, headers in INCLUDE_GUARDS.items() if not headers[0]):
            text = _GUARD_MACROS.sub("", text)
        if f"<{HIP_RUNTIME}>" not in text:
            text = text.replace("#undef nodiscard\n", f"#undef nodiscard\n#include <{HIP_RUNTIME}>\n", 1)
        hip = {self._shims[each.header] for runs in self._guarded.values() for run in runs for each in run}
        # Indented, so that a name which comes later is not sorted in among them.
        before = "".join(
            PREAMBLES[each].replace("#define", "#  define")
            for each in sorted(hip)
            if "#include" not in PREAMBLES.get(each, "#include")
        )
        before += CUB_ALIAS * (HIPCUB in hip)
        return (text.rstrip("\n") + "\n" + f"\n{before}" * bool(before)).replace("\n", file.newline)

    def _own_texts(self) -> dict[str, str]:
        """By name, of those that stay."""
        unguarded = (run for each in self._sources if each not in self._guarded for run in self._runs(each))
        gone = self._shims.keys() - {each.header for run in unguarded for each in run}
        texts = {name: file.text for name, file in self._own.items() if name not in gone}
        if NAMES_HEADER in texts:
            texts[NAMES_HEADER] = self._names_header()
        for name in (each for each in CUT_WHEN_NATIVE if each in texts and is_cut_from(each, texts[each])):
            used = names_in_use(self._folder, name, self._context)
            texts[name] = "".join(parts_for(name, used)).replace("\n", self._own[name].newline)
        return texts

    def headers(self) -> Headers:
        texts: dict[str, str | None] = {each.path: None for each in self._own.values()}
        texts |= {join(self._new_folder, name): text for name, text in self._own_texts().items()}
        numbered, lacking = {}, self._lacking()
        for source in self._sources:
            edits = [*self._guards(source), *self._moved_includes(source)]
            if source in lacking:
                edits.append(
                    add_include_at_top(source, self._path_from(source, NAMES_HEADER), quoted=True, condition=_FOR_AMD)
                )
            if edits:
                texts[source.path] = apply_edits(source.text, edits)
                numbered[source.path] = apply_edits(source.text, (_keeping_numbers(source, each) for each in edits))
        return Headers(self._new_folder, texts, numbered)


def _keeping_numbers(source: TextFile, edit: Edit) -> Edit:
    if "#endif" not in edit.text or not edit.text.endswith("\n"):
        return edit
    return source.edit(edit.start, edit.end, f"{edit.text}#line {source.location(edit.end).line}\n")
