"""`{env}`: a corpus's dependencies, installed once and shared."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from corpora.cache.store import get_or_make, renewed
from corpora.documents.settings.command_lines import literal, placeholders_in, steps
from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.sandbox import SandboxSetting, SandboxSettings
from corpora.errors import BuildError, ToolError
from corpora.model.measurements import Context
from corpora.model.trees import Tree
from corpora.runner import file_scope, keys
from corpora.runner.builds import downloads, run_steps
from corpora.system.files import scratch_folder
from corpora.tool.preparing import prepare
from corpora.tool.sandbox import paths_in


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
    if isinstance(sandbox, SandboxSettings):
        local = [literal(str(path)) for path in paths_in([requirements])]
        sandbox = sandbox.model_copy(update={"read": [*sandbox.read, *local]})
    with downloads(cache, "deps") as kept:
        run_steps(every, replace(context, downloads=kept), label, context.project, sandbox)


def resolve(
    deps: Sequence[str], context: Context, cache: Path, sandbox: SandboxSetting, *, offline: bool
) -> str:
    """The exact versions of requirements and of all that they need, for any system."""
    with scratch_folder() as folder:
        wanted, frozen = folder / "wanted.in", folder / "frozen.txt"
        wanted.write_text("".join(f"{each}\n" for each in deps), encoding="utf-8")
        step = _uv(
            *("pip", "compile", str(wanted), "--output-file", str(frozen), "--universal"),
            *("--python", sys.executable, "--no-header", "--no-annotate"),
            offline=offline,
        )
        try:
            own = replace(context, writable=[folder])
            _run_uv([step], "\n".join(deps), own, cache, "freeze", sandbox)
        except ToolError as error:
            raise BuildError(f"its deps cannot be resolved: {error}") from None
        # The user's own settings for uv may ask it to write down the index.
        lines = frozen.read_text(encoding="utf-8").splitlines()
        pins = (line.removesuffix("\\").strip() for line in lines if line[:1].isalnum())
        return "".join(f"{pin}\n" for pin in pins)


def environment_key(tree: Tree, definition: Definition, site: keys.Site, build: str | None) -> str:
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
    key = keys.key_of(definition.frozen, own, keys.conditions(settings.sandbox, site))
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
                if definition.frozen or not settings.prepare:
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
    every = [_uv("venv", "--no-project", "--python", sys.executable, str(folder), offline=offline)]
    with scratch_folder() as scratch:
        if frozen:
            (listing := scratch / "requirements.txt").write_text(frozen, encoding="utf-8")
            install = ("pip", "install", "--no-deps", "--python", str(folder), "-r", str(listing))
            every.append(_uv(*install, offline=offline))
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
