"""Map names to signals. The built-in lists are in `vocabularies/`, and a user's names win.

In a name, `*` stands for any text within one dotted part, and a leading `*.` for any qualifier or
none. An assignment's target ends in `=`, and an annotation starts with `@`.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from corpora.documents.settings.risk import Names
from corpora.measurers.risk.extraction import RiskFacts
from corpora.measurers.risk.languages import LANGUAGES
from corpora.model.risk import SIGNALS, Hit, Signal

_SIGNALS_OF: dict[str, tuple[Signal, ...]] = {
    **{signal: (signal,) for signal in SIGNALS},
    "assertion": ("guard", "test"),
    "ignore": (),
}


class Vocabulary(NamedTuple):
    test_files: list[str]
    """Regexes for a test file's name. A group holds the stem of the file that it tests."""
    names: dict[str, list[str]]
    plain_test_names: bool = False
    """Whether a file in a test folder is the test of the file with its own name."""


@cache
def vocabulary(language: str) -> Vocabulary:
    source = files(__package__).joinpath(f"vocabularies/{LANGUAGES[language].family}.toml")
    data = tomllib.loads(source.read_text(encoding="utf-8"))
    return Vocabulary(**{key.replace("-", "_"): value for key, value in data.items()})


class HitFinder:
    """Turns the facts of one language's files into hits."""

    def __init__(self, language: str, own: Names | None) -> None:
        lists = {"ignore": own.ignore, **own.model_dump()} if own else {}
        self._patterns = [*_compiled(lists), *_compiled(vocabulary(language).names)]
        self._label = cache(self._look_up)

    def hits(self, facts: RiskFacts) -> tuple[Hit, ...]:
        found = [hit for hit in facts["constructs"] if self._label(hit[2]) != "ignore"]
        for name, lines in facts["names"].items():
            for full in (name, *(f"{module}.{name}" for module in facts["wildcards"])):
                if label := self._label(full):
                    found += ((line, label, full) for line in lines)
                    break
        hits = [
            Hit(line, signal, rule) for line, label, rule in found for signal in _SIGNALS_OF[label]
        ]
        return tuple(sorted(hits))

    def _look_up(self, name: str) -> str | None:
        return next((label for label, regex in self._patterns if regex.fullmatch(name)), None)


def _compiled(lists: Mapping[str, list[str]]) -> Iterator[tuple[str, re.Pattern[str]]]:
    for label, names in lists.items():
        if names:
            # One qualifier for all of them, since each would search the name for its dots.
            anywhere = _either(name[2:] for name in names if name.startswith("*."))
            exact = _either(name for name in names if not name.startswith("*."))
            yield label, re.compile(rf"{exact}|(?:.*\.)?(?:{anywhere})")


def _either(names: Iterable[str]) -> str:
    # A star stops short of `=`, so that a pattern for calls never matches an assignment.
    return "|".join(re.escape(name).replace(r"\*", r"[^.=]*") for name in names) or "(?!)"
