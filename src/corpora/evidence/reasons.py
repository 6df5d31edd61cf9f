"""The reason that a person gives for accepting a loss."""

from corpora.errors import UsageError


def checked_reason(reason: str | None) -> str | None:
    if reason is None:
        return None
    if not any(each.isalnum() for each in reason):
        raise UsageError("--reason is blank, or has no word. Say why the loss is meant.")
    return reason.strip()
