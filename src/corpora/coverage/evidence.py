"""The documents, and the values derived from them. A derivable value is never read as stored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from corpora.coverage.counts import READ, as_evidence, credited, group_of
from corpora.coverage.languages import can_read, canonical, named_groups, unknown_languages
from corpora.coverage.patterns import Patterns
from corpora.documents.formats.ledger import Ledger
from corpora.documents.formats.manifest import Entry, Manifest
from corpora.documents.formats.observations import Observation, Observations, Status
from corpora.documents.formats.selection import Selection
from corpora.model.coverage import DEFAULT, Groups, Policy
from corpora.model.languages import KNOWN_LANGUAGES, LANGUAGES

Leaders = dict[str, tuple[int, str | None]]
"""By kind, the highest count and the repository that has it."""


def files_in(observation: Observation, languages: Iterable[str]) -> int:
    files = observation.status.files_seen
    return sum(files.get(each, 0) for each in languages)


def candidates_in_play(
    manifest: Manifest, observations: Observations, selection: Selection | None
) -> list[Entry]:
    """List the manifest's entries, except those that were ruled out and never measured."""
    rejected = (
        {*selection.never, *(each.repo for each in selection.rejected)} if selection else set()
    )
    skipped = rejected - {each.repo for each in observations.observations.values()}
    return [entry for entry in manifest.corpora if entry.locked or entry.repo not in skipped]


