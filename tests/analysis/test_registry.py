"""Which rules there are, which goes first, and that one written for release 0.1 still works."""

import sys
from pathlib import Path

import pytest

from workbench import rules
from workbench.analysis.passes import token_pass
from workbench.analysis.registry import all_rules, in_precedence_order
from workbench.cxx.tree import Tree
from workbench.model import Style
from workbench.rules.api.context import Setup
from workbench.rules.api.policy import Policy
from workbench.rules.rule import Context, Rule, Stage

RELEASED_RULE = """
from workbench.rules.rule import HERE, BuildError, Context, Example, Failure, ParsedUnit, Rule, SourceFile


class OldStyle(Rule):
    name = "old-style"
    title = explanation = "Frees"
    examples = (Example("A call", "cudaFree(0); // <- here"),)
    order = 30
    clues = ("WANTED",)
    spoils_the_file = True

    def in_source(self, source, context):
        for use in context.cuda_names(source):
            if context.is_unconditional(source, use.start) and not context.is_dead_on_amd(source, use.start):
                said = context.names[use.name.cuda].hip, context.compat_folder(source.path), context.can_use(use.name)
                yield self.finding(source.location(use.start), context.once("said", lambda: repr(said)))
"""
RELEASED_CONTEXT = """
    tree options scope style toolchain policy is_torch targets flags graph afresh shared once compat_folder home_of
    renames_in_place has_stand_ins has_name can_use names is_installed has_header branches branches_around
    is_unconditional on_amd is_nvidia_only is_dead_on_amd outside_includes sources visible_from cuda_names
"""


def context_of(root, files):
    for path, text in files.items():
        (root / path).write_text(text)
    setup = Setup(root, frozenset(files), "", Style.DUAL, (), None, {}, Policy((), (), (), (), ()))
    return Context(setup, Tree(root, files))


@pytest.fixture
def released_rule(tmp_path, monkeypatch):
    family = tmp_path / "rules" / "own"
    family.mkdir(parents=True)
    (family / "__init__.py").touch()
    (family / "old_style.py").write_text(RELEASED_RULE)
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(family.parent)])
    all_rules.cache_clear()
    yield all_rules()["old-style"]
    all_rules.cache_clear()
    del sys.modules["workbench.rules.own"], sys.modules["workbench.rules.own.old_style"]


def test_a_released_rule_keeps_its_turn_and_works(released_rule, tmp_path):
    names = list(all_rules())
    assert names.index("implicit-include") < names.index("old-style") < names.index("pasted-name")
    assert released_rule.cascades
    code = "void f() {\n  cudaFree(0);\n#if A\n  cudaFree(0);\n#endif\n}\n"
    files = {"a.cu": f"{code}// WANTED\n", "b.cu": code}
    findings = [each for report in token_pass(context_of(tmp_path, files), list(files)) for each in report.findings]
    assert [(str(each.location), each.message) for each in findings if each.rule == "old-style"] == [
        ("a.cu:2", "('hipFree', 'hip_compat', True)")
    ]


def test_the_released_attributes_are_there(tmp_path):
    context = context_of(tmp_path, {})
    assert [name for name in RELEASED_CONTEXT.split() if not hasattr(context, name)] == []
    assert (Rule.order, Rule.clues, Rule.spoils_the_file) == (50, (), False)
    assert (all_rules()["inline-ptx"].clues, all_rules()["wrong-compiler"].spoils_the_file) == (("asm",), True)


def rule(name, **attributes):
    return type("Made", (Rule,), {"name": name, **attributes})()


def test_rules_go_by_stage_then_after_then_name():
    given = [rule("a", after=("c",)), rule("b"), rule("c"), rule("z", stage=Stage.NAMES), rule("y", order=1)]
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
