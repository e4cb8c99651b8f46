import re
from collections.abc import Iterator, Sequence

from workbench.cxx.macros import macros_of
from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit, Use
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.providing import include_for_both
from workbench.rules.api.rule import Example, Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import UNDECLARED_NAME
from workbench.text.changes import is_supplied
from workbench.toolchain.parser import why_no_parsing
from workbench.toolkit import supplies
from workbench.toolkit.contents import NAMES

_PASTE = re.compile(r"\b((?:cu|CU)\w*)\s*##")


class HiddenName(Rule):
    name = "hidden-name"
    title = "Names that only the compiler sees"
    commit_title = "Map the CUDA names that macros hide"
    stage = Stage.MACROS  # before the rules that would include a header once more
    skips_torch = True
    symptom = UNDECLARED_NAME
    explanation = (
        "The compiler uses this name of CUDA's here, though the text does not show it: a macro pastes it together, or "
        "the project defines it for another configuration or in another scope."
    )
    examples = (
        Example(
            "A macro that adds the prefix",
            """
            #include <cuda_runtime.h>
            #define GPU(call) (cuda##call == 0)
            bool clear(int *cells) { return GPU(Memset(cells, 0, 8)) && GPU(DeviceSynchronize()); } // <- here
            """,
            becomes="#define cudaDeviceSynchronize hipDeviceSynchronize\n#define cudaMemset hipMemset\n",
            converted='#include "hip_compat/cuda_to_hip.h"',
        ),
        Example(
            "A type that is a stub without its library",
            """
            #ifndef WITHOUT_COMPLEX
            #include <cuComplex.h>
            #else
            #define cuDoubleComplex double
            #endif
            cuDoubleComplex sum; // <- here
            """,
            becomes="#define cuDoubleComplex hipDoubleComplex",
        ),
        Failure(
            "A name that the project also gives to something of its own",
            """
            #include <hip/hip_runtime.h>
            struct Options { bool cudaDeviceReset; };
            bool finish(Options options) { return options.cudaDeviceReset && cudaDeviceReset() == 0; } // <- here
            """,
            becomes="#define cudaDeviceReset hipDeviceReset",
        ),
        Example(
            "A macro that makes other words, and the project's own mapping",
            """
            #define SOLID(rest) cu##rest
            #define cudaFree hipFree
            int SOLID(be) = 27, SOLID(boid) = cudaFree(nullptr);
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        """Without libclang, any word may be what a prefix is pasted to."""
        for paste in _PASTE.finditer(source.code) if why_no_parsing(context.toolchain) and "##" in source.code else ():
            users = context.sources(context.graph.dependents([source.path]))
            words = {paste[1] + word for user in users for word in re.findall(r"[(,]\s*(\w+)", user.code)}
            for name in sorted(words & context.cuda.catalog.keys()):
                yield from self._unmapped(Use(name, NAMES.file, source, source.location(paste.start())), (), context)

    def in_unit(self, unit: ParsedUnit, context: Context) -> Iterator[Finding]:
        sources = context.visible_from(unit.path)
        stubbed = {macro.name for each in sources for _, macro in macros_of(each)} & context.cuda.catalog.keys()
        seen = {use.name.cuda for each in sources for use in context.cuda.uses(each)}
        for use in unit.toolkit_uses(unit.host) if stubbed or any("##" in each.code for each in sources) else ():
            is_hidden = use.name in stubbed or use.name not in use.source.line(use.location.line)
            if use.header == NAMES.file and use.name not in seen and is_hidden:
                yield from self._unmapped(use, [each.header for source in sources for each in source.includes], context)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        """The token pass took the name for the project's own, and the compiler has shown that it is not."""
        found, at = re.search(UNDECLARED_NAME, error.message), error.location
        name = next(filter(None, found.groups())) if found else ""
        source = context.tree.get(at.path) if at and name in context.cuda.catalog and not context.is_torch else None
        if not (source and at and name in source.line(at.line)) or error.is_in_library:
            return None
        is_seen = any(use.name.cuda == name for use in context.cuda.uses(source))
        if is_seen or context.preprocessor.is_nvidia_only(source, source.line_span(at.line)[0]):
            return None
        return next(self._unmapped(Use(name, NAMES.file, source, at), (), context), None)

    def _unmapped(self, use: Use, included: Sequence[str], context: Context) -> Iterator[Finding]:
        """A library's name goes into the shim for its header, which a build without the library does not include."""
        name, folder = context.cuda.catalog[use.name], context.compat.folder(use.source.path)
        line, has_stand_ins = supplies.alias_line(name.cuda, name.hip or ""), context.compat.has_stand_ins(use.source)
        headers = [pair for pair in name.library.headers.items() if has_stand_ins and pair[0] in included]
        lines = [supplies.shim_line(folder, *pair, line) for pair in headers] or [supplies.names_line(folder, line)]
        edits = () if has_stand_ins else include_for_both(use.source, NAMES, context).edits
        is_mapped = not edits and all(is_supplied(each, context.tree.get(each.path)) for each in lines)
        if context.installed.can_use(name) and not is_mapped:
            title, look_at = f"Map {name.cuda} in the AMD build", name.library.look_at
            fix = Fix(title, Safety.of(look_at), edits, (*lines, supplies.own_header(folder, NAMES.file)), look_at)
            yield self.finding(use.location, f"{name.cuda} → {name.hip}", fix, subject=name.cuda)
