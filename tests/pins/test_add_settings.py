"""`add --as`, `--dir` and `--starter`, which also write the configuration."""

import os
import shutil
import tomllib
from pathlib import Path

import pytest

import corpora
from corpora.documents.remotes import mirror_urls
from corpora.documents.requests import parse_source, starter_requests
from corpora.documents.settings.config import CorpusSettings
from corpora.errors import CorporaError
from corpora.model.pinning import Request
from tests.support.licenses import GPL
from tests.support.repos import git
from tests.support.server import serving

CODE = {"app.py": "import os\nprint(1)\n"}
MONOREPO = {"big.go": "package big\n" * 99, "examples/web/a.ts": "f()\n", "link": Path("examples")}
TREE = "https://github.com/acme/lib/tree"


@pytest.fixture(autouse=True)
def _empty_manifest(project):
    project.write("manifest.json", {"corpora": []})


@pytest.fixture
def server(remotes, monkeypatch):
    """The remotes over HTTP, with no mirror in between."""
    monkeypatch.delenv("CORPORA_REMOTE")
    with serving(remotes.root) as running:
        yield running


def settings(project):
    return tomllib.loads((project.root / "corpora.toml").read_text("utf-8"))["corpus"]


def entries(project, key):
    return {entry["repo"]: entry[key] for entry in project.read("manifest.json")["corpora"]}


def files(project):
    return {path.name: path.read_bytes() for path in project.root.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("text", "address", "refs"),
    [
        ("https://git.test/g/sub/p.git", "https://git.test/g/sub/p.git", ()),
        ("https://git.test/g/sub/p/", "https://git.test/g/sub/p", ()),
        ("https://git.test/g/sub/p.git@release/1", "https://git.test/g/sub/p.git", ("release/1",)),
        ("git.test/g/sub/p/-/tree/v1?ref_type=tags", "https://git.test/g/sub/p", ("v1",)),
        ("https://git.test/g/sub/p/-/tags/v1", "https://git.test/g/sub/p", ("refs/tags/v1",)),
        ("git@git.test:g/sub/p.git@v1", "git@git.test:g/sub/p.git", ("v1",)),
        ("git@git.test:/srv/p.git", "git@git.test:/srv/p.git", ()),
        ("git+ssh://me@git.test:2222/~me/p", "ssh://me@git.test:2222/~me/p", ()),
        ("https://git.test/tools", "https://git.test/tools", ()),
        ("https://git.test/org/project/_git/p", "https://git.test/org/project/_git/p", ()),
        ("http://[::1]:81/a/b@v1", "http://[::1]:81/a/b", ("v1",)),
        ("https://github.com/a/b/tree/v1", "https://github.com/a/b", ("v1",)),
    ],
)
def test_any_git_url_is_split_from_its_ref(text, address, refs):
    request = parse_source(text)
    assert (request.address, request.refs) == (address, refs)


def test_a_subgroup_is_pinned_under_a_chosen_name(project, remotes, server):
    sha = remotes.commit("group/sub/lib", CODE)
    url = server.url("group/sub/lib")
    assert "--as OWNER/NAME" in project.run("add", url, expect=2).err
    (added,) = project.run("add", url, "--as", "mine/lib", "--json", expect=0).json["added"]
    assert (added["repo"], added["sha"], added["remote"]) == ("mine/lib", sha, url)
    assert settings(project) == {"mine/lib": {"remote": url}}
    assert "already pinned" in project.run("add", url, "--as", "mine/lib", expect=0).out
    shutil.rmtree(project.cache)
    project.run("fetch", "--all", expect=0)


def test_two_tags_of_one_repository_are_guarded_through_a_mirror(project, remotes):
    old = remotes.commit("acme/lib", CODE)
    git(remotes.path("acme/lib"), "tag", "v1")
    new = remotes.commit("acme/lib", {"more.py": "f()\n"})
    remotes.commit("acme/lib-1", {"stranger.py": ""})
    project.configure('languages = "auto"\nkinds = ["calls"]\n')
    project.run("add", "acme/lib", expect=0)
    assert "--as" in project.run("add", "acme/lib@v1", expect=2).err
    ran = project.run("add", "acme/lib@v1", "--as", "acme/lib-1", expect=0)
    assert "Wrote remote to corpora.toml." in ran.out
    assert entries(project, "sha") == {"acme/lib": new, "acme/lib-1": old}
    assert settings(project) == {"acme/lib-1": {"remote": "https://github.com/acme/lib.git"}}
    shutil.rmtree(project.cache)
    project.run("measure", "--all", expect=0)
    project.apply_selection()
    project.run("check", expect=0)
    project.run("bump", "acme/lib-1", expect=0)
    assert entries(project, "sha")["acme/lib-1"] == new


def test_a_mirror_laid_out_by_the_manifests_names_still_serves(project):
    project.pin("acme/lib", CODE)
    project.configure('[corpus."acme/lib"]\nremote = "https://git.test/g/sub/lib.git"')
    project.run("fetch", expect=0)
    project.run("bump", "--dry-run", expect=0)


