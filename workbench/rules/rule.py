"""The public names for writing a rule."""

from workbench.rules.api.rule import HERE, Example, Failure, Rule

__all__ = ["HERE", "Example", "Failure", "Rule"]
