"""`corpora add`, on real repositories."""

import pytest

import corpora
from tests.support.licenses import APACHE, COMMONS_CLAUSE, GPL, text_of
from tests.support.repos import MIT, git

CODE = {"app.py": "print(1)\n"}


@pytest.fixture(autouse=True)
def _empty_manifest(project):
    project.write("manifest.json", {"corpora": []})


def entries(project, key):
    return [entry[key] for entry in project.read("manifest.json")["corpora"]]


def test_an_entry_is_filled_in_from_the_tree(project, remotes):
    sha = remotes.commit("acme/lib", {"LICENSE": APACHE, "lib.go": "package lib\n"})
    ran = project.run("add", "acme/lib", expect=0)
    assert project.read("manifest.json")["corpora"] == [
        {"repo": "acme/lib", "sha": sha, "license": "Apache-2.0", "language": "go", "locked": False}
    ]
    assert f"acme/lib  {sha[:12]}  Apache-2.0  go" in ran.out
    assert "Next:\n  corpora update --select\n" in ran.out
    assert ran.err == ""
    project.run("verify", "acme/lib", expect=0)


@pytest.mark.parametrize(
    "name",
    [
        "acme/lib@v1",
        "acme/lib@fix/one",
        "acme/lib@{}",
        "https://github.com/acme/lib/releases/tag/v1",
        "https://github.com/acme/lib/tree/fix/one/src",
        "https://github.com/acme/lib/commit/{}",
    ],
)
def test_a_ref_becomes_its_commit(project, remotes, name):
    sha = remotes.commit("acme/lib", CODE)
    git(remotes.path("acme/lib"), "tag", "-a", "-m", "release", "v1")
    git(remotes.path("acme/lib"), "branch", "fix/one")
    remotes.commit("acme/lib", {"later.py": ""})
    project.run("add", name.format(sha), expect=0)
    assert entries(project, "sha") == [sha]


def test_the_manifest_keeps_its_bytes_and_gains_entries_in_order(project, remotes):
    start = (
        '{\r\n\t"note": "Caf\\u00e9",\r\n\t"corpora": [\r\n\t\t{"note": "first", "locked": true, '
        f'"repo": "a/z", "sha": "{"a" * 40}", "license": "MIT", "language": "go"}}'
    )
    project.write("manifest.json", start + "\r\n\t]\r\n}\r\n")
    names = ["acme/c", "acme/a", "acme/d", "acme/b"]
    for name in names:
        remotes.commit(name, CODE)
    project.run("add", *names, expect=0)
    assert (project.root / "manifest.json").read_bytes().startswith(start.encode() + b",\r\n\t\t{")
    assert entries(project, "repo") == ["a/z", *sorted(names)]


def test_one_refusal_does_not_lose_the_others(project, remotes):
    remotes.commit("acme/gpl", {"LICENSE": GPL, **CODE})
    sha = remotes.commit("acme/good", CODE)
    remotes.commit("acme/untagged", CODE)
    names = ("acme/gpl", "acme/gone", "acme/good", "acme/untagged@v9")
    result = project.run("add", *names, "--json", expect=3).json
    assert [(each["repo"], each["code"]) for each in result["failures"]] == [
        ("acme/gpl", "wrong-license"),
        ("acme/gone", "fetch-failed"),
        ("acme/untagged", "usage"),
    ]
    assert result["ok"] is False
    assert result["added"] == [
        {"repo": "acme/good", "sha": sha, "license": "MIT", "language": "python", "warnings": []}
    ]
    assert entries(project, "repo") == ["acme/good"]


@pytest.mark.parametrize(
    ("text", "name", "allowed"),
    [
        (GPL, "GPL-3.0", "GPL-3.0-or-later"),
        (MIT + COMMONS_CLAUSE, "MIT WITH Commons-Clause", "MIT WITH Commons-Clause"),
    ],
    ids=["gpl", "rider"],
)
def test_a_licence_outside_the_policy_names_the_setting(project, remotes, text, name, allowed):
    remotes.commit("acme/lib", {"LICENSE": text, **CODE})
    ran = project.run("add", "acme/lib", expect=1)
    assert f"the licence is {name} (LICENSE)" in ran.err
    assert f'extra-licenses = ["{name}"]' in ran.err
    assert ran.out == "Nothing was added to manifest.json.\n"
    project.configure(f'extra-licenses = ["{allowed}"]')
    project.run("add", "acme/lib", expect=0)
    assert entries(project, "license") == [allowed]


