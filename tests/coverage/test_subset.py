"""The chosen set against brute force, by each route that the solver can take."""

import random
import signal
from itertools import combinations

import pytest

from corpora import NoQualifyingSubset, UsageError
from corpora.coverage.cover import Budget, min_cover
from corpora.coverage.cover.problem import CoverProblem, Offer, met_by
from corpora.coverage.cover.solver import optimise
from corpora.coverage.guard import run_guard
from corpora.coverage.subset import choose
from tests.support.documents import INDEXED_SET, Documents, indexed, key, repos, sound

# By code point "B/x" is first, and "a/x" is before "a/x-y", though not once "@sha" follows.
NAMES = ["a/x", "a/x-y", "a/x.z", "B/x", "a-b/x", "z/1", "z/10", "z/2", "_/_", "m/m"]
SOLVER_ONLY = Budget(steps=0, seconds=60)
SEARCH_ONLY = Budget(steps=10**6, seconds=0)


def instance(seed):
    rng = random.Random(seed)
    kinds = tuple(f"k{n}" for n in range(rng.randint(3, 9)))
    names = rng.sample(NAMES, rng.randint(2, len(NAMES)))
    languages = [rng.choice(["go", "python"]) for _ in names]
    documents = Documents.empty(kinds=kinds, languages={each: (each,) for each in languages})
    sizes = rng.choice([(5,), (0, 1, 2), (1, 2, 3, 50)])
    for name, language in zip(names, languages, strict=True):
        counts = {kind: rng.choice([0, 0, 0, 1, 3, 4, 8]) for kind in kinds}
        documents.add(name, counts, language=language, tracked=rng.choice(sizes))
    keep = dict.fromkeys(rng.sample(names, rng.choice([0, 0, 1])), "Wanted.")
    return documents.state({}, keep=keep)


