"""What the rules that give a CUDA name its HIP counterpart have in common."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from workbench.catalog.libraries import Library
from workbench.catalog.names import Name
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
        fixes: dict[Name, Fix | None] = {}  # without the edit of each use
        is_in_place = context.compat.renames_in_place(source)
        for name, start, end in context.cuda.uses(source):
            if name not in fixes:
                fixes[name] = self._common_fix(name, source, context)
            if fix := fixes[name]:
                if name.hip and is_in_place:
                    edits = (*fix.edits, source.edit(start, end, name.hip))
                    fix = Fix(fix.title, fix.safety, edits, fix.supplies, fix.look_at)
                yield self.finding(source.location(start), f"{name.cuda} → {name.hip}", fix, subject=name.cuda)

    def _common_fix(self, name: Name, source: SourceFile, context: Context) -> Fix | None:
        cuda, hip, look_at = name.cuda, name.hip, name.library.look_at
        if not (hip and self.covers(name.library) and context.installed.can_use(name)):
            return None
        if context.compat.renames_in_place(source):
            fix = Fix(f"Rename {cuda} to {hip}", Safety.of(look_at), look_at=look_at)
        else:
            fix = _alias(context.compat.folder(source.path), cuda, hip, look_at)
        header = provider_of(hip)
        if header and (header is RUNTIME_COMPILATION or not context.installed.has_name(hip)):
            supply = provide_header(source, header, context, name=hip)
            return replace(supply, supplies=supply.supplies + fix.supplies)
        return fix


@cache
def _alias(folder: str, cuda: str, hip: str, look_at: str) -> Fix:
    """One object for all uses of a name, which keeps thousands of findings small."""
    alias = supplies.alias(folder, cuda, hip)
    return Fix(f"Map {cuda} to {hip} in the AMD build", Safety.of(look_at), supplies=(alias,), look_at=look_at)
