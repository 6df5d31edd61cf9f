"""`format = "checkstyle"`: the XML of Checkstyle, which many other linters also print.

The output is parsed as the content of an element of our own. So several reports may follow each
other, and no document type can be declared, nor any entity with it.
"""

import re
from collections.abc import Iterator
from xml.parsers import expat

from corpora.model import limits
from corpora.model.measurements import Measurement
from corpora.tool.formats import Finished
from corpora.tool.output import Output, Unusable, stray_byte, wrong_encoding
from corpora.tool.tally import Tally, position

_DECLARATION = re.compile(r"<\?xml\s[^<>]*\?>")
_LONGEST_DECLARATION = 200
_PARTS = ("line", "column", "source", "message")


def read(run: Finished, tally: Tally) -> Measurement:
    report = _CheckstyleReader(tally)
    report.feed("<output>")
    for piece in _without_declarations(run.output):
        report.feed(piece)
    report.finish()
    return tally.measurement()


def _without_declarations(output: Output) -> Iterator[str]:
    held = ""
    for piece in output.pieces():
        text = _DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), held + piece)
        # The next piece may complete a declaration that starts here.
        cut = text.rfind("<", -_LONGEST_DECLARATION)
        text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
        yield text
    yield held


class _CheckstyleReader:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._open: list[str] = []
        self._path = self._text = ""
        self._reports = 0
        self._line = 1
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._characters

    def feed(self, text: str, *, last: bool = False) -> None:
        if (stray := stray_byte(text)) is not None:
            line = self._line + text.count("\n", 0, stray)
            raise Unusable(f"printed XML whose {wrong_encoding(line)}")
        self._line += text.count("\n")
        try:
            self._parser.Parse(text, last)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            if last and len(self._open) > 1 and error.lineno == self._line:
                cause = "it ends early, so it was cut off"
            elif "<!DOCTYPE" in text and not self._reports:
                cause = "a document type is not read, since it may declare entities"
            raise Unusable(f"printed invalid XML on line {error.lineno}: {cause}.") from None

    def finish(self) -> None:
        self.feed("</output>", last=True)
        if not self._reports:
            raise Unusable("printed no <checkstyle> element, so nothing was checked.")
        self._tally.note_other_text(self._text)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(name)
        try:
            match self._open[1:]:
                case ["checkstyle", "file", "error"]:
                    self._add(attributes)
                case ["checkstyle", "file"] if "name" not in attributes:
                    raise ValueError("it has no name")
                case ["checkstyle", "file"]:
                    self._path = attributes["name"]
                case ["checkstyle"]:
                    self._reports += 1
                case [_]:
                    raise ValueError("<checkstyle> was expected")
                case [*_, "exception"]:
                    raise ValueError(f"that means that it failed on {self._path or 'a file'}")
                case [*_, "error"]:
                    raise ValueError("it is not directly within a <file>")
                case _ if len(self._open) > limits.NESTING:
                    raise ValueError(f"it is nested more than {limits.NESTING} deep")
        except ValueError as error:
            line = self._parser.CurrentLineNumber
            raise Unusable(f"printed <{name[:80]}> on line {line}, but {error}.") from None

    def _end(self, name: str) -> None:
        self._open.pop()

    def _characters(self, text: str) -> None:
        if len(self._open) == 1 and len(self._text) < limits.MIB // 16:
            self._text += text

    def _add(self, attributes: dict[str, str]) -> None:
        line, column, kind, message = (attributes.pop(name, "") for name in _PARTS)
        detail = "\n".join(f"{name}: {text}" for name, text in sorted(attributes.items()) if text)
        at = position(line, "line"), position(column, "column")
        self._tally.add(self._path, *at, kind, message, None, detail)
