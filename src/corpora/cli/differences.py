"""The flags that choose how a result of `diff`, `compare` or `merge` is shown, and showing it."""

import inspect
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import wraps
from typing import Annotated, Any, NamedTuple

import typer

from corpora.cli.options import Json
from corpora.cli.output import annotate_failures, complain, err, out, warn
from corpora.errors import UsageError
from corpora.model.cases import BisectResult
from corpora.model.differences import DiffResult
from corpora.reports.differences import text
from corpora.reports.differences.filter import narrowed
from corpora.reports.differences.patches import write_patch

_PAGE_CONTEXT = 3


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    PATCH = "patch"
    JSON = "json"


class View(NamedTuple):
    """What the user asked to see."""

    form: Format = Format.TEXT
    kinds: Sequence[str] = ()
    context: int | None = None
    """For the workflow, which quotes the source."""
    exit_zero: bool = False

    def show(self, result: DiffResult) -> int:
        """Print a result, and give the exit code."""
        shown = narrowed(result, self.kinds)
        warn(shown.corpora)
        if self.form is Format.TEXT:
            text.show(shown, out())
            annotate_failures(shown.failures)
        else:
            complain(shown.failures)
        match self.form:
            case Format.JSON:
                from corpora.reports.differences.json import write_json

                write_json(shown, out())
            case Format.MARKDOWN:
                from corpora.reports.differences.markdown import as_markdown

                out().raw(as_markdown(shown).encode())
            case Format.HTML:
                from corpora.reports.differences.page import page

                out().raw(page(shown).encode())
            case Format.PATCH:
                write_patch(shown, out())
                text.show_beside_patch(shown, err())
        return result.failure_code if self.exit_zero else result.exit_code

    def show_bisection(self, result: BisectResult) -> int:
        from corpora.reports import bisection

        if self.form is not Format.TEXT:
            complain(result.failures)
        match self.form:
            case Format.TEXT:
                bisection.show(result, out())
                annotate_failures(result.failures)
            case Format.JSON:
                out().json(bisection.as_json(result))
            case Format.MARKDOWN:
                out().raw(bisection.as_markdown(result).encode())
            case Format.HTML:
                out().raw(bisection.page(result).encode())
            case Format.PATCH:
                bisection.write_patches(result, out(), err())
        return result.failure_code if self.exit_zero else result.exit_code


def _view(
    exit_zero: Annotated[
        bool, typer.Option("--exit-zero", help="Exit 0 on a difference, but not on a failure.")
    ] = False,
    kinds: Annotated[
        list[str] | None,
        typer.Option("--kind", metavar="GLOB", help="Show only these kinds. May be repeated."),
    ] = None,
    lines: Annotated[
        int | None,
        typer.Option("--context", metavar="N", help="Quote N lines on each side of a change."),
    ] = None,
    form: Annotated[
        Format | None,
        typer.Option("--format", metavar="FORMAT", help="text, markdown, html, patch or json."),
    ] = None,
    json: Json = False,
) -> View:
    if json and form not in (None, Format.JSON):
        raise UsageError(f"give --json or --format {form}, not both.")
    if "" in (kinds or ()):
        raise UsageError('--kind is empty. Give a kind, or a glob such as "E5*".')
    form = form or (Format.JSON if json else Format.TEXT)
    if lines is None and form is Format.HTML:
        lines = _PAGE_CONTEXT
    return View(form, kinds or (), lines, exit_zero)


def viewed(command: Callable[..., int]) -> Callable[..., int]:
    """Give a command the flags of a `View`, in place of its `view` parameter, under `shared`."""
    flags = inspect.signature(_view).parameters

    @wraps(command)
    def with_view(*options: Any, **given: Any) -> int:
        view = _view(**{name: given.pop(name) for name in flags})
        return command(*options, view=view, **given)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "view"]
    with_view.__signature__ = inspect.Signature([*own, *flags.values()])  # type: ignore[attr-defined]
    return with_view
