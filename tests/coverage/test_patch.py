"""`select --patch`, applied by real git."""

import io
import json
import os
import shlex
import subprocess
from contextlib import chdir

import pytest

import corpora
from corpora.reports.screen import Screen
from corpora.reports.selecting import show_patch
from tests.support.documents import Documents, key, repos, sound
from tests.support.repos import git
from tests.support.workspaces import Project, run

BOTH = {"calls": 50, "imports": 10}


def astray():
    """The spare corpus is locked in place of the cheaper one."""
    documents = sound().lock("a/go", "c/spare")
    facts = "At 0123456789ab it has 20 tracked files and meets 1 of 2 bars."
    documents.selection["rejected"][0]["reason"] = f"{facts} The locked set meets those without it."
    return documents


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def follow(folder, *before):
    """Apply the patch with the very command that `select` prints, and give that command."""
    with chdir(folder):
        ran = run(*before, "select", "--patch", expect=0)
    (pipeline,) = (line for line in ran.err.splitlines() if " | git" in line)
    command = shlex.split(pipeline.partition(" | ")[2])
    git(folder, *command[1:], stdin=ran.stdout)
    return " ".join(command)


def test_it_creates_the_selection_and_select_itself_writes_nothing(project):
    documents = sound().lock()
    documents.selection = None
    documents.add("d/unmeasured", None)
    before = files(documents.save(project).root)
    assert "not measured, so left out: d/unmeasured" in project.run("select", expect=0).err
    project.run("select", "--patch", expect=0)
    assert files(project.root) == before
    project.apply_selection()
    selection = project.read("selection.json")
    assert (selection["minEdgesPerKind"], repos(selection["lockedSet"])) == (BOTH, ["a/go", "b/py"])
    (rejection,) = selection["rejected"]
    assert rejection["repo"] == "c/spare"
    assert "500 tracked files and meets 2 of 2 bars" in rejection["reason"]
    project.run("check", "--strict", expect=0)


def test_it_keeps_what_people_wrote_and_takes_a_newly_locked_repo_out_of_rejected(project):
    documents = astray()
    documents.add("d/old", {"calls": 1})
    documents.manifest["note"] = documents.entry("b/py")["note"] = "Zoë's \u2028 choice"
    documents.selection |= {
        "minEdgesPerKind": {"imports": 3, "calls": 70},
        "rejected": [{"reason": "Dull.", "repo": "d/old"}, {"repo": "b/py", "reason": "No."}],
        "waivers": {"go/calls": "Why."},
    }
    documents.selection = dict(reversed(documents.selection.items()))
    documents.save(project).apply_selection()
    selection = project.read("selection.json")
    assert list(selection) == list(documents.selection)
    assert list(selection["minEdgesPerKind"].items()) == [("imports", 10), ("calls", 70)]
    assert [each["repo"] for each in selection["rejected"]] == ["d/old", "c/spare"]
    assert list(selection["rejected"][0].items()) == [("reason", "Dull."), ("repo", "d/old")]
    for name in ("waivers", "thresholdRationale"):
        assert selection[name] == documents.selection[name]
    documents.entry("b/py")["note"] += " Once rejected: No."
    assert project.read("manifest.json") == documents.lock("a/go", "b/py").manifest


LAYOUTS = {
    "crlf": lambda data: (json.dumps(data, indent=2) + "\n").replace("\n", "\r\n"),
    "bom": lambda data: "\ufeff" + json.dumps(data, indent=2) + "\n",
    "tabs": lambda data: json.dumps(data, indent="\t") + "\n",
    "no final newline": lambda data: json.dumps(data, indent=4),
    "one line": lambda data: "\ufeff" + json.dumps(data),
    "cr": lambda data: json.dumps(data, indent=2).replace("\n", "\r"),
}


