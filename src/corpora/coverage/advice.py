"""Advice that the messages of `select`, `check` and `gaps` share."""

import shlex
from collections.abc import Sequence

from corpora.coverage.evidence import Evidence, files_in
from corpora.coverage.languages import canonical
from corpora.documents.formats.manifest import Entry
from corpora.model.languages import KNOWN_LANGUAGES, LANGUAGES
from corpora.model.text import some

APPLY = "`corpora select --patch | git apply`"


def lower_advice(kinds: Sequence[str]) -> str:
    flags = " ".join(f"--lower {shlex.quote(kind)}" for kind in kinds[:4])
    flags = "--lower GLOB" if len(kinds) > 4 else flags
    return f"If the fall is meant, run `corpora select {flags} --reason TEXT --patch | git apply`."


def doubt_notice(evidence: Evidence, kind: str) -> str:
    """Explain that counts of a kind were left out. The text has a leading space, or is ""."""
    if not (repos := evidence.doubted(kind)):
        return ""
    return (
        f" It stopped firing where it was last measured, so the older count of {some(repos)} is "
        "set aside until `corpora measure --all`."
    )


def measure_advice(repos: Sequence[str]) -> str:
    return f"Run `corpora measure {' '.join(repos[:3])}`."


def unmeasured_in_group(evidence: Evidence, group: str) -> list[Entry]:
    """List the entries of a language group that are not measured yet."""
    if group not in evidence.groups:
        return evidence.unmeasured
    names = {group, *map(canonical, evidence.groups[group])}
    return [entry for entry in evidence.unmeasured if canonical(entry.language) in names]


def unreadable_notice(evidence: Evidence) -> str:
    names = " or ".join(name.title() for name in evidence.unreadable)
    return f"{evidence.policy.measurer or 'The measurer'} does not read {names}."


def language_advice(evidence: Evidence, group: str) -> str:
    """Say what to do when no measured candidate has a file of the group."""
    languages, policy = evidence.groups[group], evidence.policy
    if policy.visible and set(languages).isdisjoint(policy.visible):
        return f"{policy.measurer} does not read it. Remove the group, or set another `measurer`."
    if pinned := unmeasured_in_group(evidence, group):
        return measure_advice([pinned[0].repo])
    otherwise = "take the group out of `languages`"
    if policy.languages is None:
        named = [e.repo for e in evidence.considered if canonical(e.language) == group]
        otherwise = f"run `corpora remove {' '.join(named)}`"
    for repo, each in evidence.eligible.items():
        if repo in evidence.never and files_in(each, languages):
            return f"{repo} has some, but is in never. Pin another with `corpora add OWNER/NAME`."
        if any(map(each.status.files_by_language.get, languages)):
            return (
                f"{repo} has some, but the tool read none of them. If it should, correct its "
                f"command or `files`, and measure again. If it is not for {group}, {otherwise}."
            )
    if policy.languages is None:
        return (
            'Correct "language" in the manifest, or list the `languages` in corpora.toml. '
            f"If the tool is not for {group}, {otherwise}."
        )
    if KNOWN_LANGUAGES.union(policy.file_types).isdisjoint(languages):
        return f"The tool reports no language named {some(languages)}. Correct `languages`."
    if LANGUAGES.isdisjoint(languages):
        return (
            "Its files are counted once the configuration names it, so run `corpora measure "
            "--all`. If no candidate has any, pin one with `corpora add OWNER/NAME`."
        )
    return 'Pin one with `corpora add OWNER/NAME`, or set languages = "auto" in corpora.toml.'
