"""A plugin: with --fail-on-skip, a test or a module that is skipped fails."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="for a machine that should have every tool")


def _judged(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("fail_on_skip"):
        report.outcome, report.longrepr = "failed", f"{report.longrepr[2]} (--fail-on-skip)"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _judged((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _judged((yield), collector.config)
