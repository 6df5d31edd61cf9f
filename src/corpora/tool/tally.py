"""Collecting the findings of any format: masking, counting and sorting them.

There may be millions, so they are handled in batches, with one list for each part of a finding.
"""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from corpora.documents.settings.measurer import MeasurerSettings
from corpora.model import limits
from corpora.model.kinds import matches
from corpora.model.languages import OTHER
from corpora.model.measurements import UNMATCHED, Finding, Measurement
from corpora.model.text import counted, some
from corpora.model.trees import Tree
from corpora.system.processes import pause
from corpora.tool.fields import shown
from corpora.tool.fixes import Fix
from corpora.tool.masks import Masks, encodable
from corpora.tool.other_lines import tells_of_a_file
from corpora.tool.output import Crashed, Unusable
from corpora.tool.stderr import crash_in, is_error, steady

NO_RULE = "unclassified"
BATCH = 500
_SHARED_TEXTS = 20_000
_MOST_ERRORS = 10_000
_WIDEST_ERROR = 300


def position(raw: Any, name: str, first: int = 1) -> int:
    """A line or column counted from 1, or 0 for none. ValueError says what is wrong with it."""
    if type(raw) is not int:
        if raw is None or raw == "":
            return 0
        whole = type(raw) is float and raw.is_integer()
        digits = type(raw) is str and len(raw) < 20 and raw.strip().removeprefix("-").isdecimal()
        if not (whole or digits):
            raise ValueError(f"its {name} is {shown(raw)}, not a whole number")
    number = int(raw) + 1 - first
    if number > limits.COUNT:
        raise ValueError(f"its {name} is too large")
    return max(number, 0)


def score(raw: Any) -> float | None:
    """A finding's value. ValueError says what is wrong with it."""
    if raw is None or raw == "":
        return None
    try:
        if type(raw) is not bool and math.isfinite(number := float(raw)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"its value is {shown(raw)}, not a finite number")


def path_of_uri(uri: str) -> str:
    """A `file:` URI as a path, decoded once. `#` and `?` belong to the name."""
    rest = uri[len("file:") :]
    if rest.startswith("//"):
        rest = "/" + rest[2:].partition("/")[2]
    return unquote(rest, errors="surrogateescape")


class Batch(NamedTuple):
    """Findings as the tool gave them, with one sequence for each part."""

    paths: Sequence[str]
    lines: Sequence[int]
    columns: Sequence[int]
    kinds: Sequence[str]
    messages: Sequence[str]
    values: Sequence[float | None]
    details: Sequence[str]
    cells: Sequence[int]
    fixes: Sequence[Fix]


