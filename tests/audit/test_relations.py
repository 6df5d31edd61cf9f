"""`audit relations`: a sound stand-in passes, and each flaw is caught by its own relation."""

import itertools
import json
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path

import pytest

from corpora.cache.layout import results_dir
from corpora.model.audit import RELATIONS
from corpora.model.measurements import Finding, Measurement
from corpora.search.narrowing import narrow
from corpora.search.relations.experiments import EXPERIMENTS
from corpora.search.relations.verdicts import MOST_TRIES, audit
from corpora.system.folders import folder_tree
from tests.support.repos import write_files

SOURCES = {
    "app/cart.py": "x = 1\nprint(x)\nprint(2)\n",
    "app/empty.py": "y = 2\n",
    "app/tool.py": "#!/usr/bin/env python\nprint(3)\n",
    "app/view.py": "print(4)\n",
    "README.md": "Nothing.\n",
}
EVERY = dict.fromkeys(RELATIONS, ("*",))


def prints(tree, suffix=".py", pattern=rb"^(\xef\xbb\xbf)?print\(.*"):
    """A sound tool: one finding for each line that starts with a call of print."""
    return [
        Finding(file.path, number, 0, "print")
        for file in tree.files
        if file.regular and file.path.endswith(suffix)
        for number, line in enumerate((tree.root / file.path).read_bytes().split(b"\n"), 1)
        if re.search(pattern, line)
    ]


def verdicts(folder, tool, declared=EVERY, sources=SOURCES):
    def measure(tree):
        found = tool(tree)
        return Measurement(Counter(each.kind for each in found), {}, findings=found)

    write_files(folder, sources)
    return {each.name: each for each in audit(folder_tree(folder), "x", declared, measure)}


def having(outcome, found):
    return {name for name, verdict in found.items() if verdict.outcome == outcome}


def after_code(tree):
    def above(finding):
        return [b"x", *(tree.root / finding.path).read_bytes().split(b"\n")][finding.line - 1]

    return [each for each in prints(tree) if each.line < 3 or above(each).strip()]


def first_of_each_text(tree):
    return list({((tree.root / f.path).read_bytes(), f.line): f for f in prints(tree)}.values())


FLAWS = {
    "other-folder": lambda tree: [f._replace(message=tree.root.name) for f in prints(tree)],
    "creation-order": lambda tree: [
        f._replace(message=str(tree.files[0].path > tree.files[-1].path)) for f in prints(tree)
    ],
    "crlf": lambda tree: prints(tree, pattern=rb"^(\xef\xbb\xbf)?print\(\w\)$"),
    "bom": lambda tree: prints(tree, pattern=rb"^print\("),
    "comments": lambda tree: prints(tree, pattern=rb"print\("),
    "non-source-file": lambda tree: prints(tree, suffix=""),
    "shifted-lines": lambda tree: [f._replace(line=min(f.line, 3)) for f in prints(tree)],
    "rename": lambda tree: [f for f in prints(tree) if Path(f.path).stem in ("cart", "tool")],
    "double": first_of_each_text,
    "empty": lambda tree: prints(tree) if tree.files else [Finding("", 0, 0, "print")],
}


def test_every_relation_has_an_experiment():
    assert list(EXPERIMENTS) == list(RELATIONS)


def test_every_relation_holds_for_a_sound_tool(tmp_path):
    sources = SOURCES | {"app/link.py": Path("view.py"), "app/wide.py": "z = 1\n".encode("utf-16")}
    assert having("held", verdicts(tmp_path, prints, sources=sources)) == set(RELATIONS)
    assert (tmp_path / "app/cart.py").read_text(encoding="utf-8") == SOURCES["app/cart.py"]


@pytest.mark.parametrize("name", FLAWS)
def test_a_flaw_is_caught_by_its_own_relation_alone(tmp_path, name):
    assert having("violated", verdicts(tmp_path, FLAWS[name])) == {name}


@pytest.mark.parametrize(
    ("name", "tool"),
    [("blank-lines", after_code), ("add", lambda tree: prints(tree)[:3])],
    ids=["blank-lines", "add"],
)
def test_a_broader_flaw_is_caught_by_its_relation_among_others(tmp_path, name, tool):
    assert name in having("violated", verdicts(tmp_path, tool))


@pytest.mark.parametrize("folder", ["moved", "cobra"])
def test_the_other_folder_never_has_a_name_of_the_same_length(tmp_path, folder):
    found = verdicts(
        tmp_path / folder,
        lambda tree: [Finding("", 0, 0, "letter")] * len(tree.root.name),
        {"other-folder": ["*"]},
    )
    assert having("violated", found) == {"other-folder"}


def test_a_tool_that_varies_violates_rerun_and_proves_nothing_else(tmp_path):
    ticks = itertools.count(1)
    found = verdicts(tmp_path, lambda tree: [Finding("", 0, 0, "tick")] * next(ticks))
    assert having("violated", found) == {"rerun"}
    assert having("unknown", found) == set(RELATIONS) - {"rerun"}


