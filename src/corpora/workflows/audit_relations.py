"""`corpora audit relations`: test a measurer by changes to a tree whose effect is known."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from corpora.documents.settings.config import Config
from corpora.documents.settings.definitions import Definition
from corpora.errors import UsageError
from corpora.model.audit import RELATIONS, RelationsResult, RelationVerdict
from corpora.model.measurements import Context
from corpora.model.options import Options, StrPath
from corpora.model.pins import Failure
from corpora.model.text import did_you_mean, printable
from corpora.runner import file_scope
from corpora.runner.arguments import as_list
from corpora.runner.jobs import Job, Worker
from corpora.runner.run import open_run
from corpora.runner.sides import completed, run_side
from corpora.search.relations.verdicts import Declared, audit, declared_relations
from corpora.search.relations.workbench import Measure
from corpora.system.folders import folder_tree
from corpora.workspace import find_workspace
from corpora.workspace.discovery import read_config


def audit_relations(
    repos: Sequence[str] = (),
    *,
    measurer: str | None = None,
    folder: StrPath | None = None,
    relations: Sequence[str] = (),
    strict: bool = False,
    **options: Unpack[Options],
) -> RelationsResult:
    """Hold a measurer to the relations that it declares, on changed copies of each corpus.

    `folder` takes the place of the corpora, and needs no workspace. `relations` names those to
    try, declared or not. An `unknown` verdict fails under `strict`, or if nothing held.
    """
    relations = as_list(relations)
    failures: tuple[Failure, ...] = ()
    if folder is None:
        run = open_run(options, rerun=True)
        definition = run.workspace.config.definition(measurer)
        chosen = _chosen(definition, relations)
        jobs, _ = run.shard(run.jobs(run.scope(repos), tool=definition.name), "audit relations")
        work = partial(_audit_corpus, chosen)
        results, failures = run.each("Auditing", work, jobs)
        verdicts = [verdict for each in results.values() for verdict in each]
    else:
        if repos or any(options.get(name) for name in ("all", "shard", "executor")):
            raise UsageError("--folder takes the place of corpora, --all, --shard and --executor.")
        root, config = _configuration(options.get("root"))
        definition = config.definition(measurer)
        chosen = _chosen(definition, relations)
        if definition.settings.build or definition.settings.uses("env"):
            raise UsageError("--folder cannot build a tool or fill {env}. Name a corpus instead.")
        measure: Measure = partial(file_scope.measure, definition=definition, context=Context(root))
        verdicts = audit(folder_tree(Path(folder)), str(folder), chosen, measure)
    declared = declared_relations(definition.settings)
    undeclared = tuple(name for name in RELATIONS if name not in declared and name not in chosen)
    return RelationsResult(definition.name, tuple(verdicts), undeclared, failures, strict)


def _configuration(start: StrPath | None) -> tuple[Path, Config]:
    if workspace := find_workspace(start):
        return workspace.root, workspace.config
    root = Path(start or ".").resolve()
    return root, read_config(root)


def _chosen(definition: Definition, names: Sequence[str]) -> Declared:
    """The relations to try. One that is named and not declared is tried for every kind."""
    declared = declared_relations(definition.settings)
    for name in names:
        if name not in RELATIONS:
            hint = did_you_mean(name, [*RELATIONS]) or f" Use one of: {', '.join(RELATIONS)}."
            raise UsageError(f'--relation "{printable(name)}" is no relation.{hint}')
    if not (names or declared):
        raise UsageError(
            f'the measurer "{definition.name}" declares no relation, so there is nothing to hold '
            f'it to. Try one with --relation NAME. To declare some, add relations = ["rerun"] '
            f"under [measurers.{definition.name}], with all those that apply: "
            f"{', '.join(RELATIONS)}."
        )
    return {name: declared.get(name, ("*",)) for name in names or declared}


def _audit_corpus(declared: Declared, worker: Worker, job: Job) -> list[RelationVerdict]:
    definition = job.definition("tool")
    # The scope is applied first, since its patterns would miss a file that a relation has moved.
    unscoped = replace(definition, include=(), exclude=(), dir="", paths=())
    side = job.side("tool")._replace(definition=unscoped)
    with worker.open(job) as entry:
        tree = file_scope.rooted_at(file_scope.in_scope(entry.tree, definition), definition.dir)
        return audit(tree, job.pin.repo, declared, lambda it: completed(run_side(worker, it, side)))
