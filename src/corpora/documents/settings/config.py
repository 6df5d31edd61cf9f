"""corpora.toml, or `[tool.corpora]` in pyproject.toml. Every setting is optional."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from corpora.documents.base import MISPLACED, CorpusPath, Glob, TomlModel, Version1, Words, problem
from corpora.documents.pins import Repo
from corpora.documents.remotes import DEFAULT_REMOTE, checked_remote
from corpora.documents.settings.command_lines import Commands, Word, placeholders_in, steps
from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.measurer import ON_A_CORPUS, MeasurerSettings, Variable
from corpora.documents.settings.presets import with_deps
from corpora.documents.settings.risk import RiskSettings
from corpora.documents.text.decoding import Place
from corpora.errors import UsageError
from corpora.model.text import did_you_mean

BUILTIN = ("graph", "risk")


def _requirement(text: str) -> str:
    if not re.fullmatch(r"(?:[A-Za-z0-9]|\.{0,2}/)[^\x00-\x1f]*", text):
        raise problem(f'{json.dumps(text)} is no requirement. Write one like "attrs>=23".')
    return text


def _python_version(value: object) -> object:
    if not (isinstance(value, str) and re.fullmatch(r"3\.[0-9]{1,2}(\.[0-9]{1,2})?", value)):
        raise problem('is no version of Python. Write one like "3.12", with the quotes.')
    return value


PythonVersion = Annotated[str, BeforeValidator(_python_version)]
Requirement = Annotated[str, AfterValidator(_requirement)]
Remote = Annotated[str, AfterValidator(checked_remote)]
Weight = Annotated[float, Field(ge=0)]
# A measurer's name is also the name of its folder of baselines.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9._-]{0,63}$")]
Names = Annotated[list[Words], Field(min_length=1)]


class RunSettings(TomlModel):
    """How a command measurer runs on one corpus."""

    args: list[str] | None = Field(None, description="What {args} stands for.")
    paths: Annotated[list[CorpusPath], Field(min_length=1)] | None = Field(
        None,
        description="The files and folders to work on, and what {paths} stands for.",
    )
    prepare: Commands | None = Field(None, description="Fills {env}, after the measurer's steps.")
    env: dict[Variable, Word] = Field({}, description="Variables to add to the measurer's.")
    setup: Commands | None = Field(None, description="Replaces the measurer's setup.")
    timeout: float | None = Field(None, gt=0, description="Replaces the measurer's timeout.")

    @model_validator(mode="after")
    def _check_placeholders(self) -> Self:
        used = placeholders_in([*steps(self.setup), *steps(self.prepare), [*self.env.values()]])
        if unknown := sorted(used - ON_A_CORPUS):
            raise problem(f"a corpus's settings have no {{{unknown[0]}}}. Remove that.")
        return self


class CorpusSettings(RunSettings):
    """The settings of one corpus. Those of a run hold for every command measurer."""

    remote: Remote | None = Field(None, description="Where this corpus is fetched from.")
    deps: list[Requirement] = Field([], description="Python requirements to install in {env}.")
    python: PythonVersion | None = Field(
        None, description='The version of Python in {env}, such as "3.12".'
    )
    dir: CorpusPath = Field(".", description="The folder to measure, and to start the tool in.")
    include: list[Glob] = Field([], description="Measure only these paths (.gitignore syntax).")
    exclude: list[Glob] = Field([], description="Leave these paths out (.gitignore syntax).")
    measurers: dict[str, RunSettings] = Field(
        {}, description="By measurer, its own args, paths, prepare, env, setup and timeout."
    )


class Weights(TomlModel):
    """How much a gap matters. Anything not named weighs 1."""

    kinds: dict[str, Weight] = Field({}, description="By kind. Globs are allowed.")
    languages: dict[str, Weight] = Field({}, description="By language group.")


class Config(TomlModel):
    """The configuration of a workspace."""

    schema_version: Version1 = 1
    remote: Remote = Field(
        DEFAULT_REMOTE, description="The URL to fetch from, with {owner}, {name} or {repo}."
    )
    extra_licenses: list[Words] = Field(
        [], description="SPDX ids to allow beside MIT and Apache-2.0."
    )
    threshold: Literal["half-best", "any"] | None = Field(
        None,
        description="The rule for thresholds. The default is a preset's, or else half-best.",
    )
    measurer: str | Names = Field(
        "graph", description="The measurer that feeds observations.json, or a list of them."
    )
    kinds: Names | None = Field(None, description="The kinds to cover, in place of the measurer's.")
    languages: Literal["auto"] | dict[Words, Names] | None = Field(
        None, description='The language groups to cover, or "auto" for those of the manifest.'
    )
    file_types: dict[Words, Annotated[list[Glob], Field(min_length=1)]] = Field(
        {}, description="By language, the files that are in it (.gitignore syntax)."
    )
    reference: Literal["graph"] | str | None = Field(
        None, description="A second measurer, which shows the first one's blind spots."
    )
    reference_floor: float | None = Field(
        None, ge=0, le=1, description="The share of the reference's count that a cell must reach."
    )
    reference_kinds: dict[str, str] = Field(
        {}, description="The reference's name for each of the tool's kinds, where they differ."
    )
    applies: dict[str, list[str]] = Field(
        {}, description="The kinds (globs) that can occur in a language group. The default is all."
    )
    weights: Weights | None = Field(None, description="How much each kind and language matters.")
    risk: RiskSettings | None = Field(None, description="The constants of the risk scores.")
    measurers: dict[Name, MeasurerSettings] = Field({}, description="Measurers, by name.")
    corpus: dict[Repo, CorpusSettings] = Field({}, description="Settings of single corpora.")
    _frozen: Mapping[str, str] = PrivateAttr({})

    def with_frozen(self, frozen: Mapping[str, str]) -> Self:
        """A copy that knows, by repository, the exact versions that `deps` were frozen to."""
        copy = self.model_copy()
        copy._frozen = frozen
        return copy

    def frozen_of(self, repo: str) -> str | None:
        """The exact versions of a corpus's `deps`. None if they are not frozen as they now are."""
        return self._frozen.get(repo)

    @property
    def guarded(self) -> dict[str, str]:
        """The measurers that feed observations.json, each with the prefix of its kinds."""
        names = [self.measurer] if isinstance(self.measurer, str) else sorted(self.measurer)
        return {name: f"{name}:" if len(names) > 1 else "" for name in names}

    @property
    def guarded_name(self) -> str:
        """The `measurer` of an observation, such as `graph` or `format+lint`."""
        return "+".join(self.guarded)

    def one_measurer(self, name: str | None = None) -> str:
        """The measurer for a command that takes one: the named one, or the only configured one."""
        if not name and len(self.guarded) > 1:
            flags = " or ".join(f"--measurer {each}" for each in self.guarded)
            raise UsageError(f"several measurers are configured, and this takes one. Add {flags}.")
        return name or self.guarded_name

    def remote_of(self, repo: str) -> str:
        """A repository's URL template from the file, ignoring --remote and CORPORA_REMOTE."""
        return (self.corpus[repo].remote if repo in self.corpus else None) or self.remote

    def settings(self, name: str | None = None) -> MeasurerSettings:
        """A measurer's settings: by default those of the one that feeds observations.json."""
        name = self.one_measurer(name)
        if message := _unknown_measurer(name, list(self.measurers)):
            raise UsageError(message)
        settings = self.measurers.get(name) or MeasurerSettings.model_validate({"builtin": name})
        if settings.builtin == "risk" and settings.constants is None:
            return settings.model_copy(update={"constants": self.risk})
        return settings

    def definition(self, name: str | None = None, repo: str | None = None) -> Definition:
        """A measurer's settings, combined with those of the corpus `repo`."""
        name, settings = self.one_measurer(name), self.settings(name)
        corpus = self.corpus.get(repo or "")
        if corpus is None:
            return Definition(name, settings)
        own: dict[str, Any] = {"env": settings.env, "prepare": settings.prepare}
        for layer in (corpus, corpus.measurers.get(name)):
            if layer is not None and not settings.builtin:
                given = layer.model_dump(include=set(RunSettings.model_fields), exclude_none=True)
                prepare = own["prepare"]
                if layer.prepare:
                    prepare = steps(prepare) + steps(layer.prepare)
                own |= given | {"env": own["env"] | layer.env, "prepare": prepare}
        if corpus.deps and settings.preset and settings.command:
            own["command"] = with_deps(settings.preset, settings.command)
        args, paths = (tuple(own.pop(key, ())) for key in ("args", "paths"))
        combined = settings.model_copy(update=own)
        deps = tuple(corpus.deps) if combined.uses("env") else ()
        return Definition(
            name,
            combined,
            tuple(corpus.include),
            tuple(corpus.exclude),
            args,
            paths=paths,
            deps=deps,
            frozen=self.frozen_of(repo or "") if deps else None,
            python=corpus.python if combined.uses("env") else None,
            dir="" if corpus.dir == "." else corpus.dir,
            replaces_setup=bool(settings.setup) and combined.setup != settings.setup,
        )


