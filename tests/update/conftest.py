import pytest

from tests.update.living import start


@pytest.fixture
def workspace(project):
    """A committed workspace that is up to date, with a selection, baselines and a report."""
    return start(project)
