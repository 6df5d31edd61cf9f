"""Conflicts in the files that people write, made by real git."""

import json

import pytest

from corpora import InvalidDocument, load_manifest, load_selection
from corpora.documents.merging import merge_ledgers, merge_observations
from corpora.evidence.conflicts import resolve_conflicts
from tests.support.documents import CONFIGURATION, key, sound
from tests.support.repos import git
from tests.update.living import commit, files, merge


def conflict(project, ours, theirs, save=None, style="merge"):
    """Change the documents in two ways on two branches, and start to merge them."""
    git(project.root, "init", "-q", "-b", "main")
    git(project.root, "config", "merge.conflictStyle", style)
    for branch, change in (("main", None), ("theirs", theirs), ("ours", ours)):
        if change:
            git(project.root, "checkout", "-q", "-b", branch, "main")
        documents = sound()
        settings = change(documents) if change else None
        documents.save(project, configuration=CONFIGURATION + (settings or ""))
        if save:
            project.write("manifest.json", save(json.dumps(documents.manifest, indent=2)))
        commit(project)
    assert merge(project, "theirs")


def adding(name, settings=None):
    def change(documents):
        documents.add(name, {"calls": 1})
        documents.entry(name)["note"] = f"Why {name}."
        documents.selection["rejected"].append({"repo": name, "reason": f"Not {name}."})
        documents.selection["waivers"] = {f"{name[0]}*": f"Waived with {name}."}
        documents.selection["thresholdRationale"] += f" Lowered for {name}."
        return settings

    return change


def noting(note, name):
    def change(documents):
        adding(name)(documents)
        documents.entry("a/go")["note"] = note

    return change


def repos():
    return [each.repo for each in load_manifest().corpora]


BOTH = ["a/go", "b/py", "c/spare", "x/one", "y/two"]


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("staged", [False, True], ids=["in the index", "markers only"])
def test_what_both_branches_wrote_is_kept(project, style, staged):
    conflict(project, adding("y/two"), adding("x/one"), style=style)
    assert "Run `corpora update`" in project.run("check", expect=2).err
    if staged:
        git(project.root, "add", "manifest.json", "observations.json")
    resolve_conflicts(None)
    assert repos() == BOTH
    assert [each.note for each in load_manifest().corpora[3:]] == ["Why x/one.", "Why y/two."]
    selection = load_selection()
    assert [each.reason for each in selection.rejected] == ["No.", "Not x/one.", "Not y/two."]
    assert selection.waivers == {"x*": "Waived with x/one.", "y*": "Waived with y/two."}
    assert selection.threshold_rationale.endswith("best. Lowered for y/two. Lowered for x/one.")
    assert list(project.read("observations.json")["observations"]) == [*map(key, BOTH)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_is_merged_and_keeps_its_form(project, encoding):
    def save(text):
        return text.replace("\n", "\r\n").encode(encoding)

    conflict(project, adding("y/two"), adding("x/one"), save)
    resolve_conflicts(None)
    assert repos() == BOTH
    merged = project.read("manifest.json")
    assert files(project)["manifest.json"] == save(json.dumps(merged, indent=2))


def test_it_stops_at_an_entry_that_both_changed_and_goes_on_once_that_is_settled(project):
    conflict(project, noting("Ours.", "y/two"), noting("Theirs.", "x/one"))
    before = files(project)
    said = project.run("update", "--reason", "Whatever.", expect=2).err
    assert 'corpora."a/go".note: both branches changed this. Ours has "Ours.", and theirs' in said
    assert files(project) == before

    head, _, rest = before["manifest.json"].decode().partition("<<<<<<< HEAD\n")
    rest = rest.partition(">>>>>>> theirs\n")[2]
    assert "<<<<<<<" in rest
    project.write("manifest.json", f'{head}      "note": "Agreed."\n{rest}')
    resolve_conflicts(None)
    assert (repos(), load_manifest().corpora[0].note) == (BOTH, "Agreed.")


def test_an_edit_made_during_the_merge_is_kept(project):
    conflict(project, adding("y/two"), adding("x/one"))
    text = files(project)["selection.json"].decode()
    project.write("selection.json", text.replace('"No."', '"Written meanwhile."'))
    resolve_conflicts(None)
    assert load_selection().rejected[0].reason == "Written meanwhile."


def test_a_removal_does_not_win_over_a_moved_pin(project):
    def remove(documents):
        documents.manifest["corpora"].pop()

    conflict(project, remove, lambda documents: documents.entry("c/spare").update(sha="1" * 40))
    with pytest.raises(InvalidDocument, match="Ours removed it, and theirs has"):
        resolve_conflicts(None)


def test_a_threshold_takes_the_higher_rise_and_a_lowering_that_had_its_reason(project):
    def stating(**thresholds):
        return lambda documents: documents.selection.update(minEdgesPerKind=thresholds)

    conflict(project, stating(calls=60, imports=11), stating(calls=70, imports=3))
    resolve_conflicts(None)
    assert load_selection().min_edges_per_kind == {"calls": 70, "imports": 3}


def test_the_tables_that_two_adds_wrote_are_both_kept_with_their_comments(project):
    tables = [f'\n# About {n}.\n[corpus."{n}"]\ndir = "{n[0]}"\n' for n in ("y/two", "x/one")]
    conflict(project, adding("y/two", tables[0]), adding("x/one", tables[1]))
    resolve_conflicts(None)
    text = files(project)["corpora.toml"].decode()
    assert [table.strip() in text for table in tables] == [True, True]
    assert repos() == BOTH


def test_a_setting_that_both_changed_is_left_to_a_person(project):
    conflict(project, lambda _: 'threshold = "any"\n', lambda _: 'threshold = "half-best"\n')
    assert "corpora.toml:4: a merge conflict" in project.run("update", expect=2).err


def test_a_ledger_keeps_the_passes_floors_and_reasons_of_both():
    def ledger(verdict, floor, *reasons):
        cells = {"cells": {"go": {"a": "pass", "b": verdict}}, "floors": {"go": {"a": floor}}}
        return cells | {"accepted": [{"reason": each, "cells": []} for each in reasons]}

    base, ours = ledger("unknown", 8, "Old."), ledger("fail", 12, "Old.", "Ours.")
    merged = merge_ledgers(base, ours, ledger("pass", 16, "Old.", "Theirs."))
    assert merged == ledger("pass", 16, "Old.", "Ours.", "Theirs.")


def test_an_observation_that_only_the_other_branch_changed_is_the_one_to_compare_with():
    base, ours, theirs = (
        {"observations": {"a": a, "b": b}}
        for a, b in (("old", "old"), ("ours", "old"), ("x", "theirs"))
    )
    assert merge_observations(base, ours, theirs) == {"observations": {"a": "ours", "b": "theirs"}}
