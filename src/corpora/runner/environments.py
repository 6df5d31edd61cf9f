"""`{env}`: a corpus's dependencies, installed once and shared."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from corpora.cache.store import get_or_make, renewed
from corpora.documents.settings.command_lines import literal, placeholders_in, steps
from corpora.documents.settings.config import CorpusSettings
from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.sandbox import SandboxSetting, SandboxSettings
from corpora.errors import BuildError, ToolError
from corpora.model.measurements import Context
from corpora.model.trees import Tree
from corpora.runner import file_scope, keys
from corpora.runner.builds import downloads, run_steps
from corpora.runner.uv_settings import index_settings
from corpora.system.files import scratch_folder
from corpora.tool.preparing import prepare
from corpora.tool.sandbox import paths_in

_OLDEST_PYTHON = "3.11"
"""A freeze holds for every Python that can run corpora, whichever one made it."""
_OVERRIDES = ("UV_OVERRIDE", "UV_CONSTRAINT", "UV_EXCLUDE", "UV_RESOLUTION", "UV_PYTHON")
_LOCAL_PATH = re.compile(
    r"^(?:\S+ @ )?(?:file://)?(?![\w+]+://)([^;\n]*/[^;\n]*?|[^;\n]+\.whl)\s*(?:;|$)", re.M
)


def _local_paths(requirements: str, project: Path) -> list[Path]:
    """The wheels and folders that requirements name by their path."""
    paths = [project / unquote(name) for name in _LOCAL_PATH.findall(requirements)]
    return [path for path in paths if os.path.exists(path)]


def _uv(*arguments: str, offline: bool) -> list[str]:
    from uv import find_uv_bin

    words = (find_uv_bin(), *arguments, "--quiet", *(["--offline"] if offline else []))
    return [*map(literal, words)]


def _run_uv(
    every: Sequence[Sequence[str]],
    requirements: str,
    context: Context,
    cache: Path,
    label: str,
    sandbox: SandboxSetting,
) -> None:
    settings = index_settings(context.project)
    with scratch_folder() as folder, downloads(cache, "deps") as kept:
        (file := folder / "uv.toml").write_text(settings, "utf-8")
        if isinstance(sandbox, SandboxSettings):
            local = [file, *paths_in([settings]), *_local_paths(requirements, context.project)]
            read = [*sandbox.read, *(literal(str(path)) for path in local)]
            sandbox = sandbox.model_copy(update={"read": read})
        unset = [f"-u{name}" for name in _OVERRIDES if name in os.environ]
        before = ["env", *unset] if unset else []
        every = [[*before, *step, "--config-file", literal(str(file))] for step in every]
        run_steps(every, replace(context, downloads=kept), label, context.project, sandbox)


def resolve(
    corpus: CorpusSettings, context: Context, cache: Path, sandbox: SandboxSetting, *, offline: bool
) -> str:
    """The exact versions of a corpus's `deps` and of all that they need, for any system."""
    requirements = "".join(f"{each}\n" for each in corpus.deps)
    with scratch_folder() as folder:
        wanted, frozen = folder / "wanted.in", folder / "frozen.txt"
        wanted.write_text(requirements, encoding="utf-8")
        step = _uv(
            *("pip", "compile", str(wanted), "--output-file", str(frozen), "--universal"),
            *("--python", sys.executable, "--python-version", corpus.python or _OLDEST_PYTHON),
            *("--no-sources", "--no-header", "--no-annotate"),
            offline=offline,
        )
        try:
            own = replace(context, writable=[folder])
            _run_uv([step], requirements, own, cache, "freeze", sandbox)
        except ToolError as error:
            advice = ""
            if re.search(r"Python\s*[<>=]", str(error)):
                advice = ' For another version of Python, set "python" in the corpus\'s table.'
            raise BuildError(f"its deps cannot be resolved.{advice} {error}") from None
        versions = frozen.read_text(encoding="utf-8")
    # Another machine has the project at another path.
    return versions.replace(f"{context.project.as_uri()}/", "./")


def environment_key(
    tree: Tree, definition: Definition, site: keys.BuildSite, build: str | None
) -> str:
    """Corpora with the same frozen versions share one, unless `prepare` makes it their own."""
    settings, own = definition.settings, None
    if settings.prepare:
        used = placeholders_in([*steps(settings.prepare), [*settings.env.values()]])
        own = [
            (tree.pin or str(tree.root), definition.dir, definition.include, definition.exclude),
            (settings.prepare, settings.env, definition.args, definition.paths),
            keys.project_files(steps(settings.prepare), settings.env, site),
            build if used & {"build", "source"} else None,
        ]
    local = _local_paths(definition.frozen or "", site.project)
    contents = [dict(keys.digests_under(path, site.cache)) for path in local]
    installed = (definition.frozen, definition.python, contents)
    key = keys.key_of(installed, own, keys.conditions(settings.sandbox, site))
    return renewed(site.cache, "environment", key, site.renewal)


@contextmanager
def environment(
    tree: Tree, definition: Definition, context: Context, cache: Path, key: str, *, offline: bool
) -> Iterator[Path]:
    """The folder of {env}: a virtual environment, or else what `prepare` made of an empty one."""
    settings = definition.settings

    def make(folder: Path) -> None:
        try:
            with context.slot:
                own = replace(
                    context, slot=nullcontext(), usage=False, listener=None, writable=[folder]
                )
                if definition.frozen or definition.python or not settings.prepare:
                    _install(definition, folder, own, cache, offline=offline)
                if settings.prepare:
                    folders = {**context.folders, "env": folder}
                    _prepare(tree, definition, replace(own, folders=folders))
        except ToolError as error:
            raise BuildError(f"its dependencies could not be installed: {error}") from None

    with get_or_make(cache, "environment", key, make) as folder:
        yield folder


def _install(
    definition: Definition, folder: Path, context: Context, cache: Path, *, offline: bool
) -> None:
    frozen = definition.frozen or ""
    python = ("--python", definition.python or sys.executable, "--no-python-downloads")
    every = [_uv("venv", "--no-project", *python, str(folder), offline=offline)]
    with scratch_folder() as scratch:
        if frozen:
            (listing := scratch / "requirements.txt").write_text(frozen, encoding="utf-8")
            install = ("pip", "install", "--no-deps", "--no-sources", "--python", str(folder))
            every.append(_uv(*install, "-r", str(listing), offline=offline))
        own = replace(context, writable=[folder, scratch])
        _run_uv(every, frozen, own, cache, "deps", definition.settings.sandbox)


def _prepare(tree: Tree, definition: Definition, context: Context) -> None:
    """Run `prepare` in a copy of the corpus, as `setup` would run."""
    update = {"setup": definition.settings.prepare, "format": "text", "verify": None}
    as_setup = replace(definition, settings=definition.settings.model_copy(update=update))
    own = replace(
        file_scope.rooted_at(file_scope.in_scope(tree, definition), definition.dir), run_at=None
    )
    with prepare(own, as_setup, context):
        pass
