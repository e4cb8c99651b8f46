"""Turns the differences between the two builds' commands into findings."""

from workbench.analysis.passes import Report, reported
from workbench.building.observer import BuildComparison
from workbench.buildsys.project import Project
from workbench.cxx.tree import Tree
from workbench.rules.api.context import Context, Setup
from workbench.rules.build_files.build_difference import BuildDifference


def report_of(comparison: BuildComparison, project: Project, setup: Setup, tree: Tree) -> Report:
    context = Context(setup, tree)
    findings = (BuildDifference().for_difference(each, project, context) for each in comparison.differences)
    return Report(reported(findings, context))
