"""What the rules that give a CUDA header its HIP counterpart have in common."""

from collections.abc import Iterator

from workbench.catalog.headers import HIP_RUNTIME, PREAMBLES, RENAMED_BY_TORCH, install_advice
from workbench.catalog.libraries import RUNTIME, library_with_header
from workbench.cxx.conditions import is_unconditional
from workbench.cxx.tokens import Include, SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.editing import guard_lines, replace_include
from workbench.rules.api.providing import needs_no_port
from workbench.rules.api.rule import Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_HEADER
from workbench.toolkit import supplies


class HeaderRule(Rule):
    mechanical = True
    stage = Stage.HEADERS
    symptom = MISSING_HEADER

    def counterpart(self, header: str) -> str | None:
        """None for a header that is another rule's."""
        raise NotImplementedError

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        included: set[str] = set()
        for include in context.preprocessor.outside_includes(source):
            if context.is_torch:
                yield from self._for_torch(source, include)
                continue
            if needs_no_port(source, include, context):
                continue
            if hip := self.counterpart(include.header):
                yield self._for_include(source, include, hip, context, is_repeat=hip in included)
            if is_unconditional(source, include.start):
                included.add(hip or include.header)

    def _for_torch(self, source: SourceFile, include: Include) -> Iterator[Finding]:
        """Torch renames the main headers, and includes the runtime's by itself."""
        if self.counterpart(include.header) == HIP_RUNTIME and include.header not in RENAMED_BY_TORCH:
            guard = guard_lines(source, include.directive.start, include.end, "#ifndef USE_ROCM")
            fix = Fix(f"Do without {include.header} in the AMD build", Safety.SAFE, guard) if guard else None
            message = f"torch does not rename {include.header}"
            yield self.finding(source.location(include.start), message, fix, subject=include.header)

    def _for_include(
        self, source: SourceFile, include: Include, hip: str, context: Context, *, is_repeat: bool
    ) -> Finding:
        location, header, library = (
            source.location(include.start),
            include.header,
            library_with_header(include.header) or RUNTIME,
        )
        if not context.installed.has_header(hip):
            return self.finding(
                location,
                f"{header} needs {hip}, which is not installed",
                subject=header,
                advice=install_advice(library.package),
            )
        safety, look_at = Safety.of(library.look_at), library.look_at
        if context.compat.renames_in_place(source):
            edits = [replace_include(source, include, hip, is_repeat=is_repeat)]
            has_runtime = any(
                self.counterpart(each.header) == HIP_RUNTIME and each.start < include.start for each in source.includes
            )
            if (preamble := PREAMBLES.get(hip)) and not is_repeat and not (has_runtime and HIP_RUNTIME in preamble):
                edits.append(source.insert_lines(include.directive.start, preamble))
            fix = Fix(f"Include {hip} in place of {header}", safety, tuple(edits), look_at=look_at)
        else:
            shim = supplies.shim(context.compat.folder(source.path), header, hip)
            fix = Fix(f"Add a shim for {header} to the AMD build", safety, supplies=shim, look_at=look_at)
        return self.finding(location, f"{header} → {hip}", fix, subject=header)
