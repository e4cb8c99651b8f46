"""Finds every rule in the family folders, so that a new rule takes one file."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from workbench import rules
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Rule

# Stored settings and trailers may name these.
RETIRED_RULES = frozenset(
    {"c-file-standard", "kernel-pointer", "libcu-header", "pasted-name", "runtime-compilation", "stubbed-name"}
)


@cache
def all_rules() -> dict[str, Rule]:
    """By name, in order of precedence."""
    return in_precedence_order(rule() for rule in _rule_classes())


def _rule_classes() -> Iterator[type[Rule]]:
    families = (each.name for each in iter_modules(rules.__path__) if each.ispkg and each.name != "api")
    for family in (import_module(f"{rules.__name__}.{name}") for name in families):
        for name in (each.name for each in iter_modules(family.__path__) if not each.name.startswith("_")):
            module = import_module(f"{family.__name__}.{name}")
            classes = (each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Rule))
            yield from (each for each in classes if each.__module__ == module.__name__)


def in_precedence_order(unordered: Iterable[Rule]) -> dict[str, Rule]:
    """By stage, then by name; but a rule draws those that it comes `after` in front of itself."""
    by_name = {each.name: each for each in sorted(unordered, key=lambda rule: (rule.stage.value, rule.name))}
    ordered: dict[str, Rule] = {}

    def add(rule: Rule, later: tuple[str, ...]) -> None:
        if rule.name in later:
            raise ValueError(f"rules come after each other: {', '.join(later)}")
        for name in rule.after:
            if name not in by_name or by_name[name].stage is not rule.stage:
                raise ValueError(f"{rule.name} comes after {name}, which is no rule of its stage")
            add(by_name[name], (*later, rule.name))
        ordered.setdefault(rule.name, rule)

    for rule in by_name.values():
        add(rule, ())
    return ordered


def rules_for(context: Context) -> list[Rule]:
    return [rule for rule in all_rules().values() if not (context.is_torch and rule.skips_torch)]


def rules_with(hook: str, context: Context) -> list[Rule]:
    """Those that override it."""
    overriding = (rule for rule in all_rules().values() if getattr(type(rule), hook) is not getattr(Rule, hook))
    return context.shared(hook, lambda: [rule for rule in overriding if rule in rules_for(context)])
