"""corpora/ledger.json: the grid as it last stood. It can show a loss, and never proves a pass."""

from pydantic import Field

from corpora.documents.base import Count, Document, JsonModel, Version1, Words
from corpora.model.coverage import Verdict
from corpora.model.grid import Technique


class OpenGap(JsonModel):
    """A cell that remained to be settled."""

    language: str
    kind: str
    technique: Technique = Field(description="What would settle it.")


class AcceptedLoss(JsonModel):
    """Cells that were dropped or lowered, or a corpus's counts that got worse, on purpose."""

    reason: Words
    cells: list[str] = Field(description="Each as language/kind, or as owner/name/kind.")


class Ledger(Document):
    """The verdicts of the grid, written by `corpora update` or `corpora gaps --write`."""

    schema_version: Version1
    complete: bool = Field(description="Whether no cell was unknown.")
    cells: dict[str, dict[str, Verdict]] = Field(description="By language group, then kind.")
    floors: dict[str, dict[str, Count]] | None = Field(
        None, description="The count under which a passing cell is a loss, by group and kind."
    )
    gaps: list[OpenGap] = Field(description="The cells that failed or were unknown.")
    accepted: list[AcceptedLoss] | None = Field(None, description="The losses that had a reason.")
