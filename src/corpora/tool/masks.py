"""Replacing this machine's paths in a tool's output, so that runs on any machines are equal."""

import mmap
import os
import re
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from corpora.tool.output import PIECE, stray_byte, without_colour

IGNORED = "{ignored}"
_PRIVATE = ("{dir}", "{scratch}", "{output}")
# The surrogates that stand for no stray byte.
_HALF_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def encodable(text: str) -> str:
    """Text that UTF-8 can hold. A stray byte or half a surrogate pair is spelled out."""
    if text.isascii():
        return text
    errors = "backslashreplace" if _HALF_PAIR.search(text) else "surrogateescape"
    return text.encode("utf-8", errors).decode("utf-8", "backslashreplace")


def _holds_any(path: Path, texts: Collection[bytes]) -> bool:
    overlap, piece = max(map(len, texts)), b""
    with path.open("rb") as stream:
        while more := stream.read(PIECE):
            piece = piece[-overlap:] + more
            if any(text in piece for text in texts):
                return True
    return False


def replace_in_file(path: Path, replacements: Mapping[bytes, bytes]) -> None:
    """Replace texts in a file that may be large, the longest first. It seldom holds any."""
    if not _holds_any(path, replacements):
        return
    pattern = re.compile(b"|".join(map(re.escape, sorted(replacements, key=len, reverse=True))))
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as data:
        mode, start = path.stat().st_mode, 0
        path.unlink()
        with path.open("xb") as clean:
            for match in pattern.finditer(data):
                clean.write(data[start : match.start()] + replacements[match[0]])
                start = match.end()
            data.seek(start)
            shutil.copyfileobj(data, clean)
        path.chmod(mode)


class Masks:
    """A path in the copy becomes relative, and the other folders become their placeholders.

    `others` maps further folders to their placeholders, such as `{build}`.
    """

    def __init__(
        self,
        copy: Path,
        base: Path,
        project: Path,
        ignore: Sequence[str],
        others: Mapping[Path, str] | None = None,
    ) -> None:
        folders = {
            spelled: name
            for folder, name in {**(others or {}), project: "{root}"}.items()
            for spelled in (os.path.realpath(folder), str(folder))
        }
        folders |= {
            str(base): "{scratch}",
            str(base / "scratch"): "{scratch}",
            str(base / "output"): "{output}",
            str(copy): "{dir}",
        }
        folders.pop(os.sep, None)
        self._names = {
            spelled: name
            for folder, name in folders.items()
            for spelled in (folder, quote(os.fsencode(folder)))
        }
        either = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        # A command that runs on each file has an {output} with a number for each.
        self._folder = re.compile(
            rf"(?:file://)?({either})(?:(?<=/output)\.\d+)?(?![\w-]|\.\w)(/?)"
        )
        self._any_folder = re.compile(either).search
        self._ignore = [re.compile(pattern) for pattern in ignore]

    @property
    def own_folders(self) -> list[str]:
        """Texts of which every masked folder holds one, but for the project, which runs share."""
        own = [folder for folder, name in self._names.items() if name != "{root}"]
        return [each for each in own if not any(other in each for other in set(own) - {each})]

    def places(self, text: str) -> str:
        return self._folder.sub(self._name, text) if self._any_folder(text) else text

    def message(self, text: str) -> str:
        text = self.places(without_colour(text)).replace("\r\n", "\n")
        return encodable(ignoring(text, self._ignore))

    def content(self, text: str) -> str:
        """Mask the text of a file, in which colours and line endings count."""
        return ignoring(self.places(text), self._ignore)

    def messages(self, texts: Sequence[str]) -> Sequence[str]:
        return self._each(texts, self.message)

    def details(self, texts: Sequence[str]) -> Sequence[str]:
        return self._each(texts, self._detail)

    def covers(self, line: str) -> bool:
        """Whether a line is blank, once all that `ignore` matches is taken out."""
        return not (self.message(line) if self._ignore else line).replace(IGNORED, "").strip()

    def _each(self, texts: Sequence[str], mask: Callable[[str], str]) -> Sequence[str]:
        """Mask many texts. One look at them all usually shows that there is nothing to do."""
        whole = "".join(texts)
        odd = "\x1b" in whole or "\r" in whole or stray_byte(whole) is not None
        if not (odd or self._ignore or self._any_folder(whole)):
            return texts
        masked = {text: mask(text) for text in set(texts)}
        return [masked[text] for text in texts]

    def _detail(self, text: str) -> str:
        # In quoted JSON, the letter of an escape is not the start of a path.
        if "\\" in text and self._any_folder(text):
            text = "".join(map(self.places, re.split(r"(\\[nrt])", text)))
        return self.message(text) if text else text

    def _name(self, match: re.Match[str]) -> str:
        name, before = self._names[match[1]], match.string[match.start() - 1 : match.start()]
        # A project in /app is not what /home/app means.
        if name not in _PRIVATE and re.match(r"[\w.]", before):
            return match[0]
        return "" if name == "{dir}" and match[2] else name + match[2]


def ignoring(text: str, patterns: Sequence[re.Pattern[str]]) -> str:
    for pattern in patterns:
        text = pattern.sub(_ignored, text)
    return text


def _ignored(match: re.Match[str]) -> str:
    return IGNORED if match[0] else ""
