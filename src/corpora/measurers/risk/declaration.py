"""The kinds, languages and relations that `risk` declares. Importing this loads no parser."""

from corpora.documents.settings.risk import SCORED_LANGUAGES
from corpora.measurers import Declaration
from corpora.model.risk import BANDS, MEASURES

# Scores depend on paths and on sibling tests, so renaming, adding and doubling may move them, and
# a score belongs to a whole file, so it has no line to shift.
_RELATIONS = (
    "rerun",
    "other-folder",
    "creation-order",
    "crlf",
    "bom",
    "comments",
    "blank-lines",
    "non-source-file",
    "empty",
)

DECLARATION = Declaration(
    revision=3,
    kinds=tuple(f"{measure}/{band}" for measure in MEASURES for band in BANDS),
    languages=SCORED_LANGUAGES,
    impossible={},
    relations=dict.fromkeys(_RELATIONS, ("*",)),
)
