"""A folder's tree is what git itself would list."""

import os
import random
import subprocess

import pytest

from corpora.errors import UsageError
from corpora.system.folders import enclosing, folder_tree
from corpora.system.globs import matcher
from tests.support.repos import write_files

GIT = ["git", "-c", f"core.excludesFile={os.devnull}"]
FILES = [
    f"{folder}{name}"
    for folder in ("", "a/", "a/b/", "a/b/a/", "b/", "docs/", "docs/build/", "x.log.d/")
    for name in ("x.log", "keep.log", "m.py", "#c", "!n", "sp ")
] + ["build", "b/docs"]
PATTERNS = [
    *("*", "**", "*.log", "keep.log", "a", "a/", "/a", "/a/", "a/b", "a/b/", "a/*", "a/**"),
    *("a/**/", "**/b", "a/**/m.py", "*/", "/*", "*/m.py", "docs", "docs/", "build/", "build"),
    *("?.py", "[l-n].py", "[!m].py", "\\#c", "#c", "\\!n", "/", "b/", "/m.py", "[", "x\\"),
    *("**/a/**", "", "m.py  ", "sp\\ ", "sp\\  ", "sp ", " m.py"),
]


def paths(folder):
    return [file.path for file in folder_tree(folder).files]


def test_random_ignore_files_agree_with_git(tmp_path):
    subprocess.run([*GIT, "init", "-q", tmp_path], check=True)
    write_files(tmp_path, dict.fromkeys(FILES, ""))
    draw = random.Random(1)
    for _ in range(150):
        rules = {
            name: "\n".join(draw.choice(["", "!"]) + p for p in draw.sample(PATTERNS, 4))
            for name in (".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore")
        }
        write_files(tmp_path, rules)
        listing = [*GIT, "ls-files", "-z", "--others", "--exclude-standard"]
        listed = subprocess.check_output(listing, cwd=tmp_path, encoding="utf-8")
        assert paths(tmp_path) == sorted(listed.split("\0")[:-1]), rules


@pytest.mark.parametrize(
    "rules", [b"*.{js,log}", b"# caf\xe9\n*.log", b"[z-a]\nx\\\n*.log", b"/src/a.log"]
)
def test_a_parent_s_rules_agree_with_git(tmp_path, rules):
    subprocess.run([*GIT, "init", "-q", tmp_path], check=True)
    write_files(tmp_path, {"src/a.js": "", "src/a.log": ""})
    (tmp_path / ".gitignore").write_bytes(rules)
    listing = [*GIT, "ls-files", "--others", "--exclude-standard"]
    listed = subprocess.check_output(listing, cwd=tmp_path / "src", encoding="utf-8")
    assert paths(tmp_path / "src") == listed.split()


def test_character_classes_agree_with_git(tmp_path):
    subprocess.run([*GIT, "init", "-q", tmp_path], check=True)
    middles = {*map(chr, range(1, 128)), "[d]"} - {"/"}
    write_files(tmp_path, {f"a{middle}b": "" for middle in middles})
    names = "alnum alpha blank cntrl digit graph lower print punct space upper xdigit nonsense"
    others = ["[^[:alpha:][:digit:]]", "[x[:upper:][:digit:]_]", "[:digit:]", r"\[[:digit:]]"]
    for brackets in [f"[[:{name}:]]" for name in names.split()] + others:
        (tmp_path / ".gitignore").write_text(f"a{brackets}b")
        listing = [*GIT, "ls-files", "-z", "--others", "--exclude-standard"]
        listed = subprocess.check_output(listing, cwd=tmp_path).decode()
        assert paths(tmp_path) == sorted(listed.split("\0")[:-1]), brackets
        if "nonsense" not in brackets:
            excluded = matcher([f"a{brackets}b"])
            kept = {f"a{middle}b" for middle in middles if not excluded(f"a{middle}b")}
            assert kept | {".gitignore"} == set(listed.split("\0")[:-1]), brackets


def test_parent_rules_apply_outside_a_repository(tmp_path):
    rules = "\ufeff*.log\r\n/src/gen/\r\n"
    write_files(tmp_path, {".gitignore": rules, "src/a.log": "", "src/gen/b": "", "src/c": ""})
    assert paths(tmp_path / "src") == ["c"]


def test_rules_stop_at_a_repository(tmp_path):
    write_files(tmp_path, {".gitignore": "*.log", "in/.git": "gitdir: x", "in/sub/a.log": ""})
    assert paths(tmp_path / "in/sub") == ["a.log"]
    assert paths(tmp_path) == [".gitignore", "in/sub/a.log"]
    assert enclosing(tmp_path / "in/sub") == [tmp_path / "in/sub", tmp_path / "in"]


def test_an_ignored_folder_that_is_named_stands_alone(tmp_path):
    write_files(tmp_path, {".git/HEAD": "", ".gitignore": "*", "vendor/lib/a.py": ""})
    assert paths(tmp_path) == []
    assert paths(tmp_path / "vendor/lib") == ["a.py"]
    assert tmp_path not in enclosing(tmp_path / "vendor/lib")


def test_links_are_listed_and_never_followed(tmp_path):
    write_files(tmp_path, {"out/secret": "", "out/rules": "run", "in/run": "12345"})
    folder = tmp_path / "in"
    (folder / "run").chmod(0o755)
    (folder / "away").symlink_to("../out")
    (folder / ".gitignore").symlink_to("../out/rules")
    os.mkfifo(folder / "pipe")
    assert [file[:3] for file in folder_tree(folder).files] == [
        (".gitignore", "symlink", 12),
        ("away", "symlink", 6),
        ("run", "executable", 5),
    ]


def test_a_missing_folder_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="nowhere is not a folder"):
        folder_tree(tmp_path / "nowhere")
