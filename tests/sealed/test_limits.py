"""What a tool cannot see or do, and the line of the `sandbox` table that lets it."""

import json
import os
import shutil
import socket
import sys

import pytest

from corpora.errors import ToolError
from corpora.model.measurements import NOT_ENFORCED
from corpora.system import confinement
from tests.support.repos import write_files
from tests.support.scanner import FILES
from tests.support.tools import python, shell
from tests.support.waiting import alive, wait_for
from tests.support.workspaces import run_process

pytestmark = pytest.mark.usefixtures("landlock")

TRY = 'for each; do if cat "$(cat "$each")" >/dev/null 2>&1; then echo yes; else echo no; fi; done'
CONNECT = """
import json, socket, sys
family, kind, address = json.loads(sys.argv[1])
client = socket.socket(family, kind)
client.connect(tuple(address) if isinstance(address, list) else address)
client.send(b"hello")
print("sent")
"""


@pytest.fixture
def can_read(rig, said):
    """Whether a tool can read each file, which the command does not name."""

    def can_read(*files, **keys):
        write_files(rig.project, {f"{n}.name": str(file) for n, file in enumerate(files)})
        names = [f"{{root}}/{n}.name" for n in range(len(files))]
        return [answer == "yes" for answer in said(TRY, *names, **keys)]

    return can_read


def test_a_tool_gets_few_variables_and_those_that_are_passed(said, monkeypatch):
    for name in ("MYLINT_LEVEL", "OTHER", "TZ", "LANG", "XDG_CONFIG_HOME", "PIP_INDEX_URL"):
        monkeypatch.setenv(name, "mine")
    script = 'env | grep mine; echo "$TZ $LANG $HOME"; ls -A "$HOME" "$TMPDIR" | grep -c "^[^/]"'
    usual = ["0", "UTC C.UTF-8 {scratch}/home"]
    assert said(script) == usual
    assert said(script, sandbox={"env": ["MYLINT_*"]}) == sorted(["MYLINT_LEVEL=mine", *usual])
    assert "OTHER=mine" in said("env | grep OTHER", sandbox=False)


def test_home_and_git_credentials_cannot_be_read(rig, home, can_read, monkeypatch):
    shutil.move(rig.project, home / "project")
    rig.project = home / "project"
    closed = [".ssh/key", "notes.txt", ".cargo/credentials.toml", ".local/share/keys"]
    closed += ["project/.git/config", "project/.git-credentials", "project/other/.git/config"]
    opened = ["project/rules.txt", "project/other/rules.txt", ".cargo/bin/x", ".local/bin/x"]
    write_files(home, dict.fromkeys([*closed, *opened, ".local/lib/x"], "made up"))
    monkeypatch.setenv("PATH", f"{home}/.cargo/bin:{home}/.local/bin:{os.environ['PATH']}")
    answers = can_read(*(home / name for name in (*closed, *opened)))
    assert answers == [False] * len(closed) + [True] * len(opened)


def test_a_path_that_the_command_names_can_be_read_unless_it_is_in_home(said, home, tmp_path):
    write_files(tmp_path, {"rules": "named"})
    write_files(home, {"rules": "private"})
    assert said(["cat", str(tmp_path / "rules")]) == ["named"]
    with pytest.raises(ToolError, match=r'sandbox\.read = \["~/rules"\]'):
        said(["cat", str(home / "rules")])


def test_a_cache_in_the_project_cannot_be_read(scan):
    cache = scan.project.root / "cache"
    write_files(cache, {"other": "another run's"})
    scan.configure("sandbox = {}", command=shell('cat *.py "$1/cache/other" >&2', "{root}"))
    assert "other: Permission denied" in scan.run("measure", "--cache-dir", cache, expect=3).err


def test_a_folder_in_home_that_is_listed_is_where_the_tool_expects_it(said, home):
    write_files(home, {"sdk/version": "1.2"})
    script = "cat ~/sdk/version; echo kept > ~/models/new"
    with pytest.raises(ToolError, match=r'sandbox\.read = \["~/sdk/version"\]'):
        said(script)
    assert said(script, sandbox={"read": ["~/sdk"], "write": ["~/models"]}) == ["1.2"]
    assert (home / "models/new").read_text() == "kept\n"
    with pytest.raises(ToolError, match="Permission denied"):
        said("echo 2 > ~/sdk/version", sandbox={"read": ["~/sdk"]})


def test_a_tool_writes_only_in_its_own_folders(rig, said):
    assert said('touch a "$1/a" ~/a "$TMPDIR/a" && mv a ~/b && echo done', "{scratch}") == ["done"]
    with pytest.raises(ToolError, match=r'sandbox\.write = \["\{root\}"\]'):
        said('echo > "$1/mark"', "{root}")
    assert not (rig.project / "mark").exists()


def test_our_own_variables_cannot_be_read_through_proc(scan):
    """The tool's parent is corpora, one thread of which shares the tool's confinement."""
    script = "cat *.py; cat /proc/$PPID/environ /proc/$PPID/task/*/environ | grep -ac MADE_UP >&2"
    scan.configure("sandbox = {}", command=shell(f"({script}) 2>&1 | tail -n 1"))
    ran = run_process("run", "acme/one", env=os.environ | {"MADE_UP": "1"})
    assert ran.out.strip() == "0"


