"""What {source} holds, on real git, and what making it may not do to the user's repository."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from corpora.cache.layout import store_dir
from tests.builds.test_revisions import MORE, add_submodule, snapshot
from tests.runner.test_cluster import cluster as cluster
from tests.support.repos import REPOSITORY, git, write_files
from tests.support.workspaces import COMMAND


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"it needs {programs}")


def says(tool, script, build="", folder="{source}"):
    """Make the tool report, as its one finding, what a script prints in a folder."""
    report = f'cat *.py >/dev/null; cd "$0"; said=$({script}) && echo "a.py:1: S1 $said"'
    command = json.dumps(["sh", "-c", report, folder])
    tool.project.configure(
        f'measurer = "m"\n[measurers.m]\ncommand = {command}\nformat = "text"\n'
        f"[measurers.m.build]\n{build}"
    )


def both(result):
    (change,) = result["changes"]
    return change["old"]["message"], change["new"]["message"]


def test_git_describes_each_revision_and_sees_no_credentials(tool):
    git(tool.root, "config", "http.extraHeader", "Authorization: made-up")
    step = 'git describe --tags --dirty > "$0/version"; ! git config http.extraHeader'
    says(tool, "cat version", f"steps = {json.dumps(['sh', '-ec', step, '{build}'])}", "{build}")
    tool.base = tool.commit(None)
    git(tool.root, "tag", "v1")
    tool.edit(MORE)
    before = snapshot(tool.root)
    assert both(tool.compare(expect=1)) == ("v1", "v1-dirty")
    assert snapshot(tool.root) == before
    assert not any(b"made-up" in held for held, _ in snapshot(tool.project.cache).values())


def test_git_describes_a_tool_in_a_subfolder_while_it_runs(tool):
    write_files(tool.root, {"inner/word": "one"})
    says(tool, "echo $(git describe --tags --dirty) $(cat word)", 'repo = "inner"')
    tool.base = tool.commit(None)
    git(tool.root, "tag", "v1")
    write_files(tool.root, {"inner/word": "two"})
    assert both(tool.compare(expect=1)) == ("v1 one", "v1-dirty two")


def test_git_describes_a_revision_on_a_cluster(tool, cluster):
    says(tool, "git describe --tags --dirty")
    tool.base = tool.commit(None)
    git(tool.root, "tag", "-am", "First", "v1")
    tool.edit(MORE)
    cluster.add_workers("one")
    assert both(tool.compare("--executor", cluster.address, expect=1)) == ("v1", "v1-dirty")


def test_line_ends_follow_the_attributes_of_each_revision(tool):
    says(tool, "cat word | wc -c")
    write_files(tool.root, {"word": "one\n"})
    tool.base = tool.commit(None)
    write_files(tool.root, {".gitattributes": "word eol=crlf\n"})
    assert both(tool.compare("--head", tool.commit(None), expect=1)) == ("4", "5")


@needs("git-lfs")
def test_lfs_files_have_their_content(tool):
    says(tool, "cat word")
    git(tool.root, "lfs", "install", "--local", "--skip-repo")
    write_files(tool.root, {".gitattributes": "word filter=lfs -text\n", "word": "one"})
    tool.base = tool.commit(None)
    assert "oid sha256" in git(tool.root, "show", "HEAD:word")
    write_files(tool.root, {"word": "two"})
    tool.run("fetch", expect=0)
    assert both(tool.compare("--offline", expect=1)) == ("one", "two")


def test_lfs_that_is_not_set_up_is_named(tool, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    says(tool, "cat word")
    write_files(tool.root, {".gitattributes": "word filter=lfs\n", "word": "a pointer"})
    tool.commit(None)
    assert "Git LFS holds word" in tool.run("compare", "--base", "main", expect=3).err


def test_a_sparse_checkout_is_filled_in(tool):
    says(tool, "cat data/word word")
    write_files(tool.root, {"data/word": "kept ", "word": "one"})
    tool.base = tool.commit(None)
    git(tool.root, "sparse-checkout", "set", "other")
    assert not (tool.root / "data").exists()
    write_files(tool.root, {"word": "two"})
    assert both(tool.compare(expect=1)) == ("kept one", "kept two")


def test_an_outward_link_is_named(tool):
    says(tool, "cat word")
    write_files(tool.root, {"../outside": "one", "word": Path("../outside")})
    assert "The link word leads out of {source}" in tool.run("measure", expect=3).err


def test_a_submodule_behind_a_url_is_named(tool):
    add_submodule(tool)
    tool.commit(None)
    says(tool, "cat rules/word", f'repo = "file://{tool.root}"')
    assert "--recurse-submodules" in tool.run("measure", expect=3).err


@pytest.mark.parametrize("prefix", ["", "file://"])
def test_a_repository_with_sha256(tool, tmp_path, prefix):
    git(tmp_path, "init", "-q", "--object-format=sha256", ".")
    commits = []
    for word in ("one", "two"):
        write_files(tmp_path, {"word": word})
        git(tmp_path, "add", "word")
        git(tmp_path, "commit", "-qm", word)
        commits.append(git(tmp_path, "rev-parse", "HEAD"))
    says(tool, "cat word", f'repo = "{prefix}{tmp_path}"')
    tool.base = commits[0]
    assert both(tool.compare(expect=1)) == ("one", "two")
    tool.base = commits[1]
    assert "one build" in tool.compare(expect=0)["warnings"][0]


def test_an_ignored_file_is_named_and_is_there_once_it_is_an_input(tool):
    write_files(tool.root, {".gitignore": "made.txt\nother.txt\n", "made.txt": "", "other.txt": ""})
    step = 'steps = ["cp", "made.txt", "{build}"]'
    says(tool, "cat made.txt", step, "{build}")
    assert "Git ignores made.txt, so" in tool.run("measure", expect=3).err
    says(tool, "cat made.txt")
    assert "Git ignores made.txt, so" in tool.run("measure", expect=3).err
    says(tool, "cat made.txt", 'inputs = ["made.txt"]')
    tool.run("measure", expect=0)


def test_a_branch_is_compared_from_where_the_checkout_left_it(tool):
    git(tool.root, "branch", "mine")
    tip = tool.commit(MORE)
    git(tool.root, "checkout", "-q", "mine")
    headline = f"the merge base with main ({tool.base[:12]})"
    assert headline in tool.run("compare", "--base", "main", expect=0).out
    tool.run("compare", "--base", tip, expect=1)
    tool.run("compare", "--base", "main", "--head", "mine", expect=1)


@pytest.mark.parametrize("is_named", [True, False])
def test_a_file_outside_the_inputs_is_the_revisions_own(tool, is_named):
    if is_named:
        says(tool, "cat word", 'inputs = ["tool.py"]')
    else:  # An editable installation leads from {build} to {source} like this.
        steps = 'steps = ["ln", "-s", "{source}", "{build}/link"]\ninputs = ["tool.py"]'
        says(tool, "cat link/word", steps, "{build}")
    write_files(tool.root, {"word": "one"})
    tool.base = tool.commit(None)
    for word in ("two", "three"):
        write_files(tool.root, {"word": word})
        assert both(tool.compare(expect=1)) == ("one", word)


MAKE = {
    "Makefile": "$(O)/mylint: main.c $(O)/same.o\n\tcc $^ -o $@\n"
    "$(O)/same.o: same.c\n\tcc -c $< -o $@\n"
}
CMAKE = {"CMakeLists.txt": "project(t C)\nadd_executable(mylint main.c same.c)\n"}
CARGO = {
    "Cargo.toml": '[package]\nname = "mylint"\nversion = "0.1.0"\n[workspace]\nmembers = ["same"]\n'
    '[dependencies]\nsame = { path = "same" }\n',
    "same/Cargo.toml": '[package]\nname = "same"\nversion = "0.1.0"\n',
    "same/src/lib.rs": "",
}
BUILDS = (REPOSITORY / "docs/builds.md").read_text("utf-8")


def manual_steps(program):
    return re.search(rf'(?<=^build\.)steps = \[\n  \["{program}".*?^\]', BUILDS, re.M | re.S)[0]


@pytest.mark.parametrize(
    "system",
    [
        pytest.param("make", marks=needs("make", "cc")),
        pytest.param("cmake", marks=needs("cmake", "make", "cc")),
        pytest.param("cargo", marks=needs("cargo")),
    ],
)
def test_the_build_cache_is_right_and_incremental_in_both_directions(tool, system, monkeypatch):
    path, program = "main.c", '#include <stdio.h>\nint main() { puts("WORD"); }\n'
    if system == "make":
        steps = 'steps = [["make", "O={build-cache}"], ["cp", "{build-cache}/mylint", "{build}"]]'
    else:
        steps = manual_steps(system)
    if system == "cargo":
        path, program = "src/main.rs", 'fn main() { println!("WORD"); }\n'
        monkeypatch.setenv("RUSTUP_HOME", str(Path(shutil.which("cargo")).parents[2] / ".rustup"))
        monkeypatch.setenv("CARGO_NET_OFFLINE", "true")
    files = {"make": MAKE, "cmake": CMAKE, "cargo": CARGO}[system]
    write_files(tool.root, files | {"same.c": "int same;\n"})
    says(tool, "./mylint", steps, "{build}")
    commits = []
    for word in ("one", "two", "six"):
        write_files(tool.root, {path: program.replace("WORD", word)})
        commits.append(tool.commit(None))

    def compiled():
        kept = store_dir(tool.project.cache) / "build-cache"
        return {
            p: p.stat().st_mtime_ns for p in kept.rglob("*same*") if p.suffix in (".o", ".rlib")
        }

    tool.run("measure", expect=0)
    first, tool.base = compiled(), commits[1]
    assert both(tool.compare("--head", commits[0], expect=1)) == ("two", "one")
    assert first
    assert compiled() == first


@needs("node")
def test_the_recipe_for_an_eslint_plugin_runs_each_revisions_own_rules(tool):
    page = (REPOSITORY / "docs/recipes.md").read_text("utf-8").partition("an ESLint plugin\n")[2]
    recipe, config = re.findall(r"^```\w+\n(.*?)^```", page, re.M | re.S)[:2]
    # In place of the ESLint that `npm ci` would download, this one reports each rule that is on.
    eslint = """#!/usr/bin/env node
