"""`bless` and `diff`, as a user runs them."""

import gc
import os
import re
import shutil

import pytest

import corpora
from corpora.cache.layout import results_dir
from tests.support.baselines import Linter, at, printing
from tests.support.workspaces import run_process

NOTHING = {"added": 0, "removed": 0, "changed": 0}


def test_a_blessed_tool_passes_until_a_finding_moves(lint):
    lint.says(at(2, message="unused x"), at(1), at(1, "K2"))
    assert "git add corpora/baselines/lint" in lint.bless().out
    assert lint.baseline().read_text("utf-8").splitlines()[-9:] == [
        *("reason: Checked", "exit code: 0", "files read: 1", "read: a.py", ""),
        *("a.py:1:1\tK1\tm", "a.py:1:1\tK2\tm", "a.py:2:1\tK1\tunused x"),
        "end, findings: 3",
    ]
    assert lint.run("diff", expect=0).out.endswith("lint: 1 of 1 compared; no differences\n")

    lint.says(at(1), at(1), at(2, message="x is unused"), at(3, "K3"))
    blessed = lint.baseline().read_bytes()
    assert (
        re.sub(r"\bg[0-9a-f]{8}\b", "ID", lint.run("diff", expect=1).out)
        == """\
ID K1, 1 added: m
  + acme/one a.py:1:1
      | import os
ID K1, 1 changed: in the message, adds "x is", drops "x"
  ~ acme/one a.py:2:1
      | x = 1
      was: unused x
      now: x is unused
ID K2, 1 removed: m
  - acme/one a.py:1:1
      | import os
ID K3, 1 added: m
  + acme/one a.py:3:1
      | y = 2

Kind  Added  Removed  Changed
K1        1        0        1
K2        0        1        0
K3        1        0        0

Corpus    Before  After  Added  Removed  Changed
acme/one       3      4      2        1        1

To record a verdict: corpora judge ID --as right|wrong --reason "..."
Files read: 1 by the old side, 1 by the new side.
lint: 1 of 1 compared; 2 added, 1 removed, 1 changed
To accept the findings as they are now:
  corpora bless acme/one --measurer lint --reason "..."
"""
    )
    report = lint.run("diff", "--json", expect=1).json
    totals = {"added": 2, "removed": 1, "changed": 1}
    assert [report[key] for key in ("ok", "totals", "compared", "expected")] == [
        False,
        totals,
        1,
        1,
    ]
    assert report["changes"][2].pop("site")["shape"] == "identifier in assignment"
    assert report["changes"][2] == {
        "outcome": None,
        "id": "1f37dd88f5a8",
        "type": "finding",
        "status": "changed",
        "repo": "acme/one",
        "path": "a.py",
        "line": 2,
        "column": 1,
        "kind": "K1",
        "url": f"https://github.com/acme/one/blob/{lint.keys['acme/one'][-40:]}/a.py#L2",
        "source": "x = 1",
        "old": {"message": "unused x", "value": None, "detail": ""},
        "new": {"message": "x is unused", "value": None, "detail": ""},
    }
    assert lint.baseline().read_bytes() == blessed
    (stored,) = lint.bless("--json").json["corpora"]
    assert (stored["outcome"], stored["findings"], stored["totals"]) == ("updated", 4, totals)
    lint.run("diff", expect=0)


@pytest.mark.parametrize("reason", ["", " \n", "..."])
def test_a_blank_reason_is_refused(lint, reason):
    lint.says(at(1))
    assert "--reason is blank" in lint.run("bless", "--reason", reason, expect=2).err
    assert not lint.baseline().exists()


def test_blessing_the_same_findings_leaves_the_file_alone(lint):
    lint.configure("tolerance = 0.5")
    lint.says(at(1, value=1), at(2))
    lint.bless()
    saved = b"\xef\xbb\xbf" + lint.baseline().read_bytes().replace(b"\n", b"\r\n")
    lint.baseline().write_bytes(saved)
    lint.says(at(2), at(1, value=1.5))
    assert "1 value moved within the tolerance" in lint.run("diff", expect=0).out
    assert "Nothing to bless" in lint.run("bless", "--reason", "Again", expect=0).out
    assert lint.baseline().read_bytes() == saved
    lint.says(at(2), at(1, value=1.75))
    shifted = lint.run("diff", expect=1).out
    assert ["K1", "python", "1", "0", "+0.75", "+0.75"] in map(str.split, shifted.splitlines())


