"""Each kind's precision in the report, from sampled verdicts."""

import pytest

from corpora.documents.formats.verdicts import Verdict, encode
from corpora.model.reporting import Precision
from tests.reports.test_markdown_report import report
from tests.support.documents import sound
from tests.support.workspaces import run


def store(project, file, kind, right, wrong, *, sampled=True):
    answers = ["right"] * right + ["wrong"] * wrong
    common = {"path": "a.py", "kind": kind, "of": "finding", "reason": "Seen", "sampled": sampled}
    verdicts = [Verdict(code=str(n), verdict=each, **common) for n, each in enumerate(answers)]
    project.write(f"corpora/verdicts/{file}.jsonl", "\n".join(encode(verdicts)))


@pytest.mark.parametrize(
    ("right", "sampled", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_the_interval_is_wilsons(right, sampled, interval):
    assert Precision("K", right, sampled).interval == pytest.approx(interval, abs=0.00005)


def test_precision_comes_from_sampled_verdicts_of_pinned_corpora_only(project):
    sound().save(project)
    before = report()
    store(project, "graph/b+py", "calls", 0, 9, sampled=False)
    store(project, "graph/gone+away", "calls", 0, 9)
    store(project, "other/a+go", "calls", 0, 9)
    assert report() == before
    assert "Precision" not in before
    store(project, "graph/a+go", "calls", 5, 1)
    store(project, "graph/c+spare", "calls", 3, 1)
    assert "| `calls` | 8 | 10 | 80.0% | 49.0% to 94.3% |" in report()
    assert "49.0% to 94.3%" in run("report", "--format", "html", "--out", "-", expect=0).out
