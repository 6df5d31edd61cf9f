"""`select`, `check` and `gaps` as they are typed, and the functions that load their documents."""

import json
import sys

import pytest

import corpora
from tests.support.documents import (
    CONFIGURATION,
    INDEXED_BARS,
    INDEXED_SET,
    Documents,
    indexed,
    key,
    sound,
)

BOTH = {"calls": 50, "imports": 10}


def line_of(project, name, text):
    lines = (project.root / name).read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_the_published_answers_as_json(project):
    indexed().save(project, "corpora", configuration="")
    selected = project.run("select", "--json", expect=0).json
    assert (selected["minEdgesPerKind"], selected["proven"]) == (INDEXED_BARS, True)
    assert selected["lockedSet"] == [*map(key, INDEXED_SET)]
    assert selected["eligible"] == sorted(indexed().observations["observations"])
    checked = project.run("check", "--json", expect=0).json
    assert (checked["ok"], checked["checkedKinds"], checked["checkedCorpora"]) == (True, 9, 4)
    wanted = {"threshold": 938, "derived": 938, "count": 1053, "repo": "google/guava"}
    assert checked["kinds"]["instantiates"].items() >= (wanted | {"verdict": "pass"}).items()
    assert [each["code"] for each in checked["notes"]] == ["unknown-cell"] * 13
    assert project.run("check", "--strict", "--json", expect=1).json["ok"] is False
    gaps = project.run("gaps", "--json", expect=0).json
    assert (gaps["complete"], len(gaps["cells"]), len(gaps["gaps"])) == (False, 45, 13)
    first = {"language": "go", "kind": "calls", "verdict": "pass", "count": 6212, "inferred": True}
    assert gaps["cells"][0].items() >= first.items()
    assert (gaps["gaps"][0]["language"], round(gaps["gaps"][0]["priority"], 2)) == ("java", 0.37)
    project.run("gaps", "--strict", expect=1)


def test_the_published_answers_for_people(project):
    indexed().save(project, configuration="")
    words = " ".join(project.run("check", expect=0).out.split())
    assert "implements 509 1018 gohugoio/hugo pass" in words
    assert "Passed: 9 kinds and 4 corpora checked, 13 notes." in words
    words = " ".join(project.run("select", expect=0).out.split())
    assert "gohugoio/hugo 2547 2 go, tsjs" in words
    assert "Selected 4 of 8 measured candidates (proven best)" in words
    words = " ".join(project.run("gaps", expect=0).out.split())
    assert "implements ~1018 ~735 ~2 unknown unknown" in words
    assert "Incomplete: 45 cells, 32 pass, 13 unknown." in words


def test_the_keep_entries_that_gaps_prints_close_the_gaps(project):
    documents = indexed()
    shown = documents.save(project, configuration="").run("gaps").out
    snippet = shown[shown.index('"keep"') : shown.index("}") + 1]
    project.write("selection.json", documents.selection | json.loads(f"{{{snippet}}}"))
    project.apply_selection()
    assert len(project.run("gaps", "--json").json["gaps"]) == 5


