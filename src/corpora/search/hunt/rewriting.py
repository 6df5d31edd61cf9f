"""The bugs of a rewrite: it no longer parses, it never settles, or it fails `verify`."""

import re
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from corpora.errors import ToolError
from corpora.model.languages import language_of
from corpora.search.hunt import edits
from corpora.search.hunt.checks import Seen, Sighting, erased, run_apart
from corpora.search.hunt.material import is_valid
from corpora.search.hunt.tools import Files, Tool, ToolAnswer, only
from corpora.search.reduce.outline import LANGUAGES, parse_bytes
from corpora.search.relations.rewrites import COMMENT_MARKERS
from corpora.tool.stderr import is_error

PASSES = 8
"""A rewrite that still changes a file in so many passes is taken never to settle."""
_MOST_CULPRITS = 8
_NEWER_PYTHON = re.compile(r"\(type_alias_statement|type_parameters: ")
_REFUSAL = re.compile(r"syntax|\bpars(?:e|ing)\b", re.IGNORECASE)
_EXCEPTION = re.compile(r"\b\w+(?:Error|Exception)\b")
_GARBAGE = b"\n) ] } ( = ,\n"


def try_rewrite(tool: Tool, files: Files, first: Seen | None = None) -> list[Sighting] | None:
    """Rewrite the files, and then the output until it settles. `first` is a pass already made.

    None means that the tool changed nothing, so that nothing was checked.
    """
    sightings: list[Sighting] = []
    if first is None:
        first = run_apart(tool, files, "rewrite")
        sightings += first.sightings
    if not (sightings or first.outputs):
        return None
    invocations = first.answers[-1][1].invocations if first.answers else ()
    faulty = {path for sighting in first.sightings for path in sighting.paths}
    history: dict[str, list[bytes]] = {}
    for path, after in first.outputs.items():
        if path in faulty:
            continue
        if not (problem := syntax_error(path, files[path], after)):
            history[path] = [files[path], after]
        elif _tool_agrees(tool, only(files, [path]), path, after):
            summary = f"its output no longer parses: {problem}"
            sighting = Sighting("rewrite", "unparsable", "", summary, (path,), invocations)
            sightings.append(sighting._replace(shape=erased(problem)))
    while history:
        latest = {path: texts[-1] for path, texts in history.items()}
        again = run_apart(tool, only(files, ()) | latest, "rewrite")
        sightings += again.sightings
        faulty = {path for sighting in again.sightings for path in sighting.paths}
        outputs, earlier, history = again.outputs, history, {}
        for path in sorted(outputs.keys() & earlier.keys() - faulty):
            texts = [*earlier[path], outputs[path]]
            if tool.settings.idempotent:
                cause = "a second run changes it again"
            elif texts[-1] in earlier[path] or len(texts) > PASSES:
                cause = "it never settles"
            else:
                history[path] = texts
                continue
            shape = _shape_of_change(path, *texts[-2:])
            edit = edits.described(latest, edits.hunks_of(path, *texts[-2:]))
            summary = f"{cause}: {shape}"
            sightings.append(
                Sighting("rewrite", "unsettled", cause, summary, (path,), invocations, shape, edit)
            )
    return sightings


def syntax_error(path: str, before: bytes, after: bytes) -> str:
    """What is wrong with a rewritten file that was valid before, or "" if nothing is."""
    language = language_of(path) or ""
    if language not in LANGUAGES or is_valid(after, language) or not is_valid(before, language):
        return ""
    if (parsed := parse_bytes(after, language)) is None:
        return ""
    if language != "python":
        return f"the grammar of {language} refuses it"
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(after, "case", "exec", dont_inherit=True)
    except SyntaxError as error:
        # The tool may write for a newer Python than the one that is running.
        is_newer = "f-string" in error.msg or _NEWER_PYTHON.search(str(parsed.root))
        return "" if is_newer and not parsed.root.has_error else error.msg
    except (ValueError, RecursionError, MemoryError):
        pass
    return ""


def _tool_agrees(tool: Tool, files: Files, path: str, after: bytes) -> bool:
    """A grammar has gaps, so a tool that can tell invalid code must refuse its output too."""
    if language_of(path) == "python":
        return True

    def objections(text: bytes) -> set[object]:
        answer = tool.report({**files, path: text})
        result = answer.result
        found: set[object] = {
            f.kind for f in result.findings if _REFUSAL.search(f.kind + f.message)
        }
        found |= {erased(line) for line in answer.stderr.splitlines() if is_error(line)}
        return found | {each.status for each in answer.invocations if each.status}

    usual = objections(files[path])
    return bool(objections(after) - usual) or not objections(files[path] + _GARBAGE) - usual


def _shape_of_change(path: str, before: bytes, after: bytes) -> str:
    """What one pass does to a file, in words that do not depend on its names."""
    marker = COMMENT_MARKERS.get(language_of(path) or "", "#").encode()
    (hunk,) = edits.hunks_of(path, before, after)[0].splices
    old, new = before[hunk.start : hunk.end], hunk.text
    if marker in old + new or b"/*" in old + new:
        return "it changes a line with a comment"
    were, are = (Counter(re.findall(rb"\w+|\S", text)) for text in (old, new))
    tokens = set((were - are) + (are - were))
    if not tokens:
        return "it changes blank lines" if not (old + new).strip() else "it changes the layout"
    return (
        "it changes brackets or commas" if tokens <= {b"(", b")", b","} else "it changes the code"
    )