@pytest.mark.parametrize("rerun", [{}, {"rerun": ["print"]}], ids=["undeclared", "other-kind"])
def test_varying_is_no_excuse_where_rerun_would_not_report_it(tmp_path, rerun):
    ticks = itertools.count(1)

    def tool(tree):
        return prints(tree) + [Finding("", 0, 0, "tick")] * next(ticks)

    assert having("violated", verdicts(tmp_path, tool, {"crlf": ["*"], **rerun})) == {"crlf"}


def test_a_tool_that_varies_only_now_and_then_violates_rerun(tmp_path):
    runs = itertools.count()
    found = verdicts(tmp_path, lambda tree: prints(tree)[next(runs) == 3 :], {"rerun": ["*"]})
    assert found["rerun"].outcome == "violated"


def test_a_violation_names_the_kind_and_both_values_and_is_narrowed(tmp_path):
    verdict = verdicts(tmp_path, FLAWS["comments"])["comments"]
    assert verdict.differences == (("print", "", "count", 4, 8),)
    assert verdict.witness == (("app/cart.py",), ("print", "", "count", 2, 4), True)


def test_a_violation_that_needs_two_files_is_narrowed_to_both(tmp_path):
    def tool(tree):
        names = {Path(file.path).name for file in tree.files}
        return FLAWS["comments"](tree) if "README.md" in names else prints(tree)

    assert len(files := verdicts(tmp_path, tool)["comments"].witness.files) == 2
    assert "README.md" in files


def test_errors_that_cancel_in_the_total_are_still_seen(tmp_path):
    def tool(tree):
        crlf = b"\r" in b"".join((tree.root / file.path).read_bytes() for file in tree.files)
        return [f._replace(path="app/view.py") if crlf else f for f in prints(tree)]

    (difference,) = verdicts(tmp_path, tool, {"crlf": ["*"]})["crlf"].differences
    assert difference == ("print", "app/cart.py", "count", 2, 0)


def test_a_value_is_compared_too(tmp_path):
    def sizes(tree):
        return [Finding(file.path, 0, 0, "size", value=file.size) for file in tree.files]

    found = verdicts(tmp_path, sizes)
    assert found["crlf"].differences == (("size", "app/cart.py", "value", 24, 27),)
    assert found["double"].outcome == "held"


def test_a_relation_with_nothing_to_work_on_is_unknown(tmp_path):
    assert having("unknown", verdicts(tmp_path / "a", lambda tree: [])) == set(RELATIONS)
    only_scripts = {"tool.py": SOURCES["app/tool.py"], "quiet.py": "x = 1\n"}
    found = verdicts(tmp_path / "b", prints, sources=only_scripts)
    assert having("unknown", found) == {"bom", "crlf", "add"}


def test_findings_without_a_line_say_nothing_of_shifted_lines(tmp_path):
    found = verdicts(tmp_path, lambda tree: [f._replace(line=0) for f in prints(tree)])
    assert having("unknown", found) == {"shifted-lines"}


def test_findings_about_a_whole_file_do_not_violate_shifted_lines(tmp_path):
    def whole_files(tree):
        return [Finding(file.path, 1, 1, "no-licence") for file in tree.files]

    declared = {"shifted-lines": ["*"]}
    found = verdicts(tmp_path, lambda tree: prints(tree) + whole_files(tree), declared)
    assert found["shifted-lines"][2:4] == ("held", "for 1 kind.")
    assert verdicts(tmp_path, whole_files, declared)["shifted-lines"].outcome == "unknown"


def test_a_relation_is_held_only_for_its_declared_kinds(tmp_path):
    def tool(tree):
        return prints(tree) + [f._replace(kind="text") for f in FLAWS["comments"](tree)]

    for glob, outcome in (("pr*", "held"), ("text", "violated"), ("other", "unknown")):
        assert verdicts(tmp_path, tool, {"comments": [glob]})["comments"].outcome == outcome


def test_a_declared_kind_with_brackets_matches_itself(tmp_path):
    def tool(tree):
        return [f._replace(kind="error[E1]") for f in FLAWS["comments"](tree)]

    found = verdicts(tmp_path, tool, {"comments": ["error[E1]", "other"]})
    assert found["comments"].outcome == "violated"


def test_narrowing_finds_a_minimal_set():
    assert narrow(range(5000), lambda items: 4321 in items) == [4321]
    assert narrow(range(16), lambda items: {3, 12} <= set(items)) == [3, 12]
    tries = []
    assert narrow(range(500), lambda items: tries.append(items) or 7 in items, [7]) == [7]
    assert tries == [[7], []]


def test_the_search_for_a_witness_is_bounded(tmp_path):
    write_files(tmp_path, {f"m{number}.py": "print(1)\n" for number in range(60)})
    runs = []

    def needs_them_all(tree):
        runs.append(tree)
        moved = len(tree.files) == 60 and "moved" in tree.root.name
        return Measurement({"print": 2 if moved else 1}, {})

    (verdict,) = audit(folder_tree(tmp_path), "it", {"other-folder": ("*",)}, needs_them_all)
    assert (len(verdict.witness.files), verdict.witness.minimal) == (60, False)
    assert len(runs) <= 2 * MOST_TRIES + 2


