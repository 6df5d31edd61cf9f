"""Turn measurements into tables of numbers, so that each relation compares two tables."""

import math
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from corpora.model.audit import Difference
from corpora.model.measurements import Finding, Measurement


class CountKey(NamedTuple):
    """The key of one number in a table. Fields that a relation ignores are left empty."""

    kind: str
    quantity: Literal["count", "value"] = "count"
    path: str | None = None
    """None for the kind's total."""
    line: int = 0
    column: int = 0
    message: str = ""

    @property
    def where(self) -> str:
        position = [str(part) for part in (self.path, self.line, self.column) if part]
        return " ".join(filter(None, (":".join(position), self.message)))


Table = dict[CountKey, float]
View = Callable[[Finding], Finding]
"""A finding as a relation expects to see it."""


def identity(finding: Finding) -> Finding:
    return finding


def by_line(finding: Finding) -> Finding:
    """Drop the message, which may quote a line number or a module's name."""
    return finding._replace(message="")


def by_file(finding: Finding) -> Finding:
    return finding._replace(line=0, column=0, message="")


def tabulate(measured: Measurement, view: View) -> Table:
    """Tabulate each kind's total, and the count or summed value of findings at each place."""
    parts: list[Table] = [{CountKey(kind): count for kind, count in measured.counts.items()}]
    for path, line, column, kind, message, value, *_ in map(view, measured.findings):
        key = CountKey(kind, "count", path, line, column, message)
        parts.append({key: 1} if value is None else {key._replace(quantity="value"): value})
    return sum_tables(parts)


def sum_tables(tables: Iterable[Table]) -> Table:
    total: Table = {}
    for each in tables:
        for key, number in each.items():
            total[key] = total.get(key, 0) + number
    return total


class CountComparison(NamedTuple):
    """The predicted and the measured table of a changed tree."""

    expected: Table
    actual: Table
    tested_kinds: set[str]
    """The kinds of which the change could have moved a number."""

    def differing(self) -> list[CountKey]:
        """List the keys whose numbers differ by more than rounding, totals first."""
        expected, actual = self.expected, self.actual
        keys = [
            key
            for key in expected.keys() | actual.keys()
            if not math.isclose(expected.get(key, 0), actual.get(key, 0), rel_tol=1e-12)
        ]
        return sorted(keys, key=lambda key: (key.path is not None, key.where, key[:2]))

    def at(self, key: CountKey) -> Difference:
        numbers = self.expected.get(key, 0), self.actual.get(key, 0)
        return Difference(key.kind, key.where, key.quantity, *numbers)
