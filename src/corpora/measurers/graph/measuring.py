"""Count each file's sites, then add those that depend on other files."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from corpora.measurers.graph.declaration import DECLARATION
from corpora.measurers.graph.facts import Facts, File, Sites
from corpora.measurers.graph.languages import LANGUAGES
from corpora.measurers.per_file import FileResult, scan
from corpora.model.measurements import Context, Finding, Measurement
from corpora.model.trees import Tree
from corpora.syntax.parsing import Parsed

if TYPE_CHECKING:  # Workers import this module, and have no use for pydantic.
    from corpora.documents.settings.definitions import Definition

_EXAMPLES = 3


def measure(tree: Tree, definition: "Definition", context: Context) -> Measurement:
    found = scan(tree, context, DECLARATION.languages, extract, _resolve)
    by_language = {language: dict.fromkeys(DECLARATION.kinds, 0) for language in found.files}
    for _, language, sites in found.results:
        for kind, lines in sites.items():
            by_language[language][kind] += len(lines)
    return Measurement(
        counts={kind: sum(own[kind] for own in by_language.values()) for kind in DECLARATION.kinds},
        files=found.files,
        counts_by_language=by_language,
        findings=list(_findings(found.results, context.sites)) if context.findings else (),
        examples=_examples(found.results) if context.examples else {},
        status=found.status,
        warnings=found.warnings,
    )


def extract(parsed: Parsed) -> Facts:
    return LANGUAGES[parsed.language].extract(parsed)


def _resolve(results: Sequence[FileResult]) -> list[dict[str, Sites]]:
    """Add the resolved sites to each file's own, and return them by file and kind."""
    sites: dict[str, dict[str, Sites]] = {}
    families = defaultdict(list)
    for path, language, value in results:
        facts = Facts.from_json(value)
        sites[path] = dict(facts.sites)
        families[LANGUAGES[language].resolver].append(File(path, facts))
    for resolver, files in families.items():
        for path, kind, line in resolver(files).sites():
            insort(sites[path].setdefault(kind, []), line)
    return list(sites.values())


def _findings(results: Sequence[FileResult], each_site: bool) -> Iterator[Finding]:
    for path, _, sites in results:
        for kind, lines in sorted(sites.items()):
            if each_site:
                yield from (Finding(path, line, 0, kind) for line in lines)
            else:
                yield Finding(path, 0, 0, kind, value=len(lines))


def _examples(results: Sequence[FileResult]) -> dict[str, dict[str, list[str]]]:
    """The first site in each of the first few files that have one."""
    examples: dict[str, dict[str, list[str]]] = {}
    for path, language, sites in results:
        for kind, lines in sorted(sites.items()):
            chosen = examples.setdefault(language, {}).setdefault(kind, [])
            if len(chosen) < _EXAMPLES:
                chosen.append(f"{path}:{lines[0]}")
    return examples
