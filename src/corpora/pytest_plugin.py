"""The `corpus` fixture and marker. Until a test asks for them, nothing else of corpora loads.

A corpus that cannot be had, or a marker that matches none, is an error and never a skip.

Pytest loads this module in every run, so it uses nothing that pytest 6 lacks, such as the stash.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import pytest

if TYPE_CHECKING:
    from corpora.documents.formats.manifest import Entry
    from corpora.evidence.suite import Corpus, Suite

_MARKER = "corpus(language=None, kind=None): run only on the locked corpora that exercise these"
_SUITES = "corpora-suites"


class _Suites:
    """The workspaces that one run of pytest has opened."""

    def __init__(self) -> None:
        self.by_root: dict[Path, Suite] = {}


class _Case(NamedTuple):
    suite: Suite
    entry: Entry


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("corpora")
    group.addoption(
        "--corpora-offline", action="store_true", help="fail rather than fetch a corpus"
    )
    parser.addini("corpora_root", "the workspace, if it is not above the tests")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", _MARKER)
    config.pluginmanager.register(_Suites(), _SUITES)


def _cases(metafunc: pytest.Metafunc) -> list[_Case]:
    """List the corpora that match all the markers on a test, its class and its module."""
    from corpora.errors import UsageError
    from corpora.evidence.suite import Suite
    from corpora.workspace import open_workspace

    config = metafunc.config
    configured = config.getini("corpora_root")
    module = Path(metafunc.module.__file__)
    root = open_workspace(config.rootpath / configured if configured else module.parent).root
    suites = cast(_Suites, config.pluginmanager.get_plugin(_SUITES)).by_root
    if root not in suites:
        suites[root] = Suite(root, offline=config.getoption("--corpora-offline"))
    suite = suites[root]
    entries = suite.exercising()
    for marker in metafunc.definition.iter_markers("corpus"):
        wanted = marker.kwargs
        named = wanted.keys() <= {"language", "kind"} and not marker.args
        if not named or not all(isinstance(each, str | None) for each in wanted.values()):
            raise UsageError('write the marker as corpus(language="go", kind="calls").')
        matching = suite.exercising(**wanted)
        entries = [entry for entry in entries if entry in matching]
    if not entries:
        raise UsageError("no locked corpus matches all the markers of this test.")
    return [_Case(suite, entry) for entry in entries]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    # A suite may have a `corpus` of its own. Only ours brings this name in.
    if "_corpora_case" not in metafunc.fixturenames:
        return
    from corpora.errors import CorporaError

    try:
        cases = [pytest.param(case, id=case.entry.repo) for case in _cases(metafunc)]
    except CorporaError as error:
        # Raised here, it would stop the collection of every other test.
        cases = [pytest.param(str(error), id="no-corpus")]
    metafunc.parametrize("_corpora_case", cases, indirect=True, scope="session")


@pytest.fixture(scope="session")
def _corpora_case(request: pytest.FixtureRequest) -> _Case:
    case = getattr(request, "param", "name `corpus` among the arguments of a test function.")
    if not isinstance(case, _Case):
        pytest.fail(f"corpora: {case}", pytrace=False)
    return case


@pytest.fixture(scope="session")
def _corpora_used() -> Iterator[dict[Path, _Case]]:
    """Record the trees that tests used, and verify them again when the session ends.

    Pytest ends one corpus's fixture while it sets up the next one's test, so an error raised
    there would be put down to the wrong corpus, and would keep that test from running.
    """
    from corpora.errors import CorporaError

    used: dict[Path, _Case] = {}
    yield used
    altered = []
    for suite, entry in used.values():
        try:
            with suite.open(entry):
                pass
        except CorporaError as error:
            altered.append(f"corpora: after the tests, {entry.repo}: {error}")
    if altered:
        pytest.fail("\n".join(altered), pytrace=False)


@pytest.fixture(scope="session")
def corpus(_corpora_used: dict[Path, _Case], _corpora_case: _Case) -> Iterator[Corpus]:
    """Each locked corpus in turn, fetched and verified: `path`, `repo`, `sha`, `observation`."""
    from corpora.errors import CorporaError

    suite, entry = _corpora_case
    try:
        with suite.open(entry) as opened:
            _corpora_used[opened.path] = _corpora_case
            yield opened
    except CorporaError as error:
        raise pytest.fail.Exception(f"corpora: {entry.repo}: {error}", pytrace=False) from None
