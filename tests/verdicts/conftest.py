import pytest

from tests.support.scanner import Scanner


@pytest.fixture
def scan(project):
    return Scanner(project)
