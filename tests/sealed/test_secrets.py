"""Tokens reach no tool unasked, and nothing that is printed or stored. All here are made up."""

import pytest

from corpora.cache import remotes as fetching
from corpora.runner.repository import open_repository
from tests.support.server import serving
from tests.support.tools import shell

TOKEN = "made-up-token-0123456789"
LEAK = 'cat *.py >/dev/null; echo "a.py:1: E1 [$GITHUB_TOKEN] [$CORPORA_REMOTE]"'


def files_with_token(folder):
    return [p for p in folder.rglob("*") if p.is_file() and TOKEN.encode() in p.read_bytes()]


def test_a_tool_that_prints_its_variables_sees_no_token(scan, monkeypatch):
    scan.run("fetch", expect=0)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setenv("CORPORA_REMOTE", f"https://me:{TOKEN}@git.invalid/{{repo}}")
    scan.configure(command=shell(LEAK))
    assert scan.run("run", "acme/one", "--offline", expect=0).out == "a.py:1: E1 [] []\n"


@pytest.mark.parametrize("sandbox", ['sandbox.env = ["GITHUB_*"]', "sandbox = false"])
def test_a_passed_token_is_masked_everywhere(scan, isolated, monkeypatch, sandbox):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    scan.configure(sandbox, command=shell(f"{LEAK}; echo $GITHUB_TOKEN >&2"))
    printed = scan.bless().text + scan.run("run", "acme/one", "--keep", "kept", "--json").text
    assert "E1 [***]" in printed
    scan.configure(sandbox, command=shell("echo $GITHUB_TOKEN | tee $1 >&2; exit 9", "{output}"))
    printed += scan.run("measure", expect=3).text
    assert TOKEN not in printed
    assert files_with_token(isolated) == []


def test_a_token_that_a_formatter_writes_into_a_file_is_masked(scan, isolated, monkeypatch):
    monkeypatch.setenv("LINT_KEY", TOKEN)
    command = shell('cat *.py >/dev/null; echo "# $LINT_KEY" >> a.py')
    scan.configure('sandbox.env = ["LINT_KEY"]', command=["cat", "a.py"], form="tree")
    scan.build(f"os.execvp('sh', {command!r})", "new")
    ran = scan.compare("--json", expect=1)
    assert "# ***" in ran.out
    assert TOKEN not in ran.text


def test_a_short_or_ordinary_value_is_not_masked(said, monkeypatch):
    variables = {"USE_AUTH": "true", "TOKENIZER": "simple", "KEYWORD": "lambda"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    passed = {"env": [*variables]}
    assert said("echo $USE_AUTH $TOKENIZER $KEYWORD", sandbox=passed) == ["true simple lambda"]


@pytest.mark.parametrize("login", [f"me:{TOKEN}", TOKEN])
def test_no_token_is_among_gits_arguments(remotes, isolated, monkeypatch, login):
    remotes.commit("acme/one", {"a.py": "x = 1\n"})
    # Git notes there the arguments of every program that it starts.
    monkeypatch.setenv("GIT_TRACE", str(isolated / "trace"))
    with serving(isolated / "remotes") as server:
        server.login = login if ":" in login else f"{login}:"
        url = server.url("acme/one", login)
        sha = fetching.resolve_ref(url, None)
        with open_repository(url, isolated, isolated / "cache", [None], offline=False) as clone:
            assert clone.commit("HEAD").sha == sha
    assert "remote-http" in (isolated / "trace").read_text()
    assert files_with_token(isolated) == []
