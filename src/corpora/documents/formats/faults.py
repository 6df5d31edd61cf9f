"""corpora/faults.toml: how a project is tested, its seeded faults, and its past defects."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, WrapValidator, model_validator

from corpora.documents.base import TomlModel, Version1, Words, problem, strings_in
from corpora.documents.settings.command_lines import Argv, literal, placeholders
from corpora.documents.settings.measurer import Variable
from corpora.documents.settings.output import Mask
from corpora.documents.text.decoding import Place
from corpora.model.text import did_you_mean

TEST, TESTS = "{test}", "{tests}"
_PLACEHOLDERS = ("dir", "root")


def _project_path(path: str) -> str:
    plain = posixpath.normpath(path)
    if plain.split("/")[0] in ("", ".", "..") or re.search(r"[\\\x00]", path):
        raise problem(f'"{path}" is no path inside the project. Write one like "src/main.py".')
    return plain


def _identifier(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/-]*", name):
        raise problem(f'"{name}" cannot be typed as one word. Use letters, digits and . _ / -.')
    return name


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise problem("holds a NUL character, which no program can receive.")
    return text


def _word(word: str, known: Sequence[str] = _PLACEHOLDERS) -> str:
    for name in placeholders(word):
        if name not in known:
            listed = ", ".join(f"{{{each}}}" for each in known)
            raise problem(
                f"{{{name}}} is not a placeholder here. There are {listed}. "
                f"For the braces themselves, write {{{{{name}}}}}."
            )
    return _without_nul(word)


def _check_selector(argv: list[str]) -> list[str]:
    each = any("test" in placeholders(word) for word in argv)
    if each == (TESTS in argv) or any("tests" in placeholders(w) for w in argv if w != TESTS):
        raise problem(
            f"must hold either {TESTS} as an argument by itself (one run for all the names) "
            f"or {TEST} anywhere (one run for each)."
        )
    return argv


def _argv(*known: str) -> WrapValidator:
    """The rules for a measurer's command line, with other placeholders."""

    def check(argv: Any, usual: Callable[[Any], object]) -> Any:
        if not isinstance(argv, list):
            return usual(argv)
        usual([literal(_word(w, known)) if isinstance(w, str) else w for w in argv])
        return argv

    return WrapValidator(check)


Command = Annotated[Argv, Field(min_length=1), _argv(*_PLACEHOLDERS)]
Selector = Annotated[Argv, _argv(*_PLACEHOLDERS, "test", "tests"), AfterValidator(_check_selector)]
Setting = Annotated[str, AfterValidator(_word)]
Id = Annotated[str, AfterValidator(_identifier)]
ProjectPath = Annotated[str, AfterValidator(_project_path)]
Name = Annotated[Words, AfterValidator(_without_nul)]


class FaultTests(TomlModel):
    """How the project's tests run, in a copy of it."""

    command: Command = Field(description="Runs every test.")
    named: Selector | None = Field(
        None, description="Runs the tests of {tests}, or of {test}. By default, command + names."
    )
    build: Command | None = Field(None, description="Runs first. A fault that fails it is invalid.")
    timeout: float = Field(600, gt=0, description="Seconds for each run of a command.")
    env: dict[Variable, Setting] = Field({}, description="Variables to add to the environment.")
    link: list[ProjectPath] = Field([], description="Ignored paths to link into each copy.")
    failure_exit_codes: list[Annotated[int, Field(ge=1, le=255)]] | None = Field(
        None, min_length=1, description="The exit codes that mean that a test failed."
    )
    invalid_output: list[Mask] | None = Field(
        None, description="Regular expressions for a line that shows a loud break."
    )


class Fault(TomlModel):
    """One small change that makes the project silently wrong."""

    id: Id
    rule: Words = Field(description="The rule that it breaks, in words.")
    category: Literal["control", "number"] = Field(
        alias="class", description="A control disables a check, and a number changes a result."
    )
    file: ProjectPath = Field(description="The file, from the project's root.")
    anchor: Words = Field(description="Text that occurs exactly once in the file.")
    replacement: str = Field(description="What takes the anchor's place.")
    tests: list[Name] = Field([], description="The tests to run for it. The default is all.")

    @model_validator(mode="after")
    def _changes(self) -> Self:
        if self.anchor == self.replacement:
            raise problem("its replacement is its anchor, so it changes nothing. Edit one of them.")
        return self


class Defect(TomlModel):
    """A defect that was fixed, and the proof that it cannot come back unseen."""

    id: Id
    summary: Words = Field(description="What was wrong.")
    fault: Id = Field(description="The fault that brings it back.")
    test: Name = Field(description="The one test that must then fail.")
    overshoot: Name | None = Field(
        None, description="A test that the fix did not go too far. It passes either way."
    )


class Catalogue(TomlModel):
    """Seeded faults and the defect record."""

    schema_version: Version1 = 1
    suite: FaultTests = Field(alias="test")
    faults: list[Fault] = Field(alias="fault", min_length=1)
    defects: list[Defect] = Field([], alias="defect")


def id_problems(data: Any) -> Iterator[tuple[Place, str]]:
    """Report duplicate ids, and defects that name an unknown fault."""
    faults = list(strings_in(data, "fault", "id"))
    seen = set()
    for place, name in (*faults, *strings_in(data, "defect", "id")):
        if name in seen:
            yield place, f'"{name}" is a duplicate. Give each fault and defect its own id.'
        seen.add(name)
    known = [name for _, name in faults]
    for place, name in strings_in(data, "defect", "fault"):
        if name not in known:
            hint = did_you_mean(name, known) or " Add it as a [[fault]]."
            yield place, f'there is no fault "{name}".{hint}'
