"""What a release stored opens whole and stays green, with no edit.

scripts/record_release.py has each release write its folder here. When a test fails, mend the
product: users have the same files.
"""

import json
import re
import subprocess
import sys

import pytest

import corpora
from tests.released import inputs, stored
from tests.support.workspaces import run


def stored_as(pattern, *parts):
    """Test cases for each stored path that fits: the release, and these parts of the path."""
    cases = []
    for release in stored.RELEASES:
        for path in sorted(release.glob(f"files/{pattern}")):
            names = [path.relative_to(release / "files").parts[n] for n in parts]
            cases.append(pytest.param(release, *names, id="-".join([release.name, *names])))
    return cases


WORKSPACES = [case for case in stored_as("*/corpora.toml", 0) if case.id != "0.1.0-preset"]
BASELINES = [c for c in stored_as("*/corpora/baselines/*", 0, 3) if c.id != "0.1.0-preset-ruff"]
FIRST, SECOND = stored.RELEASES[:2]
CHANGED_PRESETS = ("black", "clippy", "golangci-lint", "pylint", "semgrep")
"""The presets whose results have been mended since 0.2.0."""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run_unchanged(root, line, expect=0):
    """Run a command in a workspace, and see that it changes no file there."""
    before = contents(root)
    ran = run("-C", root, *line.split(), expect=expect)
    assert contents(root) == before
    return ran


def shards(name):
    return f"../shards/{name}-1.json ../shards/{name}-2.json"


@pytest.mark.parametrize(("release", "name"), WORKSPACES)
def test_the_evidence_stays_green(unpacked, name):
    for line in ("check", "gaps --check", "report --check", "measure --all --check -j1"):
        run_unchanged(unpacked / name, line)
    assert not corpora.select(root=unpacked / name).changed


@pytest.mark.parametrize(("release", "name", "measurer"), BASELINES)
def test_the_baselines_still_match(unpacked, name, measurer):
    ran = run_unchanged(unpacked / name, f"diff --measurer {measurer} --json -j1")
    files = sorted((unpacked / name / "corpora/baselines" / measurer).iterdir())
    counts = [int(file.read_text(encoding="utf-8").split()[-1]) for file in files]
    assert len(counts) == 2
    assert all(counts)
    if measurer == "rewrite":  # Today's hunks stand in for stored ones that give the same output.
        counts = [each["newFindings"] for each in ran.json["corpora"]]
    assert sorted(each["oldFindings"] for each in ran.json["corpora"]) == sorted(counts)
    assert not any(each["redefined"] for each in ran.json["corpora"])


@pytest.mark.parametrize(("release", "name"), WORKSPACES)
def test_the_fingerprints_are_the_same(unpacked, name):
    policy = corpora.load_policy(unpacked / name)
    observations = json.loads((unpacked / name / "observations.json").read_bytes())["observations"]
    assert len(observations) == len(inputs.REPOSITORIES)
    for each in observations.values():
        assert policy.fingerprints.get(each["repo"], policy.fingerprint) == each["fingerprint"]


def test_a_preset_keeps_its_fingerprint_unless_it_was_mended(project):
    project.write("manifest.json", {"corpora": []})
    for name, preset in json.loads((SECOND / "presets.json").read_bytes()).items():
        for configuration in (preset["configuration"], preset["configuration"].replace("@2", "")):
            project.configure(configuration)
            same = corpora.load_policy().fingerprint == preset["fingerprint"]
            assert same == (name not in CHANGED_PRESETS), name


@pytest.mark.parametrize("release", [FIRST], ids=["0.1.0"])
def test_with_an_older_preset_check_names_the_commands_that_make_it_green(unpacked):
    root = unpacked / "preset"
    failed = run_unchanged(root, "check --json", 1).json
    commands = [re.search("Run `corpora (.*)`", each["message"])[1] for each in failed["failures"]]
    assert len(commands) == len(inputs.REPOSITORIES)
    for command in commands:
        run("-C", root, *command.split(), "-j1", expect=0)
    run_unchanged(root, "check")
    compared = run_unchanged(root, "diff --json -j1", None).json
    assert all(each["redefined"] and each["oldFindings"] for each in compared["corpora"])


def test_the_cache_verifies_with_no_remote(unpacked):
    before = contents(unpacked / "cache")
    run_unchanged(unpacked / "graph", "verify --all --offline")
    assert contents(unpacked / "cache").items() >= before.items()


def test_gc_keeps_what_the_recorded_workspaces_pin(unpacked):
    pinned = {each.sha for each in corpora.load_manifest(unpacked / "graph").corpora}

    def cached():
        return {entry.name.partition("@")[2] for entry in unpacked.glob("cache/*@*")}

    assert cached() > pinned
    run("gc", expect=0)  # Outside any workspace, so only the cache's records protect an entry.
    assert cached() == pinned


@pytest.mark.parametrize("name", ["graph", "command"])
def test_the_shards_merge(unpacked, name):
    root = unpacked / name
    run_unchanged(root, f"merge {shards(f'{name}-diff')}")
    measured = json.loads((root / "observations.json").read_bytes())
    (root / "observations.json").unlink()
    run("-C", root, "merge", *shards(f"{name}-measure").split(), expect=0)
    assert json.loads((root / "observations.json").read_bytes()) == measured


