"""`corpora bisect` on histories with merges, on parts of a corpus, and when it is stopped."""

import sys

import pytest
from distributed import LocalCluster

import corpora
from corpora.reports.bisection import headline
from corpora.search.history import History
from tests.support.repos import git
from tests.support.revisions import ToolProject

FILES = {"a.py": "alpha\n1\n2\n3\nbeta\n", **{f"m{number}.py": "pass\n" for number in range(5)}}
# Each rule is a file beside the tool, so that branches merge with no conflict.
LOOP = """\
import pathlib, sys
rules = {p.stem: p.read_text() for p in pathlib.Path(__file__).parent.glob("*.rule")}
for path in sorted(pathlib.Path().rglob("*.py")):
    text = path.read_text()
"""
LINTER = f"""{LOOP}\
    for number, line in enumerate(text.splitlines(), 1):
        if line in rules:
            print(f"{{path}}:{{number}}: {{rules[line]}}")
"""
FORMATTER = f"""{LOOP}\
    path.write_text("".join(rules.get(line, line) + "\\n" for line in text.splitlines()))
"""


class RuleProject(ToolProject):
    def __init__(self, project, source=LINTER, form="text", files=FILES):
        super().__init__(project, files)
        project.write("tool.py", source)
        project.configure(
            f'measurer = "lint"\nlanguages = "auto"\n[measurers.lint]\nformat = "{form}"\n'
            f'command = ["{sys.executable}", "-IS", "{{source}}/tool.py"]\n'
            '[measurers.lint.build]\nsteps = ["test", "!", "-e", "broken.rule"]\n'
        )
        self.base = self.commit(None)

    def rules(self, **rules):
        for word, message in rules.items():
            (self.root / f"{word}.rule").unlink(missing_ok=True)
            if message:
                self.project.write(f"{word}.rule", message)
        return self.commit(None, " ".join(rules) or "Merge")

    def branch(self, name, start="HEAD"):
        git(self.root, "checkout", "-q", "-b", name, start)

    def merge(self, *branches, into="main", **rules):
        git(self.root, "checkout", "-q", into)
        git(self.root, "merge", "-q", "--no-ff", "--no-commit", "-X", "theirs", *branches)
        return self.rules(**rules)

    def bisect(self, **options):
        return corpora.bisect(base=self.base, head="HEAD", root=self.root, **options)

    def blamed(self):
        return [
            (culprit.commit, [(each.status, each.finding.line) for each in culprit.changes])
            for culprit in self.bisect().culprits
        ]


@pytest.fixture
def tool(project):
    return RuleProject(project)


def test_a_branch_that_merged_main_and_then_undid_its_change(tool):
    start = tool.base
    tool.base = tool.rules(alpha="T1 found")
    tool.branch("work", start)
    early = tool.rules(beta="T2 found")
    tool.merge("main", into="work")
    undoing = tool.rules(alpha=None)
    assert tool.blamed() == [(early, [("added", 5)]), (undoing, [("removed", 1)])]


def test_the_commit_inside_a_merge_inside_a_merge(tool):
    tool.branch("outer")
    tool.rules(idle="T0")
    tool.branch("inner")
    guilty = tool.rules(alpha="T1 found")
    tool.rules(later="T0")
    tool.merge("inner", into="outer")
    reworded = tool.rules(alpha="T1 reworded")
    tool.merge("outer")
    assert tool.blamed() == [(guilty, [("added", 1)]), (reworded, [("changed", 1)])]
    assert "2 changes from 2 of 6 commits" in headline(tool.bisect())


def test_a_merge_is_blamed_for_what_only_it_shows(tool):
    tool.branch("one")
    first = tool.rules(alpha="T1 found")
    tool.branch("two", "main")
    tool.rules(idle="T0")
    merge = tool.merge("two", "one", beta="T2 found")
    assert tool.blamed() == [(first, [("added", 1)]), (merge, [("added", 5)])]


def test_a_branch_whose_version_won_a_conflict(tool):
    start = tool.rules(alpha="T1 first")
    tool.base = tool.rules(alpha="T1 of main")
    tool.branch("side", start)
    guilty = tool.rules(alpha="T1 of the branch")
    tool.merge("side")
    assert tool.blamed() == [(guilty, [("changed", 1)])]


