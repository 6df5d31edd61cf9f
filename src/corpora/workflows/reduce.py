"""`corpora reduce`: shrink an input for as long as the same thing still happens on it."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple, Unpack

from corpora.comparison.judging import groups_named
from corpora.comparison.pairing import SideChoice, pair
from corpora.comparison.verdicts import last_comparison, last_sides
from corpora.documents.formats.manifest import Entry
from corpora.errors import UsageError
from corpora.model.cases import BUDGET, ReduceResult
from corpora.model.coverage import DEFAULT
from corpora.model.differences import Change
from corpora.model.kinds import matches
from corpora.model.languages import KNOWN_LANGUAGES, data_language_of, language_of
from corpora.model.measurements import ENDING_KINDS, Finding
from corpora.model.options import Options, StrPath
from corpora.model.text import printable, some
from corpora.runner.arguments import as_list, new_folder, require_local
from corpora.runner.run import Run, open_run
from corpora.search.case_files import write_cases
from corpora.search.conditions import UserTest
from corpora.search.reducing import Reducer
from corpora.system.globs import matcher

_ID = re.compile(r"g?[0-9a-f]{3,12}")
_PLACE = re.compile(r"([^:]+)(?::(.+?)(?::([0-9]{1,9})(?::([0-9]{1,9}))?)?)?", re.DOTALL)


class _Wanted(NamedTuple):
    """What the user asked to have reduced. An empty part leaves that open."""

    path: str = ""
    line: int = 0
    column: int = 0
    kind: str = ""
    languages: Sequence[str] = ()
    file_types: Mapping[str, Sequence[str]] = {}

    def fits(self, change: Change) -> bool:
        finding = change.finding
        # A crash has no line, so any line of its file names it.
        anywhere = not finding.line and finding.kind in ENDING_KINDS
        path = finding.path
        named = [name for name, globs in self.file_types.items() if matcher(globs)(path)]
        language = next(iter(named), None) or language_of(path) or data_language_of(path)
        language = language if path else finding.message
        return (
            self.path in ("", path)
            and (
                anywhere or (self.line in (0, finding.line) and self.column in (0, finding.column))
            )
            and (not self.kind or matches(finding.kind, self.kind))
            and (not self.languages or language in self.languages)
        )


def reduce(
    place: str | None = None,
    *,
    kind: str | None = None,
    measurers: Sequence[str] = (),
    base: str | None = None,
    head: str | None = None,
    old: StrPath | None = None,
    new: StrPath | None = None,
    measurer: str | None = None,
    locked: bool = False,
    keep: Sequence[str] = (),
    test: str | None = None,
    budget: int = BUDGET,
    out: StrPath | None = None,
    **options: Unpack[Options],
) -> ReduceResult:
    """Make small cases of what happens at `place`, which is `REPO[:PATH[:LINE]]`.

    `place` may also be the id of a group or a change of the last comparison, whose sides it takes.

    With sides, as `compare` takes them, a case keeps a difference or a crash, and without a path
    there is one for each kind that differs. With no sides it keeps a finding: the one at `place`,
    or one of `kind`, which may be a cell such as "python/calls". `budget` is the most candidates
    for one case, and `out` is a new folder to write the cases to.

    `keep` holds regular expressions for lines that must stay in a case's files. `test` is a shell
    command that must exit 0 in a folder of those files.
    """
    programs = [None if each is None else os.fspath(each) for each in (old, new)]
    choice = SideChoice(measurer, as_list(measurers), programs, base, head)
    if choice.has_sides:
        choice.check()
    require_local("reduce", options)
    _check_limits(budget, test)
    patterns = [_pattern(each) for each in as_list(keep)]
    if place and _ID.fullmatch(place):
        repos, wanted, choice = _from_last_comparison(open_run(options), place, choice)
    else:
        repos, wanted = _parse(place, kind or "")
    if not (choice.has_sides or wanted.path or wanted.kind):
        raise UsageError(
            "name what to reduce: REPO:PATH:LINE, --kind KIND, or two sides such as --base REV."
        )
    folder, run = new_folder("--out", out), open_run(options)
    wanted = _with_languages(run, wanted)
    entries = _likeliest_first(run, run.every_pin(repos, locked=locked), wanted.kind)
    reducer = Reducer(run, budget, patterns, UserTest(test) if test else None)
    most = None if choice.has_sides and not (wanted.path or _ID.fullmatch(place or "")) else 1
    with ExitStack() as held:
        if choice.has_sides:
            jobs = held.enter_context(pair(run, entries, choice)).jobs
        else:
            jobs = run.jobs(entries, new=run.workspace.config.one_measurer(choice.measurer))
        try:
            for job in jobs:
                if not reducer.interrupted and len(reducer.cases) != most:
                    reducer.reduce_job(job, wanted.fits, most=most)
        except KeyboardInterrupt:
            reducer.interrupted = True
    if reducer.refusals and not (reducer.cases or reducer.failures or reducer.interrupted):
        advice = "It runs in a folder that holds the files, and must exit 0 before any is cut."
        raise UsageError(f"{reducer.refusals[0]} {advice}")
    for refusal in reducer.refusals:
        run.progress.note(refusal)
    told = reducer.cases or reducer.failures or any(each.differs for each in reducer.corpora)
    if wanted.path and not (told or reducer.interrupted):
        raise UsageError(
            _nothing_there(wanted, reducer.seen, "differs" if choice.has_sides else "is found")
        )
    cases = write_cases(run.workspace, reducer.cases, folder) if folder else reducer.cases
    return ReduceResult(cases, reducer.failures, reducer.interrupted, reducer.corpora)


def _check_limits(budget: int, test: str | None) -> None:
    if budget < 1:
        raise UsageError(f"--budget is {budget}, and must be 1 or more.")
    if test is not None and not test.strip():
        raise UsageError("--test is empty. Give a command that exits 0 on a case worth keeping.")


def _pattern(text: str) -> re.Pattern[str]:
    if not text:
        raise UsageError("--keep is empty. Give a regular expression for the lines to keep.")
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        message = f'--keep "{text}" is no regular expression: {error}.'
        raise UsageError(printable(f"{message} Put a backslash before a sign such as (.")) from None


def _from_last_comparison(
    run: Run, name: str, given: SideChoice
) -> tuple[list[str], _Wanted, SideChoice]:
    """The corpus and place of a group's clearest example, and the sides unless they are given."""
    (group,) = groups_named(last_comparison(run.workspace, run.cache), [name])
    choice = given if given.has_sides else SideChoice(**last_sides(run.workspace, run.cache))
    if not choice.has_sides and group.status in ("removed", "mended"):
        raise UsageError(
            "only the baseline has that, and a baseline cannot be run. Name the old tool "
            "with --base or --old."
        )
    if group.places:
        repo, path = group.places[0]
        return [repo], _Wanted(path, kind=group.kind), choice
    corpus, change = group.examples()[0]
    return [corpus.pin.repo], _Wanted(*change.finding[:4]), choice


