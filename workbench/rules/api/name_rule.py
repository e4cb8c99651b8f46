"""What the rules that give a CUDA name its HIP counterpart have in common."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from workbench.catalog.libraries import Library
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.providing import provide_header
from workbench.rules.api.rule import Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import UNDECLARED_NAME
from workbench.toolkit import supplies
from workbench.toolkit.contents import RUNTIME_COMPILATION, provider_of


class NameRule(Rule):
    mechanical = True
    skips_torch = True
    stage = Stage.NAMES
    symptom = UNDECLARED_NAME

    def covers(self, library: Library) -> bool:
        raise NotImplementedError

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        folder = context.compat.folder(source.path)
        for use in context.cuda.uses(source):
            cuda, hip = use.name.cuda, use.name.hip
            if not (hip and self.covers(use.name.library) and context.installed.can_use(use.name)):
                continue
            look_at = use.name.library.look_at
            if context.compat.renames_in_place(source):
                edit = source.edit(use.start, use.end, hip)
                fix = Fix(f"Rename {cuda} to {hip}", Safety.of(look_at), (edit,), look_at=look_at)
            else:
                fix = _alias(folder, cuda, hip, look_at)
            header = provider_of(hip)
            if header and (header is RUNTIME_COMPILATION or not context.installed.has_name(hip)):
                supply = provide_header(source, header, context, name=hip)
                fix = replace(supply, edits=supply.edits + fix.edits, supplies=supply.supplies + fix.supplies)
            yield self.finding(source.location(use.start), f"{cuda} → {hip}", fix, subject=cuda)


@cache
def _alias(folder: str, cuda: str, hip: str, look_at: str) -> Fix:
    """One object for all uses of a name, which keeps thousands of findings small."""
    alias = supplies.alias(folder, cuda, hip)
    return Fix(f"Map {cuda} to {hip} in the AMD build", Safety.of(look_at), supplies=(alias,), look_at=look_at)
