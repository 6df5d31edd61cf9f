"""What `add` and `bump` share: from a request to a commit, its licence and its main language."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from corpora import licenses
from corpora.documents.formats.manifest import LICENSES, license_problem
from corpora.documents.pins import sha_problem
from corpora.documents.requests import USE_AS
from corpora.errors import FetchError, InvalidRepo, Problem, Refusal, UsageError, WrongLicense
from corpora.model.pinning import Request
from corpora.model.pins import Failure, Pin
from corpora.model.trees import Tree
from corpora.runner.jobs import UNSTATED, Job, Worker
from corpora.runner.run import Run
from corpora.system.file_types import with_file_types


class UnknownLicense(Refusal):
    """A tree does not say for certain which licence it has, and nobody has stated one."""

    code = "unknown-license"


def _commit(refs: Mapping[str, Sequence[str]], worker: Worker, job: Job) -> tuple[str, str]:
    """Return the first of a job's refs that the remote has, and its commit."""
    from corpora.cache.remotes import resolve_ref

    *likelier, last = refs[job.pin.repo] or ["HEAD"]
    if worker.options.offline and sha_problem(last.lower()):
        raise FetchError("--offline cannot look up a ref. Give the commit's 40 characters.")
    look_up = partial(resolve_ref, job.url, fallbacks=job.fallbacks, timeout=worker.options.timeout)
    with worker.fetching:
        for ref in likelier:
            with suppress(UsageError):
                return ref, look_up(ref)
        return last, look_up(last)


def _refuse_other_hosts(run: Run, requests: Sequence[Request]) -> None:
    """An entry has no host, so another host's URL would pin a stranger's repository."""
    problems = []
    for each in requests:
        if each.url or each.host is None or each.host == "github.com":
            continue
        if not re.search(rf"(?:^|[/@]){re.escape(each.host)}[/:]", run.urls(each.repo)[0], re.I):
            message = f"{each.repo} would not be fetched from {each.host}. {USE_AS}"
            problems.append(Problem(message, each.file, each.line))
    if problems:
        raise InvalidRepo(problems)


def job_for(run: Run, request: Request, sha: str = "") -> Job:
    """Make the job that fetches a request, which is not in the manifest yet."""
    job = run.job(Pin(request.repo, sha), UNSTATED)
    return replace(job, url=request.url, fallbacks=()) if request.url else job


def resolve_refs(
    run: Run, requests: Sequence[Request]
) -> tuple[dict[Pin, str], tuple[Failure, ...]]:
    """Find each request's commit and the ref that led to it. A failure's pin has no commit."""
    _refuse_other_hosts(run, requests)
    work = partial(_commit, {each.repo: each.refs for each in requests})
    found, failures = run.each("Resolving", work, [job_for(run, each) for each in requests])
    return {Pin(job.pin.repo, sha): ref for job, (ref, sha) in found.items()}, failures


def allowed_license(tree: Tree, extra: Sequence[str]) -> str:
    """The licence to enter for a tree, spelled as the policy has it.

    Raises WrongLicense if it is outside the policy, and UnknownLicense if it is not certain.
    """
    licensing, allowed = licenses.examine(tree), (*LICENSES, *extra)
    offered = sorted(
        (offer.rank, rank)
        for offer in licensing.offers
        for rank, name in enumerate(allowed)
        if offer.is_for(name)
    )
    names = [allowed[rank] for _, rank in offered]
    if confirmed := next((name for name in names if not licensing.doubt(name)), None):
        return confirmed
    if not names and (found := licensing.contradiction(LICENSES[0])):
        enough = (offer for offer in found if not licensing.doubt(offer.grant.license))
        problem = license_problem(next(enough, found[0]).grant.license, extra)
        raise WrongLicense(f"the licence is {licenses.described(found)}. {problem}")
    raise UnknownLicense(f"{licensing.doubt([*names, *allowed][0])}.")


_NOT_OWN_CODE = re.compile(
    r"(?:^|/)(?:\.[^/]+|vendor|_vendor|vendored|node_modules|third.?party|deps|dist|docs?|website"
    r"|examples?|testdata|fixtures)/|\.(?:min\.js|bats)$",
    re.I,
)
_MAX_FILE_WEIGHT = 32 * 1024
"""So that a few generated or bundled files cannot outweigh those that people wrote."""


def main_language(tree: Tree, folder: str = "") -> str | None:
    """Weigh languages by bytes. Vendored code, docs and fixtures count only if that is all."""
    tree = with_file_types(tree)
    own: Counter[str] = Counter()
    other: Counter[str] = Counter()
    prefix = folder and f"{folder}/"
    for file in tree.files:
        inside = file.regular and file.path.startswith(prefix)
        if inside and (language := tree.language_of(file.path)):
            weights = other if _NOT_OWN_CODE.search(file.path.removeprefix(prefix)) else own
            name = "typescript" if language == "tsx" else language
            weights[name] += min(file.size, _MAX_FILE_WEIGHT)
    weights = own or other
    return max(sorted(weights), key=weights.__getitem__, default=None)
