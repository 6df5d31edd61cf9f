"""The rule for a selection that contradicts itself or the manifest, with the part for `never`."""

from corpora.coverage.advice import APPLY
from corpora.coverage.rules import agreement
from corpora.coverage.rules.context import Messages, RuleContext
from corpora.model.text import did_you_mean


def contradictory_selection(context: RuleContext) -> Messages:
    yield from agreement.contradictory_selection(context)
    entries = {entry.repo: entry for entry in context.evidence.manifest.corpora}
    for repo in context.selection.never:
        if repo not in entries:
            hint = did_you_mean(repo, [*entries]) or " Remove it."
            yield (
                f"{repo} is in never, but not in the manifest.{hint}",
                "selection",
                ("never", repo),
            )
        elif entries[repo].locked:
            message = f"{repo} is in never, but locked. Take it out of never, or run {APPLY}."
            yield message, "selection", ("never", repo)