def test_failures_are_annotated_on_their_lines(project, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    documents = sound().state(BOTH | {"imports": 999})
    documents.observation("c/spare")["license"] = "ISC"
    ran = documents.save(project, "corpora").run("check", expect=1)
    for name, text, code in (
        ("corpora/selection.json", "999", "below-threshold"),
        ("corpora/observations.json", "ISC", "stale-observation"),
    ):
        line = line_of(project, name, text)
        assert f"::error file={name},line={line},title=corpora::{code}: " in ran.err
        assert f"[{code}] {name}:{line}" in ran.out


def test_notes_are_annotated_only_when_they_fail_the_check(project, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    sound().state(BOTH | {"imports": 1}).save(project)
    assert project.run("check", expect=0).err == ""
    assert "::error file=selection.json,line=5," in project.run("check", "--strict", expect=1).err


@pytest.mark.parametrize("command", ["check", "select", "gaps"])
def test_the_problems_of_every_document_come_at_once(project, command):
    documents = sound().state(BOTH | {"calls": "50"})
    documents.entry("a/go")["sha"] = "abc123"
    documents.observation("b/py")["trackedFiles"] = -1
    documents.save(project).write("corpora/ledger.json", "<<<<<<< ours\n")
    said = project.run(command, expect=2).err
    for name in ("manifest", "observations", "selection", "ledger"):
        assert f"{name}.json:" in said
    assert "Run `corpora update`, which merges the two sides" in said


def test_a_missing_document_says_what_makes_it(project):
    project.write("manifest.json", sound().manifest)
    said = project.run("check", expect=2).err
    assert "`corpora measure` creates it" in said
    assert "`corpora select --patch | git apply` creates it" in said


def test_extra_licences_are_never_silent(project):
    sound().save(project, configuration=CONFIGURATION + 'extra-licenses = ["ISC"]')
    assert "Extra licences allowed: ISC." in project.run("check", expect=0).out


@pytest.mark.parametrize("command", ["check", "select", "gaps"])
def test_a_kinds_name_stays_text(project, command):
    kind = "\x1b[31m\n::error::##[x]"
    documents = Documents.empty()
    documents.add("a/a", {kind: 0}, locked=True)
    configuration = f'languages = "auto"\nkinds = [{json.dumps(kind)}]'
    said = documents.state({kind: 0}).save(project, configuration=configuration).run(command).text
    assert "\\x1b[31m\\n::error::## [x]" in said
    assert "\x1b" not in said


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('applies = { go = ["cals"] }', '"cals" names no kind. Did you mean "calls"?'),
        ('applies = { pyton = ["c*"] }', 'no language group. Did you mean "python"?'),
        ('weights.kinds = { "x*" = 2 }', '"x*" names no kind.'),
        ("weights.languages = { rust = 2 }", "use one of: go, python"),
        ('reference-kinds = { calls = "call" }', "no kind of the reference"),
        ('reference-kinds = { "c*" = "calls" }', '"c*" names no kind.'),
    ],
)
def test_a_setting_that_binds_nothing_is_refused(project, setting, words):
    said = sound().save(project, configuration=CONFIGURATION + setting).run("gaps", expect=2).err
    assert "corpora.toml:4: " in said
    assert words in said


def test_settings_reach_the_grid(project):
    settings = 'applies = { go = ["imp*"] }\nweights = { kinds.calls = 3, languages.python = 2 }'
    sound().lock().save(project, configuration=CONFIGURATION + settings)
    gaps = corpora.gaps().grid.gaps
    impacts = {gap.cell.name: gap.impact for gap in gaps}
    assert impacts == {"python/calls": 6, "python/imports": 2, "go/imports": 1}


def test_a_setting_beats_what_a_preset_implies(project):
    preset = 'measurer = "ruff"\nmeasurers.ruff.preset = "ruff"\n'
    documents = sound()
    documents.observations["kinds"] = ["E501", "A001"]
    documents.save(project, configuration=preset)
    policy = corpora.load_policy()
    assert (policy.threshold, policy.languages) == ("any", {"python": ("python",)})
    assert policy.kinds == ("A001", "E501")
    project.configure(preset + 'threshold = "half-best"\nlanguages = "auto"\nkinds = ["B"]')
    policy = corpora.load_policy("manifest.json")
    assert (policy.threshold, policy.languages, policy.kinds) == ("half-best", None, ("B",))


def test_auto_does_not_ask_a_command_for_a_language_that_has_no_files(project):
    documents = sound()
    documents.entry("c/spare").update(language="markdown", locked=True)
    measurer = 'measurer = "t"\nmeasurers.t = { command = ["t"], format = "text" }'
    documents.save(project, configuration=f'languages = "auto"\n{measurer}')
    assert [each.group for each in corpora.check().languages] == ["go", "python"]


