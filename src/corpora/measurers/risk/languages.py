"""The table of scored languages. Each has query files for constructs and a vocabulary for names."""

from typing import NamedTuple


class RiskLanguage(NamedTuple):
    tier: int
    family: str
    """The name of its vocabulary. A test is a sibling only within a family."""
    queries: tuple[str, ...]
    doc: str | None = None
    """A regex for a doc comment's first line, then a line feed, then the next line of code."""
    implicit_globals: bool = False
    """Whether a name that a function does not declare is global, even if the file lacks it."""


_BLOCK_DOC = r"/\*\*(?!/)"
_MARKED_DOC = rf"///(?!/)|//!|/\*!|{_BLOCK_DOC}"
# Go has no special syntax. Its convention is that a doc comment opens with the declared name.
_GO_DOC = (
    r"(?://|/\*) ?(?:An? |The |Package )?(\w+)\b.*\n"
    r"(?:func(?: \([^)]*\))?|type|var|const|package) \1\b"
)
# Ruby has none either. A comment is a doc if a definition follows it.
_RUBY_DOC = r"(?!#!|# *(?:frozen_string|\w*coding|rubocop)).*\n\s?(?:def|class|module) "

LANGUAGES = {
    "c": RiskLanguage(2, "c", ("c",), _MARKED_DOC),
    "cpp": RiskLanguage(2, "c", ("c", "cpp"), _MARKED_DOC),
    "csharp": RiskLanguage(1, "csharp", ("csharp",), rf"///(?!/)|{_BLOCK_DOC}"),
    "go": RiskLanguage(1, "go", ("go",), _GO_DOC, implicit_globals=True),
    "java": RiskLanguage(1, "java", ("java",), _BLOCK_DOC),
    "javascript": RiskLanguage(2, "javascript", ("ecmascript", "javascript", "jsx"), _BLOCK_DOC),
    "php": RiskLanguage(2, "php", ("php",), _BLOCK_DOC),
    "python": RiskLanguage(2, "python", ("python",)),
    "ruby": RiskLanguage(2, "ruby", ("ruby",), _RUBY_DOC),
    "rust": RiskLanguage(1, "rust", ("rust",), _MARKED_DOC),
    "shell": RiskLanguage(3, "shell", ("shell",), implicit_globals=True),
    "tsx": RiskLanguage(1, "javascript", ("ecmascript", "typescript", "jsx"), _BLOCK_DOC),
    "typescript": RiskLanguage(
        1, "javascript", ("ecmascript", "typescript", "angle_casts"), _BLOCK_DOC
    ),
}