def test_the_licence_that_it_suggests_allowing_is_that_of_the_code(project, remotes):
    files = {"LICENSE": None, "LICENSES/CC-BY.txt": text_of("CC-BY-4.0"), "LICENSES/GPL.txt": GPL}
    remotes.commit("acme/lib", files)
    assert 'extra-licenses = ["GPL-3.0"]' in project.run("add", "acme/lib", expect=1).err


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"LICENSE": None, "LICENSE-APACHE": APACHE, "LICENSE-MIT": MIT}, "MIT"),
        ({"LICENSE": None, "LICENSE-GPL": GPL, "LICENSE-APACHE": APACHE}, "Apache-2.0"),
        ({"LICENSE": APACHE, "LICENSE-MIT": MIT}, "Apache-2.0"),
    ],
)
def test_of_two_licences_the_main_or_allowed_one_is_entered(project, remotes, files, name):
    remotes.commit("acme/lib", files | CODE)
    project.run("add", "acme/lib", expect=0)
    assert entries(project, "license") == [name]


@pytest.mark.parametrize(
    "files",
    [
        {"LICENSE": None},
        {"LICENSE": "Be nice."},
        {"LICENSE": MIT + "Not for military use."},
        {"LICENSE": GPL, "LICENSES/MIT.txt": MIT},
    ],
)
def test_an_uncertain_licence_is_never_guessed_but_can_be_stated(project, remotes, files):
    remotes.commit("acme/lib", files | CODE)
    refused = project.run("add", "acme/lib", expect=1).err
    assert "[unknown-license]" in refused
    assert "--license" in refused
    assert entries(project, "repo") == []
    ran = project.run("add", "acme/lib", "--license", "MIT", expect=0)
    assert ran.err.count("warning: acme/lib: MIT is not confirmed") == 1
    assert entries(project, "license") == ["MIT"]


def test_a_stated_licence_overrides_neither_the_tree_nor_the_policy(project, remotes):
    remotes.commit("acme/lib", {"LICENSE": GPL})
    ran = project.run("add", "acme/lib", "--license", "MIT", expect=1)
    assert "--license says MIT, but the licence is GPL-3.0 (LICENSE)" in ran.err
    assert "extra-licenses" in project.run("add", "acme/lib", "--license", "GPL-3.0", expect=2).err
    assert 'Write "MIT"' in project.run("add", "acme/lib", "--license", "mit", expect=2).err
    assert entries(project, "repo") == []


@pytest.mark.parametrize(
    ("files", "language"),
    [
        ({"a.go": 900, "b.py": 10, "c.py": 10, "README.md": 5000}, "go"),
        ({"a.ts": 60, "b.tsx": 60, "c.js": 100}, "typescript"),
        ({"a.py": 10, "vendor/b.go": 900, "docs/c.js": 900, "d.min.js": 900}, "python"),
        ({"a.py": 20_000, "b.py": 20_000, "generated.js": 500_000}, "python"),
        ({"examples/a.rs": 10}, "rust"),
        ({"README.md": 10}, "other"),
    ],
)
def test_the_main_language_is_that_of_its_own_code(remotes, files, language):
    remotes.commit("acme/lib", {path: "x" * size for path, size in files.items()})
    (added,) = corpora.add(["acme/lib"]).added
    assert added.language == language
    assert bool(added.warnings) == (language == "other")


def test_the_language_can_be_stated(project, remotes):
    remotes.commit("acme/lib", CODE)
    assert "is blank" in project.run("add", "acme/lib", "--language", " ", expect=2).err
    project.run("add", "acme/lib", "--language", "mixed", expect=0)
    assert entries(project, "language") == ["mixed"]


def test_a_pinned_repository_points_to_bump(project, remotes):
    key = project.pin("acme/lib", CODE)
    before = (project.root / "manifest.json").read_bytes()
    assert "already pinned. `corpora bump`" in project.run("add", "ACME/lib", expect=0).out
    sha = remotes.commit("acme/lib", {"more.py": ""})
    ran = project.run("add", "acme/Lib", expect=2)
    assert f"already pinned, at {key.partition('@')[2][:12]}" in ran.err
    assert f"corpora bump acme/lib --to {sha}" in ran.err
    assert (project.root / "manifest.json").read_bytes() == before
    assert not list(project.cache.glob("acme-*"))


