"""A difference as one self-contained page, on which its groups are read and judged.

Failures, notices and totals are plain HTML. The changes are embedded as data, and
templates/changes.js draws only those that the reader comes to.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from corpora.model.differences import Change, CorpusDiff, DiffResult
from corpora.model.groups import Group, Member, groups_of
from corpora.model.measurements import Finding
from corpora.model.subjects import Subject, outcome_of, subjects
from corpora.model.text import printable
from corpora.reports.differences import notices, page_diffs, patches, quoting, tables, wording
from corpora.reports.escaping import inert_json, visible
from corpora.reports.html import render_page


class _Row(NamedTuple):
    """One change as the page shows it. Each text is a number in the table of texts."""

    file: int
    line: int = 0
    column: int = 0
    id: str = ""
    old: int = 0
    new: int = 0
    """The messages. There are two only if they differ."""
    detail: int = 0
    detail_diff: int = 0
    code_heading: int = 0
    code_diff: int = 0
    """A hunk or a fix."""
    fix_changed: int = 0
    note: int = 0
    moved_id: str = ""
    """For a moved finding, the id of its removal."""
    subject: int = 0
    """What a verdict is about, as a number in the table of subjects. 0 cannot be judged."""
    right_is_good: int = 0
    outcome: int = 0


def page(result: DiffResult) -> str:
    data = _PageData(result.corpora, judged=True)
    review = {"measurer": result.sides.measurer, "sampled": result.sampled}
    return render_page(
        "differences.html.j2",
        result=result,
        notices=notices,
        quoting=quoting,
        tables=tables,
        wording=wording,
        data=data.as_json(result.groups, result.sides.repeat, review),
    )


def change_data(corpora: Sequence[CorpusDiff]) -> str | None:
    """The groups for the `changes` macro, to be read and not judged. None if there are none."""
    return _PageData(corpora, judged=False).as_json(groups_of(corpora), 1, None)


class _PageData:
    """Each text, file and subject is kept once and named by number, which keeps the page small."""

    def __init__(self, corpora: Sequence[CorpusDiff], *, judged: bool) -> None:
        self._corpora = corpora
        self._texts: dict[str, int] = {"": 0}
        self._files: list[dict[str, Any]] = []
        self._file_numbers: dict[tuple[str, str, int], int] = {}
        self._subjects: list[list[object]] = [[]]
        self._subject_numbers: dict[tuple[str, Subject], int] = {}
        self._ids: dict[int, str] = {}
        self._subject_of: dict[int, Subject | None] = {}
        self._unchanged_lines: dict[int, dict[int, str]] = {}
        for corpus in corpora:
            self._ids.update(zip(map(id, corpus.changes), corpus.ids, strict=True))
            if judged:
                self._subject_of.update((id(change), own) for change, own in subjects(corpus))

    def as_json(
        self, groups: Sequence[Group], repeat: int, review: dict[str, Any] | None
    ) -> str | None:
        from markupsafe import Markup

        listed = [entry for group in groups if (entry := self._group(group))["rows"]]
        listed += [*self._patches_without_hunks(), *self._flaky_groups(repeat)]
        if not listed:
            return None
        data = {
            "fields": _Row._fields,
            "groups": listed,
            "files": self._files,
            "texts": [_visible(text) for text in self._texts],
            "review": review and {**review, "subjects": self._subjects, "key": self._key(review)},
        }
        # With no "<", nothing in the data can end its script element.
        return Markup(inert_json(json.dumps(data, separators=(",", ":"))).replace("<", "\\u003c"))

    def _key(self, review: dict[str, Any]) -> str:
        """The name under which a browser keeps the verdicts.

        It stays when the same comparison is shown again, and changes once `judge` has them.
        """
        outcomes = [change.outcome for corpus in self._corpora for change in corpus.changes]
        named = json.dumps([review, list(self._subject_numbers), outcomes])
        return blake2b(named.encode(), digest_size=8).hexdigest()

    def _text(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def _entry(self, group: Group, rows: Sequence[_Row], weight: int) -> dict[str, Any]:
        """`weight` is how many changes a row stands for."""
        return {
            "id": group.id,
            "kind": self._text(group.kind),
            "status": group.status,
            "title": self._text(group.title),
            "weight": weight,
            "rows": rows,
        }

    def _group(self, group: Group) -> dict[str, Any]:
        members = list(group.members())
        removals: Sequence[Member | None] = [None] * len(members)
        if group.status == "moved":
            removals, members = members[::2], members[1::2]
        rank = {id(each.change.finding): n for n, each in enumerate(group.examples())}
        pairs = sorted(
            zip(members, removals, strict=True),
            key=lambda pair: rank.get(id(pair[0].change.finding), len(rank)),
        )
        rows = [self._change(member, removal) for member, removal in pairs]
        # A crash that both sides have is no change. That of a whole run is among the failures.
        told = {(corpus.pin.repo, change.finding.path) for corpus, change in members}
        for repo, path in group.places:
            if path and (repo, path) not in told:
                rows.append(_Row(self._file(repo, path)))
        entry = self._entry(group, rows, 2 if group.status == "moved" else int(bool(members)))
        return entry | {"edits": bool(members) and members[0].change.type == "hunk"}

    def _change(self, member: Member, removal: Member | None) -> _Row:
        corpus, change = member
        shown, note, moved_id = change, "", ""
        if removal:
            gone = removal.change.finding
            shown, moved_id = change._replace(old=gone), self._ids[id(removal.change)]
            note = f"was at {gone.line}:{gone.column}" if gone.column else f"was at {gone.line}"
        subject = None if change.is_fatal else self._subject_of.get(id(change))
        return self._row(corpus, shown, is_moved=bool(removal))._replace(
            id=self._ids[id(change)],
            note=self._text(note),
            moved_id=moved_id,
            subject=self._subject(corpus, change, subject) if subject else 0,
            right_is_good=int(
                subject is not None and outcome_of(change, subject, "right") == "improvement"
            ),
            outcome=self._text(change.outcome or ""),
        )

    def _row(self, corpus: CorpusDiff, change: Change, *, is_moved: bool = False) -> _Row:
        old, new, finding = change.old, change.new, change.finding
        file = self._file(corpus.pin.repo, finding.path, finding.cell)
        self._quote(self._files[file], corpus, finding)
        place = file, finding.line, finding.column
        if change.hunk:
            if file not in self._unchanged_lines:
                patch = corpus.patch.get(finding.path, "")
                self._unchanged_lines[file] = page_diffs.unchanged_lines(patch)
            diff = page_diffs.hunk_diff(change.hunk, self._unchanged_lines[file])
            return _Row(*place, code_diff=self._text(diff))
        was, now = (quoting.with_value(f.message, f.value) for f in (old or finding, finding))
        heading, diff = ("", "") if is_moved else page_diffs.fix_diff(change)
        before, detail = (f.detail if diff else f.full_detail for f in (old or finding, finding))
        detail_diff = "" if is_moved else page_diffs.detail_diff(before, detail)
        return _Row(
            *place,
            old=self._text(was if was != now else ""),
            new=self._text(now),
            detail=self._text("" if detail_diff else detail),
            detail_diff=self._text(detail_diff),
            code_heading=self._text(heading),
            code_diff=self._text(diff),
            fix_changed=int(bool(old and new and not is_moved and old.fix != new.fix)),
        )

    def _subject(self, corpus: CorpusDiff, change: Change, subject: Subject) -> int:
        repo, finding = corpus.pin.repo, change.finding
        number = self._subject_numbers.setdefault((repo, subject), len(self._subjects))
        if number == len(self._subjects):
            source = printable(corpus.excerpt(finding).source or "")
            texts = map(self._text, (repo, subject.path, subject.kind, subject.of, source))
            self._subjects.append([subject.code, subject.names, finding.line, *texts])
        return number

    def _file(self, repo: str, path: str, cell: int = 0) -> int:
        number = self._file_numbers.setdefault((repo, path, cell), len(self._files))
        if number == len(self._files):
            self._files.append({"repo": repo, "path": self._text(path), "cell": cell, "lines": {}})
        return number

    def _quote(self, file: dict[str, Any], corpus: CorpusDiff, finding: Finding) -> None:
        """Keep a file's lines and link once. `anchor` is the link up to the number of a line."""
        if "context" not in file:
            lines = corpus.sources.get((finding.path, finding.cell), {})
            file["lines"] = {number: self._text(line) for number, line in lines.items()}
            file["context"] = corpus.context or 0
        url, source = corpus.excerpt(finding)
        if url and finding.line and not finding.cell:
            file.setdefault("anchor", url.removesuffix(str(finding.line)))
        elif url:
            file["url"] = url
        if source and finding.line not in file["lines"]:
            file["lines"][finding.line] = self._text(source)
            file["stripped"] = True

    def _patches_without_hunks(self) -> Iterator[dict[str, Any]]:
        """Release 0.2.0 saved the patch of a file, but not the lines of each change."""
        rows = []
        for corpus in self._corpora:
            told = {each.finding.path for each in corpus.changes if each.hunk}
            for file in patches.files([corpus]):
                if file.path not in told:
                    number = self._file(corpus.pin.repo, file.path)
                    rows.append(_Row(number, code_diff=self._text(file.hunks)))
        if rows:
            yield self._entry(Group("patch", "files", "The old output against the new"), rows, 0)

    def _flaky_groups(self, repeat: int) -> Iterator[dict[str, Any]]:
        by_kind = defaultdict(list)
        for corpus in self._corpora:
            for side, finding, runs in corpus.flaky:
                note = self._text(f"in {runs} of {repeat} {side} runs")
                by_kind[finding.kind].append(
                    self._row(corpus, Change(None, finding))._replace(note=note)
                )
        for kind, rows in sorted(by_kind.items()):
            yield self._entry(Group(kind, "flaky", "Not counted as differences"), rows, 0)


def _visible(text: str) -> str:
    if text.isprintable():
        return text
    return "\n".join(map(visible, text.split("\n")))
