"""`corpora fetch`: make the pinned trees present and verified."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from corpora.errors import UsageError
from corpora.model.cache import Checkout, FetchResult, Outcome
from corpora.model.options import Options
from corpora.runner.jobs import Job, Worker
from corpora.runner.run import open_run


def fetch(
    repos: Sequence[str] = (), *, repair: bool = False, **options: Unpack[Options]
) -> FetchResult:
    """Fetch the corpora that are missing, and verify every tree and its licence.

    A cached tree that is not the pinned bytes is a failure and is left as it is, unless `repair`
    replaces it. A corpus that fails does not stop the others. While nothing is locked, the
    default is every entry.
    """
    if repair and options.get("offline"):
        raise UsageError("--repair fetches a tree again, so it cannot be --offline.")
    return fetch_trees("Fetching", repos, options, repair=repair)


def fetch_trees(
    action: str, repos: Sequence[str], options: Options, *, repair: bool
) -> FetchResult:
    run = open_run(options)
    jobs, _ = run.shard(run.jobs(run.scope_or_all(repos, "takes")))
    checkouts, failures = run.each(action, partial(_checkout, repair=repair), jobs)
    return FetchResult(tuple(checkouts.values()), failures)


def _checkout(worker: Worker, job: Job, *, repair: bool) -> Checkout:
    with worker.open(job, repair=repair) as entry:
        new: Outcome = "repaired" if entry.repaired else "fetched"
        outcome = new if entry.fetched else "cached"
        return Checkout(job.pin, entry.tree.root, outcome, len(entry.tree.files), entry.warnings)
