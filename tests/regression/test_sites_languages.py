"""The identity of a finding's code is its whole statement and the function around it."""

import pytest

from corpora.comparison.sites import SourceText
from corpora.model.differences import Change
from corpora.model.measurements import Finding

SOURCES = {
    "a.c": "char *outer(void) {\n  call(1,\n    near);\n  far();\n}\n",
    "a.cc": "int A::outer() {\n  call(1,\n    near);\n  far();\n}\n",
    "a.php": "<?php function outer() {\n  call(1,\n    near);\n  far();\n}\n",
    "a.rb": "def outer\n  call(1,\n    near)\n  far()\nend\n",
    "a.rs": "fn outer() { far();\n  call(1,\n    near)\n}\n",
}


def code_of(path, text):
    return SourceText(path, text).site_of(Change(None, Finding(path, 2, 3, "K"))).code


@pytest.mark.parametrize(("path", "text"), SOURCES.items(), ids=SOURCES)
def test_it_changes_with_the_statement_and_the_function_and_with_nothing_else(path, text):
    code = code_of(path, text)
    assert code_of(path, text.replace("near", "other")) != code
    assert code_of(path, text.replace("outer", "other")) != code
    assert code_of(path, text.replace("far", "other")) == code


@pytest.mark.parametrize(
    ("path", "text", "line", "shape"),
    [
        ("a.php", "<?php\n\nfunction f($a) {}\n", 3, "function_definition in program"),
        ("a.ts", "/*\n\nconst a = 1;\n\nb */\n", 3, "comment in program"),
        ("a.py", 'x = """\n\nimport os\n\ny"""\n', 3, "string_content in string"),
        ("a.py", 'x = """a"""\n\nimport os\n\ny\n', 3, "import_statement in module"),
    ],
)
def test_what_lies_above_an_empty_line_still_decides_the_shape(path, text, line, shape):
    change = Change(None, Finding(path, line, 1, "K"))
    assert SourceText(path, text).site_of(change).shape == shape


def test_equal_functions_in_two_namespaces_are_different_code():
    text = "namespace a {\n\nint f() { return 1; }\n\nint g();\n}\n"
    source = SourceText("a.cpp", text + text.replace("namespace a", "namespace b"))
    first, second = (source.site_of(Change(None, Finding("a.cpp", n, 11, "K"))) for n in (3, 9))
    assert first.code != second.code