def _unknown_measurer(name: str, defined: list[str]) -> str | None:
    known = [*BUILTIN, *defined]
    if name in known:
        return None
    hint = did_you_mean(name, known) or f" Use one of {', '.join(known)}, or define it."
    return f'there is no measurer "{name}".{hint}'


def _table(data: Any, key: str) -> dict[str, Any]:
    table = data.get(key) if isinstance(data, dict) else None
    return table if isinstance(table, dict) else {}


def name_problems(data: Any) -> Iterator[tuple[Place, str]]:
    """Report undefined measurers, and top-level settings that were written inside a table."""
    yield from _undefined_measurers(data)
    if isinstance(data, dict) and "reference-floor" in data and "reference" not in data:
        yield ("reference-floor",), 'has no effect without a reference. Add reference = "graph".'
    # These tables take any key, so a setting that is appended to the file would become a group.
    settings = {name.replace("_", "-") for name in Config.model_fields}
    for table in ("languages", "applies", "file-types"):
        for key in _table(data, table):
            if key in settings:
                yield (table, key), MISPLACED


def _undefined_measurers(data: Any) -> Iterator[tuple[Place, str]]:
    named: list[tuple[Place, Any]] = [
        (("corpus", repo, "measurers", name), name)
        for repo, corpus in _table(data, "corpus").items()
        for name in _table(corpus, "measurers")
    ]
    if isinstance(data, dict):
        named += [((key,), data.get(key)) for key in ("measurer", "reference")]
        names = data["measurer"] if isinstance(data.get("measurer"), list) else []
        for index, name in enumerate(names):
            named.append((("measurer", index), name))
            if name in names[:index]:
                yield ("measurer", index), f'"{name}" is a duplicate. Keep one of them.'
    defined = list(_table(data, "measurers"))
    for place, name in named:
        if isinstance(name, str) and (message := _unknown_measurer(name, defined)):
            yield place, message