@pytest.mark.parametrize("in_repository", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_keeps_its_layout(project, layout, in_repository):
    documents, saved = astray(), LAYOUTS[layout]
    documents.save(project)
    if in_repository:
        git(project.root, "init", "-q")
    project.write("manifest.json", saved(documents.manifest))
    project.write("selection.json", saved(documents.selection))
    project.apply_selection()
    after = files(project.root)
    assert after["manifest.json"] == saved(sound().manifest).encode()
    assert after["selection.json"] == saved(json.loads(after["selection.json"])).encode()
    project.run("check", "--strict", expect=0)
    project.apply_selection()
    assert files(project.root) == after


def test_it_applies_where_git_converts_line_ends_and_is_strict_about_white_space(project):
    documents = astray()
    documents.save(project)
    git(project.root, "init", "-q")
    git(project.root, "config", "core.autocrlf", "true")
    git(project.root, "config", "apply.whitespace", "error")
    for name in ("manifest", "selection"):
        project.write(f"{name}.json", LAYOUTS["crlf"](getattr(documents, name)))
    for _ in range(2):
        project.apply_selection()
        assert files(project.root)["manifest.json"] == LAYOUTS["crlf"](sound().manifest).encode()


def test_on_a_terminal_the_patch_is_inert(project, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    documents = astray()
    documents.entry("b/py")["note"] = "\x9b31m"
    text = json.dumps(documents.manifest, indent=2, ensure_ascii=False)
    documents.save(project).write("manifest.json", text)
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    show_patch(corpora.select(patch=True), Screen(terminal))
    assert '+      "locked": true,\n       "note": "\\x9b31m"' in terminal.getvalue()


def test_with_nothing_to_change_the_pipeline_still_succeeds(project):
    before = files(sound().save(project).root)
    assert "nothing to change" in project.run("select", "--patch").err
    assert project.run("select", "--json").json["changed"] is False
    project.apply_selection()
    assert files(project.root) == before


def test_utf16_is_refused_only_where_it_would_have_to_change(project):
    documents = sound().state(BOTH | {"calls": 1})
    documents.save(project).write("manifest.json", json.dumps(documents.manifest).encode("utf-16"))
    project.apply_selection()
    project.run("check", "--strict", expect=0)
    project.write("manifest.json", json.dumps(astray().manifest).encode("utf-16"))
    refusal = project.run("select", "--patch", expect=2)
    assert "manifest.json: is UTF-16, which `git apply` cannot patch" in refusal.err
    assert refusal.stdout == b""
    project.run("select", expect=0)


@pytest.mark.parametrize("in_repository", [False, True])
@pytest.mark.parametrize(
    ("root", "documents", "start", "command"),
    [
        ("tool", ".", "tool", "git apply"),
        ("a", "corpora", "a", "git apply"),
        ("my tool", "corpora", "my tool/corpora", "git apply"),
        ("tool", "corpora", "tool/src/deep", "git -C ../.. apply"),
        ("corpora", "corpora", "corpora", "git apply -p1"),
    ],
)
def test_it_applies_from_a_subfolder(project, root, documents, start, command, in_repository):
    if in_repository:
        git(project.root, "init", "-q")
    inner = astray().save(Project(project.root / root, None, None), documents)
    (project.root / start).mkdir(parents=True, exist_ok=True)
    assert follow(project.root / start) == command
    inner.run("check", "--strict", expect=0)


def test_the_printed_command_follows_dash_c(project):
    inner = astray().save(Project(project.root / "tool", None, None))
    assert follow(project.root, "-C", "tool") == "git -C tool apply"
    inner.run("check", "--strict", expect=0)


def test_a_linked_document_is_patched_where_it_lies(project):
    astray().save(project)
    (project.root / "my policy").mkdir()
    os.rename("selection.json", "my policy/real.json")
    os.symlink("my policy/real.json", "selection.json")
    project.apply_selection()
    assert os.path.islink("selection.json")
    project.run("check", "--strict", expect=0)


def test_in_the_wrong_folder_git_refuses_rather_than_making_a_stray_selection(project):
    documents = sound()
    documents.selection = None
    patch = documents.save(project).run("select", "--patch").stdout
    (elsewhere := project.root / "src").mkdir()
    applied = subprocess.run(["git", "apply"], input=patch, cwd=elsewhere, capture_output=True)
    assert (applied.returncode, files(elsewhere)) == (1, {})


def test_a_threshold_falls_only_by_lower_whose_reason_joins_the_rationale(project):
    sound().state({"calls": 101, "imports": 15}).save(project)
    refusal = project.run("select", "--patch", expect=1)
    assert (refusal.stdout, "--lower calls" in refusal.err) == (b"", True)
    for _ in range(2):
        project.apply_selection("--lower", "c*", "--reason", "Macros are skipped now.")
    selection = project.read("selection.json")
    assert selection["minEdgesPerKind"] == {"calls": 50, "imports": 15}
    assert selection["thresholdRationale"] == (
        "Half of the best. Lowered calls from 101 to 50: Macros are skipped now."
    )
    project.run("check", "--strict", expect=0)


def test_a_kind_that_is_no_longer_declared_keeps_its_threshold_until_it_is_lowered(project):
    sound().state(BOTH | {"retired": 1, "never": 0}).save(project)
    assert "`check` will still fail [unknown-kind]" in project.run("select", expect=0).err
    project.apply_selection()
    assert project.read("selection.json")["minEdgesPerKind"] == BOTH | {"retired": 1}
    project.apply_selection("--lower", "retired", "--reason", "Gone.")
    assert project.read("selection.json")["minEdgesPerKind"] == BOTH


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--lower", "calls"], "--lower needs --reason"),
        (["--lower", "calls", "--reason", " "], "--lower needs --reason"),
        (["--reason", "Why."], "--reason goes with --lower"),
        (["--lower", "cals", "--reason", "Why."], 'names no kind. Did you mean "calls"?'),
    ],
)
def test_lower_is_used_on_purpose(project, arguments, words):
    assert words in sound().save(project).run("select", *arguments, expect=2).err


