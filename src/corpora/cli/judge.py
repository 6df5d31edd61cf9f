"""`judge`."""

import shlex
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

import corpora
from corpora.cli.options import ACCESS, Json, MeasurerName, shared
from corpora.cli.output import complain, out
from corpora.model.groups import Decision, Group, single_groups
from corpora.model.options import Options
from corpora.model.text import counted, has_word, printable
from corpora.reports.differences import text, wording
from corpora.reports.screen import dim, good

if TYPE_CHECKING:
    from corpora.workflows.judge import JudgeResult

_KEYS = {"r": "right", "w": "wrong", "e": "each", "s": "skip", "q": "quit"}
_EXAMPLES = 3


class RightOrWrong(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"


@shared("offline", *ACCESS)
def judge_command(
    options: Options,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID", help="Changes, groups or bugs.")
    ] = None,
    verdict: Annotated[
        RightOrWrong | None, typer.Option("--as", metavar="VERDICT", help="right or wrong.")
    ] = None,
    reason: Annotated[
        str | None, typer.Option("--reason", metavar="TEXT", help="Why, for the next reader.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="FILE", help="A saved result, or the page's verdicts."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option("--sample", metavar="N", help="Draw N of today's findings.")
    ] = None,
    kinds: Annotated[
        list[str] | None, typer.Option("--kind", metavar="GLOB", help="Draw only these kinds.")
    ] = None,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Draw another sample.")] = 0,
    measurer: MeasurerName = None,
    json: Json = False,
) -> int:
    """Record whether findings and changes are right.

    The ids are those of the last comparison, or of the last hunt. For an added or removed finding,
    the verdict says whether the finding is right. For anything else, it says whether the change is.
    With no id, in a terminal, it asks about all that is not judged yet.

    \b
    Examples:
      corpora judge g1f0c9a2e --as wrong --reason "A dict literal is no call"
      corpora judge --from verdicts.json
      corpora judge --sample 50 --kind 'B0*'
    """
    asks = not (ids or json) and sys.stdin.isatty() and sys.stdout.isatty()
    result = corpora.judge(
        ids or (),
        verdict=verdict.value if verdict else None,
        reason=reason,
        source=source,
        sample=sample,
        kind=kinds or (),
        seed=seed,
        measurer=measurer,
        ask=_Questions().ask if asks else None,
        **options,
    )
    drawn = result.comparison if sample else None
    complain(drawn.failures if drawn else ())
    if json and drawn:
        from corpora.reports.differences.json import write_json

        write_json(drawn, out())
    elif json:
        recorded = [{"repo": repo, **msgspec.to_builtins(each)} for repo, each in result.recorded]
        out().json({"ok": True, "folder": result.folder, "verdicts": recorded})
    else:
        _show(result, lists_sample=bool(drawn) and not asks)
    return result.exit_code


class _Questions:
    """One key for each answer. `n` first takes a reason for it."""

    def __init__(self) -> None:
        self._reason = ""

    def ask(self, group: Group, left: int) -> Decision:
        screen = out()
        screen.line()
        text.show_group(group, screen, _EXAMPLES)
        change = next(group.members()).change
        is_finding = change.type == "finding" and group.status in ("added", "removed")
        question = f"Is the {'finding' if is_finding else 'change'} right?"
        each = "[e]ach " if group.count > 1 else ""
        keys = f"[r]ight [w]rong {each}[s]kip [n]ote a reason [q]uit"
        while True:
            screen.line(question, dim(f" ({left:,} more to come)"))
            screen.line(dim(keys))
            try:
                key = typer.getchar().lower()
                if key == "n":
                    self._reason = printable(input("Reason: ").strip())
            except (EOFError, KeyboardInterrupt):
                return Decision("quit")
            if key in _KEYS and (key != "e" or group.count > 1):
                reason, self._reason = self._reason, ""
                return Decision(
                    _KEYS[key], reason if has_word(reason) else "Judged in the terminal"
                )


def _show(result: "JudgeResult", *, lists_sample: bool) -> None:
    screen, comparison = out(), result.comparison
    if comparison and lists_sample:
        for _, group in single_groups(comparison):
            text.show_group(group, screen, 1)
        drawn = counted(sum(comparison.totals), "finding")
        screen.line(f"Drew {drawn}; {comparison.outcomes[None]:,} not judged.")
        if comparison.outcomes[None]:
            screen.next_steps('corpora judge ID... --as right|wrong --reason "..."')
        return
    screen.line(
        good(f"Recorded {counted(len(result.recorded), 'verdict')} "), f"in {result.folder}."
    )
    if comparison and not comparison.sampled:
        screen.line(wording.headline(comparison))
    if result.recorded:
        screen.next_steps(f"git add {shlex.quote(result.folder)}")
