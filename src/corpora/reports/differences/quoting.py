"""How every format quotes one change: its place, its source, and what each side says."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import zip_longest
from textwrap import dedent

from corpora.model.differences import (
    Change,
    CorpusDiff,
)
from corpora.model.groups import Group
from corpora.model.measurements import Finding
from corpora.model.text import counted, printable

_CODE_LINES = 14
_DETAIL_LINES = 6


def crash_places(group: Group) -> list[str]:
    return [f"{repo} {path}".rstrip() for repo, path in group.places]


def example_place(change: Change) -> str:
    old, new = change.old, change.new
    if old and new and old[1:3] != new[1:3]:
        return f"{place(old)} -> {new.line}" + (f":{new.column}" if new.column else "")
    return place(change.finding)


def code_lines(change: Change, most: int) -> tuple[str, list[str]]:
    """A heading, and a hunk or a changed fix as the lines that go (-), come (+) and stay."""
    fixed = change.site.fixed if change.site else None
    if change.hunk:
        heading, old, new = "", change.hunk.old.splitlines(), change.hunk.new.splitlines()
    elif fixed and change.old and change.new:
        old, new = list(fixed.old), list(fixed.new)
        was = "after the old fix" if change.old.fix else "as it is"
        now = "after the new fix" if change.new.fix else "as it is"
        heading = f"the code {was} (-), and {now} (+):"
    else:
        return "", []
    from rapidfuzz.distance import Levenshtein

    lines = []
    for verb, a, b, c, d in Levenshtein.opcodes(old, new).as_list():
        lines += [("  " if verb == "equal" else "- ") + line for line in old[a:b]]
        lines += [f"+ {line}" for line in new[c:d] if verb != "equal"]
    shown = [clipped(line.expandtabs(4), most).rstrip() for line in lines[:_CODE_LINES]]
    return heading, shown + (
        [f"  (and {counted(len(lines) - len(shown), 'more line')})"] if lines[_CODE_LINES:] else []
    )


def clipped(text: str, most: int) -> str:
    text = printable(text[: most + 1])
    return text if len(text) <= most else f"{text[: most - 3]}..."


def place(finding: Finding) -> str:
    numbers = (finding.line, finding.column) if finding.line else ()
    path = finding.path if len(finding.path) <= 120 else f"...{finding.path[-117:]}"
    cell = [f"cell {finding.cell}"] if finding.cell else []
    return ":".join((path, *cell, *(str(number) for number in numbers if number)))


def number(value: float, sign: str = "") -> str:
    return f"{value:{sign},}" if abs(value) < 1e15 else f"{Decimal(value):{sign}.3e}"


def source_lines(corpus: CorpusDiff, finding: Finding) -> list[str]:
    """The source at a finding. With context, lines are numbered and the finding's is marked."""
    lines = corpus.around(finding)
    if len(lines) < 2:
        return [text.strip().replace("\t", " ") for _, text in lines if text.strip()]
    texts = dedent("\n".join(printable(text.expandtabs(4)) for _, text in lines)).split("\n")
    width = len(str(lines[-1][0]))
    return [
        f"{n:>{width}} {'>' if n == finding.line else '|'} {text}".rstrip()
        for (n, _), text in zip(lines, texts, strict=True)
    ]


def said(change: Change, most: int) -> list[str]:
    """What the sides say: two texts if they differ, and else one."""
    findings = [each for each in change[:2] if each]
    if only_detail(change):
        del findings[0]
    messages = _cut([each.message for each in findings], most)
    return [with_value(text, each.value) for text, each in zip(messages, findings, strict=True)]


def with_value(message: str, value: float | None) -> str:
    if value is None:
        return message
    return f"{message} = {number(value)}" if message else f"value {number(value)}"


def only_detail(change: Change) -> bool:
    old, new = change.old, change.new
    return bool(old and new and (old.message, old.value) == (new.message, new.value))


def detail_lines(change: Change, most: int) -> tuple[str, list[str]]:
    """A heading, and the lines of detail that went (-) and came (+), if any did."""
    old, new = change.old, change.new
    if not old or not new or change.hunk or old[1:3] != new[1:3]:
        return "", []
    as_code = change.site and change.site.fixed
    was, now = (
        Counter((each.detail if as_code else each.full_detail).split("\n")) for each in (old, new)
    )
    gone, came = (list(filter(None, lines.elements())) for lines in (was - now, now - was))
    if not (gone or came):
        return ("only the order of the details changed" if old.detail != new.detail else ""), []
    pairs = [
        _cut([*gone[n : n + 1], *came[n : n + 1]], most)
        for n in range(min(_DETAIL_LINES, max(len(gone), len(came))))
    ]
    lines = []
    for sign, own, side in (("-", gone, 0), ("+", came, -1)):
        lines += [f"{sign} {pair[side]}" for pair in pairs[: len(own)]]
        if (rest := len(own) - _DETAIL_LINES) > 0:
            lines.append(f"{sign} (and {counted(rest, 'more line')})")
    return "the detail changed:", lines


def _cut(texts: Sequence[str], most: int) -> list[str]:
    """One text or two, each at most this long. Two are cut so that they still differ."""
    letters = zip_longest(*texts) if len(texts) == 2 else ()
    alike = next((at for at, (was, now) in enumerate(letters) if was != now), 0)
    skip = alike - most // 4 if alike > most * 3 // 4 else 0
    return [clipped(f"...{text[skip:]}" if skip else text, most) for text in texts]
