"""How every report lists changes: by kind, rarest first, with one row for each rewording.

A rewording is many changes with the same edit. One that spans kinds is in a section of its own.
Changes that a patch shows are not listed.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import NamedTuple

from corpora.model.differences import STATUSES, Change, CorpusDiff, Status, Totals
from corpora.model.rewordings import MANY, WordingChange, by_edit
from corpora.model.text import some
from corpora.reports.differences.wording import clipped

_QUOTED = 60

Batch = tuple[CorpusDiff, Sequence[Change]]
"""Changes of one corpus, kind and status."""


@dataclass(eq=False)
class Rewording:
    edit: WordingChange
    batches: list[Batch] = field(default_factory=list)

    @cached_property
    def size(self) -> int:
        return sum(len(changes) for _, changes in self.batches)

    @cached_property
    def kinds(self) -> list[str]:
        return sorted({changes[0].finding.kind for _, changes in self.batches})

    @property
    def kind_words(self) -> str:
        return some([clipped(kind, _QUOTED) for kind in self.kinds], 5)

    @property
    def heading(self) -> str:
        return f"{self.size:,} changes with the same edit"

    @property
    def words(self) -> str:
        """The edit on one line: `"argument" -> "parameter"`."""
        message, detail = (some([_replaced(*each) for each in part], 3) for part in self.edit)
        return "; ".join(filter(None, (message, detail and f"in the detail, {detail}")))

    @property
    def row(self) -> "Row":
        """The row that stands for it, with an example whose source is quoted, if there is one."""
        firsts = [Row(corpus, changes[0], self) for corpus, changes in self.batches]
        return max(firsts, key=lambda row: bool(row.corpus.excerpt(row.change.finding).source))


def _replaced(gone: str, came: str) -> str:
    was, now = (f'"{clipped(text.strip() or text, _QUOTED)}"' for text in (gone, came))
    return f"{was} -> {now}" if gone and came else f"drops {was}" if gone else f"adds {now}"


class Row(NamedTuple):
    """One change, or an example that stands for a rewording."""

    corpus: CorpusDiff
    change: Change
    rewording: Rewording | None = None

    @property
    def size(self) -> int:
        return self.rewording.size if self.rewording else 1


@dataclass(eq=False)
class Section:
    """The changes of one kind. With no kind, it has the rewordings that span kinds."""

    kind: str | None
    singles: dict[Status, list[Batch]] = field(default_factory=lambda: {s: [] for s in STATUSES})
    rewordings: list[Rewording] = field(default_factory=list)

    @property
    def title(self) -> str:
        return "Several kinds" if self.kind is None else self.kind

    @cached_property
    def totals(self) -> Totals:
        added, removed, changed = map(self._count, STATUSES)
        return Totals(added, removed, changed + sum(each.size for each in self.rewordings))

    def _count(self, status: Status) -> int:
        return sum(len(changes) for _, changes in self.singles[status])

    def rows(self) -> Iterator[Row]:
        """A sample, most telling first: rewordings and statuses take turns, and so do corpora."""
        statuses = (
            _in_turns([_sample(*batch) for batch in self.singles[status]])
            for status in sorted(STATUSES, key=self._count)
        )
        return _in_turns([(each.row for each in self.rewordings), *statuses])


def _sample(corpus: CorpusDiff, changes: Sequence[Change]) -> Iterator[Row]:
    return (Row(corpus, change) for change in islice(changes, 50))


def _in_turns(queues: Sequence[Iterable[Row]]) -> Iterator[Row]:
    return (row for turn in zip_longest(*queues) for row in turn if row is not None)


def in_reading_order(rows: Iterable[Row]) -> list[Row]:
    """Rewordings, the largest first, and then single changes by place."""

    def key(row: Row) -> tuple[object, ...]:
        finding = row.change.finding
        return -row.size, row.corpus.pin.repo.lower(), finding.path, finding.cell, finding[1:5]

    return sorted(rows, key=key)


def _rewordings(
    batches: Iterable[Mapping[WordingChange | None, Sequence[Change]]],
) -> dict[WordingChange, Rewording]:
    """An empty rewording for each edit that many changes have, the commonest first."""
    counts: Counter[WordingChange] = Counter()
    for edits in batches:
        counts.update({edit: len(own) for edit, own in edits.items() if edit})
    return {edit: Rewording(edit) for edit, count in counts.most_common() if count >= MANY}


def sections(corpora: Sequence[CorpusDiff]) -> list[Section]:
    """Every change that no patch shows, once. The sections with the fewest come first."""
    found: dict[str | None, Section] = {}

    def section(kind: str | None) -> Section:
        return found.get(kind) or found.setdefault(kind, Section(kind))

    changed = []
    for corpus in corpora:
        for (kind, status), changes in corpus.by_kind.items():
            if corpus.patch:
                changes = [each for each in changes if each.type != "hunk"]
            if status == "changed":
                changed.append((corpus, kind, by_edit(changes)))
            elif changes:
                section(kind).singles[status].append((corpus, changes))
    rewordings = _rewordings(edits for *_, edits in changed)
    for corpus, kind, edits in changed:
        singles = []
        for edit, own in edits.items():
            if edit and edit in rewordings:
                rewordings[edit].batches.append((corpus, own))
            else:
                singles += own
        if singles:
            section(kind).singles["changed"].append((corpus, singles))
    for each in rewordings.values():
        section(each.kinds[0] if len(each.kinds) == 1 else None).rewordings.append(each)
    return sorted(found.values(), key=lambda each: (sum(each.totals), each.title))