def test_it_warns_when_an_old_count_stands_in_for_one_that_fell(project):
    documents = sound()
    assert "warning" not in documents.save(project).run("select").err
    documents.counts("b/py")["imports"] = 0
    warning = documents.save(project).run("select", expect=0).err
    assert "fell under the stated threshold of imports" in warning
    assert "`corpora measure --all` first" in warning


RULES = [f"R{n:03}" for n in range(600)]
LINTER = """
measurer = "lint"
threshold = "any"
languages = "auto"
[measurers.lint]
command = ["lint"]
format = "text"
kinds-command = ["lint", "--rules"]
"""


def linted():
    """Of 600 rules 500 fire: 400 in each of two corpora, and the rest ten by ten."""
    documents = Documents.empty()
    documents.observations["kinds"] = RULES
    fired = {"a/large": RULES[:400], "b/twin": RULES[:400]}
    fired |= {f"c/niche{n}": RULES[400 + 10 * n : 410 + 10 * n] for n in range(10)}
    for repo, rules in fired.items():
        documents.add(repo, dict.fromkeys(RULES, 0) | dict.fromkeys(rules, 7))
    return documents


def test_hundreds_of_kinds_with_a_limit(project):
    linted().save(project, configuration=LINTER)
    assert len(project.run("select", "--json").json["lockedSet"]) == 11
    project.apply_selection("--max", "3")
    selection = project.read("selection.json")
    assert repos(selection["lockedSet"]) == ["a/large", "c/niche0", "c/niche1"]
    assert selection["deferredKinds"] == RULES[420:500]
    assert "is deferred" in selection["rejected"][-1]["reason"]
    checked = project.run("check", expect=0).out
    assert "600 kinds: 500 at their bar, 100 with no evidence" in checked
    assert "80 kinds deferred" in checked
    assert "underived-set" not in checked
    for shown in (checked, project.run("gaps", expect=0).out, project.run("select").out):
        assert len(shown.splitlines()) < 70
    listed = project.run("gaps", "--full", expect=0).out
    assert f"100 kinds: {', '.join(RULES[500:])}" in listed
    assert "R420 (deferred)" in listed
    assert project.run("select", "--json").json["changed"] is False
    project.apply_selection("--max", "50")
    assert project.read("selection.json")["deferredKinds"] == []


@pytest.mark.parametrize("rule", ["R007", "R499"], ids=["locked", "deferred"])
def test_a_rule_that_stops_firing_stays_red_whatever_select_does(project, rule):
    documents = linted()
    documents.save(project, configuration=LINTER).apply_selection("--max", "3")
    for observation in documents.observations["observations"].values():
        observation["status"]["edgesByKind"][rule] = 0
    project.write("observations.json", documents.observations)
    (failure,) = project.run("check", "--json", expect=1).json["failures"]
    assert (failure["code"], failure["message"][:4]) == ("below-threshold", rule)
    for limit in ([], ["--max", "3"]):
        assert project.run("select", "--patch", *limit, expect=1).stdout == b""


def test_a_bumped_pin_replaces_its_key(project):
    documents = sound()
    documents.selection["lockedSet"] = [key("b/py"), "a/go@" + "0" * 40]
    documents.save(project).apply_selection()
    assert project.read("selection.json")["lockedSet"] == [key("b/py"), key("a/go")]
