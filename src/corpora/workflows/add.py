"""`corpora add`: pin repositories. An entry states nothing that its tree contradicts."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, Unpack, cast

from corpora import licenses
from corpora.documents.formats.manifest import insert_in_order, license_problem
from corpora.errors import CorporaError, UsageError, WrongLicense
from corpora.model.languages import OTHER
from corpora.model.options import Access, Options, StrPath
from corpora.model.pinning import Added, AddResult, Request
from corpora.model.pins import Failure, Pin
from corpora.pinning.requests import requests_of
from corpora.pinning.resolving import (
    UnknownLicense,
    allowed_license,
    job_for,
    main_language,
    resolve_refs,
)
from corpora.pinning.settings import AlreadyPinned, PlannedSettings, plan_entry, require_folder
from corpora.runner.arguments import as_list
from corpora.runner.jobs import Job, Worker, failure_of
from corpora.runner.run import Run, open_run
from corpora.system.locks import folder_lock
from corpora.workspace.config_edit import write_corpus_settings
from corpora.workspace.reading import shown


def add(
    repos: Sequence[str] = (),
    *,
    from_file: StrPath | None = None,
    license: str | None = None,  # noqa: A002
    language: str | None = None,
    name: str | None = None,
    dir: bool = False,  # noqa: A002
    starter: str | None = None,
    **options: Unpack[Access],
) -> AddResult:
    """Pin repositories: give each an unlocked entry in the manifest, in the order of names.

    Each is `owner/name`, `owner/name@ref` or a GitHub URL. `from_file` lists more, and `starter`
    adds a language's starter set. With `name`, one git URL of any kind is pinned under that name.
    With `dir`, the path of a `/tree/REF/PATH` URL becomes the folder that is measured.

    The licence and the main language are read from the tree. `license` states the first where the
    tree leaves it open, and `language` replaces the second. One that fails does not stop the rest.
    """
    run = open_run(cast(Options, options), adding=True)
    extra = run.workspace.config.extra_licenses
    if license is not None and (problem := license_problem(license, extra)):
        raise UsageError(f"--license {problem}")
    if language is not None and not language.strip():
        raise UsageError('--language is blank. Write a name such as "python".')
    repos = as_list(repos)
    requests = {each.repo: each for each in requests_of(run, repos, from_file, name, starter)}
    if dir and not any("/" in each.within for each in requests.values()):
        raise UsageError("--dir takes the folder from a URL that ends in /tree/REF/PATH. Give one.")

    resolved, unresolved = resolve_refs(run, list(requests.values()))
    known = {entry.repo: entry.pin for entry in run.manifest.corpora}
    plans, clashes = {}, []
    for pin, ref in resolved.items():
        try:
            plans[pin] = plan_entry(
                run, requests[pin.repo], ref, known.get(pin.repo), pin, use_dir=dir
            )
        except UsageError as error:
            clashes.append(run.located(failure_of(pin, error)))
    jobs = [job_for(run, requests[pin.repo], pin.sha) for pin in plans if pin.repo not in known]
    found, refused = run.each("Fetching", partial(_describe, license, language, extra, plans), jobs)
    earlier, config_file = _write(run, list(found.values()))

    there = {pin: earlier[pin.repo.lower()] for pin in plans if pin.repo.lower() in earlier}
    clashes += [run.located(_clash(pin, old)) for pin, old in there.items() if pin.sha != old.sha]
    return AddResult(
        shown(run.workspace.manifest_path),
        tuple(added for added in found.values() if added.pin not in there),
        tuple(old for pin, old in there.items() if pin.sha == old.sha),
        _in_order(list(requests.values()), [*unresolved, *refused, *clashes]),
        config_file,
    )


def _describe(
    stated: str | None,
    language: str | None,
    extra: Sequence[str],
    plans: Mapping[Pin, PlannedSettings],
    worker: Worker,
    job: Job,
) -> Added:
    plan = plans[job.pin]
    with worker.open(job) as entry:
        require_folder(entry.tree, plan.folder)
        try:
            name = stated or allowed_license(entry.tree, extra)
        except UnknownLicense as error:
            raise UnknownLicense(f"{error} Read its terms, then state --license ID.") from None
        if others := licenses.examine(entry.tree).contradiction(name):
            found = licenses.described(others)
            raise WrongLicense(f"--license says {name}, but the licence is {found}.")
        warnings = (*plan.warnings, *entry.warnings, *licenses.confirm(entry.tree, name))
        language = language or main_language(entry.tree, plan.folder)
    if language is None:
        warnings += (f'it has no source in a known language, so its language is "{OTHER}".',)
    return Added(job.pin, name, language or OTHER, warnings, **plan.settings)


def _write(run: Run, entries: Sequence[Added]) -> tuple[dict[str, Pin], str | None]:
    """Write the entries and their settings, both or neither.

    Returns the pins that were there before, another run's included, and the configuration's file
    if it changed.
    """
    workspace = run.workspace
    earlier: dict[str, Pin] = {}
    config_file = None
    undo: Callable[[], None] | None = None

    def edit(data: dict[str, Any]) -> None:
        nonlocal config_file, undo
        earlier.update({e["repo"].lower(): Pin(e["repo"], e["sha"]) for e in data["corpora"]})
        fresh = [each for each in entries if each.pin.repo.lower() not in earlier]
        for new in fresh:
            entry = {**new.pin._asdict(), "license": new.license, "language": new.language}
            insert_in_order(data["corpora"], entry | {"locked": False}, itemgetter("repo"))
        # The settings go first: after a kill, no entry is left without its remote.
        if settings := {new.pin.repo: new.settings for new in fresh if new.settings}:
            path, undo = write_corpus_settings(workspace.root, settings)
            config_file = shown(path)

    try:
        workspace.edit_manifest(edit)
    except CorporaError:
        if undo is not None:
            with folder_lock(workspace.folder):
                undo()
        raise
    return earlier, config_file


def _clash(pin: Pin, old: Pin) -> Failure:
    message = (
        f"it is already pinned, at {old.sha[:12]}. To pin both, name this one with --as. "
        f"To move it:\ncorpora bump {old.repo} --to {pin.sha}"
    )
    return failure_of(pin, AlreadyPinned(message))


def _in_order(requests: Sequence[Request], failures: Sequence[Failure]) -> tuple[Failure, ...]:
    """The failures as they were asked for, each at its line of the list if it has one."""
    failed = {failure.pin.repo: failure for failure in failures}
    return tuple(
        failure._replace(file=each.file, line=each.line) if each.file else failure
        for each in requests
        if (failure := failed.get(each.repo))
    )
