"""What changed in one change, in words that leave out the names of its own place."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache

from corpora.model.differences import Change, Hunk
from corpora.model.measurements import Finding
from corpora.model.text import some

ERASED = "…"
_NAME = re.compile(
    r"""`[^`]*`|(?<!\w)'[^']*'(?!\w)|"[^"]*"|[\u2018\u201c][^\u2019\u201d]*[\u2019\u201d]"""
    r"|\b(?:\w+(?:[./]\w+)+|\w*[_\d]\w*|\w*[a-z][A-Z]\w*)"
)
_ERASED_LIST = re.compile(rf"{ERASED}(?:(?:, |,? and |,? or | ){ERASED})+")
_WORD = re.compile(r"\w+|\W")
_LETTERS = re.compile(r"\w+")
_TOKEN = re.compile(r"""(?:#|//).*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\w+|\.\.\.|\r?\n|\S""")
_FIELD = re.compile(r"([\w.\[\]*=-]+(?: \d+)?):(?: |$)")
_MOST_WORDS = 400


def erased(message: str, names: Collection[str] = ()) -> str:
    """A message's first line without its quoted code, names and numbers."""
    text = _NAME.sub(ERASED, message.partition("\n")[0])
    if names:
        text = "".join(ERASED if word in names else word for word in _WORD.findall(text))
    return _ERASED_LIST.sub(ERASED, text) if text.count(ERASED) > 1 else text


def mentioned_names(message: str, code: str) -> tuple[str, ...]:
    """The words of some code that a message mentions. Those of its prose count only if quoted."""
    words, quoted = _words_of(message)
    names = words.intersection(_TOKEN.findall(code))
    return tuple(sorted(names | quoted.intersection(_LETTERS.findall(code))))


@lru_cache(1024)
def _words_of(message: str) -> tuple[frozenset[str], frozenset[str]]:
    """All the words of a message, and those that are quoted or look like code."""
    quoted = " ".join(_NAME.findall(message))
    return frozenset(_LETTERS.findall(message)), frozenset(_LETTERS.findall(quoted))


def cause_of(change: Change, *, erase_names: bool = False) -> str:
    """Changes of one kind with the same cause are alike, wherever they lie.

    `erase_names` is for a tool that does not quote the names in its messages.
    """
    old, new = change.old, change.new
    if change.hunk:
        return _hunk_cause(change.hunk, keep_words=change.finding.kind != "changed")
    if old and new:
        return "; ".join(_differing_parts(old, new))
    return erased(change.finding.message, change.site.names if change.site and erase_names else ())


def _differing_parts(old: Finding, new: Finding) -> Iterator[str]:
    if old.message != new.message:
        yield _rewording(old.message, new.message)
    if old.value != new.value:
        rises = old.value is not None and new.value is not None and new.value > old.value
        yield "the value rises" if rises else "the value falls or goes"
    if old.fix != new.fix and not (old.fix and new.fix):
        yield "gains a fix" if new.fix else "loses its fix"
    elif old.fix != new.fix:
        yield "the fix changes"
    if old.detail != new.detail:
        fields = _differing_fields(old.detail, new.detail)
        if bool(old.fix) != bool(new.fix):  # These come and go with the fix itself.
            fields = tuple(name for name in fields if not name.startswith("fix"))
        if fields:
            yield f"{some(fields, 4)} {'changes' if len(fields) == 1 else 'change'}"


@lru_cache(maxsize=1 << 12)
def _differing_fields(old: str, new: str) -> tuple[str, ...]:
    names = set()
    for line in set(old.split("\n")) ^ set(new.split("\n")):
        if line:
            field = _FIELD.match(line)
            names.add(field[1] if field else "the detail")
    return tuple(sorted(names)) or ("the order of the details",)


def _rewording(old: str, new: str) -> str:
    was, now = erased(old), erased(new)
    return _replaced_words(was, now) if was != now else "the names or notes in the message change"


@lru_cache(maxsize=1 << 12)
def _replaced_words(old: str, new: str) -> str:
    from rapidfuzz.distance import Indel

    was, now = old.split(" ")[:_MOST_WORDS], new.split(" ")[:_MOST_WORDS]
    spans: list[list[int]] = []
    for verb, a, b, c, d in Indel.opcodes(was, now).as_list():
        if verb != "equal" and spans and (spans[-1][1], spans[-1][3]) == (a, c):
            spans[-1][1::2] = b, d
        elif verb != "equal":
            spans.append([a, b, c, d])
    edits = []
    for a, b, c, d in spans:
        gone, came = " ".join(was[a:b]), " ".join(now[c:d])
        if gone and came:
            edits.append(f'"{gone}" becomes "{came}"')
        else:
            edits.append(f'drops "{gone}"' if gone else f'adds "{came}"')
    return f"in the message, {some(edits, 3)}" if edits else "the message changes"


def _hunk_cause(hunk: Hunk, *, keep_words: bool) -> str:
    """The tokens that an edit puts in and takes out, or else what it does to the layout."""
    old, new = _tokens(hunk.old), _tokens(hunk.new)
    parts = []
    for verb, tokens in (("adds", new - old), ("removes", old - new)):
        few = keep_words and len(tokens) <= 3
        if described := sorted({_token_name(token, few) for token in tokens}):
            parts.append(f"{verb} {some(described, 6)}")
    if parts:
        return "; ".join(parts)
    was, now = ([line.strip() for line in text.split("\n")] for text in (hunk.old, hunk.new))
    if was == now:
        return "changes the indentation or trailing spaces"
    if "".join(hunk.old.split()) == "".join(hunk.new.split()):
        return "moves spaces or line breaks"
    return "reorders the code"


def _tokens(text: str) -> Counter[str]:
    tokens: Counter[str] = Counter()
    for line in text.splitlines(keepends=True):
        tokens.update(_TOKEN.findall(line) if line.strip() else ["blank line"])
    return tokens


def _token_name(token: str, keep_words: bool) -> str:
    if token in ("\n", "\r\n", "blank line"):
        return {"\n": "line breaks", "\r\n": "CRLF line ends"}.get(token, "blank lines")
    if token.startswith(("#", "//")):
        return "comments"
    if len(token) > 1 and token[0] in "\"'":
        return "strings"
    if token[0].isdigit():
        return "numbers"
    return (
        "names"
        if _WORD.fullmatch(token) and token[0].isidentifier() and not keep_words
        else f"`{token[:40]}`"
    )
