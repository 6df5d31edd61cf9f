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