def test_documents_load_from_a_file_a_folder_or_the_current_workspace(project, tmp_path):
    documents = sound()
    documents.entry("c/spare")["license"] = documents.observation("c/spare")["license"] = "ISC"
    documents.save(project, "corpora", CONFIGURATION + 'extra-licenses = ["ISC"]')
    loaded = []
    for name in ("manifest", "observations", "selection"):
        load = getattr(corpora, f"load_{name}")
        assert load() == load(project.root) == load(f"corpora/{name}.json")
        loaded.append(load())
        with pytest.raises(corpora.InvalidDocument, match="no such file"):
            load("absent.json")
    assert corpora.check_coverage(*loaded, corpora.load_policy(), strict=True).ok
    (tmp_path / "pins.json").write_text(json.dumps(documents.manifest), encoding="utf-8")
    with pytest.raises(corpora.InvalidDocument, match="outside the licence policy"):
        corpora.load_manifest(tmp_path / "pins.json")


def test_the_ledger_is_recorded_and_the_guard_notices_a_loss(project):
    documents = sound()
    documents.save(project)
    assert "does not exist" in project.run("gaps", "--check", expect=1).out
    assert not (project.root / "corpora").exists()
    project.run("gaps", "--write", "--strict", expect=0)
    project.run("gaps", "--check", expect=0)
    documents.counts("a/go")["imports"] = 0
    (failure,) = documents.save(project).run("check", "--json", expect=1).json["failures"]
    assert (failure["code"], failure["file"]) == ("ledger-regression", "corpora/ledger.json")
    assert "out of date" in project.run("gaps", "--check", expect=1).out
    assert "Lost since the ledger: go/imports." in project.run("gaps", "--write", expect=1).out
    project.run("check", expect=1)
    project.run("gaps", "--write", "--reason", "Go has none.", expect=0)
    assert project.read("corpora/ledger.json") == {
        "schemaVersion": 1,
        "complete": False,
        "cells": {
            "go": {"calls": "pass", "imports": "unknown"},
            "python": {"calls": "pass", "imports": "pass"},
        },
        "floors": {"go": {"calls": 48}, "python": {"calls": 4, "imports": 8}},
        "gaps": [{"language": "go", "kind": "imports", "technique": "add"}],
        "accepted": [{"reason": "Go has none.", "cells": ["go/imports"]}],
    }
    project.run("check", expect=0)
    project.run("gaps", "--write", "--check", expect=2)


def test_a_ledger_that_says_pass_makes_nothing_pass(project):
    indexed().save(project, configuration="").run("gaps", "--write", expect=0)
    honest = project.run("gaps", "--json").json
    ledger = project.read("corpora/ledger.json") | {"complete": True, "gaps": []}
    project.write("corpora/ledger.json", json.dumps(ledger).replace("unknown", "pass"))
    forged = project.run("gaps", "--strict", "--json", expect=1).json
    assert all(forged[name] == honest[name] for name in ("complete", "cells", "gaps"))
    failures = project.run("check", "--json", expect=1).json["failures"]
    assert [each["code"] for each in failures] == ["ledger-regression"] * 13


def test_a_newer_ledger_is_not_overwritten(project):
    sound().save(project).write("corpora/ledger.json", {"schemaVersion": 2})
    assert "upgrade corpora" in project.run("gaps", "--write", expect=2).err
    assert project.read("corpora/ledger.json") == {"schemaVersion": 2}


INDEXER = """
import json, pathlib
files = {"java": list(pathlib.Path().glob("*.java")), "python": list(pathlib.Path().glob("*.py"))}
ignored = [each.read_text() for each in files["java"]]
imports = sum(each.read_text().count("import ") for each in files["python"])
print(json.dumps({
    "edgesByKind": {"uses": imports},
    "filesByLanguage": {name: len(found) for name, found in files.items() if found},
}))
"""