def test_a_link_in_place_of_the_output_does_not_make_us_read_for_the_tool(rig, home, said):
    write_files(home, {"private": "made up"})
    with pytest.raises(ToolError, match="did not write") as failure:
        said(f'ln -s {home}/private "$1"', "{output}")
    assert "made up" not in str(failure.value)


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix", "abstract"])
def test_a_server_is_out_of_reach_without_network(said, landlock, kind, tmp_path_factory):
    landlock({"unix": 9, "abstract": 6}.get(kind, 3))
    path = str(tmp_path_factory.mktemp("s") / "s")
    address = {"unix": path, "abstract": f"\0{path}"}.get(kind, ("127.0.0.1", 0))
    family = socket.AF_INET if kind in ("tcp", "udp") else socket.AF_UNIX
    with socket.socket(
        family, socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM
    ) as server:
        server.bind(address)
        if kind != "udp":
            server.listen()
        address = server.getsockname() if family == socket.AF_INET else address
        command = python(CONNECT, json.dumps([family, server.type, address]))
        with pytest.raises(ToolError, match=r"sandbox\.network = true"):
            said(command)
        assert said(command, sandbox={"network": True}) == ["sent"]
        with pytest.raises(ToolError, match=r"sandbox\.network = true"):
            said(command, setup=["true"])
        assert said("echo installed", setup=command) == ["installed"]


def test_only_steps_that_install_get_the_package_managers_settings(said, home, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:made-up-password@index.invalid")
    write_files(home, {".npmrc": "//index.invalid/:_authToken=made-up-token\n"})
    show = 'echo "index $PIP_INDEX_URL"; cat ~/.npmrc 2>/dev/null'
    assert said(f"cat seen; {show}; true", setup=shell(f"({show}) > seen")) == [
        "//index.invalid/:_authToken=***",
        "index",
        "index https://me:***@index.invalid",
    ]


def test_cargo_keeps_its_sources_and_gets_no_token(said, home):
    config = '[build]\njobs = 1\n[registries.own]\nindex = "x"\ntoken = "made-up-token"\n'
    write_files(home, {".cargo/config.toml": config})
    assert said("grep = ~/.cargo/config.toml", setup=["true"]) == ['index = "x"']


def test_a_daemon_ends_with_the_run(rig, said, landlock):
    landlock(6)
    daemon = 'env -i setsid sh -c \'echo $$ > "$0"; exec sleep 30\' "$1" >/dev/null 2>&1 &'
    script = f'{daemon} while [ ! -s "$1" ]; do sleep 0.01; done; cat "$1"'
    pids = said(f"cat first; {script}", "second", setup=shell(script, "first"))
    assert len(pids) == 2
    wait_for(lambda: not any(map(alive, pids)), seconds=5)


def test_a_variable_that_the_tool_misses_is_named(said, monkeypatch):
    monkeypatch.setenv("SDK_ROOT", "/srv/sdk")
    with pytest.raises(ToolError, match=r'sandbox\.env = \["SDK_ROOT"\]'):
        said(': "${SDK_ROOT:?}"')
    with pytest.raises(ToolError) as failure:
        said("echo 'NO_SUCH_THING is wrong' >&2; exit 2")
    assert "sandbox" not in str(failure.value).partition("\n")[0]


def test_python_can_use_several_processes(said):
    code = (
        "import multiprocessing as m; print(m.get_context('forkserver').Pool(1).apply(abs, [-1]))"
    )
    assert said([sys.executable, "-c", code]) == ["1"]


@pytest.mark.skipif(not shutil.which("java"), reason="java is not on PATH")
def test_java_gets_the_runs_own_folders_in_silence(said):
    lines = said("exec java -XshowSettings:properties -version", stream="stderr")
    assert {"user.home = {scratch}/home", "java.io.tmpdir = {scratch}/tmp"} <= {*lines}
    assert not any("Picked up" in line for line in lines)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
@pytest.mark.parametrize(("wrapper", "sandbox"), [(["env", "NODE_OPTIONS="], {}), ([], False)])
def test_node_drops_no_output(rig, monkeypatch, wrapper, sandbox):
    monkeypatch.delenv("NODE_OPTIONS", raising=False)
    # A loss depends on timing, and the flag that allows one does not.
    flags = "fs.readFileSync('/proc/self/fdinfo/1', 'utf8').match(/flags:\\s*(\\d+)/)[1]"
    code = f"process.stdout; console.log('a.py:1: T1', {flags})"
    result = rig.run(command=[*wrapper, "node", "-e", code], format="text", sandbox=sandbox)
    assert not int(result.findings[0].message, 8) & os.O_NONBLOCK
    code = "console.log(' '.repeat(8e6) + '\\na.py:1: T1 last'); process.exit(1)"
    result = rig.run(command=[*wrapper, "node", "-e", code], format="text", sandbox=sandbox)
    assert result.counts == {"T1": 1}


@pytest.mark.parametrize("command", [["measure"], ["compare", "--new", "./tool"]])
def test_what_the_kernel_cannot_enforce_is_said_once_and_in_the_json(scan, monkeypatch, command):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    monkeypatch.setenv("OTHER", "1")
    scan.project.pin("acme/two", FILES)
    scan.build("assert 'OTHER' not in os.environ\nfor path in files: check(path)")
    ran = scan.run(*command, "--json", expect=0)
    assert ran.err.count("cannot enforce") == 1
    assert f"{NOT_ENFORCED}read only the permitted files" in ran.out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('sandbox = "off"', "neither a table nor false"),
        ('sandbox.env = ["A=1"]', "only the name of a variable"),
        ('sandbox.env = ["HOME"]', "its own HOME"),
        ('sandbox.read = ["$HOME/sdk"]', "no plain path"),
        ('sandbox.write = ["{env}"]', "no plain path"),
        ("sandbox.netwrok = true", '"network"'),
    ],
)
def test_a_wrong_table_is_refused(scan, line, message):
    scan.configure(line)
    error = scan.run("measure", expect=2).err
    assert message in error
    assert "corpora.toml:6" in error