@pytest.mark.parametrize(
    ("committed", "urls"),
    [
        ("https://git.test/x/{name}.git", ["/m/a+b"]),
        ("https://git.test/a/b.git", ["/m/a+b"]),
        ("git@git.test:g/sub/p.git", ["/m/g/sub+p", "/m/a+b"]),
        ("../p", ["/m/a+b", "/p"]),
    ],
)
def test_where_a_mirror_is_asked(committed, urls):
    assert mirror_urls("/m/{owner}+{name}", committed, "a/b", Path("/root")) == urls


def test_a_mirrors_namesake_is_never_pinned_in_place_of_the_url(project, remotes):
    remotes.commit("acme/lib", CODE)
    project.run("add", "https://git.test/g/other", "--as", "acme/lib", expect=3)
    sha = remotes.commit("me/fork", {"fork.py": ""})
    project.run("add", remotes.path("me/fork").as_uri(), "--as", "acme/lib", expect=0)
    assert entries(project, "sha") == {"acme/lib": sha}
    shutil.rmtree(project.cache)
    project.run("fetch", "--all", expect=0)


def test_a_relative_folder_is_written_from_the_root(project, remotes, monkeypatch):
    sha = remotes.commit("me@work/lib", CODE)
    git(remotes.path("me@work/lib"), "tag", "release/1")
    remotes.commit("me@work/lib", {"later.py": ""})
    (project.root / "sub").mkdir()
    monkeypatch.chdir(project.root / "sub")
    (added,) = corpora.add("../../remotes/me@work/lib@release/1", name="a/b").added
    assert (added.pin.sha, added.remote) == (sha, "../remotes/me@work/lib")


def test_a_login_is_used_and_not_written(project, remotes, server):
    remotes.commit("acme/lib", CODE)
    server.login = "me:s3cret"
    ran = project.run("add", server.url("acme/lib", server.login), "--as", "a/b", expect=0)
    assert settings(project) == {"a/b": {"remote": server.url("acme/lib")}}
    assert "its login was not written" in ran.err
    assert "s3cret" not in ran.text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("a/b", "c/d", "--as", "e/f"), "--as names one repository"),
        (("--starter", "go", "--as", "e/f"), "--as names one repository"),
        (("a/b", "--as", "lib"), '--as "lib" is not owner/name'),
        (("https://git.test/{x}", "--as", "e/f"), "has the placeholder {x}"),
        (("https://me:s3/cret@git.test/a/b", "--as", "e/f"), '"https://***@git.test/a/b" has a'),
        (("https://git.test/g/s/p/-/issues", "--as", "e/f"), "names no commit"),
        (("a/b", "--dir"), "/tree/REF/PATH"),
        (("--starter", "pyhton"), 'Did you mean "python"? There are python, typescript, go'),
    ],
)
def test_bad_arguments_are_refused_before_git_starts(project, arguments, words):
    assert words in project.run("add", *arguments, expect=2).err
    assert not project.cache.exists()