@dataclass(frozen=True)
class Evidence:
    """The input of every coverage check. Its lists keep the manifest's order."""

    manifest: Manifest
    observations: Observations
    selection: Selection | None = None
    policy: Policy = DEFAULT
    ledger: Ledger | None = None
    converted: bool = False
    """Whether the observations have been through `as_evidence` already."""

    @cached_property
    def pinned(self) -> dict[str, Observation]:
        """Map each repository to its stored observation, less any count that is in doubt."""
        stored = dict(self.observations.observations)
        for kind, keys in self.observations.doubted.items():
            stored |= {key: stored[key].without(kind) for key in keys if key in stored}
        pinned = ((entry.repo, stored.get(entry.key)) for entry in self.manifest.corpora)
        return {repo: observation for repo, observation in pinned if observation is not None}

    @cached_property
    def eligible(self) -> dict[str, Observation]:
        """Map each repository to the observation of its pinned commit.

        A count that is in doubt is no evidence, so it is left out.
        """
        if self.converted:
            return self.pinned
        policy, groups = self.policy, self.groups
        return {repo: as_evidence(each, policy, groups) for repo, each in self.pinned.items()}

    @cached_property
    def selectable(self) -> dict[str, Observation]:
        """The same, without those in `never`. They can neither be chosen nor set a bar."""
        return {repo: each for repo, each in self.eligible.items() if repo not in self.never}

    def statuses(self, part: Policy) -> dict[str, Status]:
        """Map each eligible repository to the status of one measurer."""
        return self._statuses[part.prefix]

    @cached_property
    def _statuses(self) -> dict[str, dict[str, Status]]:
        return {
            part.prefix: {repo: o.status_of(part.measurer) for repo, o in self.eligible.items()}
            for part in (self.policy, *self.policy.parts.values())
        }

    def is_for(self, part: Policy, group: str) -> bool:
        """Tell whether a measurer is meant for a language group. A lone one is meant for all."""
        languages = set(self.groups[group])
        if not part.prefix:
            return True
        if part.visible is not None:
            return not languages.isdisjoint(part.visible)
        # The reads have a key for each language that the measurer's `files` or preset takes in.
        having = [s for s in self.statuses(part).values() if languages & s.files_by_language.keys()]
        reads = [each.files_read for each in having if each.files_read is not None]
        if any(reads):
            return any(languages & each.keys() for each in reads)
        own = {name for names in (part.languages or {}).values() for name in names}
        if own:
            return not languages.isdisjoint(own)
        # A corpus in which it had nothing to read says the same, if its reads are known at all.
        return not (reads and any(each.files_read for each in self.statuses(part).values()))

    def doubted(self, kind: str) -> list[str]:
        """List the repositories whose count of a kind is in doubt, and so was left out."""
        keys = set(self.observations.doubted.get(kind, ()))
        return [repo for repo, each in self.eligible.items() if each.key in keys]

    @cached_property
    def outdated(self) -> list[str]:
        """The repositories that were last measured before the tool was seen to change."""
        keys = set(self.observations.outdated)
        return [repo for repo, each in self.selectable.items() if each.key in keys]

    @cached_property
    def locked(self) -> dict[str, Observation]:
        repos = (entry.repo for entry in self.manifest.locked)
        return {repo: self.eligible[repo] for repo in repos if repo in self.eligible}

    @cached_property
    def considered(self) -> list[Entry]:
        return candidates_in_play(self.manifest, self.observations, self.selection)

    @cached_property
    def unmeasured(self) -> list[Entry]:
        return [entry for entry in self.considered if entry.repo not in self.eligible]

    @property
    def all_stated(self) -> dict[str, int]:
        """The stated thresholds, both of whole kinds and of cells such as `go/calls`."""
        return self.selection.min_edges_per_kind if self.selection else {}

    @cached_property
    def stated(self) -> dict[str, int]:
        """The stated thresholds of whole kinds."""
        return {name: n for name, n in self.all_stated.items() if name not in self.stated_cells}

    @cached_property
    def stated_cells(self) -> dict[str, int]:
        """The stated thresholds that hold for a kind in one language or group.

        A kind may have a slash in its own name. Such a name is never taken for a cell.
        """
        slashed = [name for name in self.all_stated if "/" in name]
        if not slashed:
            return {}
        observed = (each.status.edges_by_kind for each in self.eligible.values())
        kinds = set(self.policy.kinds or ()).union(*observed)
        cells = {}
        for name in slashed:
            language, _, kind = name.partition("/")
            is_language = language in self.groups or language in KNOWN_LANGUAGES
            if is_language and name not in kinds and (kind in kinds or kind in self.all_stated):
                cells[name] = self.all_stated[name]
        return cells

    def counts(self, observation: Observation) -> Mapping[str, int]:
        """An observation's count of each kind, and of each cell that has a stated threshold."""
        if not self.stated_cells:
            return observation.status.edges_by_kind
        counts = dict(observation.status.edges_by_kind)
        for name in self.stated_cells:
            language, _, kind = name.partition("/")
            status = observation.status_of(self.policy.of_kind(kind).measurer)
            counts[name] = credited(status, self.groups.get(language, (language,)))[kind]
        return counts

    @property
    def keep(self) -> dict[str, str]:
        return self.selection.keep if self.selection else {}

    @property
    def never(self) -> dict[str, str]:
        return self.selection.never if self.selection else {}

    @cached_property
    def rejected(self) -> dict[str, str]:
        rejections = self.selection.rejected if self.selection else ()
        return {each.repo: each.reason for each in rejections}

    @cached_property
    def deferred(self) -> frozenset[str]:
        return frozenset(self.selection.deferred_kinds if self.selection else ())

    @cached_property
    def waivers(self) -> Patterns[str]:
        return Patterns(self.selection.waivers if self.selection else {})

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        policies = self.policy.each if self.policy.kinds is None else (self.policy,)
        return tuple(sorted({kind for part in policies for kind in self._kinds_of(part)}))

    def _kinds_of(self, part: Policy) -> Iterable[str]:
        if part.kinds is not None:
            return part.kinds
        if part.counts == "reads":
            read = {name for s in self.statuses(part).values() for name in s.files_read or ()}
            names = {group for group in self.groups if self.is_for(part, group)}
            names.update(*(group_of(language, self.groups) for language in read))
            return (part.prefix + READ + name for name in names)
        observed = (each.status.edges_by_kind for each in self.eligible.values())
        kinds = set(self.stated).union(*observed).difference(part.defects)
        return (kind for kind in kinds if kind.startswith(part.prefix))

    @cached_property
    def groups(self) -> Groups:
        if self.policy.languages is not None:
            return self.policy.languages
        named = {entry.language for entry in self.considered if self._requires_language(entry)}
        seen = (each.status.files_by_language for each in self.pinned.values())
        return named_groups(named, self.policy.visible or LANGUAGES.union(*seen))

    def _requires_language(self, entry: Entry) -> bool:
        """Whether an entry makes a group of its language, under `languages = "auto"`.

        Once a set is locked, a further candidate does so only if the tool has read such a file in
        it. So pinning one that the tool cannot read takes nothing from what is covered.
        """
        if entry.locked:
            return True
        if entry.repo in self.never:
            return False
        if self.selection is None or not self._has_locks:
            return True
        if (seen := self.pinned.get(entry.repo)) is None:
            return False
        for part in self.policy.each:
            status = seen.status_of(part.measurer)
            files = status.files_seen if part.uses_reads else status.files_by_language
            if named_groups([entry.language], [name for name, count in files.items() if count]):
                return True
        return False

    @cached_property
    def _has_locks(self) -> bool:
        return bool(self.manifest.locked)

    @cached_property
    def unread_candidates(self) -> list[Entry]:
        """The measured candidates whose language makes no group, since the tool read none of it."""
        if self.policy.languages is not None:
            return []
        return [
            entry
            for entry in self.considered
            if entry.repo in self.selectable
            and canonical(entry.language) in LANGUAGES - self.groups.keys() - {*self.unreadable}
        ]

    @cached_property
    def unknown_languages(self) -> dict[str, dict[str, str]]:
        """By group, its names that are no language, each with a message that says so."""
        if self.policy.languages is None or self.policy.names_languages:
            return {}
        seen = (each.status.files_by_language for each in self.observations.observations.values())
        known = KNOWN_LANGUAGES.union(self.policy.file_types, *seen)
        return {group: unknown_languages(names, known) for group, names in self.groups.items()}

    @cached_property
    def unreadable(self) -> list[str]:
        """The main languages of candidates that the built-in measurer does not read."""
        visible, named = self.policy.visible, {canonical(e.language) for e in self.considered}
        return sorted(name for name in named if visible and not can_read(visible, name))

    @cached_property
    def best(self) -> Leaders:
        """Find the best counts in all selectable corpora, so that locking moves no threshold."""
        return self._leaders(self.selectable.values())

    @cached_property
    def best_locked(self) -> Leaders:
        return self._leaders(self.locked.values())

    def _leaders(self, observations: Iterable[Observation]) -> Leaders:
        """Find each highest count and its repository: the first on a tie, None for 0."""
        found: Leaders = dict.fromkeys([*self.kinds, *self.stated_cells], (0, None))
        for observation in observations:
            for kind, count in self.counts(observation).items():
                if count and kind in found and count > found[kind][0]:
                    found[kind] = count, observation.repo
        return found
