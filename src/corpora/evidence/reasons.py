"""The reason that a person gives for accepting a loss."""

from corpora.errors import UsageError
from corpora.model.text import has_word


def checked_reason(reason: str | None) -> str | None:
    if reason is None:
        return None
    if not has_word(reason):
        raise UsageError("--reason is blank, or has no word. Say why the loss is meant.")
    return reason.strip()
