"""Finds every rule in the family folders, so that a new rule takes one file."""

import importlib
from functools import cache
from pathlib import Path

from workbench.rules.api.context import Context
from workbench.rules.api.rule import Rule


@cache
def all_rules() -> dict[str, Rule]:
    """By name, in their `order`."""
    rules = []
    for file in sorted(Path(__file__).parents[1].joinpath("rules").glob("*/[!_]*.py")):
        if file.parent.name == "api":
            continue
        module = importlib.import_module(f"workbench.rules.{file.parent.name}.{file.stem}")
        classes = (value for value in vars(module).values() if isinstance(value, type) and issubclass(value, Rule))
        rules += [rule() for rule in classes if rule.__module__ == module.__name__]
    return {rule.name: rule for rule in sorted(rules, key=lambda rule: (rule.order, rule.name))}


def rules_for(context: Context) -> list[Rule]:
    return [rule for rule in all_rules().values() if not (context.is_torch and rule.skips_torch)]


def rules_with(hook: str, context: Context) -> list[Rule]:
    """Those that override it."""
    overriding = (rule for rule in all_rules().values() if getattr(type(rule), hook) is not getattr(Rule, hook))
    return context.shared(hook, lambda: [rule for rule in overriding if rule in rules_for(context)])
