"""What counts as a bug. Each trial runs the tool on some files, and says what it saw there."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from corpora.comparison.diffing import diff
from corpora.errors import ToolError
from corpora.model.audit import RELATIONS
from corpora.model.hunting import GuiltyEdit
from corpora.model.kinds import matches
from corpora.model.measurements import DEFECT_KINDS, Crash, Finding, Invocation, Measurement
from corpora.model.trees import Tree, TreeFile
from corpora.runner.sides import completed
from corpora.search.hunt.tools import CRASH_CODES, Files, OutOfTime, Tool, ToolAnswer, only
from corpora.search.relations.experiments import EXPERIMENTS
from corpora.search.relations.verdicts import declared_relations
from corpora.search.relations.workbench import FileToWrite, Workbench
from corpora.system.files import scratch_folder
from corpora.tool.reads import expected_files
from corpora.tool.stderr import crash_in

_MOST_RUNS = 40
"""How many runs may go into finding the files on which one batch ends badly."""
_MOST_HANGS = 3
"""How many files that hang are looked for in one batch, where each costs several timeouts."""
_LEAST_PATIENCE = 10
_OWN_FAULT = r"internal (?:\w+ )?(?:error|failure)|fatal error while|panicked at"
_IN_A_FINDING = re.compile(rf"\b(?:{_OWN_FAULT})", re.IGNORECASE)
_ON_STDERR = re.compile(
    rf"\b(?:{_OWN_FAULT}|failed to converge|fix introduced a syntax error|circular fixes"
    # A tool that catches its own exceptions may print only their messages.
    r"|object has no attribute|object is not (?:subscriptable|iterable)|index out of range"
    r"|cannot read propert(?:y|ies) of|nil pointer dereference)",
    re.IGNORECASE,
)
_PARAGRAPH = 600
"""How far after an error's first words the name of its file is looked for."""
_WORD = re.compile(r"[\w./@+-]*\w")
_OF_THE_INPUT = re.compile(r"'[^']*'|\"[^\"]*\"|`[^`]*`|\S*[./]\w\S*|\b(?:0x\w+|\d+)\b")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Sighting(NamedTuple):
    """Something that looks like a bug, before it is reduced and confirmed."""

    trial: str
    """What shows it again: "report", "rewrite", "verify" or the name of a relation."""
    check: str
    cause: str
    """What stays the same while its input is reduced."""
    summary: str
    paths: tuple[str, ...] = ()
    """The files that show it, where those are known."""
    invocations: Sequence[Invocation] = ()
    shape: str = ""
    """What tells apart the bugs that share a cause, such as the rule whose fix is to blame."""
    edit: GuiltyEdit | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.check, self.cause, self.shape


@dataclass
class Seen:
    """All that the trials of some files have shown."""

    sightings: list[Sighting] = field(default_factory=list)
    read: set[str] = field(default_factory=set)
    """The files that the tool read, or was given if it is unknown which it read."""
    answers: list[tuple[Files, ToolAnswer]] = field(default_factory=list)
    """The runs that ended well, each with its files."""
    runs: int = 0

    @property
    def findings(self) -> list[Finding]:
        return [each for _, answer in self.answers for each in answer.result.findings]

    @property
    def outputs(self) -> dict[str, bytes]:
        """The new content of each file that a rewrite changed."""
        changed = {}
        for files, answer in self.answers:
            for path, snapshot in (answer.result.outputs or {}).items():
                if path in files and (after := snapshot.after) is not None:
                    changed[path] = after
        return changed


def erased(message: str) -> str:
    """A message without the names, paths and numbers that come from the input."""
    return " ".join(_OF_THE_INPUT.sub("_", message).split())[:120]


def inputs_among(tool: Tool, files: Files) -> list[str]:
    """The files that the tool is for."""
    types = tool.tree.file_types
    tree = replace(tool.tree, files=tuple(map(TreeFile, files)), file_types=types)
    return expected_files(tree, tool.definition)


def run_apart(tool: Tool, files: Files, trial: str = "report") -> Seen:
    """Run the tool. Where a run ends badly, split its files so that none hides the others."""
    seen = Seen()
    try:
        _run_part(tool, files, trial, seen)
    except OutOfTime:
        if not seen.sightings:
            raise
    return seen