@pytest.mark.parametrize(
    "bound", ["absolute = -1", "absolute = inf", "relative = 5", "relative = nan"]
)
def test_a_tolerance_that_means_nothing_is_refused(lint, bound):
    lint.configure(f"tolerance = {{ {bound} }}")
    assert "corpora.toml:8: measurers.lint.tolerance" in lint.run("diff", expect=2).err


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("echo '[]'; exit 7", "tool-failed"),
        ("echo '[]'; exit 1", "tool-failed"),
        ("echo '[]'; kill -9 $$", "tool-failed"),
        ("echo '[{'", "tool-failed"),
        ("echo '[]'; sleep 600", "tool-timeout"),
    ],
)
def test_a_failed_run_is_neither_removals_nor_a_baseline(lint, script, code):
    lint.says(at(1))
    lint.bless()
    blessed = lint.baseline().read_bytes()
    lint.configure("timeout = 0.2" if code == "tool-timeout" else "")
    lint.does(script)
    report = lint.run("diff", "--json", "--exit-zero", expect=3).json
    assert (report["totals"], report["compared"], report["ok"]) == (NOTHING, 0, False)
    assert [each["code"] for each in report["failures"]] == [code]
    assert "Blessed 0 of 1" in lint.bless(expect=3).out
    assert lint.baseline().read_bytes() == blessed


def test_a_crash_stands_at_the_top_and_the_others_are_still_compared(three, monkeypatch):
    three.says(at(1))
    three.bless()
    three.does("echo boom >&2; exit 9", "Zed/two")
    assert "2 of 3 compared; no differences in those" in three.run("diff", expect=3).out
    three.says(repo="acme/one")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    ran = three.run("diff", expect=3)
    assert ran.out.startswith("Not compared: 1 of 3\nZed/two [tool-failed] ./tool ended with exit")
    assert "2 of 3 compared; 0 added, 1 removed, 0 changed" in ran.out
    assert "corpora bless acme/one --measurer" in ran.out
    assert "Log: " in ran.out
    assert "::error file=manifest.json,line=11," in ran.err
    ran = three.run("diff", "--format", "markdown", expect=3)
    assert ran.out.index("2 of 3 compared") < ran.out.index("boom") < ran.out.index("| Kind |")
    assert ("Log: " in ran.out, "Log: " in ran.err) == (False, True)
    assert [each["repo"] for each in three.bless("--json", expect=3).json["corpora"]] == [
        "acme/one",
        "acme/three",
    ]


def test_a_missing_baseline_is_no_pass_even_for_a_tool_that_finds_nothing(lint):
    lint.says()
    ran = lint.run("diff", "--exit-zero", expect=2)
    assert "acme/one [no-baseline]" in ran.out
    assert "lint: 0 of 1 compared\n" in ran.out
    assert "corpora bless acme/one" in lint.run("diff", "--format", "markdown", expect=2).out
    lint.bless()
    lint.run("diff", expect=0)


def test_a_baseline_from_another_pin_is_not_comparable(lint):
    lint.says(at(1))
    lint.bless()
    key = lint.project.pin("acme/one", {"b.py": ""})
    report = lint.run("diff", "--json", "--exit-zero", expect=1).json
    assert (report["compared"], report["failures"][0]["code"]) == (0, "not-comparable")
    (stored,) = lint.bless("--json").json["corpora"]
    assert (stored["outcome"], stored["totals"]) == ("updated", None)
    assert f"pin: {key}\n" in lint.baseline().read_text("utf-8")
    lint.run("diff", expect=0)


