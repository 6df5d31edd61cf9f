from itertools import islice

import pytest

from corpora.search.hunt.schedule import Hunt


@pytest.fixture
def hunt(project, monkeypatch):
    """`corpora hunt`, ended by a number of batches and not by the clock."""
    endless = Hunt._batches

    def run(*arguments, batches=0, size=10, expect=None):
        monkeypatch.setattr("corpora.search.hunt.batches._MUTANTS", size)
        monkeypatch.setattr(Hunt, "_batches", lambda self: islice(endless(self), batches))
        return project.run("hunt", "--jobs", "1", *arguments, expect=expect)

    return run
