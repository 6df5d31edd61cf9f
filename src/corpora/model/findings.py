"""The one form in which findings are compared and stored, whatever the measurer and the locale."""

from collections.abc import Iterable
from decimal import Decimal

from corpora.model import limits
from corpora.model.measurements import Finding


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sorted by place, kind, message and value, with no value before any."""
    found = list(findings)
    try:
        found.sort()
    except TypeError:  # Rare, and a key would double the cost of every other sort.
        found.sort(key=lambda each: (*each[:5], each.value is not None, *each[5:]))
    return found


def portable(path: str) -> str:
    """A file's name as a UTF-8 locale spells it."""
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


def plain(value: float) -> float:
    """3.0 and 3 are one value, so they have one spelling."""
    return int(value) if abs(value) <= limits.COUNT and value == int(value) else value


def _normal(finding: Finding) -> Finding:
    path, value = finding.path, finding.value
    if value is None and path.isascii():
        return finding
    return finding._replace(path=portable(path), value=None if value is None else plain(value))


def normalised(findings: Iterable[Finding]) -> list[Finding]:
    return in_order(map(_normal, findings))


def without_detail(findings: Iterable[Finding]) -> list[Finding]:
    """Sorted findings as a source that holds no detail would give them. They stay sorted."""
    return [Finding(*each[:6]) if any(each[6:]) else each for each in findings]


def exact(value: float) -> Decimal:
    """A value as it was written, so that 1.1 is 0.1 above 1.0 and not a hair more."""
    return Decimal(repr(value))


def is_count(finding: Finding) -> bool:
    """Whether it is a figure for a whole corpus. Its message then names a language."""
    return not finding.path and finding.value is not None
