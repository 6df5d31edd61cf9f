"""The driver and its cache: the same result however, wherever and whenever a file was read."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from corpora.errors import ToolError, ToolTimeout
from corpora.measurers import per_file
from corpora.measurers.per_file import scan
from corpora.model import limits
from corpora.model.measurements import Context, in_process
from corpora.model.trees import TreeFile
from corpora.runner.pool import Pool
from corpora.syntax import parsing
from tests.support.graph import fixture, graph, make_tree

FILES = fixture("python") | fixture("go") | {"broken.py": "f(", "image.ts": b"\0"}


class Watched:
    """A `Spread` that notes which files were handed out."""

    def __init__(self):
        self.batches = []

    def __call__(self, function, items):
        batches = (item for item in items if isinstance(item, list))
        self.batches += [[source.file.path for source in batch] for batch in batches]
        return in_process(function, items)

    @property
    def paths(self):
        return sorted(path for batch in self.batches for path in batch)


@pytest.fixture
def tree(tmp_path):
    return make_tree(tmp_path / "tree", FILES)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "cache" / "results"


def parsed_again(tree, store):
    """The files that a cached run had to read. Its result must be that of a run with no cache."""
    spread = Watched()
    assert graph(tree, store=store, spread=spread, examples=True) == graph(tree, examples=True)
    return spread.paths


def test_skipped_and_broken_files_are_tallied_and_named(tmp_path):
    files = {
        "a.py": "f()\ndef (",
        "b\x1b.py": b"g()\0",
        "c.py": "g()" + " " * limits.SOURCE_BYTES,
        "d.go": "(" * 20_000,
        "notes.md": "g()",
        "run.sh": "g",
    }
    measurement = graph(make_tree(tmp_path, files))
    assert (measurement.counts["calls"], measurement.files) == (1, {"python": 1})
    assert measurement.status == {
        "filesSkipped": {"binary": 1, "too-large": 1, "too-complex": 1},
        "filesWithSyntaxErrors": 1,
    }
    assert measurement.warnings == [
        "1 file skipped as binary: b\\x1b.py",
        "1 file skipped as larger than 4 MiB: c.py",
        "1 file skipped as too complex to parse: d.go",
        "1 file only partly parsed: a.py",
    ]


def test_only_listed_regular_files_are_read(tmp_path):
    tree = make_tree(tmp_path, dict.fromkeys(["a.py", "b.py", "c.py", "d.py"], "f()"))
    listed = (
        TreeFile("a.py", "executable"),
        TreeFile("b.py", "symlink"),
        TreeFile("c.py", "submodule"),
    )
    assert graph(replace(tree, files=listed)).files == {"python": 1}


def test_an_empty_tree_has_every_kind_at_zero(tmp_path, store):
    measurement = graph(make_tree(tmp_path, {}), store=store)
    assert (list(measurement.counts.values()), measurement.files) == ([0] * 9, {})


def test_a_file_that_cannot_be_read_fails_the_run(tree):
    (tree.root / "app.py").unlink()
    with pytest.raises(ToolError, match=r"cannot read app\.py"):
        graph(tree)


def test_a_file_that_takes_too_long_fails_the_run_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "SECONDS", -1)
    with pytest.raises(ToolTimeout, match=r"slow\.py.*exclude"):
        graph(make_tree(tmp_path, {"slow.py": "f()\n" * 5000}))


def test_one_corpus_is_split_into_batches_with_the_largest_files_first(tmp_path):
    files = {f"{n}.py": f"f()\n#{'-' * 20_000 * n}" for n in range(10)}
    spread = Watched()
    assert graph(make_tree(tmp_path, files), spread=spread).counts["calls"] == 10
    assert len(spread.batches) > 2
    assert [path for batch in spread.batches for path in batch] == sorted(files, reverse=True)


def test_worker_processes_give_the_same_result(tree):
    with closing(Pool(2)) as pool:
        assert graph(tree, spread=pool.spread) == graph(tree)


def test_an_unchanged_tree_is_not_read_again(tree, store):
    assert parsed_again(tree, store) == sorted(FILES)
    assert parsed_again(tree, store) == []


def test_only_a_changed_file_is_read_again_and_the_others_feel_it(tree, store, tmp_path):
    before = graph(tree, store=store)
    base = FILES["shop/base.py"].replace("def area", "def volume")
    bumped = make_tree(tmp_path / "bumped", FILES | {"shop/base.py": base})
    assert parsed_again(bumped, store) == ["shop/base.py"]
    assert graph(bumped, store=store).counts["overrides"] == before.counts["overrides"] - 1
    assert parsed_again(tree, store) == []


def test_a_moved_file_is_linked_again_but_not_read(tree, store, tmp_path):
    before = graph(tree, store=store)
    moved = make_tree(tmp_path / "moved", {k.replace("base", "old"): v for k, v in FILES.items()})
    assert parsed_again(moved, store) == []
    assert graph(moved, store=store).counts != before.counts


def test_one_blob_is_read_once_in_each_language(tmp_path, store):
    tree = make_tree(tmp_path, dict.fromkeys(["a.js", "b.js", "c.ts"], 'require("a")'))
    assert len(parsed_again(tree, store)) == 2
    counts = graph(tree, store=store).counts_by_language
    assert (counts["javascript"]["imports"], counts["typescript"]["imports"]) == (2, 0)


def test_files_with_no_blob_id_are_never_cached(tree, store):
    unverified = replace(tree, files=tuple(file._replace(blob=None) for file in tree.files))
    assert parsed_again(unverified, store) == sorted(FILES)
    assert not store.exists()


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[:-10],
    "one more site": lambda data: data.replace(b'"calls":[', b'"calls":[2,'),
    "not text": lambda data: b"\xff\0" * 99,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_changes_nothing_and_is_replaced(damage, tree, store):
    graph(tree, store=store)
    for path in store.iterdir():
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert parsed_again(tree, store) == sorted(FILES)
    assert parsed_again(tree, store) == []


def test_a_pack_under_another_name_is_not_believed(tree, store):
    graph(tree, store=store)
    first, second = store.iterdir()
    first.write_bytes(second.read_bytes())
    second.unlink()
    assert parsed_again(tree, store) == sorted(FILES)


def test_a_cache_that_cannot_be_written_changes_nothing(tree, store):
    store.parent.write_text("a file, where a folder should be", encoding="utf-8")
    assert parsed_again(tree, store) == sorted(FILES)


def test_runs_may_share_the_cache_at_the_same_time(tree, store):
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: graph(tree, store=store), range(4)))
    assert results == [graph(tree)] * 4
    assert parsed_again(tree, store) == []


def test_use_keeps_every_file_of_the_cache_young(tree, store):
    graph(tree, store=store)
    for path in store.iterdir():
        os.utime(path, (0, 0))
    graph(tree, store=store)
    assert [path.is_file() and path.stat().st_mtime > 0 for path in store.iterdir()] == [True] * 2


def test_the_cache_does_not_grow_with_every_bump(tmp_path, store):
    for number in range(6):
        graph(make_tree(tmp_path / str(number), {"a.py": "f()\n" * number}), store=store)
    sizes = [len(path.read_bytes().splitlines()[1:]) for path in store.iterdir()]
    assert sizes == [2, 2]


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A measurer's package of our own, whose files can be changed."""
    package = tmp_path / "toy"
    (package / "queries").mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "queries" / "a.scm").touch()
    (package / "run.py").write_text("def extract(p): return (len(p.source),)", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    yield package
    per_file.code_version.cache_clear()
    for name in ("toy", "toy.run"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("changed", [None, "run.py", "queries/a.scm", "grammar"])
def test_other_code_queries_or_grammars_start_afresh(changed, toy, tmp_path, store, monkeypatch):
    from toy.run import extract

    tree, spread = make_tree(tmp_path / "tree", {"a.py": "f()"}), Watched()
    context = Context(tmp_path, spread, store)
    assert scan(tree, context, ["python"], extract).results == [("a.py", "python", [3])]
    if changed == "grammar":
        newer = per_file.versions() | {"tree-sitter-python": "99"}
        monkeypatch.setattr(per_file, "versions", lambda: newer)
    elif changed:
        (toy / changed).write_text("\n", encoding="utf-8")
    per_file.code_version.cache_clear()
    assert scan(tree, context, ["python"], extract).results == [("a.py", "python", [3])]
    assert len(spread.paths) == (2 if changed else 1)


def test_a_warm_run_loads_no_grammar_and_no_document_model(tree, store):
    graph(tree, store=store)
    script = (
        "import pickle, sys; from corpora.measurers.graph.measuring import measure;"
        "tree, context = pickle.load(sys.stdin.buffer);"
        "print(measure(tree, None, context).counts['calls'],"
        " [m for m in sys.modules if m.startswith(('tree_sitter_', 'pydantic'))])"
    )
    request = pickle.dumps((tree, Context(tree.root, store=store)))
    output = subprocess.check_output([sys.executable, "-c", script], input=request)
    assert output.decode().strip() == f"{graph(tree).counts['calls']} []"


def test_only_a_change_of_what_a_file_gives_is_combined_again(tmp_path, store):
    for number, (text, kept) in enumerate([("f()\n", 1), ("f()  # Why.\n", 1), ("\nf()\n", 2)]):
        graph(make_tree(tmp_path / str(number), {"a.py": text}), store=store)
        (combined,) = store.glob("*.combined")
        assert len(combined.read_bytes().splitlines()[1:]) == kept
