"""When a release has changed a built-in measurer, its drift is not blamed on the user's tool."""

import re

import pytest

from corpora.reports.differences.notices import REVISED
from tests.released import stored
from tests.support.workspaces import run


@pytest.fixture
def release():
    """The release that had the first revision of `graph`."""
    return next(each for each in stored.RELEASES if each.name == "0.1.0")


@pytest.mark.parametrize(
    ("file", "count", "check", "renew"),
    [
        ("observations.json", '"overrides": ', "measure --all --check", "measure --all"),
        ("corpora/baselines/graph/sample+mixed.txt", "overrides\t\t", "diff", "bless --reason new"),
    ],
)
def test_moved_counts_are_put_down_to_corpora_until_they_are_stored_again(
    unpacked, file, count, check, renew
):
    def command(line, expect):
        return run("-C", unpacked / "graph", *line.split(), "-j1", expect=expect)

    def blames_corpora():
        path = unpacked / "graph" / file
        path.write_text(re.sub(rf"{count}\d+", f"{count}99", path.read_text("utf-8")), "utf-8")
        return REVISED in " ".join(command(check, 1).out.split())

    assert blames_corpora()
    command(renew, 0)
    assert not blames_corpora()
