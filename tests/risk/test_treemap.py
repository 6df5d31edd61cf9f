"""Tiles fill the map, never overlap, and have areas by their lines."""

import random
from itertools import combinations

import pytest

from corpora.model.risk import FileRisk, Score
from corpora.reports.risk_page import ASPECT, treemap


def files_of(sizes):
    score = Score(0, "low")
    return [FileRisk(path, "go", loc, "source", score, score) for path, loc in sizes.items()]


@pytest.mark.parametrize("count", [0, 1, 2, 80])
def test_tiles_partition_the_map_by_lines(count):
    draw = random.Random(count)
    folders = ["", "a/", "a/b/", "c/d/e/"]
    sizes = {f"{draw.choice(folders)}{n}": draw.randint(1, 900) for n in range(count)}
    tiles = treemap(files_of(sizes)).tiles
    assert sorted(file.path for file, _ in tiles) == sorted(sizes)
    for file, box in tiles:
        assert box.width * box.height == pytest.approx(10_000 * file.loc / sum(sizes.values()))
        assert max(box.left + box.width, box.top + box.height) < 100.0001
    for (_, a), (_, b) in combinations(tiles, 2):
        across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
        down = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
        assert min(across, down) < 1e-6


def test_equal_files_are_nearly_square():
    tiles = treemap(files_of({str(n): 10 for n in range(50)})).tiles
    assert all(0.5 < box.width * ASPECT / box.height < 2 for _, box in tiles)
