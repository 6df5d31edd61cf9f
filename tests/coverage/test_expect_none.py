"""With `expect = "none"`, the files that were read are the evidence."""

import pytest

from corpora.tool import reads
from tests.coverage.steps import audited, failures, marks, settle, table, verdicts

PARSER = marks("BAD", "failed", "*")[2]


def configure(project, more="", names='"parser"'):
    parser = table("parser", ["sh", "{root}/parser"], f'expect = "none"\n{more}')
    project.configure(f"measurer = {names}\n{parser}{table('lint', marks('BAD', 'L1', '*'))}")


@pytest.fixture
def parser(project):
    project.pin("a/few", {"a.py": "x\n"}, locked=False)
    project.pin("b/many", {f"{n}.py": "BAD\n" for n in range(6)}, locked=False)
    project.pin("c/go", {"a.go": "x\n"}, locked=False, language="go")
    project.write("parser", PARSER)
    configure(project)
    return project


def test_fixing_the_last_failure_is_green(parser):
    kinds = settle(parser)["kinds"]
    assert {kind: (each["threshold"], each["repo"]) for kind, each in kinds.items()} == {
        "read:go": (1, "c/go"),
        "read:python": (3, "b/many"),
    }
    parser.write("parser", "cat *.* > /dev/null")
    parser.run("measure", expect=0)
    parser.run("check", "--strict", expect=0)
    assert verdicts(parser) == {"go/read:go": "pass", "python/read:python": "pass"}
    assert "The guard passes on 2 kinds" in parser.run("report", "--out", "-", expect=0).out


def test_reading_fewer_files_is_not(parser):
    settle(parser)
    parser.write("parser", "cat a.* 0.py > /dev/null 2>&1; true")
    parser.run("measure", expect=0)
    ((code, message),) = failures(parser)
    assert code == "below-threshold"
    assert message.startswith("read:python: the best locked count is 1")


def test_unknown_reads_are_no_evidence(parser, monkeypatch):
    settle(parser)
    monkeypatch.setattr(reads, "keeps_access_times", lambda _: False)
    assert "the only evidence" in parser.run("measure", "--check", expect=3).err
    configure(parser, 'unread = "ignore"')
    assert {"no-evidence", "missing-language"} <= {code for code, _ in failures(parser)}


def test_files_of_no_known_language_count_too(project):
    project.pin("a/odd", {"a.odd": "x\n"}, language="odd")
    project.write("parser", PARSER)
    configure(project, 'files = ["*.odd"]')
    assert list(settle(project)["kinds"]) == ["read:other"]
    assert verdicts(project) == {"any/read:other": "pass"}


@pytest.mark.parametrize("names", ['"parser"', '["parser", "lint"]'])
def test_the_audit_shows_that_it_can_fail(parser, names):
    configure(parser, names=names)
    settle(parser)
    outcomes = audited(parser)
    seeded = ("nothing-read", "reads-unknown", "one-under-the-bar", "cell-lost")
    assert {outcomes[name] for name in seeded} == {"killed"}
