"""Count one tree with a compiler and with `graph`, file by file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.agreement.compilers import Language, output
from benchmarks.workspaces import git
from corpora.documents.settings.config import Config
from corpora.measurers import declaration
from corpora.model.languages import language_of
from corpora.model.measurements import Context
from corpora.model.trees import Tree, TreeFile
from corpora.runner.file_scope import measure


class Tally(NamedTuple):
    """The sites of one kind, by file."""

    compiler: Counter[str]
    graph: Counter[str]

    @property
    def difference(self) -> float:
        """Between the totals, as a share of the compiler's."""
        return abs(self.graph.total() - self.compiler.total()) / max(self.compiler.total(), 1)

    @property
    def unequal(self) -> set[str]:
        """The files whose counts differ, which shows the errors that cancel out in a total."""
        return {*(self.compiler - self.graph), *(self.graph - self.compiler)}


class Comparison(NamedTuple):
    files: int
    kinds: dict[str, Tally]


def sources(root: Path, language: Language, folder: str) -> list[str]:
    paths = git(root, "ls-files", "-z", "--", folder).split("\0")
    return [p for p in paths if language_of(p) in language.reads and not (root / p).is_symlink()]


def compare(
    root: Path, paths: Sequence[str], language: Language, argv: Sequence[str | Path]
) -> tuple[Comparison, Comparison]:
    """Compare the kinds that a parser confirms, and then the resolved kinds."""
    theirs: dict[str, Counter[str]] = defaultdict(Counter)
    for line in output(*argv, cwd=root, stdin="".join(f"{path}\n" for path in paths)).splitlines():
        word, path, _ = line.split("\t")
        theirs[word][path] += 1

    def of(kinds: Collection[str], accepted: Collection[str]) -> Comparison:
        if not accepted:
            raise RuntimeError(f"the compiler accepted no file in {root}")
        tree = Tree(root, tuple(TreeFile(path) for path in sorted(accepted)))
        ours: dict[str, Counter[str]] = defaultdict(Counter)
        for finding in measure(tree, Config().definition("graph"), Context(root)).findings:
            ours[finding.kind][finding.path] = int(finding.value)
        return Comparison(len(accepted), {kind: Tally(theirs[kind], ours[kind]) for kind in kinds})

    parsed = [kind for kind in declaration("graph").kinds if kind not in language.resolved]
    return of(parsed, theirs["parsed"]), of(language.resolved, theirs["checked"])
