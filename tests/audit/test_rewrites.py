"""The edits that relations make keep a file's meaning, as its own language judges it."""

import ast
import codecs
import shutil
import subprocess

import pytest

from corpora.search.relations import rewrites

EDITS = ("toggle_line_ends", "toggle_bom", "shifted", "with_blank_lines", "with_comments")
PYTHON = '''\
"""Text.

import os
"""
from __future__ import annotations
TEXT = f"""
{print(
    1)}
x = 1
"""
class Box:
    type: int = 1  # type: ignore
    @property
    def size(self):
        if self: \\
            return 1
        return (1 +
            2)
'''
JAVASCRIPT = """\
const text = `a
${(() => {
  return 1;
})()}
let b;`;
const odd = "\u2028 + 1";
function f() {
  return "x\\
y";
}
console.log(JSON.stringify([text, odd, f()]), f.name);
"""
SHELL = """\
#!/bin/sh
cat <<END
echo inside
$(echo a
echo b)
END
echo one \\
  echo two
true &&
  echo 'three
echo four'
"""


def edited(name, path, content):
    source = rewrites.source_of(path, content.encode() if isinstance(content, str) else content)
    new = source and getattr(rewrites, name)(source)
    return new and new.encoded()


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_python_has_the_same_syntax_tree(name, mark, newline):
    old = mark + PYTHON.replace("\n", newline).encode()
    new = edited(name, "a.py", old)
    assert new not in (None, old)
    trees = [ast.parse(each, type_comments=True) for each in (old, new)]
    assert ast.dump(ast.Module(trees[0].body, [])) == ast.dump(ast.Module(trees[1].body, []))
    assert len(trees[1].type_ignores) == 1


@pytest.mark.parametrize(
    ("program", "path", "code", "names"),
    [("node", "a.js", JAVASCRIPT, EDITS), ("sh", "a.sh", SHELL, EDITS[2:])],
    ids=["javascript", "shell"],
)
def test_a_program_prints_the_same(tmp_path, program, path, code, names):
    if not shutil.which(program):
        pytest.skip(f"there is no {program}")

    def printed(data):
        (tmp_path / path).write_bytes(data)
        return subprocess.run([program, tmp_path / path], capture_output=True, check=True).stdout

    assert {printed(edited(name, path, code)) for name in names} == {printed(code.encode())}


@pytest.mark.parametrize("name", EDITS[2:])
def test_a_shebang_and_an_encoding_line_stay_on_top(name):
    header = b"#!/usr/bin/env python\n# -*- coding: latin-1 -*-\n"
    assert edited(name, "a.py", header + b"x = 1\n").startswith(header)


@pytest.mark.parametrize(
    ("name", "path", "content"),
    [
        ("toggle_bom", "a.py", "#!/usr/bin/env python\nx = 1\n"),
        ("toggle_bom", "a.py", "# coding: latin-1\nx = 1\n"),
        ("toggle_bom", "a.sh", "echo a\n"),
        ("toggle_line_ends", "a.py", "#!/usr/bin/env python\nx = 1\n"),
        ("toggle_line_ends", "a.sh", "echo a\necho b\n"),
        ("toggle_line_ends", "A.cs", 'class A {\n string s = @"a\nb";\n}\n'),
        ("toggle_line_ends", "a.py", "x = 1\r\ny = 2\n"),
        ("shifted", "a.php", "<?php\necho 1;\n"),
        ("shifted", "notes.md", "text\n"),
        ("shifted", "a.py", "x = 1\n".encode("utf-16")),
        ("shifted", "a.py", "x = '\xe9'\n".encode("latin-1")),
        ("with_comments", "a.py", "x = '''\ny = 1\n"),
    ],
)
def test_a_file_is_left_alone_where_the_edit_might_change_its_meaning(name, path, content):
    assert edited(name, path, content) is None


def test_java_gets_a_mark():
    assert edited("toggle_bom", "A.java", "class A {}\n") == codecs.BOM_UTF8 + b"class A {}\n"


def test_csharp_with_no_line_end_in_a_string_gets_the_other_line_ends():
    code = 'class A {\n string s = @"a";\n}\n'
    assert edited("toggle_line_ends", "A.cs", code) == code.replace("\n", "\r\n").encode()


@pytest.mark.parametrize("name", ["with_comments", "with_blank_lines"])
def test_a_directive_keeps_its_subject(name):
    bound = "//go:embed a.txt\nvar text string\n"
    assert bound.encode() in edited(name, "a.go", f"package a\n\n{bound}\nfunc f() {{}}\n")


def test_a_comment_repeats_the_code_but_no_directive():
    new = edited("with_comments", "a.py", "open(p, encoding='ascii')\nrun(1)  # noqa\n").decode()
    assert "# was: run(1)\nrun(1)" in new
    assert (new.count("noqa"), new.count("coding=")) == (1, 1)


def test_a_language_with_no_grammar_gets_its_comments_at_the_top():
    new = edited("with_comments", "a.rs", 'const A: &str = "\nb";\n').decode()
    assert new.startswith("// was: const A")
    assert new.endswith('\nconst A: &str = "\nb";\n')
