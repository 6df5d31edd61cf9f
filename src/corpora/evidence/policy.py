"""Load a workspace's configuration as a `Policy`, and its documents as `Evidence`.

A configured kind or language that does not exist is an error, since a typo could hide a gap.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypeVar

from corpora.coverage.evidence import Evidence
from corpora.documents.settings.config import Config, Weights
from corpora.documents.settings.definitions import digest
from corpora.documents.text.decoding import Place, shown_place
from corpora.errors import InvalidDocument, Problem
from corpora.evidence.kinds import declared_kinds
from corpora.measurers import declaration
from corpora.model.coverage import DEFAULT, Groups, Policy
from corpora.model.kinds import matches
from corpora.model.languages import KNOWN_LANGUAGES
from corpora.model.measurements import DEFECT_KINDS
from corpora.model.text import did_you_mean, some
from corpora.runner.languages import Table, guarded_languages, implied_by
from corpora.workspace import Workspace
from corpora.workspace.discovery import config_source
from corpora.workspace.ledger import read_ledger

T = TypeVar("T")


def fingerprint_of(config: Config, repo: str | None = None) -> str:
    """A digest of the settings that decide a corpus's observation."""
    own = {name: config.definition(name, repo).fingerprint for name in config.guarded}
    commands = any(not config.settings(name).builtin for name in own)
    # The first glob that matches decides a file's language, so their order matters.
    file_types = [*config.file_types.items()] if commands else []
    return digest([own, file_types]) if len(own) > 1 or file_types else own[config.guarded_name]


def reference_fingerprint(config: Config) -> str | None:
    if config.reference in (None, "graph"):
        return None
    return config.definition(config.reference).fingerprint


def _reference_kinds(config: Config) -> Sequence[str] | None:
    """The kinds of the reference, if they are known without running it."""
    settings = config.settings(config.reference or "graph")
    return declaration(settings.builtin).kinds if settings.builtin else settings.kinds


def _groups(table: Table) -> Groups | None:
    if isinstance(table, str):
        return None
    return {group: tuple(dict.fromkeys(names)) for group, names in (table or {}).items()}


def _measurer_policy(config: Config, name: str, listed: Sequence[str] | None) -> Policy:
    """The part of the policy that is one measurer's own. Settings override what it implies."""
    settings, prefix = config.settings(name), config.guarded[name]
    implied = implied_by(settings)
    declared = declaration(settings.builtin) if settings.builtin else None
    kinds = declared_kinds(config, name, listed)
    policy = Policy(
        kinds=kinds and tuple(prefix + kind for kind in kinds),
        languages=_groups(implied.get("languages")),
        visible=declared.languages if declared else None,
        threshold=config.threshold or implied.get("threshold", DEFAULT.threshold),
        impossible=declared.impossible if declared else {},
        measurer=name,
        uses_reads=settings.unread != "ignore",
        counts="functions" if settings.format == "lcov" else "findings",
        prefix=prefix,
        defects=tuple(prefix + kind for kind in DEFECT_KINDS if settings.reports_defects),
    )
    return policy._replace(kinds=None, counts="reads") if settings.expect == "none" else policy


def policy_of(config: Config, listed: Sequence[str] | None = None) -> Policy:
    """Build the policy. `listed` is the `kinds` of observations.json."""
    parts = {name: _measurer_policy(config, name, listed) for name in config.guarded}
    seen = [part.visible for part in parts.values() if part.visible]
    visible = tuple(sorted(set().union(*seen))) if len(seen) == len(parts) else None
    whole = parts.get(config.guarded_name) or Policy(kinds=None, visible=visible, parts=parts)
    table, weights = guarded_languages(config), config.weights or Weights.model_construct()
    return whole._replace(
        languages=_groups(table) if table else DEFAULT.languages,
        applies={group: tuple(kinds) for group, kinds in config.applies.items()},
        kind_weights=weights.kinds,
        language_weights=weights.languages,
        reference=config.reference,
        reference_kinds=config.reference_kinds,
        reference_fingerprint=reference_fingerprint(config),
        reference_declares=_reference_kinds(config),
        reference_floor=config.reference_floor,
        extra_licenses=tuple(config.extra_licenses),
        measurer=config.guarded_name,
        fingerprint=fingerprint_of(config),
        fingerprints={repo: fingerprint_of(config, repo) for repo in config.corpus},
        file_types=tuple(config.file_types),
        names_languages=any(config.settings(name).format == "status" for name in parts),
    )


