import pytest

from corpora import compute_thresholds
from corpora.documents.settings.config import Config
from corpora.evidence.policy import policy_of
from corpora.model.coverage import Policy
from tests.support.documents import INDEXED_BARS, Documents, indexed, key, sound


def thresholds(documents):
    evidence = documents.evidence()
    return compute_thresholds(evidence.manifest, evidence.observations, documents.policy)


@pytest.mark.parametrize(
    ("best", "half", "any_"),
    [(0, 0, 0), (1, 1, 1), (2, 2, 1), (3, 2, 1), (5, 2, 1), (6, 3, 1), (1877, 938, 1)],
)
def test_a_threshold_follows_from_the_best_count(best, half, any_):
    for rule, expected in (("half-best", half), ("any", any_)):
        documents = Documents.empty(kinds=("calls",), threshold=rule)
        documents.add("a/a", {"calls": best})
        assert thresholds(documents) == {"calls": expected}


def test_the_default_policy_gives_the_published_thresholds():
    evidence = indexed().evidence()
    assert compute_thresholds(evidence.manifest, evidence.observations) == INDEXED_BARS


def test_an_unlocked_corpus_sets_the_threshold_and_counts_are_not_summed():
    documents = sound()
    documents.counts("c/spare")["calls"] = 1000
    assert thresholds(documents)["calls"] == 500


def test_a_superseded_pin_is_not_eligible():
    documents = sound()
    documents.entry("a/go")["sha"] = "f" * 40
    assert thresholds(documents)["calls"] == 30
    assert key("a/go") in documents.observations["observations"]


def test_without_declared_kinds_they_are_those_observed_and_those_stated():
    documents = Documents.empty(kinds=None, languages={"python": ("python",)})
    documents.add("a/a", {"E1": 4}, locked=True)
    documents.add("b/b", {"E2": 1})
    assert thresholds(documents) == {"E1": 2, "E2": 1}
    documents.state({"E1": 2, "E2": 1, "gone": 1})
    summaries = {each.kind: each.verdict for each in documents.check().kinds}
    assert summaries == {"E1": "pass", "E2": "fail", "gone": "fail"}


@pytest.mark.parametrize(
    ("stated", "waivers", "bar"),
    [
        (0, {}, 50),
        (70, {}, 70),
        (7, {"calls": "Why."}, 7),
        (7, {"c*": "Why."}, 7),
        (70, {"calls": "Why."}, 70),
        (7, {"go/calls": "Why."}, 50),
        (7, {"*/calls": "Why."}, 50),
    ],
)
def test_select_and_the_guard_use_one_bar(stated, waivers, bar):
    documents = sound().state({"calls": stated, "imports": 10}, waivers=waivers)
    assert documents.select().bars["calls"] == documents.check().kinds[0].bar == bar


def test_the_default_policy_is_that_of_no_configuration():
    resolved = policy_of(Config())
    assert (resolved.kinds, resolved.languages, resolved.threshold) == (
        Policy().kinds,
        Policy().languages,
        Policy().threshold,
    )