def _parse(place: str | None, kind: str) -> tuple[list[str], _Wanted]:
    if place is None:
        return [], _Wanted(kind=kind)
    if not (parts := _PLACE.fullmatch(place)):
        raise UsageError(f'"{printable(place)}" is no place. Write REPO:PATH or REPO:PATH:LINE.')
    repo, path, line, column = parts.groups("")
    return [repo], _Wanted(
        path and posixpath.normpath(path), int(line or 0), int(column or 0), kind
    )


def _with_languages(run: Run, wanted: _Wanted) -> _Wanted:
    """Read LANGUAGE/KIND as a cell of the grid, if it starts with a language or a group of them."""
    group, slash, kind = wanted.kind.partition("/")
    table, file_types = run.workspace.config.languages, run.workspace.config.file_types
    groups = {
        **{name: [name] for name in KNOWN_LANGUAGES.union(file_types)},
        **(DEFAULT.languages or {}),
        **(table if isinstance(table, dict) else {}),
    }
    return (
        wanted._replace(kind=kind, languages=groups[group], file_types=file_types)
        if slash and group in groups
        else wanted
    )


def _likeliest_first(run: Run, entries: Sequence[Entry], kind: str) -> list[Entry]:
    """Those in which the kind was observed, and among equals the smallest."""
    stored = run.workspace.observations().observations

    def rank(entry: Entry) -> tuple[bool, float]:
        if (seen := stored.get(entry.key)) is None:
            return True, float("inf")
        return not seen.status.edges_by_kind.get(kind), seen.tracked_files

    return sorted(entries, key=rank)


def _nothing_there(wanted: _Wanted, seen: Sequence[Finding], verb: str) -> str:
    asked = ":".join(str(part) for part in wanted[:3] if part)
    near = sorted(
        (f for f in seen if f.path == wanted.path), key=lambda f: abs(f.line - wanted.line)
    )
    places = [*dict.fromkeys(f"{f.kind} at {f.path}:{f.line}" for f in near or seen)]
    hint = f" There is {some(places, 5)}." if places else ""
    return printable(
        f"{f'no {wanted.kind}' if wanted.kind else 'nothing'} {verb} at {asked}.{hint}"
    )
