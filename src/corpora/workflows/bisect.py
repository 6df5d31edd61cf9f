"""`corpora bisect`: blame each change between two revisions of the tool on a commit."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Unpack

from corpora.comparison.differences import open_repeating_run
from corpora.comparison.excerpts import check_context, with_excerpts
from corpora.comparison.pairing import Paired, SideChoice, pair
from corpora.comparison.summary import summarise
from corpora.errors import UsageError
from corpora.model.cases import BisectResult, Culprit
from corpora.model.differences import Change, CorpusDiff, Sides
from corpora.model.measurements import ENDING_KINDS, Finding
from corpora.model.options import Options, StrPath
from corpora.model.text import some
from corpora.runner.arguments import as_list, new_folder, require_local
from corpora.runner.repository import Commit
from corpora.runner.run import Run
from corpora.search import bisect as search
from corpora.search.blame import WORKING, History, Key
from corpora.search.case_files import write_cases
from corpora.search.reducing import Reducer

_Blamed = search.Culprit[Key, Finding]
_Change = search.Change[Key, Finding]
_Changes = Sequence[_Change]
_TURNS = (0, 1, 2)
"""A culprit and its parent run twice more, since a finding may have come or gone by chance."""


def bisect(
    repos: Sequence[str] = (),
    *,
    base: str,
    head: str | None = None,
    measurer: str | None = None,
    kind: Sequence[str] = (),
    reduce: bool = False,
    out: StrPath | None = None,
    repeat: int = 1,
    context: int | None = None,
    **options: Unpack[Options],
) -> BisectResult:
    """Find the commit of the first-parent history that made each change from `base` to `head`.

    The head is by default the working tree. `kind` holds globs for the kinds to follow. `reduce`
    adds a small case for each kind that a commit changed, and `out` is a new folder for those.
    """
    choice = SideChoice(measurer, base=base, head=head)
    choice.check()
    require_local("bisect", options)
    if out is not None and not reduce:
        raise UsageError("--out is for the cases of --reduce. Add that.")
    folder = new_folder("--out", out)
    check_context(context)
    run = open_repeating_run(options, repeat)
    entries = run.scope_or_all(repos, "takes")
    with pair(run, entries, choice) as paired:
        assert paired.repository is not None
        commits = _commits(paired)
        history = History(run, paired.repository, paired.jobs, commits, repeat)
        ids = [*commits, *([WORKING] if paired.about["commits"]["new"] is None else [])]
        differing = history.compare_ends(as_list(kind))
        found = search.bisect(ids, differing, history.states)
        blamed, flaky = _confirmed(history, found.culprits)
        ends = summarise(paired.sides, history.compared, ())
        result = BisectResult(
            paired.sides._replace(repeat=repeat),
            len(commits) - 1,
            len(entries) - len(history.failures),
            len(entries),
            [_culprit(run, history, paired.sides, commits, each, context) for each in blamed],
            history.builds,
            found.skipped,
            _by_corpus(history, [*found.undecided, *flaky]),
            sorted(history.failures),
            left_out=0 if repos else len(run.manifest.corpora) - len(entries),
            warnings=[*paired.about["warnings"], *_warnings(ends.corpora)],
            nothing_read=ends.nothing_read,
        )
        if reduce:
            result = _with_cases(run, history, result, blamed)
    if folder:
        cases = [case for each in result.culprits for case in each.cases]
        written = iter(write_cases(run.workspace, cases, folder))
        culprits = [c._replace(cases=[next(written) for _ in c.cases]) for c in result.culprits]
        result = result._replace(culprits=culprits)
    return result


def _warnings(corpora: Sequence[CorpusDiff]) -> list[str]:
    """Each warning once, with the corpora that it is about."""
    repos: dict[str, list[str]] = {}
    for corpus in corpora:
        for warning in corpus.warnings:
            repos.setdefault(warning, []).append(corpus.pin.repo)
    return [f"{some(names)}: {warning}" for warning, names in repos.items()]


def _commits(paired: Paired) -> dict[str, Commit]:
    """By id, the base and then the commits up to the head, or up to that of the working tree."""
    assert paired.repository is not None
    ends = paired.about["commits"]
    base, head = (paired.repository.commit(each or "HEAD") for each in (ends["old"], ends["new"]))
    if ends["old"] == ends["new"]:
        raise UsageError(f"--base and --head are both {base.sha[:12]}. Name an earlier base.")
    return {commit.sha: commit for commit in paired.repository.history(base, head)}


def _confirmed(history: History, culprits: Sequence[_Blamed]) -> tuple[list[_Blamed], _Changes]:
    """The culprits with the changes that happen every time, and the other changes."""
    kept: list[_Blamed] = []
    flaky: list[_Change] = []
    for culprit in culprits:
        repos = [*dict.fromkeys(change.corpus for change in culprit.changes)]
        commits = (culprit.parent, culprit.commits[-1])
        for commit, turn in product(commits, _TURNS):
            history.states(commit, repos, turn)
        steady: list[_Change] = []
        for change in culprit.changes:
            agree = all(history.is_steady(c, change.corpus, change.key, _TURNS) for c in commits)
            (steady if agree else flaky).append(change)
        if steady:
            kept.append(search.Culprit(culprit.commits, culprit.parent, steady))
    return kept, flaky


def _by_corpus(history: History, changes: _Changes) -> list[CorpusDiff]:
    own: dict[str, list[Change]] = {}
    for change in changes:
        own.setdefault(change.corpus, []).append(Change(change.old, change.new))
    return [
        CorpusDiff(history.jobs[repo].pin, 0, 0, sorted(own[repo], key=lambda c: c.finding[:4]))
        for repo in sorted(own)
    ]


def _culprit(
    run: Run,
    history: History,
    sides: Sides,
    commits: dict[str, Commit],
    blamed: _Blamed,
    context: int | None,
) -> Culprit:
    last = blamed.commits[-1]
    between = sides._replace(old=history.build(blamed.parent).label, new=history.build(last).label)
    corpora = with_excerpts(run, _by_corpus(history, blamed.changes), context)
    return Culprit(
        last or None,
        commits[last].subject if last else "Changes that are not committed",
        summarise(between, corpora, ()),
        [each or None for each in blamed.commits] if len(blamed.commits) > 1 else (),
    )


def _with_cases(
    run: Run, history: History, result: BisectResult, blamed: Sequence[_Blamed]
) -> BisectResult:
    """Reduce each culprit's changes between it and its parent. An interrupt keeps what is done."""
    culprits, failures, interrupted = list(result.culprits), list(result.failures), False
    for index, each in enumerate(blamed):
        reducer = Reducer(run)
        try:
            for repo in dict.fromkeys(change.corpus for change in each.changes):
                keys = {change.key for change in each.changes if change.corpus == repo}
                crashed = any(key.of_run and key.kind == "crashed" for key in keys)
                done = {case.kind for case in reducer.cases}
                kinds = {key.kind for key in keys if not key.of_run} - done
                if (kinds or crashed) and not reducer.interrupted:
                    job = history.between(repo, each.parent, each.commits[-1])
                    reducer.reduce_job(job, partial(_is_blamed, keys, crashed))
        except KeyboardInterrupt:
            reducer.interrupted = True
        culprits[index] = culprits[index]._replace(cases=reducer.cases)
        failures += reducer.failures
        if interrupted := reducer.interrupted:
            break
    return result._replace(culprits=culprits, failures=failures, interrupted=interrupted)


def _is_blamed(keys: set[Key], crashed: bool, finding: Finding) -> bool:
    return Key.of(finding) in keys or (
        crashed and finding.kind in ENDING_KINDS and not finding.line
    )
