"""Reading the hunks of a `format = "tree"` baseline of version 1 or 2, which holds no outputs."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from corpora.model.languages import language_of
from corpora.model.measurements import Finding
from corpora.model.results import SideResult
from corpora.model.text import some
from corpora.tool.formats.tree import SHOWN, as_text, quoted
from corpora.tool.hunks import split_lines

_HUNK = re.compile(
    r"(?:replaces|removes) (?P<gone>\d+) lines?(?: with (?P<text>.*))?"
    r"|inserts (?P<inserted>.*) (?P<where>above|below)",
    re.DOTALL,
)


def as_cut_now(stored: list[Finding], now: SideResult) -> tuple[list[Finding], list[str]]:
    """Versions 1 and 2 cut a rewrite into other hunks, and knew no modes and only source files.

    Where the stored hunks lead to today's output, today's hunks stand in for them.
    """
    hunks: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in stored:
        if finding.kind == "changed":
            hunks[finding.path].append(finding)
    same = set()
    for path, snapshot in (now.outputs or {}).items():
        before, after = snapshot.before, snapshot.after
        if before is not None and after is not None and _lead_to(hunks[path], before, after):
            same.add(path)
    findings = [each for each in stored if not (each.kind == "changed" and each.path in same)]
    unknown = []
    for finding in now.findings:
        hidden = "/." in f"/{posixpath.dirname(finding.path)}" or not language_of(finding.path)
        if finding.kind == "mode" or (finding.kind == "created" and hidden):
            unknown.append(finding)
        elif finding.kind == "changed" and finding.path in same:
            findings.append(finding)
    paths = some(sorted({each.path for each in unknown}), 3)
    warning = f"its baseline is too old to hold the mode or the text of {paths}. Bless it again"
    return findings + unknown, [warning] if unknown else []


def _lead_to(hunks: Sequence[Finding], before: bytes, after: bytes) -> bool:
    old, new = split_lines(before), split_lines(after)
    steps = []
    for hunk in hunks:
        if not (parts := _HUNK.fullmatch(hunk.message)):
            return False
        start = hunk.line - (parts["where"] != "below")
        steps.append((start, int(parts["gone"] or 0), parts["text"] or parts["inserted"] or ""))
    at_old = at_new = 0
    for start, gone, text in sorted(steps):
        kept = old[at_old:start]
        if new[at_new : at_new + len(kept)] != kept:
            return False
        end = _end_of_quote(text, new, at_new + len(kept)) if text else at_new + len(kept)
        if end is None:
            return False
        at_old, at_new = start + gone, end
    return bool(steps) and old[at_old:] == new[at_new:]


def _end_of_quote(quote: str, lines: Sequence[bytes], start: int) -> int | None:
    """Where the lines end that a hunk's message quotes, whole or by their digest."""
    digest, length = hashlib.sha256(), 0
    for end in range(start + 1, len(lines) + 1):
        text = as_text(lines[end - 1])
        digest.update(text.encode())
        length += len(text)
        likely = length <= SHOWN or quote.endswith(f"(sha256 {digest.hexdigest()[:12]})")
        if likely and quoted(b"".join(lines[start:end])) == quote:
            return end
    return None