def _run_part(tool: Tool, part: Files, trial: str, seen: Seen) -> bool:
    """Whether this part, or a smaller one, ended badly."""
    seen.runs += 1
    paths = inputs_among(tool, part)
    if trial == "report":
        answer = tool.report(part)
    else:
        answer = tool.rewrite(part, safely=trial == "verify")
    if (failure := answer.result.failure) is None:
        read = answer.result.records[0].read
        seen.read.update(paths if read is None else read)
        seen.answers.append((part, answer))
        seen.sightings += _faults_in(answer, part, paths, trial)
        return False
    explained = False
    hangs = sum(each.check == "hang" for each in seen.sightings)
    has_hung = failure.kind == "timeout" and hangs >= _MOST_HANGS
    if len(paths) > 1 and seen.runs < _MOST_RUNS and not has_hung:
        likely = [path for path in paths if path == failure.last_read]
        rest = [path for path in paths if path not in likely]
        for group in filter(None, (likely, rest[: len(rest) // 2], rest[len(rest) // 2 :])):
            share = min(1, 1.5 * len(group) / len(paths))
            patience = max(tool.patience * share, min(tool.patience, _LEAST_PATIENCE))
            explained |= _run_part(replace(tool, patience=patience), only(part, group), trial, seen)
    # Files that time out only together are merely slow.
    if not explained and (len(paths) == 1 or failure.kind != "timeout"):
        crash = failure._replace(files=tuple(paths))
        endings = _ending(crash, answer, part, trial)
        seen.sightings += endings or _own_faults(answer, part, trial)
        seen.read.update(paths if len(paths) == 1 else ())
    return True


def _ending(crash: Crash, answer: ToolAnswer, files: Files, trial: str) -> list[Sighting]:
    """A bad ending as a sighting, unless the tool only refused its input or quoted it."""
    invocations = answer.invocations if len(crash.files) == 1 else ()
    if crash.kind == "timeout":
        # Nothing tells two hangs apart until they are reduced, so each input is looked into.
        text = b"".join(files.get(path, b"") for path in crash.files)
        hang = Sighting(trial, "hang", "timeout", "it does not end", crash.files, invocations)
        return [hang._replace(shape=hashlib.sha256(text).hexdigest())]
    sources = (files.get(path, b"").decode(errors="replace") for path in crash.files)
    if any(crash.summary in text and crash_in(text, None) for text in sources):
        return []
    status = re.match(r"status (\d+)", crash.signature)
    if crash.kind == "crashed" or (status and int(status[1]) in CRASH_CODES):
        return [Sighting(trial, "crash", crash.signature, crash.summary, crash.files, invocations)]
    return []


def _faults_in(
    answer: ToolAnswer, files: Files, paths: Sequence[str], trial: str
) -> list[Sighting]:
    """What a run that ended well still shows: crashes on single files, and admitted errors."""
    found = []
    for crash in answer.result.crashes:
        found += _ending(crash, answer, files, trial)
    crashed = {each.paths for each in found}
    for sighting in _own_faults(answer, files, trial):
        if len(paths) == 1:
            sighting = sighting._replace(paths=tuple(paths))
        if sighting.paths not in crashed and (sighting.paths or not crashed):
            crashed.add(sighting.paths)
            found.append(sighting)
    return found


def _own_faults(answer: ToolAnswer, files: Files, trial: str) -> list[Sighting]:
    """The tool's own reports of an internal error. Words that it quotes from a file are none."""
    reports = []
    stderr = _COLOUR.sub("", answer.stderr)
    for match in _ON_STDERR.finditer(stderr):
        start = stderr.rfind("\n", 0, match.start()) + 1
        paragraph = stderr[start : match.end() + _PARAGRAPH]
        reports.append((match[0], paragraph.partition("\n")[0], _named_in(paragraph, files)))
    for finding in answer.result.findings if not answer.result.outputs else ():
        if admitted := _IN_A_FINDING.search(finding.message):
            reports.append((admitted[0], finding.message, finding.path))
    sightings = []
    for words, line, path in reports:
        sources = [files[path]] if path in files else files.values()
        if not any(words.encode() in source for source in sources):
            cause = erased(line[line.index(words) :].partition(". ")[0].rstrip("."))
            paths = (path,) if path in files else ()
            summary = line.strip()[:300]
            sightings.append(
                Sighting(trial, "internal-error", cause, summary, paths, answer.invocations)
            )
    return sightings


def _named_in(text: str, files: Collection[str]) -> str:
    """The first of the files that a text names, by a relative or an absolute path."""
    for word in _WORD.findall(text):
        while word:
            if word in files:
                return str(word)
            word = word.partition("/")[2]
    return ""


def _crashes_in(tool: Tool, answer: ToolAnswer, files: Files, trial: str) -> list[Sighting]:
    """The bad endings of a run that is not split. If all of it timed out, it may only be slow."""
    crashes = [*answer.result.crashes]
    if (failure := answer.result.failure) and failure.kind != "timeout":
        crashes.append(failure._replace(files=tuple(inputs_among(tool, files))))
    return [sighting for crash in crashes for sighting in _ending(crash, answer, files, trial)]


def try_rerun(tool: Tool, first: Seen) -> Iterator[Sighting]:
    """Run again with another hash seed, and give what differs."""
    earlier = {each.key for each in first.sightings}
    for files, answer in first.answers:
        again = tool.later(1).report(files)
        crashes = _crashes_in(tool, again, files, "report")
        yield from (each for each in crashes if each.key not in earlier)
        changes = diff(answer.result, again.result, tool.settings.tolerance).changes
        differing = {
            (each.finding.kind, each.finding.path): each.finding
            for each in changes
            if each.type != "crash"
        }
        for (kind, path), finding in differing.items():
            summary = f"{kind} differs between two runs: {finding.message}"
            paths = (path,) if path in files else ()
            yield Sighting("rerun", "flaky", kind, summary, paths, again.invocations)


def try_relation(tool: Tool, files: Files, name: str) -> list[Sighting] | None:
    """Make the change of a declared relation. None means that it could not be tried."""
    globs, tool = declared_relations(tool.settings)[name], tool.without_paths()
    invocations: list[Invocation] = []
    endings: list[list[Sighting]] = []

    def measure(tree: Tree) -> Measurement:
        answer = tool.report(tree)
        invocations[:] = answer.invocations
        endings.append(_crashes_in(tool, answer, files, name))
        return completed(answer.result)

    def new_crashes() -> list[Sighting]:
        """Those that the first run, on the files as they are, did not have."""
        usual = {each.key for own in endings[:1] for each in own}
        found = {each.key: each for own in endings for each in own if each.check == "crash"}
        return [
            each._replace(paths=tuple(path for path in each.paths if path in files))
            for key, each in found.items()
            if key not in usual
        ]

    entries = [FileToWrite(path, "file", data) for path, data in files.items()]
    try:
        with scratch_folder() as scratch:
            sandbox = Workbench(tool.tree, measure, scratch, entries)
            if (comparison := EXPERIMENTS[name](sandbox, entries)) is None:
                return None
            differing = comparison.differing()
            again = EXPERIMENTS["rerun"](sandbox, entries) if differing else None
    except ToolError:
        return new_crashes() or None
    left_out = {*DEFECT_KINDS, *(key.kind for key in (again.differing() if again else ()))}
    by_kind: dict[str, dict[tuple[str, ...], Sighting]] = {}
    for key in reversed(differing):  # A kind's total comes first, and says the least.
        if key.kind in left_out or not any(matches(key.kind, glob) for glob in globs):
            continue
        *_, quantity, expected, actual = comparison.at(key)
        summary = (
            f"{key.kind} violates {name} ({RELATIONS[name]}): "
            f"expected a {quantity} of {expected:g}, got {actual:g}"
        )
        paths = (key.path,) if key.path and key.path in files else ()
        own = by_kind.setdefault(key.kind, {})
        if paths or not own:
            own[paths] = Sighting(
                name, "relation", f"{name} {key.kind}", summary, paths, invocations
            )
    return new_crashes() + [sighting for own in by_kind.values() for sighting in own.values()]
