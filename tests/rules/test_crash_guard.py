"""A rule that crashes finds nothing, and must not pass for quiet."""

import os

import pytest

from workbench.rules.api.rule import Example, Failure, Rule

HOOKS = [name for name in vars(Rule) if name.startswith("in_")]
# Python imports sitecustomize as it starts, so this breaks a real rule in every worker process.
BREAKS_A_RULE = """\
import os
from workbench.analysis.registry import all_rules
type(all_rules()["spaced-launch"]).{hook} = lambda *_: {crash}
"""
LOG = "main.cu:1:1: error: something that no rule knows\n"


@pytest.mark.new_processes
@pytest.mark.parametrize(
    ("hook", "crash", "reported"),
    [*((hook, "1 / 0", "ZeroDivisionError") for hook in HOOKS), ("in_source", "os._exit(9)", "it crashed")],
)
def test_a_crash_in_any_hook_fails_the_example(hook, crash, reported, open_example, tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(BREAKS_A_RULE.format(hook=hook, crash=crash))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    kind = Failure if hook == "in_error" else Example
    example = kind("Quiet", "__global__ void idle() {}\nvoid start() { idle<<<1, 1>>>(); }\n")
    with (
        pytest.raises(AssertionError, match=f"a worker's task crashed.*{reported}"),
        open_example(example, types=hook == "in_unit") as project,
    ):
        if kind is Failure:
            project.fail(LOG)