def test_an_indexer_that_drops_java_imports_passes_the_totals_and_fails_the_grid(project):
    project.pin("a/java", {"A.java": "package a;\nimport b.B;\nclass A {}\n"}, language="java")
    project.pin("b/py", {"b.py": "import os\nimport re\n"})
    project.write("indexer.py", INDEXER)
    project.configure(f"""
        measurer = "indexer"
        kinds = ["uses"]
        languages = "auto"
        reference = "graph"
        reference-kinds = {{ uses = "imports" }}
        [measurers.indexer]
        command = [{json.dumps(sys.executable)}, "{{root}}/indexer.py"]
        format = "status"
    """)
    project.run("measure", "--jobs", "1", expect=0)
    project.apply_selection()
    project.run("check", expect=0)
    (gap,) = project.run("gaps", "--strict", "--json", expect=1).json["gaps"]
    assert (gap["language"], gap["kind"], gap["verdict"]) == ("java", "uses", "fail")
    assert gap["examples"] == [{"repo": "a/java", "site": "A.java:2"}]
    assert "a/java  A.java:2" in project.run("gaps", expect=0).out

    manifest = project.read("manifest.json")
    manifest["corpora"][0]["locked"] = False
    project.write("manifest.json", manifest)
    assert project.run("gaps", "--json").json["cells"][0]["verdict"] == "unknown"


def test_a_corpus_whose_settings_changed_is_stale_and_no_other_is(project):
    for repo in ("a/one", "b/two"):
        project.pin(repo, {"m.py": "import os\n", "docs/x.py": "f()\n"})
    project.configure('languages = "auto"')
    project.run("measure", "--jobs", "1", expect=0)
    project.apply_selection()
    project.configure('languages = "auto"\ncorpus."b/two".exclude = ["docs"]')
    (failure,) = project.run("check", "--json", expect=1).json["failures"]
    assert (failure["code"], failure["message"][:5]) == ("stale-observation", "b/two")
    project.run("measure", "b/two", "--jobs", "1", expect=0)
    project.run("check", expect=0)


def test_graph_is_not_asked_for_what_javascript_cannot_have(project):
    project.pin("a/web", {"a.js": "f();\n"}, language="javascript")
    project.configure('languages = "auto"')
    project.run("measure", "--jobs", "1", expect=0)
    excused = [cell.kind for cell in corpora.gaps().grid.cells if cell.verdict == "n/a"]
    assert excused == ["implements", "returns", "type_of"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"measurer": "another"}, 'a/go was measured by "another"'),
        ({"measurer": "graph", "fingerprint": "0" * 16}, "a/go was measured with other settings"),
        ({"license": "Apache-2.0"}, 'a/go was measured as "Apache-2.0"'),
    ],
)
def test_a_grid_of_stale_counts_says_so_and_is_not_strictly_passed(project, change, words):
    documents = sound()
    documents.save(project)
    assert project.run("gaps", "--strict", "--json", expect=0).json["staleObservations"] == []
    documents.observation("a/go").update(change)
    documents.save(project)
    shown = project.run("gaps", expect=0).out
    assert f"Stale: {words}" in shown
    assert shown.endswith("Complete, on stale observations: 4 cells, 4 pass.\n")
    [cause] = project.run("gaps", "--strict", "--json", expect=1).json["staleObservations"]
    assert cause.startswith(words)


def test_a_locked_pin_that_moved_is_measured_before_another_corpus_is_kept(project):
    documents = sound()
    documents.entry("b/py")["sha"] = "f" * 40
    documents.save(project)
    found = project.run("gaps", "--json", expect=0).json
    assert [each["advice"] for each in found["gaps"]] == ["Run `corpora measure b/py`."] * 2
    assert found["keep"] == {}


def test_gaps_does_not_ask_for_a_second_keep_key(project):
    documents = indexed()
    documents.selection["keep"] = {"psf/requests": "Small."}
    documents.save(project, configuration="")
    shown = project.run("gaps", expect=0).out
    assert 'add this to `keep` in selection.json:\n    "nestjs/nest": "Exercises' in shown
    assert '"keep"' not in shown