class Tally:
    """The findings of one run. With `keep=False` they are only counted."""

    def __init__(
        self,
        tree: Tree,
        copy: Path,
        masks: Masks,
        settings: MeasurerSettings,
        *,
        keep: bool,
        tracked: Collection[str] = (),
        default_path: str = "",
    ) -> None:
        """`tracked` stands in for the tree's paths, and `default_path` for a path left out."""
        self._default_path = default_path
        self.masks, self.keep = masks, keep
        self.warnings: list[str] = []
        self._tree, self._copy, self._settings = tree, str(copy), settings
        self._tracked = tracked or {file.path for file in tree.files}
        self._pending: list[tuple[Any, ...]] = []
        self._by_path: defaultdict[str, list[Finding]] = defaultdict(list)
        self._counts: Counter[tuple[str, str]] = Counter()
        self._paths, self._kinds = cache(self._path), cache(self._kind)
        self._fatal_messages = cache(self._fatal_patterns)
        self._texts: dict[str, str] = {}
        self._other_lines: dict[str, None] = {}
        self._valued = False

    def add(
        self,
        path: str,
        line: int,
        column: int,
        kind: str,
        message: str,
        value: float | None = None,
        detail: str = "",
        cell: int = 0,
        fix: Fix = (),
    ) -> None:
        """Add a finding as the tool gave it. A fatal one raises Unusable, by `measurement`."""
        self._pending.append((path, line, column, kind, message, value, detail, cell, fix))
        if len(self._pending) == BATCH:
            self._flush()

    def extend(self, batch: Batch) -> None:
        """Add many findings. Raise Unusable if one is fatal."""
        pause(0)
        paths, kinds = list(map(self._paths, batch.paths)), list(map(self._kinds, batch.kinds))
        self._counts.update(zip(paths, kinds, strict=True))
        fatal = any(map(self._fatal_messages, set(kinds)))
        if fatal:
            for path, line, kind, text in zip(
                paths, batch.lines, kinds, batch.messages, strict=True
            ):
                self.refuse_fatal(kind, text, f" at {path}:{line}")
        if not self.keep:
            return
        details = batch.details
        if any(batch.cells):
            details = [*map(_with_cell, details, batch.cells)]
        messages = self._shared(self.masks.messages(batch.messages))
        details = self._shared(self.masks.details(details))
        self._valued = self._valued or batch.values.count(None) < len(paths)
        parts = (
            paths,
            batch.lines,
            batch.columns,
            kinds,
            messages,
            batch.values,
            details,
            batch.cells,
            self._masked_fixes(batch.fixes),
        )
        # This is `Finding(*row)` without a call in Python for each.
        findings = map(tuple.__new__, repeat(Finding), zip(*parts, strict=True))
        for path, run in groupby(findings, itemgetter(0)):
            self._by_path[path] += run

    def add_counts(self, counts: Iterable[tuple[tuple[str, str], int]]) -> None:
        """Count findings that are not kept, by their path and kind as the tool gave them."""
        for (path, kind), count in counts:
            self._counts[self._paths(path), self._kinds(kind)] += count

    def afresh(self) -> "Tally":
        """An empty tally of the same run on a whole tree."""
        return Tally(self._tree, Path(self._copy), self.masks, self._settings, keep=self.keep)

    def may_be_fatal(self, kind: str) -> bool:
        return bool(self._fatal_messages(self._kinds(kind)))

    def refuse_fatal(self, kind: str, message: str = "", where: str = "") -> None:
        if any(fnmatchcase(message, each) for each in self._fatal_messages(self._kinds(kind))):
            said = f": {message[:300]}" if message else "."
            raise Unusable(f'reported {kind}{where}, which "fatal-kinds" lists{said}')

    def note_other_text(self, text: str) -> None:
        """Look at what a tool printed beside its JSON or XML, and warn that it was not read."""
        self.refuse_crash(text)
        lines = [line for line in text.split("\n") if not self.masks.covers(line)]
        for line in lines:
            self.note_other_line(line)
        if lines:
            first = self.masks.message(lines[0].strip())[:160]
            amount = counted(len(lines), "line")
            self.warnings.append(f"{amount} of text beside the report went unread: {first}")

    def refuse_crash(self, text: str) -> None:
        """Raise Crashed if text beside the report is a crash, as a wrapper with 2>&1 may print."""
        if crash := crash_in(text, self._settings.crash_patterns):
            raise Crashed(self.masks.message(crash))

    def note_other_line(self, line: str) -> None:
        """Keep a line that is no finding if it tells of a file or an error, to be compared."""
        if self.keep and tells_of_a_file(masked := steady(line, self.masks), self._tracked):
            self._other_lines[UNMATCHED + masked.rstrip()] = None
        elif len(self._other_lines) < _MOST_ERRORS and is_error(line[:_WIDEST_ERROR]):
            self._other_lines[steady(line, self.masks)[:_WIDEST_ERROR].rstrip()] = None

    def relative(self, path: str) -> str:
        """A path as the tool gave it, made relative to the corpus or else masked."""
        return self._paths(path)

    def tracks(self, path: str) -> bool:
        """Whether a path, as the tool gave it, is a file in scope."""
        return self._paths(path) in self._tracked

    def measurement(self, status: dict[str, Any] | None = None) -> Measurement:
        self._flush()
        counts: Counter[str] = Counter()
        by_language: defaultdict[str, Counter[str]] = defaultdict(Counter)
        language = cache(self._tree.language_of)
        for (path, kind), count in self._counts.items():
            counts[kind] += count
            by_language[language(path) or OTHER][kind] += count
        files = Counter(language(file.path) for file in self._tree.files if file.regular)
        findings: list[Finding] = []
        # The caches refer back to this object, so it lives until a collection. Findings must not.
        for path in sorted(self._by_path):
            pause(0)
            findings += sorted(self._by_path.pop(path), key=_by_value if self._valued else None)
        self._texts.clear()
        return Measurement(
            counts=dict(sorted(counts.items())),
            files={name: files[name] for name in sorted(filter(None, files))},
            counts_by_language={
                name: dict(sorted(by_language[name].items())) for name in sorted(by_language)
            },
            findings=findings,
            status=status or {},
            warnings=self.warnings + self._unknown_paths(),
            stderr=[*self._other_lines],
        )

    def _flush(self) -> None:
        rows, self._pending = self._pending, []
        if rows:
            self.extend(Batch(*zip(*rows, strict=True)))

    def _masked_fixes(self, fixes: Sequence[Fix]) -> Sequence[Fix]:
        """Mask the text of each edit, but keep its line endings and escapes."""
        texts = [edit.text for fix in fixes for edit in fix]
        if self.masks.messages(texts) == texts:
            return fixes

        def masked(text: str) -> str:
            parts = re.split("([\r\x1b])", text)
            parts[::2] = map(self.masks.message, parts[::2])
            return "".join(parts)

        return [tuple(edit._replace(text=masked(edit.text)) for edit in fix) for fix in fixes]

    def _shared(self, texts: Sequence[str]) -> list[str]:
        """The same texts, with one string for equal ones."""
        # Where texts seldom repeat, starting afresh is much quicker than evicting one.
        if len(self._texts) > _SHARED_TEXTS:
            self._texts.clear()
        return list(map(self._texts.setdefault, texts, texts))

    def _unknown_paths(self) -> list[str]:
        """A warning about the findings whose path is no file in scope."""
        unknown: Counter[str] = Counter()
        for (path, _), count in self._counts.items():
            if path and path not in self._tracked:
                unknown[path] += count
        # A formatter's new files are meant to be reported.
        if not unknown or self._settings.format == "tree":
            return []
        paths = sorted(unknown)
        warning = (
            f"{counted(unknown.total(), 'finding names', 'findings name')} no file of the corpus: "
            f"{some([path[:160] for path in paths], 3)}"
        )
        for path in paths[:3]:
            if longer := [each for each in self._tracked if each.endswith(f"/{path}")]:
                advice = "have the tool print paths that are absolute, or relative to the corpus"
                return [f"{warning}. If {path} is {min(longer)}, {advice}"]
        return [warning]

    def _path(self, raw: str) -> str:
        if raw in self._tracked or not raw:
            return raw or self._default_path
        if raw.startswith("file:/"):
            raw = path_of_uri(raw)
        if (windows := raw.replace("\\", "/").removeprefix("./")) in self._tracked:
            raw = windows
        absolute = os.path.normpath(os.path.join(self._copy, raw))
        if absolute == self._copy:
            return ""
        relative = absolute.removeprefix(self._copy + os.sep)
        return relative if relative in self._tracked else encodable(self.masks.places(relative))

    def _kind(self, raw: str) -> str:
        return encodable(self.masks.places(raw.strip())) or self._settings.default_kind or NO_RULE

    def _fatal_patterns(self, kind: str) -> list[str]:
        """The patterns of the messages that are fatal with this kind."""
        rules = (rule.partition(": ") for rule in self._settings.fatal_kinds)
        return [text or "*" for name, _, text in rules if matches(kind, name)]


def _with_cell(detail: str, cell: int) -> str:
    return f"cell: {cell}\n{detail}".removesuffix("\n") if cell else detail


def _by_value(finding: Finding) -> tuple[Any, ...]:
    """A sort key that puts a finding with no value before one with a value."""
    return (*finding[:5], -math.inf if finding.value is None else finding.value, *finding[6:])
