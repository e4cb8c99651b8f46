import re
from collections.abc import Iterator

from workbench.catalog.names import Name
from workbench.compat import supplies
from workbench.cxx.tokens import Directive, SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule
from workbench.rules.api.stage import Stage

_PASTE = re.compile(r"(?P<prefix>(?:cu|CU)(?<!\w..)\w*)\s*##\s*(?P<parameter>\w+)(?:\s*##\s*(?P<suffix>\w+))?")


class PastedName(Rule):
    name = "pasted-name"
    title = "Names made by token pasting"
    stage = Stage.HIDDEN_NAMES
    keywords = ("##",)
    explanation = (
        "A macro puts these CUDA names together with ##, so they stand nowhere in the text for a rename to find."
    )
    examples = (
        Example(
            "A macro that adds the prefix",
            """
            #include <cuda_runtime.h>
            #define GPU(call) (cuda##call == 0) // <- here
            bool clear(int *cells) { return GPU(Memset(cells, 0, 8)) && GPU(DeviceSynchronize()); }
            """,
            becomes="#define cudaDeviceSynchronize hipDeviceSynchronize\n#define cudaMemset hipMemset\n",
            converted="(hip##call == 0)",
        ),
        Example(
            "A macro that makes other words",
            """
            #define SOLID(rest) cu##rest
            int SOLID(be) = 27, SOLID(boid) = 24;
            """,
        ),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for paste in _PASTE.finditer(source.code):
            directive = source.directive_at(paste.start())
            if (
                directive
                and not context.preprocessor.is_nvidia_only(source, paste.start())
                and (names := _made(source, directive, paste, context))
            ):
                usable = [name for name in names if context.installed.can_use(name)]
                advice = (
                    "It makes " + ", ".join(f"{name.cuda} ({name.hip or 'not in HIP'})" for name in names[:8]) + "."
                )
                fix = _fix(source, paste, usable, context) if usable else None
                message = f"{paste['prefix']}## hides CUDA's names"
                yield self.finding(source.location(paste.start()), message, fix, advice=advice)


def _made(source: SourceFile, directive: Directive, paste: re.Match[str], context: Context) -> list[Name]:
    head = re.match(r"\s*(\w+)\(([^)]*)\)", directive.argument)
    parameters = re.findall(r"\w+", head[2].replace("...", "__VA_ARGS__")) if head else []
    if head is None or paste["parameter"] not in parameters:
        return []
    made = set()
    for user in context.sources(context.graph.dependents([source.path])):
        for use in re.finditer(rf"\b{head[1]}\s*\(", user.code):
            words = (re.split(r"\W", user.code[start:end])[0] for start, end in user.arguments(use.end() - 1))
            given = dict(zip(parameters, words, strict=False))
            suffix = paste["suffix"] or ""
            made.add(paste["prefix"] + given.get(paste["parameter"], "") + given.get(suffix, suffix))
    return [context.cuda.catalog[name] for name in sorted(made) if name in context.cuda.catalog]


def _fix(source: SourceFile, paste: re.Match[str], names: list[Name], context: Context) -> Fix | None:
    if context.compat.has_stand_ins(source):
        aliases = tuple(supplies.alias(context.compat.folder(source.path), name.cuda, name.hip or "") for name in names)
        return Fix("Map the names that a macro pastes together", Safety.SAFE, supplies=aliases)
    old = paste["prefix"]
    new = re.sub(r"\A(?:cuda|cu)", "hip", re.sub(r"\A(?:CUDA|CU)", "HIP", old))
    if context.is_torch or any(name.hip != new + name.cuda[len(old) :] for name in names):
        return None
    return Fix(f"Paste {new} in place of {old}", Safety.SAFE, (source.edit(*paste.span("prefix"), new),))
