"""Turn a stored observation into the counts that the guard judges."""

from collections import Counter
from collections.abc import Iterator, Sequence

from corpora.documents.formats.observations import FILES_READ, Observation, Status
from corpora.model.coverage import Groups, Policy

READ = "read:"
"""Under `expect = "none"`, the kind `read:python` counts the Python files that the tool read."""


def group_of(language: str, groups: Groups) -> list[str]:
    """The groups that hold a language, or else the language itself."""
    return [name for name, languages in groups.items() if language in languages] or [language]


def dominates(status: Status, languages: Sequence[str]) -> bool:
    """Tell whether the group has at least 90% of the corpus's measured files."""
    seen = status.files_seen
    files = sum(seen.get(each, 0) for each in languages)
    return files > 0 and 10 * files >= 9 * sum(seen.values())


def credited(status: Status, languages: Sequence[str] | None) -> Counter[str]:
    """Return a measurer's nonzero counts in one corpus, for some languages or for all."""
    if languages is None:
        return Counter({kind: count for kind, count in status.edges_by_kind.items() if count})
    if status.edges_by_language is None:
        return +Counter(status.edges_by_kind if dominates(status, languages) else {})
    read = status.files_read or {}
    languages = [each for each in languages if read.get(each) or not status.watched(each)]
    return sum((Counter(status.edges_by_language.get(each)) for each in languages), Counter())


def as_evidence(observation: Observation, policy: Policy, groups: Groups) -> Observation:
    """Drop the reads and the reference that do not count, and count reads where they do."""
    reference = observation.reference
    wanted = policy.reference, policy.reference_fingerprint
    if reference and policy.reference and (reference.measurer, reference.fingerprint) != wanted:
        observation = observation.model_copy(update={"reference": None})
    if not policy.parts:
        return observation.model_copy(update={"status": _own(observation.status, policy, groups)})
    if observation.measurers is None:
        return observation
    parts = {
        name: _own(observation.status_of(name), part, groups)
        for name, part in policy.parts.items()
        if name in observation.measurers
    }
    joined = observation.with_parts(parts)
    status = joined.status.model_copy(update={FILES_READ: dict(_read_by_all(joined, parts))})
    return joined.model_copy(update={"status": status})


def _own(status: Status, policy: Policy, groups: Groups) -> Status:
    """One measurer's status, as its policy counts it."""
    if not policy.uses_reads:
        status = status.without_reads()
    if policy.counts != "reads":
        return status
    # Reads that are unknown are no evidence, for a kind or for a language.
    read = status.files_read or {}
    totals: dict[str, int] = {}
    by_language: dict[str, dict[str, int]] = {}
    for language, count in read.items():
        for kind in (policy.prefix + READ + group for group in group_of(language, groups)):
            totals[kind] = totals.get(kind, 0) + count
            by_language.setdefault(language, {})[kind] = count
    fields = {"edges_by_kind": totals, "edges_by_language": by_language, FILES_READ: read}
    return status.model_copy(update=fields)


def _read_by_all(joined: Observation, parts: dict[str, Status]) -> Iterator[tuple[str, int]]:
    """For each language, the fewest files that any measurer which is for it has read."""
    for language in joined.status.files_by_language:
        watched = [each for each in parts.values() if language in (each.files_read or ())]
        seen = [each.files_seen.get(language, 0) for each in watched or parts.values()]
        yield language, min(seen) if watched else max(seen, default=0)
