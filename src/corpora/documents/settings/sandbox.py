"""`[measurers.NAME.sandbox]`: what a tool may use beyond its own folders."""

import json
import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidatorFunctionWrapHandler, WrapValidator

from corpora.documents.base import TomlModel, Words, problem
from corpora.documents.settings.command_lines import placeholders


def _check_name(name: str) -> str:
    if not re.fullmatch(r"[\w*?.-]+", name):
        raise problem(
            f"{json.dumps(name.partition('=')[0])} must be only the name of a variable, such as "
            '"JAVA_HOME" or "MYLINT_*". To set a value, use the measurer\'s own "env".'
        )
    if name in ("HOME", "TMPDIR"):
        raise problem(f'each run has its own {name}. List what it needs under "read" or "write".')
    return name


def _check_path(path: str) -> str:
    if re.search(r"[\0*]|^\$", path) or set(placeholders(path)) - {"root"}:
        raise problem(
            f'{json.dumps(path)} is no plain path. Write one like "~/sdk", "/srv/sdk" or, from '
            'the project, "../sdk". A folder stands for all that is under it.'
        )
    return path


Paths = list[Annotated[Words, AfterValidator(_check_path)]]


class SandboxSettings(TomlModel):
    """What the tool may use beyond its own folders."""

    env: list[Annotated[str, AfterValidator(_check_name)]] = Field(
        [], description="The names of variables to pass on. `*` stands for any characters."
    )
    read: Paths = Field([], description="Further files and folders that it may read.")
    write: Paths = Field([], description="Further folders that it may read and write.")
    network: bool = Field(False, description="Whether it may use the network.")


def _table_or_switch(value: Any, _: ValidatorFunctionWrapHandler) -> Any:
    if value is False or isinstance(value, SandboxSettings):
        return value
    if value is not True and not isinstance(value, dict):
        raise problem("is neither a table nor false. Write one like { network = true }.")
    return SandboxSettings.model_validate({} if value is True else value)


SandboxSetting = Annotated[SandboxSettings | bool, WrapValidator(_table_or_switch)]