def brute_force(documents, most=None):
    seen = {each["repo"]: each for each in documents.observations["observations"].values()}

    def best(names, kind):
        return max(seen[name]["status"]["edgesByKind"][kind] for name in names)

    tops = {kind: best(seen, kind) for kind in documents.policy.kinds}
    bars = {kind: min(max(2, top // 2), top) for kind, top in tops.items()}
    ranked = []
    for size in range(1, (most or len(seen)) + 1):
        for names in combinations(sorted(seen), size):
            languages = {seen[name]["language"] for name in names}
            if languages >= {*documents.policy.languages} and {*names} >= {
                *documents.selection["keep"]
            }:
                missed = [kind for kind in bars if best(names, kind) < bars[kind]]
                files = sum(seen[name]["trackedFiles"] for name in names)
                ranked.append((len(missed), size, files, list(names), missed))
    return min(ranked)[3:] if ranked else None


def answer(choice):
    assert choice.proven
    return sorted(repos(choice.locked_set)), list(choice.deferred)


@pytest.mark.parametrize("budget", [SEARCH_ONLY, SOLVER_ONLY], ids=["search", "solver"])
def test_the_set_is_that_of_brute_force(budget):
    for seed in range(150):
        documents = instance(seed)
        assert answer(choose(documents.evidence(), None, budget)) == brute_force(documents), seed


def test_a_limited_set_is_that_of_brute_force():
    for seed in range(120):
        documents, most = instance(seed), 1 + seed % 4
        if (expected := brute_force(documents, most)) is None:
            with pytest.raises(NoQualifyingSubset, match=f"--max {most} is too few"):
                documents.select(most)
        else:
            assert answer(documents.select(most)) == expected, seed


@pytest.mark.parametrize("budget", [SEARCH_ONLY, SOLVER_ONLY], ids=["search", "solver"])
def test_ties_that_no_reduction_removes_go_to_the_first_names(budget):
    pairs = [1 << a | 1 << b for a, b in combinations(range(6), 2)]
    for seed in range(25):
        rng = random.Random(seed)
        offers = [Offer(rng.choice([3, 3, 4]), n, m) for n, m in enumerate(rng.sample(pairs, 13))]
        problem = CoverProblem(offers, 0b111111)
        covers = (each for n in (3, 4) for each in combinations(offers, n) if problem.allows(each))
        found = min_cover(offers, problem.required, budget)
        assert found.proven
        assert problem.rank(found.chosen) == min(map(problem.rank, covers)), seed


def many(number, count, seed=1):
    rng = random.Random(seed)
    documents = Documents.empty(kinds=tuple(f"k{n}" for n in range(45)))
    for n in range(number):
        counts = {kind: count(rng) for kind in documents.policy.kinds}
        language = rng.choice(["go", "python"])
        documents.add(f"o/r{n}", counts, language=language, tracked=rng.randrange(10, 5000))
    return documents


@pytest.mark.parametrize(
    "count",
    [lambda rng: rng.randrange(1000), lambda rng: int(rng.lognormvariate(3, 1.5))],
    ids=["dense", "heavy-tailed"],
)
def test_a_thousand_candidates_are_proven(count):
    documents = many(1000, count)
    choice = documents.select()
    assert choice.proven
    assert len(choice.eligible) == 1000
    result = documents.state(choice.bars).lock(*repos(choice.locked_set)).check()
    assert result.failures == ()


def hard():
    return many(60, lambda rng: int(rng.random() < 0.15))


def test_a_search_that_is_cut_short_says_so_and_still_qualifies():
    documents = hard()
    choice = choose(documents.evidence(), None, Budget(steps=50, seconds=1e-9))
    assert not choice.proven
    evidence = documents.state(choice.bars).lock(*repos(choice.locked_set)).evidence()
    assert run_guard(evidence, notes=False).failures == ()


def test_a_search_that_is_cut_short_never_trades_the_locked_set_for_a_worse_one():
    documents = hard()
    hasty = choose(documents.evidence(), None, Budget(0, 0))
    better = documents.select()
    assert better.locked_set != hasty.locked_set
    documents.state(better.bars).lock(*repos(better.locked_set))
    assert choose(documents.evidence(), None, Budget(0, 0)).locked_set == better.locked_set


def test_an_unproven_answer_never_fails_a_strict_check(monkeypatch):
    monkeypatch.setattr("corpora.coverage.rules.notes.QUICK", Budget(0, 0))
    documents = hard()
    documents.state(choose(documents.evidence(), None, Budget(0, 0)).bars)
    documents.lock(*(each["repo"] for each in documents.manifest["corpora"]))
    assert "underived-set" not in {note.code for note in documents.check(strict=True).notes}


def intractable():
    rng = random.Random(1)
    masks = [rng.getrandbits(200) & rng.getrandbits(200) & rng.getrandbits(200) for _ in range(900)]
    offers = [Offer(9, n, mask) for n, mask in enumerate(masks)]
    return CoverProblem(offers, met_by(offers))


def test_a_solver_that_runs_out_of_time_proves_nothing():
    problem = intractable()
    found = optimise(problem, problem.offers, 0.2)
    assert not found.proven
    assert problem.allows(found.chosen)


def test_an_interrupt_in_the_solver_is_not_taken_for_an_answer():
    problem = intractable()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        with pytest.raises(KeyboardInterrupt):
            optimise(problem, problem.offers, 20)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_the_published_set():
    choice = indexed().select()
    assert choice.locked_set == tuple(map(key, INDEXED_SET))
    assert (len(choice.eligible), choice.proven) == (8, True)


def test_one_member_must_reach_a_bar_alone_and_equal_reaches_it():
    documents = Documents.empty(kinds=("calls",), languages={"python": ("python",)})
    for name, count, tracked in (("a/a", 49, 1), ("b/b", 49, 1), ("c/c", 50, 9), ("d/d", 100, 10)):
        documents.add(name, {"calls": count}, tracked=tracked)
    assert repos(documents.select().locked_set) == ["c/c"]


def test_a_set_is_never_empty():
    documents = Documents.empty(languages={})
    documents.add("a/big", {}, tracked=9)
    documents.add("b/small", {}, tracked=1)
    assert repos(documents.select().locked_set) == ["b/small"]


def test_all_that_nothing_supplies_is_named():
    documents = sound().state({"calls": 101, "imports": 21}, keep={"d/new": "A.", "e/gone": "B."})
    documents.add("d/new", None, language="Rust")
    documents.policy = documents.policy._replace(languages={"rust": ("rust",), "zig": ("zig",)})
    with pytest.raises(NoQualifyingSubset) as refusal:
        documents.select()
    for part in (
        "calls: the stated threshold is 101, and the best count is 100 (a/go)",
        "imports: the stated threshold is 21",
        "rust: no measured candidate has a file. Run `corpora measure d/new`",
        "zig: no measured candidate has a file. Pin one",
        "d/new is kept, but is not measured",
        "e/gone is kept, but is not in the manifest",
        "--lower calls --lower imports",
    ):
        assert part in str(refusal.value)


def test_nothing_measured_is_no_set():
    with pytest.raises(NoQualifyingSubset, match="corpora measure --all"):
        Documents.empty(languages={}).select()


def test_a_limit_never_defers_a_bar_that_nothing_meets():
    with pytest.raises(NoQualifyingSubset, match="calls"):
        sound().state({"calls": 101, "imports": 10}).select(2)


def test_a_limit_is_at_least_one():
    with pytest.raises(UsageError, match="--max is 0"):
        sound().select(0)
