from itertools import islice

import pytest

from corpora.search.hunt import batches
from corpora.search.hunt.schedule import Hunt


@pytest.fixture
def hunt(project, monkeypatch):
    """`corpora hunt`, ended by a number of batches and not by the clock."""
    endless = Hunt._batches
    monkeypatch.setattr(batches, "_MUTANTS", 60)

    def run(*arguments, batches=0, expect=None):
        monkeypatch.setattr(Hunt, "_batches", lambda self: islice(endless(self), batches))
        return project.run("hunt", "--jobs", "1", *arguments, expect=expect)

    return run
