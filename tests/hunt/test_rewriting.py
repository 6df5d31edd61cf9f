"""`corpora hunt` on formatters and fixers."""

import json
import sys
from pathlib import Path

import pytest

from corpora.model.measurements import Edit
from corpora.search.hunt.edits import splice_of
from corpora.search.hunt.rewriting import syntax_error
from tests.hunt.stand_ins import bugs, configure, each_file
from tests.support.tools import python

RUFF = str(Path(sys.executable).with_name("ruff"))
SOURCES = {"a.py": "import os\n\nx = [1, 2]\ny = os.sep\n", "b.py": "z = 3\n"}


def formatter(project, body, more="", sources=SOURCES, suffix="py"):
    project.pin("acme/shop", sources)
    configure(project, each_file(body, suffix=suffix), more, output="tree")


def test_a_rewrite_that_no_longer_parses_is_a_bug(project, hunt):
    formatter(project, "write(text.replace(']', ''))")
    assert bugs(hunt("--json", expect=1)) == {("unparsable", "_ was never closed"): "[]"}


def test_a_rewrite_that_changes_nothing_is_not_counted_as_checked(project, hunt):
    formatter(project, "pass")
    report = hunt("--json", expect=0).json
    assert "rewrite" not in report["tried"]["checks"]
    assert report["notes"] == ["The tool changed no file, so no rewrite was checked."]


def test_a_rewrite_for_a_newer_python_still_parses():
    assert not syntax_error("a.py", b"X = int\n", b"type X = int\n")
    assert syntax_error("a.py", b"X = int\n", b"type X = \n")
    assert not syntax_error("a.py", b"X = \n", b"X = (\n")


@pytest.mark.parametrize(
    ("refuses", "code"),
    [("False", 1), ("'( = ,' in text", 0), ("'@@' in text or '( =' in text", 1)],
)
def test_a_tool_that_can_tell_invalid_code_overrules_the_grammar(project, hunt, refuses, code):
    body = f"if {refuses}: sys.exit('error: cannot parse')\nwrite(text.replace('1', '@@'))"
    formatter(project, body, sources={"a.js": "f(1);\n"}, suffix="js")
    hunt(expect=code)


@pytest.mark.parametrize(
    ("body", "more", "cause"),
    [
        ("write(text.translate({49: 50, 50: 49}))", "", "it never settles"),
        ("write(text.replace('1', '10'))", "", "it never settles"),
        ("write(text.replace('2', '3').replace('1', '2'))", "", None),
        ("write(text.replace('2', '3').replace('1', '2'))", "idempotent = true", "a second run"),
    ],
)
def test_a_rewrite_must_settle_and_at_once_if_it_is_idempotent(project, hunt, body, more, cause):
    formatter(project, body, more, {"a.py": "x = 1\n"})
    found = bugs(hunt("--json", expect=1 if cause else 0))
    for (check, signature), text in found.items():
        assert (check, text) == ("unsettled", "x = 1")
        assert signature.startswith(cause)


def test_verify_of_each_file_counts_only_where_the_original_passes(project, hunt):
    same = python(
        """
        import sys
        old, new = (open(path).read() for path in sys.argv[1:])
        assert "z" not in old and old.count("os") == new.count("os"), "a name is lost"
        """,
        "{original}",
        "{file}",
    )
    body = "write(text.replace('os.sep', 'sep').replace('3', '4'))"
    formatter(project, body, f"verify = {json.dumps(same)}")
    (bug,) = hunt("--json", expect=1).json["bugs"]
    assert (bug["check"], bug["count"]) == ("verify", 1)
    assert [text.strip() for text in bug["case"]["files"].values()] == ["os.sep"]


def test_the_ruff_preset_hunts_its_fixes_and_names_the_rules_of_a_loop(project, hunt):
    project.pin("acme/shop", {"a.py": "import os\n\nif {} is None:\n    print(os.sep)\n"})
    project.configure(f'measurer = "t"\n[measurers.t]\npreset = "ruff"\nprogram = "{RUFF}"')
    found = bugs(hunt("--json", expect=1))
    assert found == {
        ("internal-error", "Failed to converge after _ iterations: E711, F632"): "{} is None"
    }


SHADOWED = {
    "lib.py": (
        "import os\n\n\ndef is_digit(text):\n"
        "    digits = '0123456789'\n    string = text\n    return string in digits\n"
    ),
    "api.py": "from os import sep\nimport sys\n",
    "other.py": "import re\nx = f'a'\n",
    "check": "import api, lib\nassert lib.is_digit('1')\napi.sep\n",
}


@pytest.mark.parametrize(
    "how",
    [
        f'preset = "ruff"\nprogram = "{RUFF}"',
        f'command = ["{RUFF}", "check", "--isolated", "--no-cache", "--select", "F,FURB", '
        '"--fix-only", "{args}", "."]\nformat = "tree"',
    ],
    ids=["preset", "command"],
)
def test_each_edit_that_fails_the_tests_is_named_with_its_rule(project, hunt, how):
    project.pin("acme/shop", SHADOWED)
    project.configure(
        f'measurer = "t"\n[measurers.t]\n{how}\nverify = ["{sys.executable}", "-B", "check"]\n'
        '[corpus."acme/shop"]\nargs = ["--preview"]'
    )
    found = {bug["signature"]: bug for bug in hunt("--json", expect=1).json["bugs"]}
    places = {rule: (bug["case"]["path"], bug["case"]["line"]) for rule, bug in found.items()}
    assert places == {"FURB156": ("lib.py", 5), "F401": ("api.py", 1)}
    assert "digits = string.digits" in found["FURB156"]["edit"]["after"]


def test_without_rules_the_hunk_is_named(project, hunt):
    body = "write(text.replace('import os', 'import  os').replace('os.sep', 'os.se'))"
    formatter(project, body, f'verify = ["{sys.executable}", "a.py"]')
    ran = hunt(expect=1)
    assert "The edit at a.py:4:\n  -y = os.sep\n  +y = os.se\n" in ran.out


def test_tests_that_fail_without_the_rewrite_prove_nothing(project, hunt):
    formatter(project, "write(text.replace('1', '5'))", 'verify = ["false"]')
    assert "fails on the original too" in hunt(expect=3).err


def test_the_columns_of_an_edit_count_characters_or_utf16_units():
    data = "a\n😀é = b\n".encode()
    for edit in (Edit(2, 6, 2, 7, "c"), Edit(0, 9, 0, 10, "c")):
        start, end, _ = splice_of(edit, data, [0, 2])
        assert data[start:end] == b"b"
