"""The public names for writing a rule."""

from workbench.cxx.tokens import SourceFile
from workbench.cxx.unit import ParsedUnit
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.rule import HERE, Example, Failure, Rule
from workbench.rules.api.stage import Stage

__all__ = ["HERE", "BuildError", "Context", "Example", "Failure", "ParsedUnit", "Rule", "SourceFile", "Stage"]
