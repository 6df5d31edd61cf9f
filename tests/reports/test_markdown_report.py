import re

import pytest
from markdown_it import MarkdownIt

from tests.support.documents import key, sound
from tests.support.workspaces import run

HOSTILE = "<script>alert(1)</script> | [x](javascript:y) **b** @team\n# h\n::error::z \x1b[2J `c`"


def hostile():
    documents = sound()
    documents.manifest["note"] = documents.entry("a/go")["note"] = HOSTILE
    documents.entry("c/spare")["language"] = HOSTILE
    documents.selection |= {
        "thresholdRationale": HOSTILE,
        "rejected": [{"repo": "c/spare", "reason": HOSTILE}],
        "keep": {"a/go": HOSTILE},
        "waivers": {"go/calls": HOSTILE, HOSTILE: "Names nothing, so the guard quotes it."},
    }
    return documents


def report():
    return run("report", "--out", "-", expect=0).out


def test_it_tells_the_whole_of_the_evidence(project):
    documents = sound()
    documents.counts("b/py")["calls"] = 0
    documents.save(project)
    text = report()
    assert "The guard passes on 2 kinds and 2 locked corpora." in text
    assert "Coverage is incomplete: 4 cells, 3 pass, 1 unknown." in text
    sha = key("a/go")[-40:]
    assert (
        f"| [a/go](https://github.com/a/go/tree/{sha}) | `{sha[:12]}` | MIT | 10 | calls |" in text
    )
    assert "| `calls` | 50 | 100 | +50 | a/go | pass |" in text
    assert "| python | python | 5 | b/py |" in text
    assert "| `calls` | \\~100 | **unknown** |" in text
    assert "| python | `calls` | unknown | Lock c/spare. |" in text
    assert '```json\n"keep": {\n  "c/spare": ' in text
    assert "Then run `corpora update --select`." in text
    assert "| 500 | 2 | rejected |" in text
    assert "- `c/spare`: No." in text


def test_a_failing_guard_is_not_reported_as_passing(project):
    documents = sound()
    documents.selection["minEdgesPerKind"]["calls"] = 101
    documents.save(project)
    text = report()
    assert "The guard fails, with 1 failure" in text
    assert "| `calls` | 101 | 100 | -1 | a/go | fail |" in text


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_it_works_before_a_selection_and_before_a_measurement(project, form):
    sound().save(project)
    for name in ("selection.json", "observations.json"):
        (project.root / name).unlink()
        assert "no selection yet" in run("report", "--format", form, "--out", "-", expect=0).out


def test_check_fails_when_the_committed_copy_is_stale(project):
    documents = sound()
    documents.save(project)
    path = project.root / "corpora/report.md"
    assert "does not exist" in run("report", "--check", expect=1).out
    run("report", expect=0)
    written = path.read_bytes().replace(b"\n", b"\r\n")
    path.write_bytes(written)
    run("report", "--check", expect=0)
    documents.counts("a/go")["calls"] += 1
    documents.save(project)
    assert run("report", "--check", "--json", expect=1).json["state"] == "stale"
    assert path.read_bytes() == written


def test_it_depends_on_no_machine_and_holds_no_token(project):
    sound().save(project, configuration='remote = "https://me:s3cret@example.org/{repo}.git"')
    text = report()
    assert "(https://example.org/a/go/tree/" in text
    assert not re.search(r"s3cret|file:|/tmp", text)


def test_commands_in_a_repair_are_code_and_the_rest_stays_text(project):
    documents = sound()
    documents.selection["syntheticKinds"] = ["<b> `corpora <i>` `x`"]
    documents.selection["lockedSet"].pop()
    documents.counts("a/go")["imports"] = 0
    documents.save(project)
    text = report()
    assert "Add it there, or run `corpora select --patch | git apply`.\n" in text
    assert "Pin one with `corpora add`, or waive it. |" in text
    assert r": &lt;b&gt; `corpora <i>` \`x\` is in syntheticKinds" in text


def test_stale_counts_are_told_even_before_a_selection(project):
    documents = sound()
    documents.selection = None
    documents.observation("a/go")["measurer"] = "another"
    documents.save(project)
    assert "Coverage is complete, on stale observations: 4 cells" in report()


@pytest.mark.parametrize(
    "name",
    [
        *("manifest.json", "selection.json", "observations.json"),
        *("corpora/ledger.json", "corpora/faults.toml", "pyproject.toml"),
    ],
)
def test_it_never_overwrites_a_document(project, name):
    sound().save(project)
    run("report", "--out", name, expect=2)
    run("check", expect=0)


def test_notes_and_reasons_stay_text(project):
    hostile().save(project)
    text = report()
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert html.count("&lt;script&gt;alert(1)&lt;/script&gt; | [x](javascript:y) **b**") >= 7
    assert (html.count("<h1>"), html.count("<strong>b"), html.count("<script")) == (1, 0, 0)
    assert not re.search(r"\x1b|^\s*::", text, re.M)
