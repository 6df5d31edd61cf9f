"""Render risk scores as text and JSON. A file with no score is never shown as 0."""

from collections import Counter
from typing import Any

from corpora.errors import Problem
from corpora.model.risk import BANDS, MEASURES, SIGNALS, FileRisk, Measure, RiskResult, Score, Term
from corpora.model.text import counted, some
from corpora.reports.screen import Screen, Styled, bad, dim, good, strong, wary

_STYLES = dict(zip(BANDS, (good, good, wary, bad, bad), strict=True))
SHOWN_MEASURES: tuple[Measure, ...] = ("safety", "verification")
"""Safety comes first: verification is near 100 for any file without a test, however harmless."""
EVIDENCE = {
    "name": "is named for it",
    "use": "imports or calls it",
    "indirect": "calls code that calls it",
}

_NOTHING_RANKED = "no source file was scored, so there is no evidence."
_LEAVE_OUT = 'To leave a file out, list it under "untestable" in [risk].'


def as_json(result: RiskResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "files": [_file_json(file, result.explained) for file in result.files],
        "notScored": [file._asdict() for file in result.not_scored],
        "bands": {measure: result.bands(measure) for measure in MEASURES},
        "failAbove": result.fail_above,
        "above": [file.path for file in result.above],
    }


def _file_json(file: FileRisk, explained: bool) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "path": file.path,
        "language": file.language,
        "loc": file.loc,
        **{measure: file.score(measure).value for measure in MEASURES},
        "bands": {measure: file.score(measure).band for measure in MEASURES},
        "role": file.role,
        "sibling": file.sibling,
        "siblingEvidence": file.sibling_evidence,
        "signals": {signal: file.count(signal) for signal in SIGNALS},
        "syntaxErrors": file.syntax_errors,
    }
    if not explained:
        return summary
    return summary | {
        "hits": [hit._asdict() for hit in file.hits],
        "terms": {name: list(map(_term_json, file.score(name).terms)) for name in MEASURES},
    }


def _term_json(term: Term) -> dict[str, Any]:
    return {"name": term.name, "value": term.value, "working": term.working}


def problems(result: RiskResult) -> list[Problem]:
    """One problem for each file above the limit, located at its first dangerous line."""
    if result.exit_code and not result.ranked:
        return [Problem(_NOTHING_RANKED)]
    unknown = result.unknown if result.exit_code else []
    return [
        Problem(f"it has no score ({file.reason}). {_LEAVE_OUT}", str(result.root / file.path))
        for file in unknown
    ] + [
        Problem(
            f"{result.by} is {file.score(result.by).value:g}; the limit is {result.fail_above:g}.",
            str(result.root / file.path),
            next((hit.line for hit in file.hits if hit.signal == "danger"), 1),
        )
        for file in result.above
    ]


def headline(result: RiskResult) -> str:
    roles = Counter(file.role for file in result.files)
    text = f"{counted(roles['source'], 'source file')} ranked."
    others = [
        counted(roles[role], f"{role} file") for role in ("test", "untestable") if roles[role]
    ]
    return f"{text} Left out: {' and '.join(others)}." if others else text


def show(result: RiskResult, screen: Screen, top: int) -> None:
    if result.explained:
        for file in result.files:
            _explain(file, screen)
    else:
        _list(result, screen, top)
    if result.not_scored:
        names = [f"{file.path} ({file.reason.replace('-', ' ')})" for file in result.not_scored]
        screen.line(
            wary(f"{counted(len(names), 'file')} not scored: "), some(names, top or len(names))
        )
    if partial := [file.path for file in result.files if file.syntax_errors]:
        screen.line(wary("Scored only as far as they parse: "), some(partial, 3))
    show_verdict(result, screen)


def show_verdict(result: RiskResult, screen: Screen) -> None:
    if result.fail_above is None:
        return
    limit = f"above {result.fail_above:g} for {result.by}"
    if not result.ranked:
        screen.line(bad("Failed: "), _NOTHING_RANKED)
    elif above := [file.path for file in result.above]:
        screen.line(bad("Failed: "), f"{counted(len(above), 'file')} {limit}: {some(above, 3)}")
    elif unknown := [file.path for file in result.unknown]:
        screen.line(bad("Failed: "), f"the score of {some(unknown, 3)} is unknown. {_LEAVE_OUT}")
    else:
        screen.line(good("Passed: "), f"no ranked file is {limit}.")


def _list(result: RiskResult, screen: Screen, top: int) -> None:
    if ranked := result.ranked:
        rows = [
            (_cell(file.safety), _cell(file.verification), file.loc, file.path)
            for file in ranked[: top or None]
        ]
        screen.table(("Safety", "Verification", "Lines", "File"), rows, right=(0, 1))
        if len(ranked) > len(rows):
            screen.line(dim(f"and {len(ranked) - len(rows)} more (--top 0 lists all)"))
        screen.line()
        screen.table(("Files", *BANDS), [(m, *result.bands(m).values()) for m in SHOWN_MEASURES])
        screen.line()
    screen.line(headline(result))
    if ranked:
        screen.line(dim(f"By {result.by}; higher is more exposed. `--explain FILE` shows why."))


def _cell(score: Score) -> Styled:
    return _STYLES[score.band](f"{score.value:.1f}")


def _explain(file: FileRisk, screen: Screen) -> None:
    if file.role == "untestable":
        screen.line(strong(file.path), " scores 0: it is untestable, with no code that runs.")
        return
    screen.line(strong(file.path), f": {file.language}, {counted(file.loc, 'line')} of code")
    if file.role == "test":
        screen.line("A test file, so it is left out of rankings.")
    elif file.sibling_evidence:
        screen.line(f"Sibling test: {file.sibling}, which {EVIDENCE[file.sibling_evidence]}")
    else:
        screen.line("Sibling test: none")
    screen.line("Signals: ", ", ".join(f"{signal} {file.count(signal)}" for signal in SIGNALS))
    if file.hits:
        hits = sorted(file.hits, key=lambda hit: SIGNALS.index(hit.signal))
        width = max(len(hit.signal + hit.rule) for hit in hits) + 2
        room = max(20, screen.width - min(width, 40) - 9)
        rows = [(hit.line, f"{hit.signal}: {hit.rule}", dim(_cut(hit.text, room))) for hit in hits]
        screen.line()
        screen.table(("Line", "Hit", "Source"), rows)
    for measure in SHOWN_MEASURES:
        score = file.score(measure)
        screen.line()
        screen.line(strong(f"{measure.capitalize()} "), _cell(score), f" ({score.band})")
        for term in score.terms:
            screen.line(f"{term.name:9} = {term.working} = {term.value:g}", indent=2)


def _cut(text: str, room: int) -> str:
    text = text.expandtabs(1)
    return text if len(text) <= room else text[: room - 3] + "..."
