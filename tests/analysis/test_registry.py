"""Which rules there are, and which goes first."""

from pathlib import Path

import pytest

from workbench import rules
from workbench.analysis.registry import all_rules, in_precedence_order
from workbench.rules.rule import Rule, Stage


def rule(name, **attributes):
    return type("Made", (Rule,), {"name": name, **attributes})()


def test_rules_go_by_stage_then_after_then_name():
    given = [
        rule("a", after=("c",)),
        rule("b"),
        rule("c"),
        rule("z", stage=Stage.NAMES),
        rule("y", stage=Stage.ASSEMBLY),
    ]
    assert list(in_precedence_order(given)) == ["y", "z", "c", "a", "b"]


@pytest.mark.parametrize("other", [rule("c"), rule("b", stage=Stage.NAMES), rule("b", after=("a",))])
def test_an_after_that_cannot_hold_is_refused(other):
    with pytest.raises(ValueError, match="after"):
        in_precedence_order([rule("a", after=("b",)), other])


@pytest.mark.parametrize(
    "names",
    [
        "inline-ptx mixed-warp-width warp-function dropped-branch runtime-header runtime-name makefile-nvcc fast-math",
        "wrong-compiler implicit-include runtime-name supplied-intrinsic removed-in-rocm missing-intrinsic",
        "guarded-overload host-only-call half-conversion library-argument-order duplicate-definition missing-overload",
        "mixed-cub-includes cub-library missing-package missing-dependency",
        "backend-crash memory-limit",
    ],
)
def test_rules_that_compete_keep_their_order(names):
    assert [name for name in all_rules() if name in names.split()] == names.split()


def test_a_family_holds_one_rule_a_file_and_nothing_else():
    files = (path for path in Path(rules.__file__).parent.glob("*/*.py") if path.parent.name != "api")
    modules = [f"workbench.rules.{path.parent.name}.{path.stem}" for path in files if path.stem != "__init__"]
    assert sorted(modules) == sorted(type(each).__module__ for each in all_rules().values())
