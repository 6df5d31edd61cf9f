"""Bytes to trees: what is read, what is skipped, and the bounds on a pathological file."""

import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.errors import CorporaError
from corpora.measurers.graph.declaration import DECLARATION
from corpora.measurers.graph.measuring import extract
from corpora.model import limits
from corpora.syntax import grammars, parsing
from corpora.syntax.parsing import parse
from corpora.syntax.sources import Skip, normalise, read_source
from tests.support.graph import fixture, graph, make_tree


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", b""),
        ("é\r\n".encode("utf-8-sig"), "é\n".encode()),
        ("é\r\n".encode("utf-32"), "é\n".encode()),
        ("é\r".encode("latin-1"), "\ufffd\n".encode()),
        (b"a\r\n\r\nb", b"a\n\nb"),
        (b"f()\n" * 5000 + b"\0", Skip.BINARY),
        ("a\0".encode("utf-16"), Skip.BINARY),
        (b"\xff\xfe\x00\xd8\x00", Skip.BINARY),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_source_becomes_utf_8_with_line_feeds(data, expected):
    assert normalise(data) == expected


def test_the_size_limit_is_exact(tmp_path):
    path = tmp_path / "a.py"
    path.write_bytes(b" " * limits.SOURCE_BYTES)
    assert len(read_source(str(path))) == limits.SOURCE_BYTES
    path.write_bytes(b" " * (limits.SOURCE_BYTES + 1))
    assert read_source(str(path)) is Skip.TOO_LARGE


def test_shell_has_a_grammar():
    assert parse(b"echo hello\n", "shell").root.children[0].type == "command"


def test_a_node_has_its_text_however_many_reads_it_spans(monkeypatch):
    monkeypatch.setattr(parsing, "BYTES_READ", 64 * 1024)
    text = '"' + "é€" * 2000 + '"'
    parsed = parse(text.encode(), "python")
    assert not parsed.root.has_error
    assert parsed.text(parsed.root) == text
    assert {parsed.root.text for _ in range(20)} == {text.encode()}


@pytest.mark.parametrize(
    ("bound", "value", "language", "within", "beyond"),
    [
        ("STEPS", 10_000, "python", b"f()\n" * 100, b"f()\n" * 2000),
        ("BYTES_READ", 1 << 20, "go", b"// " * 5000, b"/* " * 5000),
        ("DEPTH", None, "python", b"a" + b".b" * 19_900, b"a" + b".b" * 20_000),
        ("LOOSE_TOKENS", None, "go", b"(" * 9_900, b"(" * 10_100),
    ],
    ids=["steps", "bytes", "depth", "tokens"],
)
def test_a_file_beyond_a_bound_is_too_complex(bound, value, language, within, beyond, monkeypatch):
    if value:
        monkeypatch.setattr(parsing, bound, value)
    assert parse(beyond, language) is Skip.TOO_COMPLEX
    assert parse(within, language).root.end_byte == len(within)


def test_running_out_of_time_is_an_error_and_never_a_partial_result(monkeypatch):
    source = b"f()\n" * 5000
    parsed = parse(source, "python")
    monkeypatch.setattr(parsing, "SECONDS", -1)
    with pytest.raises(TimeoutError):
        parse(source, "python")
    with pytest.raises(TimeoutError):
        extract(parsed)


def test_a_respelling_that_does_not_mend_the_file_is_dropped():
    valid = b"export type * from './a';\n"
    assert not parse(valid, "typescript").root.has_error
    broken = parse(valid + b"class {{{", "typescript")
    assert broken.root.has_error
    assert broken.source.startswith(valid)


def test_a_comment_may_stand_left_of_a_decorator():
    source = b'class A:\n    @a\n# it\'s "b"\n    def f(self): """\n# c"""\n'
    assert not parse(source, "python").root.has_error


@pytest.mark.parametrize("language", DECLARATION.languages)
def test_no_jumble_of_real_lines_and_words_breaks_extraction(language):
    text = "".join(fixture(language).values())
    pieces = st.sampled_from(sorted({*text.splitlines(keepends=True), *text.split()}))

    @settings(max_examples=60)
    @given(st.lists(pieces, max_size=25))
    def check(jumble):
        source = " ".join(jumble).encode()
        for lines in extract(parse(source, language)).sites.values():
            assert 1 <= lines[0] <= lines[-1] <= source.count(b"\n") + 1

    check()


def test_a_name_in_another_encoding_still_parses():
    source = normalise("def größe(): pass\n".encode("latin-1"))
    assert not parse(source, "python").root.has_error


@pytest.fixture
def installed(monkeypatch):
    """Pretend that other versions are installed. None is a distribution that is missing."""

    def install(changes):
        changed = {name: v for name, v in (grammars.versions() | changes).items() if v}
        monkeypatch.setattr(grammars, "versions", lambda: changed)

    return install


@pytest.mark.parametrize(
    ("name", "version", "found", "fix"),
    [
        ("tree-sitter", "0.23.2", "tree-sitter 0.23.2", "tree-sitter>=0.25,<0.28"),
        ("tree-sitter", "0.28.0", "tree-sitter 0.28.0", "tree-sitter>=0.25,<0.28"),
        ("tree-sitter-go", "0.23.4", "tree-sitter-go 0.23.4", "tree-sitter-go==0.25.0"),
        ("tree-sitter-go", None, "no tree-sitter-go", "tree-sitter-go==0.25.0"),
    ],
)
def test_another_runtime_or_grammar_is_named_with_its_fix(
    name, version, found, fix, installed, tmp_path
):
    tree = make_tree(tmp_path / "tree", {"a.py": "f()"})
    graph(tree, store=tmp_path / "store")
    installed({name: version})
    with pytest.raises(CorporaError, match=f"has {found}.*pip install '{fix}'"):
        graph(tree, store=tmp_path / "store")


def test_a_grammar_that_does_not_load_is_named_outside_a_measurer_too(installed, monkeypatch):
    installed({"tree-sitter-go": None})
    monkeypatch.setitem(sys.modules, "tree_sitter_go", None)
    grammars.grammar.cache_clear()
    with pytest.raises(CorporaError, match="no tree-sitter-go"):
        parse(b"package p", "go")


def test_a_runtime_that_cannot_count_steps_fails_on_a_slow_file(monkeypatch):
    source = b"f()\n" * 5000
    monkeypatch.setattr(parsing, "reports_progress", lambda: False)
    monkeypatch.setattr(parsing, "STEPS", 0)
    assert extract(parse(source, "python")).sites["calls"] == list(range(1, 5001))
    monkeypatch.setattr(parsing, "UNCOUNTED_SECONDS", -1)
    with pytest.raises(TimeoutError, match=r"only tree-sitter 0\.27"):
        parse(source, "python")


def test_the_versions_that_are_checked_are_those_that_are_declared():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    declared = {each for each in project["project"]["dependencies"] if each.startswith("tree-sit")}
    assert declared == {name + wanted for name, wanted in grammars.REQUIREMENTS.items()}