def test_a_branch_that_does_not_build_makes_a_range(tool):
    tool.branch("side")
    inside = tool.rules(alpha="T1 found", broken="yes")
    merge = tool.merge("side", broken=None)
    result = tool.bisect()
    assert (result.culprits[0].range, result.skipped) == ([inside, merge], [inside])


def test_a_merge_after_a_broken_commit_is_still_looked_into(tool):
    tool.branch("side")
    guilty = tool.rules(alpha="T1 found")
    git(tool.root, "checkout", "-q", "main")
    tool.rules(broken="yes")
    tool.merge("side", broken=None)
    assert [(each.commit, each.range) for each in tool.bisect().culprits] == [(guilty, ())]


def test_branches_that_merged_each_other(tool):
    tool.branch("side")
    side = tool.rules(idle="T0")
    git(tool.root, "checkout", "-q", "main")
    main = tool.rules(other="T0")
    tool.base = tool.merge(side)
    merge = tool.merge(main, into="side", alpha="T1 found")
    tool.merge("side")
    assert tool.blamed() == [(merge, [("added", 1)])]


def test_each_hunk_of_a_file_goes_to_its_own_commit(project):
    tool = RuleProject(project, FORMATTER, "tree")
    on_main = tool.rules(alpha="ALPHA\nMORE")
    tool.branch("side", tool.base)
    on_side = tool.rules(beta="BETA")
    merge = tool.merge("side", **{"2": "TWO"})
    again = tool.rules(beta="Beta")
    assert dict(tool.blamed()) == {
        on_main: [("added", 1)],
        on_side: [("added", 5)],
        merge: [("added", 3)],
        again: [("changed", 5)],
    }


def whole_runs(tool, monkeypatch):
    """The blames, and how often each commit between the ends ran on the whole corpus."""
    seen, run_commit = [], History.run_commit

    def watched(self, commit, files, turn):
        results = run_commit(self, commit, files, turn)
        if len(results["acme/one"].records[0].read) == len(FILES):
            seen.append(commit)
        return results

    monkeypatch.setattr(History, "run_commit", watched)
    return tool.blamed(), seen


def test_only_a_culprit_and_its_parent_run_on_the_whole_corpus(tool, monkeypatch):
    parent = tool.rules(idle="T0")
    guilty = tool.rules(alpha="T1 found")
    for number in range(4):
        tool.rules(idle=f"T{number} again")
    assert whole_runs(tool, monkeypatch) == ([(guilty, [("added", 1)])], [parent, guilty])


def test_a_change_that_needs_another_file_is_still_found(project):
    tool = RuleProject(project, LINTER.replace("in rules:", "in rules and open('m0.py'):"))
    tool.rules(idle="T0")
    guilty = tool.rules(alpha="T1 found")
    tool.rules(idle="T1")
    assert tool.blamed() == [(guilty, [("added", 1)])]


def test_a_cluster_runs_the_commits_and_steps_around_one_that_does_not_build(tool):
    broken = tool.rules(broken="yes")
    guilty = tool.rules(alpha="T1 found", broken=None)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        result = tool.bisect(executor=cluster.scheduler_address)
    assert (result.culprits[0].range, result.skipped) == ([broken, guilty], [broken])


def test_culprits_are_told_as_they_are_found_and_an_interrupt_keeps_them(tool):
    first = tool.rules(alpha="T1 found")
    tool.rules(beta="T2 found")
    notes = []

    class Impatient(corpora.Progress):
        def note(self, message):
            if message.startswith("Found"):
                notes.append(message)
                raise KeyboardInterrupt

    result = tool.bisect(progress=Impatient(), reduce=True)
    assert notes == [f"Found: {first[:12]} (alpha) made 1 change of T1."]
    assert ([each.commit for each in result.culprits], result.exit_code) == ([first], 130)
    assert "the answer so far" in headline(result)
    assert "no differences" not in headline(result._replace(culprits=[]))
