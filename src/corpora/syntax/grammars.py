"""Load each grammar and query once, when it is first used."""

import re
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from corpora.errors import CorporaError

if TYPE_CHECKING:
    from tree_sitter import Language, Query

# By language: the distribution, and the function of its module that gives the grammar.
_GRAMMARS = {
    "c": ("tree-sitter-c", "language"),
    "cpp": ("tree-sitter-cpp", "language"),
    "csharp": ("tree-sitter-c-sharp", "language"),
    "go": ("tree-sitter-go", "language"),
    "java": ("tree-sitter-java", "language"),
    "javascript": ("tree-sitter-javascript", "language"),
    "php": ("tree-sitter-php", "language_php"),
    "python": ("tree-sitter-python", "language"),
    "ruby": ("tree-sitter-ruby", "language"),
    "rust": ("tree-sitter-rust", "language"),
    "shell": ("tree-sitter-bash", "language"),
    "tsx": ("tree-sitter-typescript", "language_tsx"),
    "typescript": ("tree-sitter-typescript", "language_typescript"),
}
LANGUAGES = frozenset(_GRAMMARS)
# A grammar decides counts, so each has one version. These runtimes all give the same counts.
_RUNTIME, _OLDEST, _TOO_NEW = "tree-sitter", "0.25", "0.28"
_GRAMMAR_VERSIONS = {
    "tree-sitter-bash": "0.25.1",
    "tree-sitter-c": "0.24.2",
    "tree-sitter-c-sharp": "0.25.0",
    "tree-sitter-cpp": "0.23.4",
    "tree-sitter-go": "0.25.0",
    "tree-sitter-java": "0.23.5",
    "tree-sitter-javascript": "0.25.0",
    "tree-sitter-php": "0.25.2",
    "tree-sitter-python": "0.25.0",
    "tree-sitter-ruby": "0.23.1",
    "tree-sitter-rust": "0.24.2",
    "tree-sitter-typescript": "0.23.2",
}
REQUIREMENTS = {
    _RUNTIME: f">={_OLDEST},<{_TOO_NEW}",
    **{name: f"=={version}" for name, version in _GRAMMAR_VERSIONS.items()},
}


@cache
def grammar(language: str) -> "Language":
    distribution, function = _GRAMMARS[language]
    try:
        from tree_sitter import Language, QueryCursor  # noqa: F401 (it came with 0.25)

        return Language(getattr(import_module(distribution.replace("-", "_")), function)())
    except (ImportError, ValueError):
        check_versions()  # Only now, since reading versions would slow every worker's start.
        raise


@cache
def query(language: str, package: str, *names: str) -> "Query":
    """Compile a package's query files `names` as one query, so that a tree is walked once."""
    loaded = grammar(language)
    from tree_sitter import Query

    folder = Path(str(import_module(package).__file__)).parent
    texts = ((folder / name).read_text(encoding="utf-8") for name in names)
    return Query(loaded, "\n".join(texts))


@cache
def can_parse(language: str) -> bool:
    return language in _GRAMMARS


@cache
def versions() -> dict[str, str]:
    """The installed version of the runtime and of each grammar. A missing one is left out."""
    from importlib.metadata import distributions

    return {
        name: found.version
        for name in REQUIREMENTS
        for found in islice(distributions(name=name), 1)
    }


@cache
def reports_progress() -> bool:
    """Whether a parse or a query can take a progress callback. Before 0.27 that crashes."""
    return getattr(import_module("tree_sitter"), "__version__", "0.25") >= "0.27"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def check_versions() -> None:
    """Refuse a runtime or a grammar that is not known to give this release's counts."""
    installed = versions()
    wrong = [name for name, wanted in _GRAMMAR_VERSIONS.items() if installed.get(name) != wanted]
    if not _numbers(_OLDEST) <= _numbers(installed.get(_RUNTIME, "")) < _numbers(_TOO_NEW):
        wrong.insert(0, _RUNTIME)
    if wrong:
        found = (f"{n} {installed[n]}" if n in installed else f"no {n}" for n in wrong)
        needed = [name + REQUIREMENTS[name] for name in wrong]
        raise CorporaError(
            f"parsing needs {', '.join(needed)}, and this environment has {', '.join(found)}. "
            f"Run `pip install {' '.join(map(repr, needed))}`, or install your tool in an "
            "environment of its own."
        )
