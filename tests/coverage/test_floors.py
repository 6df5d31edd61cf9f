"""The floor that the ledger keeps for each passing cell."""

import pytest

from corpora.coverage.ledger import floor_for
from tests.support.documents import CONFIGURATION, sound

LEDGER = "corpora/ledger.json"


@pytest.fixture
def documents(project):
    """Python reaches the bar for imports alone, so only its floor guards Go's count."""
    documents = sound()
    documents.counts("a/go")["imports"] = 19
    documents.save(project).run("gaps", "--write", expect=0)
    return documents


def count_imports(project, documents, count):
    documents.counts("a/go")["imports"] = count
    return documents.save(project)


def floor(project):
    return project.read(LEDGER)["floors"]["go"]["imports"]


def test_a_floor_is_between_a_third_and_a_half_and_changes_seldom():
    assert [floor_for(count) for count in (1, 2, 3, 7, 19, 567)] == [1, 1, 1, 3, 8, 256]
    assert all(count / 3 < floor_for(count) <= count / 2 for count in range(4, 5000))
    assert len({floor_for(count) for count in range(512, 1024)}) == 2


def test_a_fall_under_the_floor_fails_until_it_has_a_reason(project, documents):
    count_imports(project, documents, 8).run("gaps", "--check", expect=0)
    project.run("gaps", "--write", "--reason", "Nothing is lost.", expect=0)
    assert (floor(project), "accepted" in project.read(LEDGER)) == (8, False)

    count_imports(project, documents, 7)
    (failure,) = project.run("check", "--json", expect=1).json["failures"]
    assert failure["message"].startswith("go/imports counts 7, under its floor of 8.")
    project.run("gaps", "--write", expect=1)
    project.run("gaps", "--write", "--reason", " ", expect=2)
    assert floor(project) == 8
    project.run("gaps", "--write", "--reason", "Go has fewer.", expect=0)
    project.run("check", expect=0)
    project.run("gaps", "--write", expect=0)
    assert floor(project) == 3
    assert project.read(LEDGER)["accepted"] == [
        {"reason": "Go has fewer.", "cells": ["go/imports"]}
    ]


def test_a_floor_rises_with_its_count(project, documents):
    count_imports(project, documents, 24).run("gaps", "--check", expect=1)
    project.run("gaps", "--write", expect=0)
    assert floor(project) == 12


def test_a_ledger_without_floors_is_current_and_gains_them_when_written(project, documents):
    project.write(LEDGER, {k: v for k, v in project.read(LEDGER).items() if k != "floors"})
    project.run("gaps", "--check", expect=0)
    project.run("check", expect=0)
    project.run("gaps", "--write", expect=0)
    assert floor(project) == 8


def test_there_are_no_floors_where_any_count_is_enough(project, documents):
    count_imports(project, documents, 1).configure(f'threshold = "any"\n{CONFIGURATION}')
    project.run("check", expect=0)
    project.run("gaps", "--write", expect=0)
    assert "floors" not in project.read(LEDGER)


def test_the_audit_proves_that_a_floor_can_fail(project, documents):
    results = project.run("audit", "guard", "--json", expect=0).json["results"]
    assert {each["name"]: each["outcome"] for each in results}["one-under-its-floor"] == "killed"
