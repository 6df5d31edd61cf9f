"""`format = "text"`: a finding on each line that fits a pattern, with its detail under it.

Other lines are counted in a warning, and compared if they tell of a file or an error.
"""

import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, dropwhile, pairwise
from operator import itemgetter

from corpora.documents.settings.output import GROUPS
from corpora.model.measurements import Measurement
from corpora.model.text import counted, printable
from corpora.tool.formats import Finished
from corpora.tool.formats.continuations import CONTEXT, Continuation, module_lines
from corpora.tool.output import Unusable, stray_byte, wrong_encoding
from corpora.tool.tally import Tally, position, score

_SHOWN = 5
_SEARCHED = 500
_DEFAULT_PATTERN = re.compile(
    r"""^(?!\s|\d+\ +\||\[?(?:[\d/-]+[T\ ])?\d\d?:\d\d:\d\d)  # neither quoted source nor a log
    (?P<path>.[^:]*+(?::[^:]*+)*?)
    (?!(?<=[\ T]\d\d):\d\d:\d\d)(?<![\ T]\d\d:\d\d)            # nor a time of day further on
    (?::cell\ (?P<cell>\d{1,9}))?:(?P<line>\d{1,9})(?::(?P<column>\d{1,9}))?:(?!\d+:)\s*
    (?P<message>.*)""",
    re.VERBOSE,
)
_LEADING_RULE = re.compile(
    r"""(?:(?:error|warning|note):?\ ?)?\[([^\s\[\]*]+)\]:?(?:\s+|$)  # error[E0308]: or [rule]
    | ([A-Z]+\d+):?(?:\s+|$)                                          # F401
    | ([a-z][a-z0-9]*(?:-[a-z0-9]+)+):\s+                             # invalid-syntax:
    """,
    re.VERBOSE,
)
_TRAILING_RULE = re.compile(r"\[([^\s\[\]]+)\]")
_LONGEST_PREFIX = 300
_BOUNDARY = re.compile(r"[\s:\]>|=]\s*")
# What tools often print before a path. It is known even where the path is no file of the corpus.
_PREFIX = re.compile(
    r"""(?:\s*(?:(?:in\ file\ included\ )?from\ |inlined\ from\ .*\ at\ |at\ |-->|:::
    | (?:fatal\ )?(?:error|warning|note|info)(?:\[\w+\])?:\ |\[(?:error|warn|warning|info)\]\ (?!\[)
    | (?:would\ reformat|reformatted|cannot\ format|would\ fix|fixing):?\ ))*\s*""",
    re.VERBOSE | re.IGNORECASE,
)
# A word that may be a file: with a line number after it, in quotes, or alone on its line.
_PLACE = re.compile(r"""(?<![^\s"'(:])[^\s"'(:]++(?=[:(]\d|\ line\ \d|")|^\S++$""")


class _Unmatched:
    """The lines that are no finding and belong to none."""

    def __init__(self, tally: Tally) -> None:
        self.naming_a_file = ""
        """The first of them that names a file of the corpus, before any finding."""
        self._tally, self._count = tally, 0
        self._examples: list[str] = []
        self.last: deque[str] = deque(maxlen=_SEARCHED)
        """The latest of them since the last finding, where a crash would be."""

    def add(self, number: int, line: str, *, first: bool) -> None:
        masks, tracks = self._tally.masks, self._tally.tracks
        if masks.covers(line):
            return
        self.last.append(line)
        if first and not self.naming_a_file:
            masked = masks.message(line)
            if any(map(tracks, _PLACE.findall(masked[:1000]))):
                self.naming_a_file = f"line {number} names a file: `{masked.strip()[:160]}`"
        if not CONTEXT.match(line[:1000]):
            self._tally.note_other_line(line)
            self._count += 1
            if self._count <= _SHOWN:
                self._examples.append(f"line {number}: {printable(masks.message(line)[:160])}")

    def warnings(self) -> list[str]:
        more = f"; and {self._count - _SHOWN} more" if self._count > _SHOWN else ""
        examples = f"{'; '.join(self._examples)}{more}"
        fix = 'Cover a finding with "pattern", and any other line with "ignore"'
        count = counted(self._count, "unmatched line")
        return [f"{count} of output ({examples}). {fix}"][: self._count]


