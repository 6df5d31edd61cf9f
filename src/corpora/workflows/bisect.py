"""`corpora bisect`: blame each change between two revisions of the tool on a commit."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from corpora.comparison.comparing import summarise
from corpora.comparison.excerpts import check_context, with_excerpts
from corpora.comparison.pairing import SideChoice, pair
from corpora.comparison.running import open_repeating_run
from corpora.comparison.verdicts import stored_verdicts, with_outcomes
from corpora.errors import UsageError
from corpora.model.cases import BisectResult, Culprit
from corpora.model.differences import Change, CorpusDiff, SideNames
from corpora.model.options import Options, StrPath
from corpora.model.text import counted, printable, some
from corpora.runner.arguments import as_list, new_folder
from corpora.runner.run import Run
from corpora.search.bisect import Bisection, Blame
from corpora.search.case_files import write_cases
from corpora.search.history import History
from corpora.search.reducing import Reducer
from corpora.search.trials import Spot, spot_of


def bisect(
    repos: Sequence[str] = (),
    *,
    base: str,
    head: str | None = None,
    measurer: str | None = None,
    kind: Sequence[str] = (),
    locked: bool = False,
    reduce: bool = False,
    out: StrPath | None = None,
    repeat: int = 1,
    context: int | None = None,
    **options: Unpack[Options],
) -> BisectResult:
    """Find the commits that made each change from `base` to `head`.

    The head is by default the working tree. `kind` holds globs for the kinds to follow. `reduce`
    adds a small case for each kind that a commit changed, and `out` is a new folder for those.
    An interrupt gives the commits that were found so far, with `interrupted` set.
    """
    choice = SideChoice(measurer, base=base, head=head)
    choice.check()
    if options.get("shard"):
        raise UsageError("`bisect` is one search, so it takes no shard.")
    if out is not None and not reduce:
        raise UsageError("--out is for the cases of --reduce. Add that.")
    folder = new_folder("--out", out)
    check_context(context)
    run = open_repeating_run(options, repeat)
    entries = run.every_pin(repos, locked=locked)
    with pair(run, entries, choice) as paired:
        history = History(run, paired, repeat)
        search, interrupted = Bisection(history.graph, history.run_commit), False
        try:
            history.compare_ends(search.trials, as_list(kind))
            search.search(partial(_announce, run, history))
        except KeyboardInterrupt:
            interrupted = True
        blamed = search.blames()
        ends = summarise(paired.sides, history.compared, history.failures)
        result = BisectResult(
            paired.sides._replace(repeat=repeat),
            history.graph.size,
            ends.compared,
            len(entries),
            [_culprit(run, history, paired.sides, each, context) for each in blamed],
            history.builds,
            sorted(search.trials.unbuilt, key=lambda each: history.graph.positions.get(each, -1)),
            [CorpusDiff(history.jobs[r].pin, 0, 0, own) for r, own in search.undecided().items()],
            ends.failures,
            left_out=0 if repos else len(run.manifest.corpora) - len(entries),
            interrupted=interrupted,
            warnings=[*paired.about["warnings"], *_warnings(ends.corpora)],
            nothing_read=ends.nothing_read,
            hidden=history.hidden,
        )
        if reduce and not interrupted:
            result = _with_cases(run, history, result, blamed)
    if folder:
        cases = [case for each in result.culprits for case in each.cases]
        written = iter(write_cases(run.workspace, cases, folder))
        culprits = [c._replace(cases=[next(written) for _ in c.cases]) for c in result.culprits]
        result = result._replace(culprits=culprits)
    return result


def _announce(run: Run, history: History, blamed: Blame) -> None:
    last, kinds = blamed.commits[-1], []
    for difference in blamed.differences.values():
        kinds += [change.finding.kind for change in difference.changes]
    who = f"{history.build(last).label} ({history.subject(last)[:100]})"
    if len(blamed.commits) > 1:
        who += ", or a commit before it,"
    what = f"{counted(len(kinds), 'change')} of {some(sorted(set(kinds)))}"
    run.progress.note(printable(f"Found: {who} made {what}."))


def _warnings(corpora: Sequence[CorpusDiff]) -> list[str]:
    """Each warning once, with the corpora that it is about."""
    repos: dict[str, list[str]] = {}
    for corpus in corpora:
        for warning in corpus.warnings:
            repos.setdefault(warning, []).append(corpus.pin.repo)
    return [f"{some(names)}: {warning}" for warning, names in repos.items()]


def _culprit(
    run: Run, history: History, sides: SideNames, blamed: Blame, context: int | None
) -> Culprit:
    last = blamed.commits[-1]
    between = sides._replace(old=history.build(blamed.parent).label, new=history.build(last).label)
    corpora = []
    for repo, difference in blamed.differences.items():
        pin = history.jobs[repo].pin
        corpora.append(CorpusDiff(pin, 0, 0, difference.changes, patch=difference.patch))
    result = summarise(between, with_excerpts(run, corpora, context), ())
    verdicts = stored_verdicts(run.workspace, sides.measurer, blamed.differences)
    return Culprit(
        last or None,
        history.subject(last),
        with_outcomes(result, verdicts),
        [each or None for each in blamed.commits] if len(blamed.commits) > 1 else (),
    )


def _with_cases(
    run: Run, history: History, result: BisectResult, blamed: Sequence[Blame]
) -> BisectResult:
    """Reduce each culprit's changes between it and its parent. An interrupt keeps what is done."""
    culprits, failures, interrupted = list(result.culprits), list(result.failures), False
    for index, each in enumerate(blamed):
        reducer = Reducer(run)
        try:
            for repo, difference in each.differences.items():
                kinds = {c.finding.kind for c in difference.changes if c.type != "unread"}
                if kinds - {case.kind for case in reducer.cases} and not reducer.interrupted:
                    spots = {spot_of(repo, change) for change in difference.changes}
                    job = history.job_between(repo, each.parent, each.commits[-1])
                    reducer.reduce_job(job, partial(_is_blamed, repo, spots))
        except KeyboardInterrupt:
            reducer.interrupted = True
        culprits[index] = culprits[index]._replace(cases=reducer.cases)
        failed = {failure.pin for failure in failures}
        failures += [failure for failure in reducer.failures if failure.pin not in failed]
        if interrupted := reducer.interrupted:
            break
    return result._replace(culprits=culprits, failures=failures, interrupted=interrupted)


def _is_blamed(repo: str, spots: set[Spot], change: Change) -> bool:
    # The crash of a whole run has been narrowed to a file by now.
    if change.type == "crash" and Spot(repo, "crash", "") in spots:
        return True
    return spot_of(repo, change) in spots
