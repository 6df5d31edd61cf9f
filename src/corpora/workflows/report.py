"""`corpora report`: the evidence, for people. It is derived afresh, and never read back."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from corpora.comparison.excerpts import commit_link
from corpora.comparison.verdicts import stored_verdicts
from corpora.coverage.gaps import summarise
from corpora.coverage.guard import run_guard
from corpora.errors import UsageError
from corpora.evidence.policy import load_evidence
from corpora.model.options import StrPath
from corpora.model.reporting import Precision, ReportData, ReportFormat, ReportResult
from corpora.model.text import decode
from corpora.reports import evidence_markdown, evidence_page
from corpora.workspace import Workspace, drafts, open_workspace, output_path
from corpora.workspace.reading import shown

_FORMATS = {
    "markdown": ("report.md", evidence_markdown.render),
    "html": ("report.html", evidence_page.render),
}


def _report_data(workspace: Workspace) -> ReportData:
    evidence, config = load_evidence(workspace, measured=False), workspace.config
    selection, entries = evidence.selection, evidence.manifest.corpora
    names = {each.measurer or "an unnamed tool" for each in evidence.eligible.values()}
    return ReportData(
        summarise(evidence),
        measurer=" and ".join(sorted(names)) or config.guarded_name,
        links={e.repo: commit_link(workspace.committed_url(e.repo), e.sha) for e in entries},
        failures=run_guard(evidence, notes=False).failures if selection else None,
        note=evidence.manifest.note,
        rationale=selection.threshold_rationale if selection else None,
        rejections=evidence.rejected | evidence.never,
        waivers=selection.waivers if selection else {},
        extra_licenses=evidence.policy.extra_licenses,
        precisions=_precisions(workspace, [entry.repo for entry in entries]),
    )


def _precisions(workspace: Workspace, repos: Sequence[str]) -> tuple[Precision, ...]:
    """Only sampled verdicts count, since people choose which other findings they judge."""
    right, sampled = Counter[str](), Counter[str]()
    for measurer, prefix in workspace.config.guarded.items():
        for verdicts in stored_verdicts(workspace, measurer, repos).values():
            # A merge of two branches may leave one finding with two reasons.
            for verdict in {each.subject: each for each in verdicts if each.sampled}.values():
                sampled[prefix + verdict.kind] += 1
                right[prefix + verdict.kind] += verdict.verdict == "right"
    return tuple(Precision(kind, right[kind], sampled[kind]) for kind in sorted(sampled))


def _stored(path: Path) -> str:
    """Read a stored report with LF line ends, since a checkout may have converted them."""
    return decode(path.read_bytes(), "replace").replace("\r\n", "\n")


def report(
    *,
    format: ReportFormat | None = None,  # noqa: A002
    out: StrPath | None = None,
    check: bool = False,
    root: StrPath | None = None,
) -> ReportResult:
    """Write corpora/report.md or report.html. It works before there is a selection.

    `out` names another file, whose suffix chooses the format, or is "-" to write none. With
    `check` nothing is written, and a file that is stale or absent fails the result.
    """
    form = format or ("html" if str(out).lower().endswith((".html", ".htm")) else "markdown")
    if form not in _FORMATS:
        raise UsageError(f'--format "{form}" is neither markdown nor html.')
    if check and out == "-":
        raise UsageError("--check compares a file, so it cannot go with --out -.")
    workspace = open_workspace(root)
    name, render = _FORMATS[form]
    text = render(_report_data(workspace))
    if out == "-":
        return ReportResult(text, form, None, "unwritten")
    path = output_path(out, workspace) if out else workspace.evidence / name
    result = ReportResult(text, form, shown(path), "written")
    if not check:
        drafts.write(path, text.encode())
        return result
    if not path.is_file():
        return result._replace(state="absent")
    return result._replace(state="current" if _stored(path) == text else "stale")


def update_reports(workspace: Workspace) -> tuple[ReportResult, ...]:
    """Write each report that the workspace keeps, and return how the stored one compared."""
    results = []
    for name, _ in _FORMATS.values():
        if (path := workspace.evidence / name).is_file():
            results.append(result := report(out=path, check=True, root=workspace.root))
            if result.state != "current":
                drafts.write(path, result.text.encode())
    return tuple(results)