def test_shards_with_differences_keep_them(unpacked):
    merged = run_unchanged(unpacked / "command", f"merge {shards('changed-diff')} --json", 1).json
    parts = [json.loads(each.read_bytes()) for each in unpacked.glob("shards/changed-diff-*")]
    assert len(merged["changes"]) == sum(len(each["changes"]) for each in parts) > 0


def assert_has_what_was_saved(shown, saved):
    """The same changes, with all that was said of each. A fix may now be given as edits."""

    def summary(change):
        keys = ("status", "repo", "path", "line", "column", "kind", "message", "source")
        sides = [(change.get(side) or {}).get("message") for side in ("old", "new")]
        return json.dumps([[change.get(key) for key in keys], sides])

    assert sorted(map(summary, shown)) == sorted(map(summary, saved)) != []


@pytest.mark.parametrize("release", [SECOND], ids=["0.2.0"])
@pytest.mark.parametrize("name", [*inputs.SAVED, "diff"])
def test_a_saved_comparison_opens_whole_and_in_shards(unpacked, name):
    saved = json.loads((unpacked / f"saved/{name}.json").read_bytes())
    root, whole = unpacked / "command", f"../saved/{name}.json"
    for files in [whole] if name == "diff" else [whole, shards(name)]:
        merged = run_unchanged(root, f"merge {files} --json", 1).json
        assert_has_what_was_saved(merged["changes"], saved["changes"])
    for form in ("text", "markdown", "html"):
        assert "sample/shapes" in run_unchanged(root, f"merge {whole} --format {form}", 1).out


@pytest.mark.parametrize("release", [SECOND], ids=["0.2.0"])
def test_a_saved_bisect_opens_whole(unpacked):
    saved = json.loads((unpacked / "saved/bisect.json").read_bytes())["culprits"]
    merged = run_unchanged(unpacked / "built", "merge ../saved/bisect.json --json", 1).json
    assert [each["commit"] for each in merged["culprits"]] == [each["commit"] for each in saved]
    for shown, stored_culprit in zip(merged["culprits"], saved, strict=True):
        assert_has_what_was_saved(shown["changes"], stored_culprit["changes"])


@pytest.mark.parametrize("release", [SECOND], ids=["0.2.0"])
def test_frozen_dependencies_need_no_new_freeze(unpacked):
    assert len(list(unpacked.glob("deps/corpora/deps/*.txt"))) == len(inputs.REPOSITORIES)
    run_unchanged(unpacked / "deps", "freeze")


@pytest.mark.parametrize("release", [SECOND], ids=["0.2.0"])
@pytest.mark.parametrize("measurer", ["fixes", "terse", "rewrite"])
def test_a_change_within_a_stored_fix_or_hunk_is_noticed(unpacked, measurer):
    path = unpacked / f"command/corpora/baselines/{measurer}/sample+shapes.txt"
    path.write_bytes(path.read_bytes().replace(b"DONE", b"GONE", 1))
    run_unchanged(unpacked / "command", f"diff sample/shapes --measurer {measurer} -j1", 1)


def test_the_faults_are_still_anchored_and_killed(unpacked):
    for flag, outcome in (("--anchors", "anchored"), ("-j1", "killed")):
        results = run_unchanged(unpacked / "graph", f"audit faults {flag} --json").json["results"]
        assert {each["outcome"] for each in results} == {outcome}


def test_a_suite_that_uses_the_plugin_passes(unpacked):
    (unpacked / "pytest.ini").write_text("[pytest]\ncorpora_root = graph\n")
    (unpacked / "test_user.py").write_text(
        "import pytest\n"
        "@pytest.mark.corpus(language='java', kind='calls')\n"
        "def test_it(corpus):\n"
        "    assert (corpus.path / 'Till.java').exists() and corpus.repo == 'sample/mixed'\n"
        "    assert corpus.observation.sha == corpus.sha\n"
    )
    command = [sys.executable, "-m", "pytest", "--strict-markers", "--corpora-offline"]
    done = subprocess.run(command, cwd=unpacked, capture_output=True, text=True)
    assert " 1 passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "line", "code"),
    [
        ("graph/manifest.json", '"locked"', '"frozen"', "check", 2),
        ("graph/selection.json", '"lockedSet"', '"locked"', "check", 2),
        ("graph/observations.json", '"calls": ', '"calls": 1', "measure --all --check -j1", 1),
        ("graph/corpora/ledger.json", '"pass"', '"unknown"', "gaps --check", 1),
        ("graph/corpora/report.md", "calls", "cells", "report --check", 1),
        ("graph/corpora/faults.toml", "size <=", "size >=", "audit faults --anchors", 1),
        ("command/corpora.toml", "--strict", "--lax", "check", 1),
        ("command/corpora/baselines/text/sample+mixed.txt", "is left", "stays", "diff -j1", 1),
        ("shards/graph-diff-1.json", '"plan"', '"run"', f"merge {shards('graph-diff')}", 2),
        ("cache/sample-mixed-*/store.go", "Store", "Shop", "verify --offline", 1),
    ],
)
def test_damage_to_a_stored_file_is_noticed(unpacked, file, old, new, line, code):
    (path,) = unpacked.glob(file)
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    run_unchanged(unpacked / ("command" if file.startswith("command") else "graph"), line, code)


def test_every_release_is_tested():
    assert (FIRST.name, SECOND.name) == ("0.1.0", "0.2.0")
