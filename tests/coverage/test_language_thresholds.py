"""A threshold for one language, written as `language/kind`."""

import pytest

from tests.support.documents import repos, sound


@pytest.fixture(params=[("calls", "imports"), None], ids=["declared", "observed"])
def documents(request):
    documents = sound()
    documents.policy = documents.policy._replace(kinds=request.param)
    return documents


def test_it_is_held_against_that_language_alone(documents):
    documents.selection["minEdgesPerKind"] |= {"go/imports": 4, "go/calls": 7}
    checked = documents.check(strict=True)
    rows = {each.kind: (each.bar, each.best, each.supplier) for each in checked.kinds}
    assert (checked.ok, checked.checked_kinds) == (True, 2)
    assert (rows["go/imports"], rows["go/calls"]) == ((4, 4, "a/go"), (7, 100, "a/go"))
    assert documents.grid().kinds == ("calls", "imports")

    documents.counts("a/go")["imports"] = 3
    (failure,) = documents.check().failures
    assert failure.code == "below-threshold"
    assert "go/imports: the best locked count is 3 (a/go), under the bar of 4" in failure.message


def test_select_locks_a_corpus_that_reaches_it(documents):
    documents.selection["minEdgesPerKind"]["python/calls"] = 60
    assert repos(documents.select().locked_set) == ["a/go", "c/spare"]


def test_a_kind_with_a_slash_in_its_name_is_still_that_kind():
    documents = sound()
    documents.policy = documents.policy._replace(kinds=None)
    documents.counts("b/py")["go/calls"] = 2
    documents.selection["minEdgesPerKind"]["go/calls"] = 2
    assert {each.kind: each.supplier for each in documents.check().kinds}["go/calls"] == "b/py"


def test_the_patch_keeps_it_and_lowers_it_only_on_purpose(project):
    documents = sound()
    documents.selection["minEdgesPerKind"] |= {"go/calls": 7, "go/imports": 9}
    documents.save(project).run("select", expect=1)
    project.apply_selection("--lower", "go/imports", "--reason", "Meant.")
    stated = project.read("selection.json")["minEdgesPerKind"]
    assert (stated["go/calls"], stated["go/imports"]) == (7, 2)
    project.run("audit", "guard", expect=0)
