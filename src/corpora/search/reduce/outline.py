"""One version of one file, with its parts."""

from dataclasses import dataclass
from functools import cached_property

from corpora.model.languages import language_of
from corpora.search.reduce import brackets, grammar, validity
from corpora.search.reduce.parts import Part
from corpora.search.reduce.source import Source
from corpora.syntax.parsing import Parsed


@dataclass(frozen=True)
class Outline:
    path: str
    source: Source
    by_lines: bool = False
    """Use lines and brackets even where there is a grammar."""

    @cached_property
    def _parsed(self) -> Parsed | None:
        language = language_of(self.path) or ""
        if language not in grammar.LANGUAGES:
            return None
        return grammar.parse_bytes(self.source.data, language)

    @cached_property
    def _syntax(self) -> Part | None:
        return grammar.parts_of(self._parsed) if self._parsed else None

    @property
    def language(self) -> str:
        """The grammar that gave the parts, or nothing if lines and brackets did."""
        return self._parsed.language if self._parsed and not self.by_lines else ""

    @property
    def parses(self) -> bool:
        return self._parsed is not None and not self._parsed.root.has_error

    @cached_property
    def root(self) -> Part:
        return (not self.by_lines and self._syntax) or brackets.parts_of(self.source.data)

    @cached_property
    def _problems(self) -> set[str]:
        if not self._parsed or not self._syntax:
            return set()
        return validity.problems(self._syntax, self.source.data, self._parsed.language)

    @cached_property
    def _compiles(self) -> bool:
        return language_of(self.path) == "python" and not any(
            validity.python_problems(self.source.data)
        )

    def is_as_valid_as(self, other: "Outline") -> bool:
        """Whether it still has its target, and no sort of problem that `other` lacks."""
        if self.source.target is not None and not self.source.target:
            return False
        if other.parses and not self.parses:
            return False
        if (
            other._compiles
        ):  # Python's own verdict is exact, and far quicker than building the parts.
            return self._compiles
        return other._parsed is None or self._problems <= other._problems

    def text(self, part: Part) -> bytes:
        return self.source.data[part.start : part.end]

    def holds_target(self, part: Part) -> bool:
        """Whether the target would go with it. A target that is a whole line may lose pieces."""
        target = self.source.target
        if not target or not part.start <= target.start < part.end:
            return False
        return part.statement or target.stop <= part.end

    def has_part(self, start: int, end: int, kind: str = "") -> bool:
        """Whether the grammar reads exactly those bytes as one part, of `kind` if that is given."""
        path = self.root.path_to(start, end)
        return any((p.start, p.end) == (start, end) and kind in ("", p.kind) for p in path)

    def identity(self, part: Part) -> tuple[str, int, str]:
        """What names a part in every version of the file."""
        return self.path, self.source.origins[part.start], part.kind
