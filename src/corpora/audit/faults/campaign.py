"""Run a catalogue's faults and defects, and give each a verdict. Equal runs are made once.

That difference also proves that the tests run the copy. Where they pass either way, the proof is
that they fail once the file is wrecked.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from corpora.audit.faults.copies import Project, Tests, failed_test, fresh_copy, load_error_line
from corpora.audit.faults.seeding import Seeded, Unseeded, seed, wrecked
from corpora.documents.formats.faults import Catalogue, Defect, Fault
from corpora.errors import Refusal, ToolTimeout, UsageError
from corpora.model.audit import FaultOutcome, FaultVerdict
from corpora.model.text import did_you_mean
from corpora.model.trees import Tree

_SHOWN_LINES = 15


class FaultTrial(NamedTuple):
    outcome: FaultOutcome
    detail: str
    thrown: str | None = None


def run_unchanged(project: Project, tests: Tests) -> str:
    """Run the tests without a fault and return their output. Raise unless they pass."""
    with fresh_copy(project) as copy:
        ended = copy.build()
        if ended.state == "passed":
            ended = copy.test(tests)
    if ended.state == "passed":
        return ended.output
    late = ended.state == "timed-out"
    fix = (
        'Raise "timeout".'
        if late
        else 'Mend the tests or the command. If they need ignored files, list those in "link".'
    )
    headline = f"the unchanged copy must pass before a failure can mean anything, but {ended.why}."
    shown = [line[:300] for line in ended.output.strip().splitlines()[-_SHOWN_LINES:]]
    raise (ToolTimeout if late else Refusal)("\n".join([f"{headline} {fix}", *shown]))


def run_seeded(project: Project, seeded: Seeded, tests: Tests, unchanged: str) -> FaultTrial:
    with fresh_copy(project, seeded) as copy:
        if (built := copy.build()).state != "passed":
            return FaultTrial("invalid", f"it does not build: {built.why}.")
        ended = copy.test(tests)
        error = copy.import_error(seeded.file) if ended.state == "failed" else ""
        thrown = copy.thrown(ended.output, unchanged) if ended.state == "failed" else None
    if ended.state == "passed":
        return _survivor(project, seeded.file, tests)
    if ended.state != "failed":
        return FaultTrial("invalid", f"{ended.why}, which is not a failed test.")
    if error and _imports_unchanged(project, seeded.file):
        return FaultTrial("invalid", f"with it, the file does not import: {error}")
    if line := load_error_line(project.suite, ended.output, unchanged):
        return FaultTrial("invalid", f"it breaks loudly: {line}")
    name = failed_test(ended.output)
    return FaultTrial("killed", f"{name} failed." if name else f"{ended.why}.", thrown)


def _imports_unchanged(project: Project, file: str) -> bool:
    with fresh_copy(project) as copy:
        return not copy.import_error(file)


def _survivor(project: Project, file: str, tests: Tests) -> FaultTrial:
    with fresh_copy(project, wrecked(file)) as copy:
        copy.build()  # Its failure shows that the build reads the copy, not that the tests do.
        if copy.test(tests).state != "passed":
            which = f"{', '.join(tests)} still passed" if tests else "every test still passed"
            return FaultTrial("survived", f"{which}. Add a test that fails with it.")
    return FaultTrial(
        "unknown",
        f"the tests pass even with {file} wrecked, so they do not run the copy of it. "
        'If they use an installed one, point them at {dir} with "env". Otherwise none loads it.',
    )


J = TypeVar("J")
R = TypeVar("R")


class RunAll(Protocol):
    """Runs a function on each item, in parallel. `items` gives each the name to show for it."""

    def __call__(
        self, action: str, function: Callable[[J], R], items: Mapping[J, str], /
    ) -> dict[J, R]: ...


class FaultCase(NamedTuple):
    """A fault, and the tests that must fail with it."""

    name: str
    rule: str
    category: str
    fault: Fault
    tests: Tests
    overshoot: Tests | None = None

    @property
    def runs(self) -> list[Tests]:
        return [self.tests, self.overshoot] if self.overshoot else [self.tests]

    def verdict(self, tried: FaultTrial | Unseeded, line: int | None) -> FaultVerdict:
        found, place = (tried.outcome, tried.detail), (self.fault.file, line)
        thrown = tried.thrown if isinstance(tried, FaultTrial) else None
        return FaultVerdict(self.name, *found, self.rule, self.category, *place, thrown)


def cases_of(catalogue: Catalogue, ids: Sequence[str]) -> list[FaultCase]:
    """List the faults, then the defects. `ids` selects some, and a fault brings its defects."""
    faults = {fault.id: fault for fault in catalogue.faults}
    cases = [FaultCase(f.id, f.rule, f.category, f, tuple(f.tests)) for f in catalogue.faults]
    cases += [_defect_case(defect, faults[defect.fault]) for defect in catalogue.defects]
    known = [case.name for case in cases]
    for name in ids:
        if name not in known:
            hint = (
                did_you_mean(name, known) or " `corpora audit faults --anchors --json` lists them."
            )
            raise UsageError(f'there is no fault or defect "{name}".{hint}')
    return [case for case in cases if not ids or case.name in ids or case.fault.id in ids]


def _defect_case(defect: Defect, fault: Fault) -> FaultCase:
    overshoot = (defect.overshoot,) if defect.overshoot else None
    return FaultCase(defect.id, defect.summary, "defect", fault, (defect.test,), overshoot)


def check_anchors(cases: Sequence[FaultCase], project: Tree) -> list[FaultVerdict]:
    seeds = [(case, seed(case.fault, project)) for case in cases if case.category != "defect"]
    return [
        case.verdict(each if isinstance(each, Unseeded) else FaultTrial("anchored", ""), each.line)
        for case, each in seeds
    ]


def run_cases(cases: Sequence[FaultCase], project: Project, run_all: RunAll) -> list[FaultVerdict]:
    """Raises Refusal if the unchanged copy fails, or if nothing shows that the tests run it."""
    seeds = [(case, seed(case.fault, project.snapshot)) for case in cases]
    trials: dict[tuple[Seeded, Tests], str] = {}
    for case, seeded in seeds:
        if isinstance(seeded, Seeded):
            for tests in case.runs:
                trials.setdefault((seeded, tests), case.name)
    names = {tests: " ".join(tests) or "every test" for _, tests in trials}
    unchanged = run_all("Testing unchanged", lambda tests: run_unchanged(project, tests), names)
    tried = run_all("Testing faults", lambda t: run_seeded(project, *t, unchanged[t[1]]), trials)
    if {result.outcome for result in tried.values()} == {"unknown"}:
        raise Refusal(next(iter(tried.values())).detail)
    return [
        case.verdict(
            seeded if isinstance(seeded, Unseeded) else _result(case, seeded, tried),
            seeded.line,
        )
        for case, seeded in seeds
    ]


def _result(
    case: FaultCase, seeded: Seeded, tried: Mapping[tuple[Seeded, Tests], FaultTrial]
) -> FaultTrial:
    result = tried[seeded, case.tests]
    other = tried[seeded, case.overshoot].outcome if case.overshoot else None
    if result.outcome == "killed" and other in ("killed", "invalid"):
        return FaultTrial(
            "invalid",
            "its overshoot test does not pass with the defect back. "
            "Name a test of behaviour that the fix had to leave alone.",
        )
    return result
