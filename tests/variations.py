"""Tests that take another test's path again, with another sample or build system. CI has no time for them."""

import pytest

variation = pytest.mark.variation


def varied(values, *, in_ci):
    """As a test's parameters."""
    return [pytest.param(each, marks=[variation] * (each not in in_ci)) for each in values]