def load_evidence(
    workspace: Workspace, *, measured: bool = True, selected: bool = False
) -> Evidence:
    """Load every document, or raise one error with the problems of them all.

    `measured` makes the lack of observations.json an error, and `selected` that of selection.json.
    """
    errors: list[InvalidDocument] = []

    def attempt(read: Callable[[], T]) -> T | None:
        try:
            return read()
        except InvalidDocument as error:
            errors.append(error)
            return None

    manifest = attempt(workspace.manifest)
    observations = attempt(lambda: workspace.observations(required=measured))
    selection = attempt(workspace.selection if selected else workspace.selection_if_any)
    ledger = attempt(lambda: read_ledger(workspace))
    if errors or manifest is None or observations is None:
        raise type(errors[0])(problem for error in errors for problem in error.problems)
    policy = policy_of(workspace.config, observations.kinds)
    evidence = Evidence(manifest, observations, selection, policy, ledger)
    refuse_unknown_names(workspace, evidence)
    return evidence


def _uses(evidence: Evidence) -> Iterator[tuple[Place, str, str, Collection[str]]]:
    """Yield each configured name as (place, name, what it should name, valid names)."""
    policy = evidence.policy
    # Under "auto" a group comes and goes with the manifest, and its settings may wait for it.
    possible = sorted(KNOWN_LANGUAGES.union(policy.file_types)) if policy.languages is None else ()
    groups = [*evidence.groups, *possible]
    for group in policy.applies:
        yield ("applies", group), group, "language group", groups
    for group in policy.language_weights:
        yield ("weights", "languages", group), group, "language group", groups
    if (theirs := policy.reference_declares) is not None:
        for kind, name in policy.reference_kinds.items():
            yield ("reference-kinds", kind), name, "kind of the reference", theirs
    kinds = evidence.kinds
    patterns: list[tuple[Place, str]] = [
        *((("applies", group), each) for group, own in policy.applies.items() for each in own),
        *((("weights", "kinds", pattern), pattern) for pattern in policy.kind_weights),
        *((("reference-kinds", kind), kind) for kind in policy.reference_kinds),
    ]
    for place, pattern in patterns:
        # A measurer with no list of kinds may yet report one that matches.
        owners = policy.of_kind(pattern).each
        if all(part.kinds is not None or part.counts == "reads" for part in owners):
            yield place, pattern, "kind", kinds


def _unknown_languages(evidence: Evidence) -> Iterator[tuple[Place, str]]:
    """Report the groups that no file can be in. `check` only warns of a stray name in another."""
    for group, unknown in evidence.unknown_languages.items():
        if len(unknown) == len(evidence.groups[group]):
            yield from ((("languages", group), message) for message in unknown.values())


def _unprefixed_kinds(config: Config) -> Iterator[tuple[Place, str]]:
    prefixes = tuple(config.guarded.values())
    for index, kind in enumerate(config.kinds or ()):
        if not kind.startswith(prefixes):
            names = " or ".join(f'"{prefix}{kind}"' for prefix in prefixes)
            yield ("kinds", index), f'"{kind}" does not say whose kind it is. Write {names}.'


def refuse_unknown_languages(workspace: Workspace, evidence: Evidence) -> None:
    """Raise InvalidDocument with the line of each language group that no file can be in."""
    _refuse(workspace, [*_unknown_languages(evidence)])


def refuse_unknown_names(workspace: Workspace, evidence: Evidence) -> None:
    """Raise InvalidDocument with the line of each name that matches nothing."""
    unknown = [*_unknown_languages(evidence), *_unprefixed_kinds(workspace.config)]
    for place, name, what, known in _uses(evidence):
        globbed = what == "kind" and place[0] != "reference-kinds"
        if not (name in known or (globbed and any(matches(each, name) for each in known))):
            hint = did_you_mean(name, [*known]) or f" Remove it, or use one of: {some([*known])}."
            unknown.append((place, f'"{name}" names no {what}.{hint}'))
    _refuse(workspace, unknown)


def _refuse(workspace: Workspace, problems: list[tuple[Place, str]]) -> None:
    if problems and (source := config_source(workspace.root)):
        file = source.text.file
        raise InvalidDocument(
            Problem(message, file, source.line(*place), shown_place(place))
            for place, message in problems
        )