def read(run: Finished, tally: Tally) -> Measurement:
    own = run.settings.pattern
    pattern = re.compile(own) if own else _DEFAULT_PATTERN
    add, unmatched = _adder(pattern, tally), _Unmatched(tally)
    continuation = partial(Continuation, tally.masks, lru_cache(partial(module_lines, run.before)))
    # A finding is added when the next one starts, since its detail follows it.
    last, last_number, under, stray = None, 0, None, 0
    for number, (line, following) in enumerate(pairwise(chain(run.output.lines(), [""])), 1):
        if not (stray or line.isascii()) and stray_byte(line) is not None:
            stray = number
        if line.strip() and (match := pattern.search(line)):
            if last:
                add(last, last_number, under.lines if under else ())
            last, last_number, under = match, number, None
            unmatched.last.clear()
        elif not (last and (under := under or continuation()).take(line, following)):
            unmatched.add(number, line, first=not last)
    # A wrapper with 2>&1 puts the tool's crash here. Indented lines may be quoted source.
    ending = "\n".join(dropwhile(lambda line: line[0].isspace(), unmatched.last))
    tally.refuse_crash(ending)
    if last:
        add(last, last_number, under.lines if under else ())
    elif unmatched.naming_a_file:
        raise Unusable(
            f"printed no line that {'the pattern' if own else 'path:line[:column]: message'} "
            f"fits, yet {unmatched.naming_a_file}. Have it print a finding a line, or correct "
            '"format" or "pattern". If such lines are no findings, cover them with "ignore".'
        )
    tally.warnings += unmatched.warnings()
    if stray:
        tally.warnings.append(f"in the output, {wrong_encoding(stray)}")
    return tally.measurement()


def _adder(
    pattern: re.Pattern[str], tally: Tally
) -> Callable[[re.Match[str], int, Sequence[str]], None]:
    """Make the function that adds a match to the tally. It may be called millions of times."""
    # A part with no group is the empty string that is put after the groups.
    parts = itemgetter(*(pattern.groupindex.get(name, 0) - 1 for name in GROUPS))
    rule_in = None if "kind" in pattern.groupindex else lru_cache(10_000)(_rule_in)
    line_of, column_of, cell_of = (
        cache(partial(position, name=name)) for name in ("line", "column", "cell")
    )
    split = cache(partial(split_prefix, is_file=tally.tracks))

    def add(match: re.Match[str], number: int, under: Sequence[str]) -> None:
        path, line, column, kind, message, value, cell, detail = parts((*match.groups(""), ""))
        message = message.strip()
        if rule_in:
            kind, message = rule_in(message)
        if detail or under:
            detail = "\n".join(filter(None, [detail.strip(), *under]))
        try:
            line, column, cell = line_of(line), column_of(column), cell_of(cell) if cell else 0
            value = score(value) if value else None
        except ValueError as error:
            raise Unusable(
                f'printed a finding on line {number}, but {error}. Correct "pattern".'
            ) from None
        prefix, path = split(path)
        if prefix:
            detail = with_prefix(prefix, detail)
        tally.add(path, line, column, kind, message, value, detail, cell)

    return add


def split_prefix(text: str, is_file: Callable[[str], bool]) -> tuple[str, str]:
    """Split what a pattern took for a path into any words before the path, and the path."""
    if is_file(text):
        return "", text
    for boundary in _BOUNDARY.finditer(text[:_LONGEST_PREFIX]):
        if (rest := text[boundary.end() :]) and is_file(rest):
            return text[: boundary.end()].strip(), rest
    rest = _PREFIX.sub("", text, count=1)
    return text.removesuffix(rest).strip(), rest


def with_prefix(prefix: str, detail: str) -> str:
    """The words before a path may give the level or the rule, so they are compared too."""
    return f"prefix: {prefix}\n{detail}".removesuffix("\n") if prefix else detail


def _rule_in(message: str) -> tuple[str, str]:
    """The rule that leads a message or ends it in brackets, and the rest of the message."""
    if leading := _LEADING_RULE.match(message):
        return leading[leading.lastindex or 0], message[leading.end() :]
    rest, _, last = message.rpartition(" ")
    if trailing := _TRAILING_RULE.fullmatch(last):
        return trailing[1], rest.rstrip()
    return "", message
