"""`never` in selection.json, and candidates that the tool cannot read."""

import pytest

from corpora import NoQualifyingSubset
from tests.support.documents import repos, sound


@pytest.fixture
def documents():
    """c/spare has by far the most imports, so `select` wants it."""
    documents = sound()
    documents.counts("c/spare")["imports"] = 900
    assert "c/spare" in repos(documents.select().locked_set)
    return documents


def test_it_is_not_chosen_and_sets_no_bar(documents):
    documents.selection |= {"never": {"c/spare": "Generated code."}, "rejected": []}
    assert repos(documents.select().locked_set) == ["a/go", "b/py"]
    assert documents.check(strict=True).objections == ()


def test_a_locked_one_fails_the_guard_and_the_patch_unlocks_it(project, documents):
    documents.lock("a/go", "c/spare").selection["never"] = {"c/spare": "Generated code."}
    assert "c/spare is in never, but locked" in documents.save(project).run("check", expect=1).out
    project.apply_selection()
    selection = project.read("selection.json")
    assert (selection["never"], selection["rejected"]) == ({"c/spare": "Generated code."}, [])
    project.run("check", "--strict", expect=0)


def test_a_misspelled_name_does_not_let_the_corpus_in(documents):
    documents.selection["never"] = {"c/Spare": "Generated code."}
    with pytest.raises(NoQualifyingSubset, match='Did you mean "c/spare"'):
        documents.select()
    assert "contradictory-selection" in [each.code for each in documents.check().failures]


def test_it_cannot_be_kept_too(project, documents):
    documents.selection |= {"never": {"a/go": "No."}, "keep": {"a/go": "Yes."}}
    assert "is in keep too" in documents.save(project).run("select", expect=2).err


def test_it_is_not_offered_to_close_a_gap(documents):
    documents.counts("b/py")["imports"] = 0
    assert list(documents.grid().keep) == ["c/spare"]
    documents.selection["never"] = {"c/spare": "Generated code."}
    assert documents.grid().keep == {}


def test_locking_what_a_person_rejected_is_told(project, documents):
    assert (
        'locks c/spare, which was rejected with "No."' in documents.save(project).run("select").err
    )


@pytest.fixture
def unread():
    """Under `languages = "auto"`, a TypeScript candidate of which the tool read no file."""
    documents = sound()
    documents.policy = documents.policy._replace(languages=None)
    documents.add("d/ts", {}, language="typescript")["status"]["filesRead"] = {"typescript": 0}
    return documents


def test_a_new_candidate_that_the_tool_cannot_read_takes_nothing_away(unread):
    checked = unread.check()
    assert (checked.ok, "`corpora remove d/ts`" in checked.warnings[0]) == (True, True)
    assert repos(unread.select().locked_set) == ["a/go", "b/py"]
    unread.observation("d/ts")["status"]["filesRead"] = {"typescript": 5}
    assert [each.code for each in unread.check().failures] == ["missing-language"]


def test_a_language_that_is_locked_or_was_asked_for_at_first_is_still_required(unread):
    (failure,) = unread.lock("a/go", "b/py", "d/ts").check().failures
    assert "If it is not for typescript, run `corpora remove d/ts`." in failure.message
    unread.lock().selection = None
    with pytest.raises(NoQualifyingSubset, match="corpora remove d/ts"):
        unread.select()
