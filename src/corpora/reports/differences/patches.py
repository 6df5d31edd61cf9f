"""The old output of a tool that rewrites files against its new output, as a unified diff."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from corpora.model.differences import CorpusDiff, DiffResult
from corpora.model.text import counted
from corpora.reports.screen import Screen, diff_line, strong

_LEAST_LINES = 30
_NEEDS_QUOTES = re.compile(r'[\x00-\x1f\x7f"\\]')


class PatchedFile(NamedTuple):
    corpus: CorpusDiff
    path: str

    @property
    def headers(self) -> tuple[str, str]:
        name = f"{self.corpus.pin.repo}/{self.path or 'stdout'}"
        return f"--- {_quoted(f'a/{name}')}", f"+++ {_quoted(f'b/{name}')}"

    @property
    def hunks(self) -> str:
        """Without the last line feed."""
        return self.corpus.patch[self.path].removesuffix("\n")

    @property
    def length(self) -> int:
        return self.hunks.count("\n") + 1


_Shown = Sequence[tuple[PatchedFile, Sequence[str]]]


def _quoted(name: str) -> str:
    """A name as git and patch read it: in C's quotes, if it has a character that would mislead."""
    escaped = _NEEDS_QUOTES.sub(lambda match: f"\\{ord(match[0]):03o}", name)
    return name if escaped == name and not name.endswith(" ") else f'"{escaped}"'


def files(corpora: Sequence[CorpusDiff]) -> list[PatchedFile]:
    return [PatchedFile(corpus, path) for corpus in corpora for path in sorted(corpus.patch)]


def first_lines(every: Sequence[PatchedFile], room: int) -> list[tuple[PatchedFile, list[str]]]:
    """The first lines of some files, about `room` in all. They come as the corpora take turns."""
    queues: dict[str, list[PatchedFile]] = {}
    for file in every:
        queues.setdefault(file.corpus.pin.repo, []).append(file)
    in_turns = [file for turn in zip_longest(*queues.values()) for file in turn if file]
    whole = sum(file.length + len(file.headers) for file in every) <= room
    shown = []
    for index, file in enumerate(in_turns):
        if room <= 0:
            break
        share = room if whole else max(_LEAST_LINES, room // (len(every) - index))
        lines = file.hunks.split("\n", share)[:share]
        room -= len(lines) + len(file.headers)
        shown.append((file, lines))
    return shown


def by_path(shown: _Shown) -> _Shown:
    return sorted(shown, key=lambda each: (each[0].corpus.pin.repo.lower(), each[0].path))


def rest_words(every: Sequence[PatchedFile], shown: _Shown) -> str:
    """How much of the patch is not shown, if any."""
    rest = sum(file.length for file in every) - sum(len(lines) for _, lines in shown)
    short = len(every) - sum(file.length == len(lines) for file, lines in shown)
    return (
        f"The patch has {counted(rest, 'more line')}, in {counted(short, 'file')}" if rest else ""
    )


def write_patch(result: DiffResult, screen: Screen) -> None:
    """All of the patch: its exact bytes for a pipe, and as harmless text for a terminal."""
    for file in files(result.corpora):
        if screen.terminal:
            for header in file.headers:
                screen.line(strong(header), wrap=False)
            for line in file.hunks.split("\n"):
                screen.line(diff_line(line.expandtabs()), wrap=False)
        else:
            # patch(1) takes a name to end at its first space, unless a tab follows it.
            headers = [each + ("\t" if " " in file.path else "") for each in file.headers]
            screen.raw("\n".join((*headers, file.hunks, "")).encode("utf-8", "surrogateescape"))


def missing(result: DiffResult) -> Iterator[str]:
    """Why there is no patch, or how many changes it does not show."""
    corpora = result.corpora
    if any(corpus.patch for corpus in corpora):
        if rest := sum(each.type != "hunk" for c in corpora for each in c.changes):
            yield f"Not in the patch: {counted(rest, 'change')}. --format text lists them."
    elif not corpora:
        yield "There is no patch, since no corpus was compared."
    elif not any(result.totals):
        yield "There is no patch, since no finding differs."
    elif not result.kinds:
        yield "There is no patch, since --kind hides every change."
    else:
        yield (
            'There is no patch. Only the formats "tree" and "stdout" give one, where the '
            "outputs differ. --format text lists the changes."
        )
