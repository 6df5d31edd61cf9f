"""A difference as one self-contained page.

Failures, notices and totals are plain HTML. The changes are embedded as data, and
templates/changes.js draws only those that the reader asks for.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from corpora.model.differences import STATUSES, Change, CorpusDiff, DiffResult
from corpora.model.measurements import Finding
from corpora.reports.differences import patches, wording
from corpora.reports.differences.rows import Batch, sections
from corpora.reports.escaping import inert_json, visible
from corpora.reports.html import render_page

_FLAKY = len(STATUSES)


def page(result: DiffResult) -> str:
    return render_page(
        "differences.html.j2",
        result=result,
        wording=wording,
        data=change_data(result.corpora, result.sides.repeat),
    )


def change_data(corpora: Sequence[CorpusDiff], repeat: int = 1) -> str | None:
    """The changes, flaky findings and patches for the `changes` macro. None if there are none."""
    from markupsafe import Markup

    if not any(each.changes or each.flaky or each.patch for each in corpora):
        return None
    tables = _Tables()
    data = {
        "sections": [
            {
                "title": tables.text(section.title),
                "rewordings": [
                    {"words": each.words, "rows": tables.rows(each.batches)}
                    for each in section.rewordings
                ],
                "rows": tables.rows([b for status in STATUSES for b in section.singles[status]]),
            }
            for section in sections(corpora)
        ],
        "flaky": [
            [*tables.row(corpus, Change(None, finding), _FLAKY), f"{runs} of {repeat} {side} runs"]
            for corpus in corpora
            for side, finding, runs in corpus.flaky
        ],
        "patches": [each for corpus in corpora for each in _patches(corpus, tables)],
        "files": tables.files,
        "texts": [_visible(text) for text in tables.texts],
    }
    # With no "<", nothing in the data can end its script element.
    return Markup(inert_json(json.dumps(data, separators=(",", ":"))).replace("<", "\\u003c"))


def _visible(text: str) -> str:
    if text.isprintable():
        return text
    return "\n".join(map(visible, text.split("\n")))


class _Tables:
    """Each text and each file once. Rows refer to them by number, which keeps the page small."""

    def __init__(self) -> None:
        self.texts: dict[str, int] = {"": 0}
        self.files: list[dict[str, Any]] = []
        self._numbers: dict[tuple[str, str, int], int] = {}

    def text(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))

    def file(self, corpus: CorpusDiff, path: str, cell: int = 0) -> int:
        number = self._numbers.setdefault((corpus.pin.repo, path, cell), len(self.files))
        if number == len(self.files):
            self.files.append({"repo": corpus.pin.repo, "path": self.text(path), "cell": cell})
        return number

    def rows(self, batches: Sequence[Batch]) -> list[list[int]]:
        return [
            self.row(corpus, change, STATUSES.index(change.status))
            for corpus, changes in batches
            for change in changes
        ]

    def row(self, corpus: CorpusDiff, change: Change, status: int) -> list[int]:
        """File, line, column, kind and status, and then each side's message and detail."""
        finding = change.finding
        number = self.file(corpus, finding.path, finding.cell)
        self._quote(self.files[number], corpus, finding)
        place = number, finding.line, finding.column, self.text(finding.kind), status
        return [*place, *self._said(change.old), *self._said(change.new)]

    def _said(self, finding: Finding | None) -> tuple[int, int]:
        if finding is None:
            return 0, 0
        message = wording.with_value(finding.message, finding.value)
        return self.text(message), self.text(finding.full_detail)

    def _quote(self, file: dict[str, Any], corpus: CorpusDiff, finding: Finding) -> None:
        """Keep a file's lines and link once. `anchor` is the link up to the number of a line."""
        if "lines" not in file:
            lines = corpus.sources.get((finding.path, finding.cell), {})
            file["lines"] = {number: self.text(line) for number, line in lines.items()}
            file["context"] = corpus.context or 0
        url, source = corpus.excerpt(finding)
        if url and finding.line and not finding.cell:
            file.setdefault("anchor", url.removesuffix(str(finding.line)))
        elif url:
            file["url"] = url
        if source and finding.line not in file["lines"]:
            file["lines"][finding.line] = self.text(source)
            file["stripped"] = True


def _patches(corpus: CorpusDiff, tables: _Tables) -> Iterator[dict[str, Any]]:
    """Each patched file, with the kind and status of the changes that it stands for."""
    changes = defaultdict(list)
    for change in corpus.changes if corpus.patch else ():
        finding = change.finding
        if change.type == "hunk":
            changes[finding.path].append([tables.text(finding.kind), STATUSES.index(change.status)])
            if url := corpus.excerpt(finding).url:
                tables.files[tables.file(corpus, finding.path)]["url"] = url.partition("#")[0]
    for file in patches.files([corpus]):
        number, hunks = tables.file(corpus, file.path), tables.text(file.hunks)
        yield {"file": number, "hunks": hunks, "changes": changes[file.path]}