const fs = require("fs"), after = (flag) => process.argv[process.argv.indexOf(flag) + 1];
fs.readFileSync("a.js");
import(after("--config")).then(({ default: [{ rules }] }) => {
  const messages = Object.keys(rules).map((ruleId) => ({ ruleId, line: 1, message: "Found" }));
  console.log(JSON.stringify([{ filePath: "a.js", messages }]));
});"""
    tool.project.pin("acme/one", {"a.js": "f();\n"}, language="javascript")
    tool.project.configure(
        recipe.replace('["npm", "ci"]', '["chmod", "+x", "node_modules/.bin/eslint"]')
    )
    write_files(tool.root, {"corpora.eslint.mjs": config, "node_modules/.bin/eslint": eslint})
    write_files(tool.root, {"index.js": "module.exports = { rules: { one: {} } };"})
    tool.base = tool.commit(None)
    write_files(tool.root, {"index.js": "module.exports = { rules: { one: {}, two: {} } };"})
    assert [change["kind"] for change in tool.compare(expect=1)["changes"]] == ["mine/two"]


def test_a_private_file_stays_private_and_goes_with_gc(tool):
    says(tool, "cat tool.py | wc -l")
    write_files(tool.root, {"notes": "made-up secret"})
    (tool.root / "notes").chmod(0o600)
    tool.run("measure", expect=0)

    def copies():
        return [p for p, (held, _) in snapshot(tool.project.cache).items() if b"made-up" in held]

    assert {path.stat().st_mode & 0o777 for path in copies()} == {0o600}
    tool.run("gc", expect=0)
    assert copies() == []


@pytest.mark.parametrize("steps", ["", 'steps = ["sh", "-c", "cat word >> grown"]'])
def test_checkouts_share_the_files_that_are_equal(tool, steps):
    says(tool, "cat word grown", steps)
    write_files(tool.root, {"large": "x" * 1000, "word": "one ", "grown": ""})
    tool.base = tool.commit(None)
    times = 2 if steps else 1
    for word in ("two ", "six "):
        write_files(tool.root, {"word": word})
        assert both(tool.compare(expect=1)) == (("one " * times).strip(), (word * times).strip())
    large = list(store_dir(tool.project.cache).glob("build/*/content/source/large"))
    assert (len(large), len({path.stat().st_ino for path in large})) == (3, 1)


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_completed_in_the_cache_and_never_offline(tool, tmp_path, kind):
    tool.commit(MORE)
    git(tool.root, "config", "uploadpack.allowFilter", "true")
    git(tool.root, "config", "uploadpack.allowAnySHA1InWant", "true")
    git(tmp_path, "clone", "-q", f"--filter={kind}", f"file://{tool.root}", "clone")
    tool.run("fetch", expect=0)
    before = snapshot(tmp_path / "clone")
    compare = ("-C", tmp_path / "clone", "compare", "--base", tool.base)
    assert "--offline cannot fetch" in tool.run(*compare, "--offline", expect=3).err
    tool.run(*compare, expect=1)
    tool.run(*compare, "--offline", "--no-cache", expect=1)
    assert snapshot(tmp_path / "clone") == before


def test_dubious_ownership_is_reported_with_gits_remedy(tool, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for command in (["measure"], ["compare", "--base", "main"]):
        assert "git config --global --add safe.directory" in tool.run(*command, expect=2).err


def test_safe_bare_repository_is_named_and_does_not_stop_our_own_clone(tool, tmp_path):
    write_files(Path.home(), {".gitconfig": "[safe]\nbareRepository = explicit\n"})
    git(tmp_path, "clone", "-q", "--bare", tool.root, "tool.git")
    tool.configure(build=f'repo = "{tmp_path}/tool.git"')
    assert "safe.bareRepository" in tool.run("compare", "--base", "main", expect=2).err
    tool.configure(build=f'repo = "file://{tmp_path}/tool.git"')
    tool.compare(expect=0)


def test_a_read_only_cache_builds_elsewhere(tool):
    tool.compare(expect=0)
    tool.edit(MORE)
    subprocess.run(["chmod", "-R", "a-w", tool.project.cache], check=True)
    before = snapshot(tool.project.cache).keys()
    # Root may write to anything, unless it gives up that right.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_user, *COMMAND, "compare", "--base", "main", "--json"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 1, ran.stderr + ran.stdout
    assert json.loads(ran.stdout)["totals"]["added"] == 1
    assert snapshot(tool.project.cache).keys() == before


def test_a_project_file_that_a_named_one_includes_ends_the_reuse(tool):
    tool.configure(arguments=["{root}/config"])
    write_files(tool.root, {"config": "included", "included": "one"})
    include = (
        "p = pathlib.Path(sys.argv[1]); print('a.py:1: I1', p.with_name(p.read_text()).read_text())"
    )
    tool.base = tool.commit({}, more=include)
    tool.compare(expect=0)
    tool.edit({}, more=f"{include} # An edit of the tool")
    assert tool.reused() == ["old"]
    write_files(tool.root, {"included": "two"})
    assert tool.compare(expect=0)["corpora"][0]["reused"] == []
