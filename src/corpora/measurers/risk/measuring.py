"""`risk` as a measurer: files counted by band, and each file's two scores as findings.

A finding's kind is the score's name without its band, so a score that crosses a band is still one
changed value. Test files count, so each score's bands add up to the measured files.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.risk import RiskSettings
from corpora.measurers.per_file import FileResult, scan
from corpora.measurers.risk.extraction import extract
from corpora.measurers.risk.formulas import band_of
from corpora.measurers.risk.languages import LANGUAGES
from corpora.measurers.risk.modules import package_folders
from corpora.measurers.risk.scoring import Scorer, testable
from corpora.measurers.risk.vocabulary import vocabulary
from corpora.model.measurements import Context, Finding, Measurement
from corpora.model.risk import MEASURES
from corpora.model.trees import Tree

_EXAMPLES = 3


def measure(tree: Tree, definition: Definition, context: Context) -> Measurement:
    settings = definition.settings.constants or RiskSettings()
    packages, tree = package_folders(tree), testable(tree, settings)
    given = json.dumps([settings.model_dump_json(), packages, *map(vocabulary, LANGUAGES)])
    combine = partial(_scores, tree, settings, packages)
    found = scan(tree, context, LANGUAGES, extract, combine, given)
    files = [file for file in found.results if file.value]
    counts: Counter[str] = Counter()
    by_language: dict[str, Counter[str]] = defaultdict(Counter)
    examples: dict[str, dict[str, list[str]]] = {}
    findings = []
    for path, language, scores in files:
        for name, score in scores.items():
            kind = f"{name}/{band_of(score, settings.bands)}"
            counts[kind] += 1
            by_language[language][kind] += 1
            findings.append(Finding(path, 0, 0, name, value=score))
            if context.examples and by_language[language][kind] <= _EXAMPLES:
                examples.setdefault(language, {}).setdefault(kind, []).append(f"{path}:1")
    return Measurement(
        counts=dict(counts),
        files=dict(sorted(Counter(file.language for file in files).items())),
        counts_by_language={language: dict(kinds) for language, kinds in by_language.items()},
        findings=findings,
        examples=examples,
        status=found.status,
        warnings=found.warnings,
    )


def _scores(
    tree: Tree, settings: RiskSettings, packages: dict[str, str], results: Sequence[FileResult]
) -> list[dict[str, float]]:
    """Each file's scores by name. A file with no code has none."""
    files = map(Scorer(tree, settings, packages, results).score, results)
    return [{name: file.score(name).value for name in MEASURES if file.loc} for file in files]