def with_rules(tool: Tool, files: Files, sighting: Sighting) -> Sighting:
    """Name the rules whose fixes break a file or undo each other, by applying the fixes here."""
    of_a_fix = sighting.trial == "rewrite" and sighting.check not in ("crash", "hang")
    if not of_a_fix or len(sighting.paths) != 1 or tool.settings.format == "tree":
        return sighting
    (path,) = sighting.paths
    files, texts, rounds = only(files, [path]), [files[path]], []

    def breaks(changed: Files) -> bool:
        return bool(syntax_error(path, files[path], changed.get(path, files[path])))

    while steps := [s for s in edits.fixes_of(tool, files, safely=False) if s.path == path]:
        changed = edits.applied(files, steps)
        rounds.append(steps)
        if breaks(changed):
            edit = edits.described(files, edits.guilty_steps(files, steps, breaks))
            summary = f"{sighting.summary.rstrip('.')} ({edit.rule})"
            return sighting._replace(shape=edit.rule, summary=summary, edit=edit)
        if changed[path] in texts or len(rounds) > 2 * PASSES:
            since = texts.index(changed[path]) if changed[path] in texts else -2
            rules = edits.rules_of(step for own in rounds[since:] for step in own)
            summary = f"{sighting.summary.rstrip('.')} ({rules})"
            return sighting._replace(shape=rules, summary=summary, edit=None)
        files |= changed
        texts.append(changed[path])
    return sighting


def _complaint(answer: ToolAnswer) -> str:
    """The line in which `verify` says what is wrong, or "" if it passed."""
    result = answer.result
    if not (crash := result.failure or next(iter(result.crashes), None)):
        return ""
    if crash.kind == "unusable":
        raise ToolError(f'"verify" cannot run: {crash.report}')
    printed = ""
    for each in answer.invocations[-1:]:
        printed = (each.stdout + each.stderr).replace(f"{each.cwd}/", "")
    # Of a chain of exceptions, the last is the one that nothing handled.
    lines = re.findall(rf"{_EXCEPTION.pattern}: .*", printed) or printed.strip().splitlines()
    return str(lines[-1] if lines else crash.summary).strip()[:300]


def _safe_outputs(tool: Tool, files: Files) -> dict[str, bytes]:
    """An unsafe fix may change what code does, and an output that does not parse is told apart."""
    outputs = run_apart(tool, files, "verify").outputs
    return {path: new for path, new in outputs.items() if not syntax_error(path, files[path], new)}


def try_verify_each_file(tool: Tool, files: Files) -> Iterator[Sighting]:
    """The files that pass `verify` before their rewrite, and fail it afterwards."""
    if not (outputs := _safe_outputs(tool, files)):
        return
    failed = [crash.files[0] for crash in tool.verify(files, outputs).result.crashes]
    if not failed:
        return
    before = tool.verify(files, {path: files[path] for path in failed}).result
    for path in sorted(set(failed) - {crash.files[0] for crash in before.crashes}):
        own, output = only(files, [path]), {path: outputs[path]}
        if _complaint(answer := tool.verify(own, output)):
            yield from _culprits(tool, own, output, answer, most=1)


def try_verify_tree(tool: Tool, files: Files) -> Iterator[Sighting]:
    """Each edit that makes the tree fail `verify`. Raises ToolError if it fails without any."""
    if not (outputs := _safe_outputs(tool, files)):
        return
    if not _complaint(answer := tool.verify(files, outputs)):
        return
    # The rewrite is known to fail by now, so the search for the first cause takes what it needs.
    unhurried = replace(tool, deadline=float("inf"))
    if complaint := _complaint(unhurried.verify(files, {})):
        raise ToolError(
            f'"verify" fails on the original too, so the rewrite cannot be checked: {complaint}'
        )
    for sighting in _culprits(unhurried, files, outputs, answer, _MOST_CULPRITS):
        yield sighting
        if time.time() > tool.deadline:
            return


def _culprits(
    tool: Tool, files: Files, outputs: Files, whole: ToolAnswer, most: int
) -> Iterator[Sighting]:
    """Find an edit that fails `verify` alone. Then leave out its rule, and look for another."""
    expected = _EXCEPTION.findall(_complaint(whole))[:1]

    def breaks(changed: Files) -> bool:
        if not changed or any(syntax_error(p, files[p], new) for p, new in changed.items()):
            return False
        complaint = _complaint(tool.verify(files, changed))
        # Without a rule to hold them together, a hunk may fail only for want of another.
        is_whole = not steps or bool(steps[0].rule)
        return bool(complaint) and (is_whole or _EXCEPTION.findall(complaint)[:1] == expected)

    steps: list[edits.Step] = []
    steps = edits.steps_of_rewrite(tool, files, outputs, breaks)
    for left in reversed(range(most)):
        guilty = edits.guilty_steps(files, steps, breaks) or steps
        answer = tool.verify(files, edits.applied(files, guilty))
        if not (complaint := _complaint(answer)):
            return
        edit = edits.described(files, guilty)
        paths = tuple(dict.fromkeys(step.path for step in guilty))
        what = f"the fix of {edit.rule}" if edit.rule else "the rewrite"
        summary = f"{what} at {edit.path}:{edit.line} fails verify: {complaint}"
        cause = edit.rule or erased(complaint)
        yield Sighting("verify", "verify", cause, summary, paths, answer.invocations, edit=edit)
        rules = {step.rule for step in guilty}
        steps = [s for s in steps if (s.rule not in rules if s.rule else s.path not in paths)]
        changed = edits.applied(files, steps)
        if not (left and changed and (complaint := _complaint(tool.verify(files, changed)))):
            return
        expected = _EXCEPTION.findall(complaint)[:1]
