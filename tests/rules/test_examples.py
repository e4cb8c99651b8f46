"""Every rule's examples: it fires where they say, its fix settles and compiles, and a second pass finds nothing."""

import shutil

import pytest

from tests.repositories import Repo, of_rule
from tools.write_rule_reference import PAGE, reference
from workbench.analysis.registry import all_rules
from workbench.building.run import Outcome
from workbench.model import Style
from workbench.rules.api.rule import HERE, Failure, Rule
from workbench.session.autoport import AutoPort

PLAIN_MAKEFILE = "main.o: main.cu\n\tnvcc -std=c++17 -c -o $@ main.cu\n"
HIP_MAKEFILE = "main.o: main.cu\n\thipcc -std=c++17 --offload-arch=gfx90a -c main.cu\n"


def examples(wanted):
    pairs = [(rule, example) for rule in all_rules().values() for example in rule.examples if wanted(example)]
    return pytest.mark.parametrize(("rule", "example"), pairs, ids=[f"{r.name}: {e.title}" for r, e in pairs])


def files_of(example):
    files = {path: HERE.sub("", text) for path, text in example.marked_files.items()}
    return files if {"CMakeLists.txt", "setup.py"} & files.keys() else {"Makefile": PLAIN_MAKEFILE, **files}


def uses_types(rule):
    return type(rule).in_unit is not Rule.in_unit


def places(findings):
    return {(finding.location.path, finding.location.line) for finding in findings}


@examples(lambda example: not example.places and not isinstance(example, Failure))
def test_stays_quiet(rule, example, make_repo, scanned):
    port = scanned(make_repo(files_of(example)), types=uses_types(rule), style="convert")
    assert of_rule(port.findings(), rule.name) == []


def with_styles():
    """The convert style is tried where it brings something else."""
    rows = [
        pytest.param(rule, example, style, id=f"{rule.name}: {example.title}: {style}")
        for rule in all_rules().values()
        for example in rule.examples
        for style in Style
        if example.places and not isinstance(example, Failure)
        if style is Style.DUAL or example.converted
    ]
    return pytest.mark.parametrize(("rule", "example", "style"), rows)


@with_styles()
def test_fires_and_its_fix_builds(rule, example, style, place_for, scanned):
    place = place_for(hip=example.hip, needs=example.needs)
    repo = Repo.create(place.folder, files_of(example))
    port = scanned(repo, types=uses_types(rule), style=style, arch=[example.target], **place.options)
    found = of_rule(port.findings(), rule.name)
    assert places(found) == example.places
    if not example.becomes:
        assert all(finding.fix is None and finding.explanation for finding in found)
        return
    auto = AutoPort(port, review=True, allow_dirty=False, say=print)
    auto.accept_scanned()
    assert port.findings() == []
    assert sum(rule.name in commit.rules for commit in port.commits) == 1
    expected = example.converted if style is Style.CONVERT and example.converted else example.becomes
    assert any(expected in repo.read(path) for path in port.tree.paths), repo.git("diff", "main")
    if "setup.py" in example.files:  # there is no PyTorch for ROCm to build it with
        return
    port.builder.confirm(plan := port.builder.plan())
    build = auto.build(plan)
    assert build.outcome is Outcome.BUILT, "\n".join(build.log)
    if style is Style.DUAL and shutil.which("nvcc") and not (example.needs or example.only_hip):
        repo.clone("nvidia").build_for_nvidia()  # nvcc may be here without its libraries


def failed(example, place_for, scanned):
    place = place_for(hip=example.hip, needs=example.needs)
    files = files_of(example)
    if "Makefile" not in example.files:
        files["Makefile"] = HIP_MAKEFILE
    repo = Repo.create(place.folder, files)
    port = scanned(repo, **place.options)
    auto = AutoPort(port, review=True, allow_dirty=False, say=print)
    port.builder.confirm(plan := port.builder.plan())
    build = port.builder.read_log("log", example.log.encode()) if example.log else auto.build(plan)
    assert port.problems(), "\n".join(build.log)
    return repo, port, auto, plan, build


@examples(lambda example: isinstance(example, Failure) and not example.places)
def test_leaves_the_failure_to_others(rule, example, place_for, scanned):
    _, port, *_ = failed(example, place_for, scanned)
    assert of_rule(port.problems(), rule.name) == []


@examples(lambda example: isinstance(example, Failure) and example.places)
def test_explains_the_failure_and_its_fix_builds(rule, example, place_for, scanned):
    repo, port, auto, plan, build = failed(example, place_for, scanned)
    first = port.problems()[0]
    assert (first.rule, places([first])) == (rule.name, example.places), "\n".join(build.log)
    assert bool(first.fix) == bool(example.becomes)
    if example.becomes:
        auto.accept([problem for problem in port.problems() if problem.fix])
        auto.accept(of_rule(port.findings(), "runtime-header"))
        if "main.cu" in example.marked_files or "Makefile" in example.files:
            build = auto.build_and_fix(plan)
            assert build.outcome is Outcome.BUILT, "\n".join(build.log)
        assert any(example.becomes in repo.read(path) for path in port.tree.paths), repo.git("diff", "main")


def test_the_reference_page_is_current():
    assert PAGE.read_text() == reference(), "run `make docs`"
