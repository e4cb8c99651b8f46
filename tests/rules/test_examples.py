"""Every rule's examples: it fires where they say, its fix settles and compiles, and a second pass finds nothing."""

import pytest

from tests.repositories import needs_nvcc, of_rule
from tests.rules.projects import uses_types
from tests.toolchains import marks_for, other_toolchain
from tests.variations import variation
from tools.write_rule_reference import PAGE, reference
from workbench.analysis.registry import all_rules
from workbench.building.result import Outcome
from workbench.model import Style
from workbench.rules.api.kernel_rule import Built
from workbench.rules.api.rule import Failure

IN_CI = 2  # of a rule's examples that are built, for each test


def examples(wanted, *, of_failures=False):
    def is_taken(example):
        return isinstance(example, Failure) == of_failures and not isinstance(example, Built) and wanted(example)

    rows = [
        pytest.param(
            rule,
            example,
            id=f"{rule.name}: {example.title}",
            marks=marks_for(example.hip, example.needs) + [variation] * (bool(example.places) and number >= IN_CI),
        )
        for rule in all_rules().values()
        for number, example in enumerate(filter(is_taken, rule.examples))
    ]
    return pytest.mark.parametrize(("rule", "example"), rows)


def places(findings):
    return {(finding.location.path, finding.location.line) for finding in findings}


def is_for_nvcc(example):
    """nvcc may be here without its libraries, and without PyTorch."""
    return example.becomes and not (example.needs or example.only_hip or "setup.py" in example.files)


def assert_built(build):
    assert build.outcome is Outcome.BUILT, "\n".join(build.log)


def test_every_rule_has_an_example_that_must_stay_quiet():
    assert [name for name, rule in all_rules().items() if all(example.places for example in rule.examples)] == []


@examples(lambda example: not example.places)
def test_stays_quiet(rule, example, open_example):
    with open_example(example, types=uses_types(rule), style="convert", arch=[example.target]) as project:
        assert of_rule(project.port.findings(), rule.name) == []


def check_fires_and_its_fix_builds(rule, example, style, open_example):
    with open_example(example, types=uses_types(rule), style=style, arch=[example.target]) as project:
        found = of_rule(project.port.findings(), rule.name)
        assert places(found) == example.places
        if not example.becomes:
            assert all(finding.fix is None and finding.explanation for finding in found)
            return
        project.auto.accept_scanned()
        assert project.port.findings() == []
        assert sum(rule.name in commit.rules for commit in project.port.commits) == 1
        project.assert_holds(example.converted if style is Style.CONVERT else example.becomes)
        if "setup.py" not in example.files:  # there is no PyTorch for ROCm to build it with
            assert_built(project.build())
        if style is Style.DUAL and is_for_nvcc(example):
            project.repo.clone("nvidia").build_for_nvidia()


@examples(lambda example: example.places and not is_for_nvcc(example))
@pytest.mark.long
def test_fires_and_its_dual_fix_builds(rule, example, open_example):
    check_fires_and_its_fix_builds(rule, example, Style.DUAL, open_example)


@other_toolchain
@needs_nvcc
@examples(is_for_nvcc)
def test_fires_and_its_dual_fix_builds_with_nvcc_too(rule, example, open_example):
    check_fires_and_its_fix_builds(rule, example, Style.DUAL, open_example)


@examples(lambda example: example.places and example.converted)
@pytest.mark.long
def test_fires_and_its_converting_fix_builds(rule, example, open_example):
    check_fires_and_its_fix_builds(rule, example, Style.CONVERT, open_example)


@pytest.mark.long
@examples(lambda example: not example.places, of_failures=True)
def test_leaves_the_failure_to_others(rule, example, open_example):
    with open_example(example) as project:
        log = project.fail(example.log)
        assert of_rule(project.port.problems(), rule.name) == [], log


@examples(lambda example: example.places, of_failures=True)
@pytest.mark.long
def test_explains_the_failure_and_its_fix_builds(rule, example, open_example):
    with open_example(example) as project:
        log, port = project.fail(example.log), project.port
        first = port.problems()[0]
        assert (first.rule, places([first])) == (rule.name, example.places), log
        assert bool(first.fix) == bool(example.becomes)
        if example.becomes:
            project.auto.accept([problem for problem in port.problems() if problem.fix])
            project.auto.accept(of_rule(port.findings(), "runtime-header"))
            if {"main.cu", "Makefile"} & example.marked_files.keys():
                assert_built(project.build_and_fix())
            project.assert_holds(example.becomes)


def test_the_reference_page_is_current():
    assert PAGE.read_text() == reference(), "run `make generated`"