SEARCH = "grep -rnH --include=*.py {} . || true"
STAND_INS = {
    "rerun": 'echo "app/view.py:1: [pid] $$"',
    "other-folder": 'echo "app/view.py:1: [place] in $(basename "$PWD" | cksum)"',
    "comments": SEARCH.format("'print('"),
    None: SEARCH.format("'^print('"),
}


def configure(project, script, relations='["rerun", "other-folder", "comments"]', more=""):
    command = json.dumps(["sh", "-c", script])
    declared = f"relations = {relations}" if relations else ""
    project.configure(f'[measurers.t]\ncommand = {command}\nformat = "text"\n{declared}\n{more}')


def audited(project, *arguments, expect):
    return project.run("audit", "relations", "--measurer", "t", *arguments, expect=expect)


@pytest.mark.parametrize("caught", STAND_INS)
def test_a_stand_in_command_is_caught_by_the_right_relation(project, caught):
    project.pin("acme/shop", SOURCES)
    configure(project, STAND_INS[caught])
    report = audited(project, "--json", expect=int(caught is not None)).json
    violated = [each["name"] for each in report["results"] if each["outcome"] == "violated"]
    assert violated == [caught] * bool(caught)
    assert report["ok"] is (caught is None)


@pytest.mark.parametrize("reading", ["cksum", "tr -cd / | wc -c"], ids=["path", "depth"])
def test_a_command_that_depends_on_its_parent_folders_violates_only_other_folder(project, reading):
    write_files(project.root / "samples", SOURCES)
    script = f'echo "app/view.py:1: [place] in $(dirname "$PWD" | {reading})"'
    configure(project, script, '["rerun", "other-folder"]')
    results = audited(project, "--folder", "samples", "--json", expect=1).json["results"]
    assert [each["outcome"] for each in results] == ["held", "violated"]


def test_a_violation_is_told_in_words_and_a_folder_needs_no_manifest(project):
    write_files(project.root / "samples", SOURCES)
    configure(project, STAND_INS["comments"])
    text = audited(project, "--folder", "samples", "--relation", "comments", expect=1).out
    assert "expected a count of 4, got 8" in text
    assert "Narrowed to 1 file: app/cart.py" in text


def test_unknown_fails_when_it_is_all_there_is_or_under_strict(project):
    write_files(project.root / "samples", SOURCES)
    configure(project, STAND_INS[None], '{ rerun = ["*"], crlf = ["absent"] }')
    audited(project, "--folder", "samples", expect=0)
    audited(project, "--folder", "samples", "--strict", expect=1)
    audited(project, "--folder", "samples", "--relation", "crlf", expect=1)


def test_a_crash_is_no_verdict(project):
    project.pin("acme/shop", SOURCES)
    configure(project, f"test -d app || exit 9; {STAND_INS[None]}", '["rerun", "empty"]')
    results = audited(project, "--json", expect=3).json["results"]
    assert [each["outcome"] for each in results] == ["held", "failed"]
    configure(project, "exit 9")
    assert audited(project, "--json", expect=3).json["failures"][0]["code"] == "tool-failed"


def test_a_corpus_keeps_its_scope_when_its_files_move(project):
    project.pin("acme/shop", SOURCES)
    scope = '[corpus."acme/shop"]\ninclude = ["/app/cart.py", "/app/view.py"]'
    configure(project, STAND_INS[None], '["rename", "add", "double"]', scope)
    audited(project, "--strict", expect=0)


@pytest.mark.parametrize(
    ("relations", "said"),
    [
        ("", "declares no relation"),
        ("[]", "declares no relation"),
        ('["reruns"]', 'Did you mean "rerun"'),
        ('{ coments = ["*"] }', 'Did you mean "comments"'),
        ("{ crlf = [] }", "names no kind"),
    ],
)
def test_a_missing_or_wrong_declaration_is_an_error(project, relations, said):
    configure(project, "true", relations)
    assert said in audited(project, "--folder", ".", expect=2).err


def test_a_relation_that_is_not_declared_can_be_tried(project):
    project.pin("acme/shop", SOURCES)
    configure(project, STAND_INS["comments"], relations="")
    report = audited(project, "--relation", "comments", "--json", expect=1).json
    assert [(each["name"], each["outcome"]) for each in report["results"]] == [
        ("comments", "violated")
    ]
    assert "comments" not in report["undeclared"]
    assert 'Did you mean "comments"' in audited(project, "--relation", "coments", expect=2).err


def test_relations_neither_read_nor_write_the_result_cache(project):
    project.pin("acme/shop", SOURCES)
    project.run("audit", "relations", "--relation", "rerun", expect=0)
    assert not [path for path in results_dir(project.cache).rglob("*") if path.is_file()]


@pytest.mark.parametrize(("measurer", "least"), [("graph", 10), ("risk", 6)])
def test_the_built_in_measurers_keep_their_relations_on_the_samples(project, measurer, least):
    arguments = "--folder", files("corpora") / "samples", "--measurer", measurer
    report = project.run("audit", "relations", *arguments, "--strict", "--json", expect=0).json
    assert len(report["results"]) >= least
