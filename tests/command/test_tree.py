"""`format = "tree"`."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.model import limits
from corpora.tool.hunks import hunks
from tests.support.tools import shell


def changes(rig, before, after, **keys):
    (rig.project / "after").write_bytes(after)
    command = ["cp", "{root}/after", "a.py"]
    result = rig.run({"a.py": before}, command=command, format="tree", **keys)
    return [(finding.line, finding.message) for finding in result.findings]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (b"a\nb\nc\n", []),
        (
            b"A\nb\nC\nD\n",
            [(1, 'replaces 1 line with "A\\n"'), (3, 'replaces 1 line with "C\\nD\\n"')],
        ),
        (b"a\n", [(2, "removes 2 lines")]),
        (b"x\na\nx\nb\nc\n", [(1, 'inserts "x\\n" above'), (1, 'inserts "x\\n" below')]),
        (b"a\nb\r\nc\n", [(2, 'replaces 1 line with "b\\r\\n"')]),
        (b"a\nb\nc", [(3, 'replaces 1 line with "c"')]),
        (b"a\n\xff\nc\n", [(2, 'replaces 1 line with "\\\\xff\\n"')]),
    ],
)
def test_a_hunk_is_placed_in_the_original(rig, after, expected):
    assert changes(rig, b"a\nb\nc\n", after) == expected


@pytest.mark.parametrize("source_bytes", [limits.SOURCE_BYTES, 100])
def test_long_changes_that_differ_only_at_the_end_are_told_apart(rig, monkeypatch, source_bytes):
    monkeypatch.setattr(limits, "SOURCE_BYTES", source_bytes)
    one, two = (changes(rig, b"a\n", b"x" * 999 + end) for end in (b"1", b"2"))
    assert one != two
    assert len(one[0][1]) < 250


def test_ignored_text_makes_no_difference_even_beyond_what_is_shown(rig):
    one, two = (changes(rig, b"a\n", b"x" * 999 + n, ignore=[r"\d"]) for n in (b"1", b"2"))
    assert one == two


def test_new_and_deleted_files_count_but_caches_and_setup_do_not(rig):
    result = rig.run(
        setup=shell("echo z > a.py; echo v > vendored.py; rm README"),
        command=shell("rm main.go; echo n > new.py; mkdir .cache; touch .cache/c.py log.txt"),
        format="tree",
    )
    assert [(f.path, f.kind) for f in result.findings] == [
        ("log.txt", "created"),
        ("main.go", "deleted"),
        ("new.py", "created"),
    ]
    assert result.status == {"changedFiles": 3}


def test_two_settings_of_a_real_formatter_differ_only_where_they_disagree(rig):
    files = {
        "a.py": "x=1\nkept = 0\ny = call(first_argument, second_argument)\n",
        "b.py": "z = 1\n",
    }
    wide, narrow = (
        rig.run(
            files, command=["ruff", "format", "--isolated", f"--line-length={n}"], format="tree"
        )
        for n in (88, 30)
    )
    assert [(f.path, f.line) for f in wide.findings] == [("a.py", 1)]
    assert [(f.path, f.line) for f in set(narrow.findings) - set(wide.findings)] == [("a.py", 3)]


LINES = st.lists(st.sampled_from([bytes([letter]) for letter in b"abcdefghij"]), max_size=14)


@settings(max_examples=200)
@given(LINES, LINES)
def test_hunks_turn_the_old_lines_into_the_new(old, new):
    patched = list(old)
    for gone, added in reversed(list(hunks(old, new))):
        assert old[gone.start : gone.stop] != new[added.start : added.stop]
        patched[gone.start : gone.stop] = new[added.start : added.stop]
    assert patched == new


def test_a_large_file_with_many_changes_keeps_them_apart():
    old = [b"%d" % number for number in range(20_000)]
    new = [line + b"!" * (number % 2) for number, line in enumerate(old)]
    assert [gone.start for gone, _ in hunks(old, new)] == list(range(1, 20_000, 2))