def test_entries_that_another_run_adds_meanwhile_are_kept(project, remotes):
    remotes.commit("acme/lib", CODE)
    remotes.commit("acme/other", CODE)

    class Meanwhile(corpora.Progress):
        def start(self, action, total):
            if action == "Fetching":
                corpora.add(["acme/other", "acme/lib"])

    result = corpora.add("acme/lib", progress=Meanwhile())
    assert (result.added, [pin.repo for pin in result.present]) == ((), ["acme/lib"])
    assert entries(project, "repo") == ["acme/lib", "acme/other"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_a_list_is_read_as_people_save_it(project, remotes, encoding, newline):
    for name in "abc":
        remotes.commit(f"acme/{name}", CODE)
    lines = ["# Caf\u00e9s", "", "\tacme/b  # why", "https://github.com/acme/c#readme", "acme/a"]
    project.write("list.txt", newline.join(lines).encode(encoding))
    project.run("add", "acme/a", "--from", "list.txt", expect=0)
    assert entries(project, "repo") == ["acme/a", "acme/b", "acme/c"]


def test_every_bad_line_is_located_before_git_starts(project, remotes):
    remotes.commit("acme/a", CODE)
    project.write("list.txt", "acme/a\nnonsense\n\nacme/b acme/c\nacme/a@v1\n")
    ran = project.run("add", "--from", "list.txt", expect=2)
    assert 'list.txt:2: "nonsense" is not owner/name' in ran.err
    assert 'list.txt:4: "acme/b acme/c"' in ran.err
    assert "Give one repository a line" in ran.err
    assert "list.txt:5: acme/a is named twice" in ran.err
    assert not project.cache.exists()


def test_a_failure_is_annotated_at_its_line_of_the_list(project, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    project.write("list.txt", "# one\nacme/gone\n")
    assert "file=list.txt,line=2" in project.run("add", "--from", "list.txt", expect=3).err


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "list.txt: there is no such file"),
        ("# none\n", "list.txt names no repository"),
        ("<<<<<<< HEAD\na/b\n=======\n>>>>>>> x\n", "list.txt:1: a merge conflict"),
        (b"a/b\n# caf\xe9\n", "list.txt:2: byte 0xE9"),
    ],
)
def test_a_list_that_cannot_be_used_says_why(project, content, words):
    project.write("list.txt", content)
    assert words in project.run("add", "--from", "list.txt", expect=2).err


def test_naming_nothing_is_an_error(project):
    assert "there is nothing to add" in project.run("add", expect=2).err


def test_another_host_s_url_needs_a_remote_that_leads_there(project, remotes):
    remotes.commit("acme/lib", CODE)
    url = "https://forge.invalid/acme/lib"
    assert "would not be fetched from forge.invalid" in project.run("add", url, expect=2).err
    remotes.commit("forge.invalid/acme/lib", CODE)
    project.run("add", url, "--remote", f"{remotes.root}/forge.invalid/{{repo}}", expect=0)


@pytest.mark.parametrize("file", ["list.json", "list"])
def test_a_json_array_is_a_list(project, remotes, file):
    for name in "ab":
        remotes.commit(f"acme/{name}", CODE)
    project.write(file, ["acme/a", "https://github.com/acme/b#readme", "oops"])
    assert f'{file}:4: "oops" is not' in project.run("add", "--from", file, expect=2).err
    project.write(file, '["acme/b", "https://github.com/acme/a#readme"]')
    project.run("add", "--from", file, expect=0)
    assert entries(project, "repo") == ["acme/a", "acme/b"]


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("list.json", [{"url": "a/b"}] * 500, "is a JSON array with objects"),
        ("list.json", ["a/b", 1], "is a JSON array with values other than strings"),
        ("list.txt", {"repos": ["a/b"] * 500}, "is a JSON object"),
        ("list.json", '["a/b",\n"c/d"', "not valid JSON"),
        ("list", '{"repo": "a/b"}\n' * 500, "is JSON Lines"),
        ("list.csv", "repo,stars\n" + "a/b,1\n" * 500, "is CSV"),
        ("list.txt", "repo,stars\na/b,1\n", "is CSV"),
        ("list.yml", "repos:\n" + "  - a/b\n" * 500, "is YAML"),
        ("list", "- a/b\n" * 500, "is YAML"),
        ("list", '[[repo]]\nname = "a/b"\n' * 500, "is TOML"),
        ("projects.py", "PROJECTS = [\n" + '    "a/b",\n' * 500, "is Python"),
        ("list.xlsx", b"PK\x03\x04\xff\xfe", "is a .xlsx file"),
        ("list.txt", "some words\n" * 500, "is text of another kind"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_file_of_another_format_gets_one_error(project, file, content, words):
    project.write(file, content)
    (error,) = project.run("add", "--from", file, expect=2).err.splitlines()
    assert words in error


def test_a_long_list_of_mistakes_is_cut(project):
    project.write("list.txt", "".join(f"a/b{n}\na/c{n}\nbad{n}\n" for n in range(100)))
    errors = project.run("add", "--from", "list.txt", expect=2).err
    assert errors.count("is not owner/name") == 20
    assert "and 80 more problems" in errors