def test_a_changed_definition_is_diffed_and_named(lint):
    lint.says(at(1))
    lint.configure('env = { A = "1" }')
    lint.bless()
    lint.configure('env = { A = "1" }\ntimeout = 99')
    assert "definition" not in lint.run("diff", expect=0).out
    lint.configure('[corpus."acme/one"]\nexclude = ["docs/**"]')
    headline = "1 of 1 compared; no differences; definition changed (env, exclude)"
    assert headline in lint.run("diff", expect=0).out
    assert headline in lint.run("diff", "--format", "markdown", expect=0).out
    lint.says()
    assert "1 removed, 0 changed; definition changed" in lint.run("diff", expect=1).out
    lint.says(at(1))
    lint.bless()
    assert "definition" not in lint.run("diff", expect=0).out


@pytest.mark.parametrize(("kept", "line"), [(0, 1), (-17, 12)])
def test_a_damaged_baseline_is_an_error_that_blessing_cures(lint, monkeypatch, kept, line):
    lint.says(at(1))
    lint.bless()
    whole = lint.baseline().read_bytes()
    lint.baseline().write_bytes(whole[:kept])
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    ran = lint.run("-C", "corpora", "diff", "--exit-zero", expect=2)
    assert f"corpora/baselines/lint/acme+one.txt:{line}: the file is" in ran.out
    assert "bless this corpus again" in ran.out
    assert f"acme+one.txt,line={line}," in ran.err
    lint.bless()
    assert lint.baseline().read_bytes() == whole


def test_a_newer_baseline_is_neither_read_nor_replaced(lint):
    lint.says(at(1))
    lint.project.write(lint.baseline(), "corpora baseline, version 4\n")
    for ran in (lint.run("diff", expect=2), lint.bless(expect=2)):
        assert "upgrade corpora" in ran.text
        assert "again" not in ran.text
    assert lint.baseline().read_bytes() == b"corpora baseline, version 4\n"


def test_the_order_of_a_baselines_lines_makes_no_difference(lint):
    lint.says(at(1), at(2))
    lint.bless()
    *header, first, second, end = lint.baseline().read_bytes().splitlines(keepends=True)
    lint.baseline().write_bytes(b"".join([*header, second, first, end]))
    lint.run("diff", expect=0)
    assert "Nothing to bless" in lint.bless().out


def test_the_machine_and_what_is_ignored_make_no_difference(lint, tmp_path):
    lint.configure("ignore = ['pid \\d+']")
    finding = '{"path": "%s/a.py", "line": 1, "kind": "K", "message": "%s %s %s pid %s"}'
    lint.does(f"""printf '[{finding}]' "$PWD" "$PWD/a.py" "$TMPDIR" "$0" $$""")
    lint.bless()
    moved = shutil.copytree(lint.project.root, tmp_path / "moved")
    result = corpora.diff(root=moved, cache_dir=tmp_path / "another cache")
    assert (result.exit_code, result.corpora[0].new_findings) == (0, 1)


def test_a_pattern_that_is_added_to_ignore_masks_the_baseline_too(lint):
    lint.configure("ignore = ['red']")
    lint.says(at(1, message="red after 12 ms"), at(2, message="old 1 ms"))
    lint.bless()
    lint.configure("ignore = ['red', '\\d+ ms']")
    lint.says(at(1, message="red after 7 ms"), at(2, message="new 2 ms"))
    assert "0 removed, 1 changed; definition changed (ignore)" in lint.run("diff", expect=1).out
    (blessed,) = corpora.bless(reason="Reworded", root=lint.project.root).corpora
    assert blessed.totals == (0, 0, 1)


def test_odd_names_are_the_same_in_any_locale(project):
    names = ["café.py", "new\nline\t.py", os.fsdecode(b"latin\xe9.py")]
    project.pin("acme/odd", dict.fromkeys(names, "f()\n"))
    project.run("bless", "--reason", "Vérifié", expect=0)
    text = (project.root / "corpora/baselines/graph/acme+odd.txt").read_text("utf-8")
    paths = [line.partition(":0:0\t")[0] for line in text.splitlines()[-4:-1]]
    assert paths == ["café.py", "latin\\udce9.py", "new\\nline\\t.py"]
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    run_process("diff", "--jobs", "1", env=os.environ | ascii_only, expect=0)