LAYOUTS = {
    "comments": ("corpora.toml", "# Ours\nthreshold   = 'any'  # why\n\n# The end\n"),
    "no-newline": ("corpora.toml", "threshold = 'any'"),
    "crlf": ("corpora.toml", "# Ours\r\nthreshold = 'any'\r\n"),
    "table": ("corpora.toml", "[corpus.'a/b']\nexclude = [\n 'x', # why\n]\n\n[weights]\n"),
    "subtable": ("corpora.toml", "[corpus.'a/b'.measurers.graph]\n"),
    "inline": ("corpora.toml", "corpus = {'c/d' = {exclude = ['x']}}  # why\n"),
    "dotted": ("corpora.toml", "corpus.'a/b'.exclude = ['x']  # why\n"),
    "pyproject": ("pyproject.toml", "[tool.corpora]\nthreshold = 'any'\n\n# Ruff\n[tool.ruff]\n"),
    "apart": ("pyproject.toml", "[tool.corpora]\n[project]\n[tool.corpora.corpus.'a/b']\n# End\n"),
    "inline-tool": ("pyproject.toml", "[tool]\ncorpora = {threshold = 'any'}\n"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_configuration_keeps_every_character(project, remotes, layout, encoding):
    file, before = LAYOUTS[layout]
    remotes.commit("acme/lib", CODE)
    project.write(file, before.encode(encoding))
    project.run("add", "acme/lib", "--as", "a/b", expect=0)
    assert set(files(project)) == {"manifest.json", file}
    after = files(project)[file].decode(encoding)
    rest = iter(after)
    assert all(character in rest for character in before)
    assert after.count("\r\n") in (0, after.count("\n"))
    data = tomllib.loads(after)
    corpus = data.get("tool", {"corpora": data})["corpora"]["corpus"]
    assert corpus["a/b"]["remote"] == "https://github.com/acme/lib.git"


def test_a_refused_repository_leaves_no_setting(project, remotes):
    remotes.commit("acme/lib", {"LICENSE": GPL})
    before = files(project)
    project.run("add", "acme/lib", "--as", "a/b", expect=1)
    assert files(project) == before


@pytest.mark.parametrize("configured", [False, True])
@pytest.mark.parametrize("unwritable", ["manifest.json", "corpora.toml"])
def test_both_files_are_written_or_neither(project, remotes, monkeypatch, unwritable, configured):
    remotes.commit("acme/lib", CODE)
    if configured:
        project.configure("# Ours\n")
    before, replace = files(project), os.replace

    def failing(source, target):
        if Path(target).name == unwritable:
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(CorporaError, match="No space"):
        corpora.add("acme/lib", name="a/b")
    assert files(project) == before


def test_settings_that_another_run_writes_meanwhile_are_kept(project, remotes):
    remotes.commit("acme/lib", CODE)

    class Meanwhile(corpora.Progress):
        def start(self, action, total):
            if action == "Fetching":
                corpora.add("acme/lib", name="c/d")

    corpora.add("acme/lib", name="a/b", progress=Meanwhile())
    assert sorted(settings(project)) == list(entries(project, "sha")) == ["a/b", "c/d"]


def test_a_setting_of_the_users_is_never_replaced(project, remotes):
    remotes.commit("acme/lib", MONOREPO)
    project.configure('[corpus."a/b"]\nremote = "https://git.test/c/d"\n')
    project.run("add", "acme/lib", expect=0)
    before = files(project)
    assert "another remote" in project.run("add", "acme/lib", "--as", "a/b", expect=2).err
    ran = project.run("add", f"{TREE}/main/examples", "--dir", expect=2)
    assert 'Set dir = "examples" under [corpus."acme/lib"]' in ran.err
    assert files(project) == before


def test_dir_sets_the_folder_and_its_language(project, remotes):
    remotes.commit("acme/lib", MONOREPO | {"examples/web/docs/big.py": "x = 1\n" * 99})
    git(remotes.path("acme/lib"), "branch", "fix/one")
    project.run("add", f"{TREE}/fix/one/examples/web/", "--dir", expect=0)
    project.run("add", f"{TREE}/fix/one/examples/web/", "--dir", expect=0)
    project.run("add", f"{TREE}/main/examples/web/docs", "--dir", "--as", "acme/docs", expect=0)
    assert entries(project, "language") == {"acme/lib": "typescript", "acme/docs": "python"}
    assert [each["dir"] for each in settings(project).values()] == [
        "examples/web",
        "examples/web/docs",
    ]


def test_without_dir_the_path_is_said_to_be_ignored(project, remotes):
    remotes.commit("acme/lib", MONOREPO)
    ran = project.run("add", f"{TREE}/main/examples/web", expect=0)
    assert 'the path "examples/web" was ignored' in ran.err
    assert "--dir" in ran.err
    assert entries(project, "language") == {"acme/lib": "go"}
    assert set(files(project)) == {"manifest.json"}


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("examples/wep", 'no folder "examples/wep". Did you mean "examples/web"?'),
        ("example", 'no folder "example"'),
        ("examples/%2E%2E", "no folder"),
        ("big.go", "is a file"),
        ("link", "is a symlink"),
    ],
)
def test_a_path_that_is_no_folder_is_refused(project, remotes, path, words):
    remotes.commit("acme/lib", MONOREPO)
    before = files(project)
    assert words in project.run("add", f"{TREE}/main/{path}", "--dir", expect=2).err
    assert files(project) == before


@pytest.mark.parametrize("language", ["python", "TypeScript", "go", "java", "C#", "csharp", "rust"])
def test_each_starter_set_is_well_formed(language):
    requests = starter_requests(language)
    assert len(requests) == 12
    for each in requests:
        assert corpora.observation_key(each.repo, *each.refs)
        CorpusSettings.model_validate({key: [*value] for key, value in each.defaults.items()})
        assert ("paths" in each.defaults) == (language == "python")


def test_a_starter_set_is_pinned_around_what_the_user_has(project, remotes, monkeypatch):
    defaults = {"paths": ("src",), "deps": ("idna",)}
    shas = {name: remotes.commit(name, {"src/a.py": ""}) for name in ("a/new", "a/set", "a/mine")}
    starters = [Request(name, (sha,), defaults=defaults) for name, sha in shas.items()]
    monkeypatch.setattr("corpora.pinning.requests.starter_requests", lambda _: starters)
    remotes.commit("a/new", {"later.py": ""})
    shas["a/mine"] = project.pin("a/mine", {"later.py": ""})[-40:]
    project.configure('[corpus."a/set"]\npaths = ["."]\n')
    project.run("add", "--starter", "python", expect=0)
    assert entries(project, "sha") == shas
    assert settings(project) == {
        "a/new": {"paths": ["src"], "deps": ["idna"]},
        "a/set": {"paths": ["."], "deps": ["idna"]},
    }
    before = files(project)
    project.run("add", "--starter", "python", expect=0)
    assert files(project) == before
