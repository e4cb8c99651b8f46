import pytest

from tests.rules.projects import opened


@pytest.fixture
def open_example(place_for, scanned):
    """For a `with` block, which fails if a rule has crashed in it."""
    return lambda example, **options: opened(
        example, place_for(hip=example.hip, needs=example.needs), scanned, **options
    )