def test_repeating_lists_flaky_findings_apart(lint):
    lint.says(at(1), at(2, "FLAKY"))
    lint.bless()
    lint.alternates([at(1), at(2, "FLAKY")], [at(1)], [at(1)])
    ran = lint.run("diff", "--repeat", "3", expect=0)
    assert "? acme/one a.py:2:1 FLAKY in 1 of 3 new runs" in ran.out
    assert "no differences; 1 flaky" in ran.out
    lint.alternates([at(2, "FLAKY")], [], [])
    report = lint.run("diff", "--repeat", "3", "--json", expect=1).json
    assert [each["kind"] for each in report["changes"]] == ["K1"]
    assert [(each["kind"], each["runs"], each["source"]) for each in report["flaky"]] == [
        ("FLAKY", 1, "x = 1")
    ]
    comment = lint.run("diff", "--repeat", "3", "--format", "markdown", expect=1).out
    assert "| 1 of 3 new runs | `FLAKY` |" in comment
    assert "--repeat is 0" in lint.run("diff", "--repeat", "0", expect=2).err


def test_timings_are_shown_only_on_request(lint):
    lint.says(at(1))
    lint.bless()
    assert "(s)" not in lint.run("diff", expect=0).out
    assert "seconds" not in lint.run("diff", "--json", expect=0).out
    assert "Changed  New (s)" in lint.run("diff", "--timings", expect=0).out
    assert "| New (s) |" in lint.run("diff", "--timings", "--format", "markdown", expect=0).out
    assert [*lint.run("diff", "--timings", "--json").json["corpora"][0]["seconds"]] == ["new"]


def test_an_indexers_counts_shift_by_language(lint):
    def counts(go):
        by_language = f'{{"go": {{"calls": {go}}}, "java": {{"calls": 5}}}}'
        lint.does(
            f"""echo '{{"edgesByKind": {{"calls": {go + 5}}}, "filesByLanguage": {{}},
            "edgesByLanguage": {by_language}}}'"""
        )

    lint.configure('[measurers.index]\ncommand = ["./tool", "{repo}"]\nformat = "status"')
    counts(10)
    lint.bless("--measurer", "index")
    counts(7)
    assert lint.run("diff", "--measurer", "index", "--json", expect=1).json["shifts"] == [
        {"kind": "calls", "language": "go", "up": 0, "down": 1, "net": -3, "largest": -3}
    ]


def test_blessing_tells_of_baselines_that_have_lost_their_corpus(project):
    lint = Linter(project, ("acme/one", "acme/two"))
    lint.says()
    assert "safe to delete" not in lint.bless().out
    assert lint.bless("acme/one", "--json").json["orphans"] == []
    project.write("manifest.json", {"corpora": project.read("manifest.json")["corpora"][:1]})
    assert "safe to delete: corpora/baselines/lint/acme+two.txt" in lint.bless().out
    assert lint.baseline("acme/two").exists()


def test_a_tools_warnings_reach_the_user(lint):
    lint.configure('[corpus."acme/one"]\nargs = ["-x"]')
    lint.says()
    for ran in (lint.bless(), lint.run("diff", expect=0)):
        assert ran.err.count('warning: acme/one: its "args" were not used') == 1


def test_repeated_runs_are_never_answered_from_the_cache(project):
    project.pin("acme/one", {"a.py": "f()\n"})
    project.run("compare", "graph", "graph", "--repeat", "2", "--jobs", "1", expect=0)
    assert not any(results_dir(project.cache).glob("*.pack"))
    project.run("compare", "graph", "graph", "--jobs", "1", expect=0)
    assert results_dir(project.cache).exists()


def test_a_tree_that_is_gone_costs_the_source_lines_and_not_the_verdict(lint):
    lint.configure("sandbox = false")
    lint.says()
    lint.bless()
    tree = lint.run("path", "acme/one", expect=0).out.strip()
    lint.does(f"{printing([at(1)])}mv '{tree}' '{lint.project.root}/taken'")
    thresholds = gc.get_threshold()
    ran = lint.run("diff", "--offline", "--json", expect=1)
    assert "acme/one is shown without source lines" in ran.err
    assert ["source" in each for each in ran.json["changes"]] == [False]
    assert gc.get_threshold() == thresholds
