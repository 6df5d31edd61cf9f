"""Nothing but the tool and the corpus decides a result."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

from corpora.cache.layout import store_dir
from corpora.model import limits
from tests.builds.test_environments import publish as publish
from tests.support.repos import write_files
from tests.support.scanner import FILES
from tests.support.tools import executable, shell

pytestmark = pytest.mark.usefixtures("landlock")

LINTER = "import pathlib\nfor p in sorted(pathlib.Path().glob('*.py')): p.read_text()\n"
LINTER += "print('a.py:1: V1 {}')\n"
NO_BUILD_STEPS = "build = {}"
HASHING_TOOL = [sys.executable, "-S", "{root}/tool"]  # With -I, Python ignores PYTHONHASHSEED.


def configure(project, command, more=""):
    table = f'command = {json.dumps(command)}\nformat = "text"\n{more}\n'
    project.configure(f'measurer = "m"\nlanguages = "auto"\n[measurers.m]\n{table}')


def messages(result):
    (change,) = result["changes"]
    return change["old"]["message"], change["new"]["message"]


def make_venv(folder):
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    return str(folder / "bin/python"), packages


@pytest.mark.parametrize("place", ["os.environ['HOME']", "os.environ['TMPDIR']", "sys.argv[1]"])
def test_the_new_side_cannot_replay_what_the_old_side_kept(tool, place):
    caching = f"""
import os, contextlib
kept = pathlib.Path({place}, "answer")
answer = kept.read_text() if kept.exists() else "WORD"
with contextlib.suppress(OSError): kept.write_text(answer)
print("a.py:1: C1", answer)"""
    tool.configure('prepare = ["touch", "{env}/made"]', arguments=["{env}"])
    tool.base = tool.commit({}, more=caching.replace("WORD", "old"))
    tool.edit({}, more=caching.replace("WORD", "new"))
    assert messages(tool.compare("-j1", expect=1)) == ("old", "new")


@pytest.mark.parametrize("folder", ["{source}", "{build}"])
def test_a_build_stays_as_it_was_made(tool, folder):
    tool.configure(arguments=[folder])
    tool.edit({}, more="open(sys.argv[1] + '/tool.py', 'a')")
    assert "have the tool write to {scratch}" in tool.run("measure", expect=3).err


def test_a_tool_that_is_also_installed_as_editable_does_not_stand_in_for_the_base(tool, tmp_path):
    python, packages = make_venv(tmp_path / "venv")
    (packages / "mylint.pth").write_text(f"{tool.root}/src\n")
    write_files(tool.root, {"run.py": "import mylint\n", "src/mylint.py": LINTER.format("old")})
    configure(tool.project, [python, "{source}/run.py"], NO_BUILD_STEPS)
    tool.base = tool.commit(None)
    write_files(tool.root, {"src/mylint.py": LINTER.format("newer")})
    # With its bytecode at hand, Python would not even open the file.
    subprocess.run([python, "-m", "compileall", "-q", tool.root / "src"], check=True)
    assert "is the working tree's" in tool.compare(expect=3)["failures"][0]["message"]
    own = f'{NO_BUILD_STEPS}\nenv.PYTHONPATH = "{{source}}/src"'
    configure(tool.project, [python, "{source}/run.py"], own)
    assert messages(tool.compare(expect=1)) == ("old", "newer")


def test_a_side_that_reads_nothing_of_its_revision_fails(tool, tmp_path):
    tool.compare(expect=0)  # The build has now been read, by another command.
    installed = executable(tmp_path / "installed", "cat *.py >/dev/null")
    text = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(text.replace(tool.python, str(installed)))
    message = tool.compare(expect=3)["failures"][0]["message"]
    assert "read nothing of {source} or {build}" in message


def test_a_corpus_with_a_package_of_the_tools_name_does_not_stand_in_for_it(tool):
    tool.project.pin("acme/one", FILES | {"mylint.py": LINTER.format("corpus")})
    write_files(tool.root, {"mylint.py": LINTER.format("old")})
    own = f'{NO_BUILD_STEPS}\nenv.PYTHONPATH = "{{source}}"'
    configure(tool.project, [sys.executable, "-S", "-m", "mylint"], own)
    tool.base = tool.commit(None)
    write_files(tool.root, {"mylint.py": LINTER.format("new")})
    assert messages(tool.compare(expect=1)) == ("old", "new")


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
def test_a_config_that_imports_the_working_tree_fails(tool):
    rule = (
        "for (const f of 'abcd') require('fs').readFileSync(f + '.py'); console.log('a.py:1: {}')"
    )
    write_files(
        tool.root, {"own/config.js": "require('../index.js')", "index.js": rule.format("A1")}
    )
    configure(tool.project, ["node", "{root}/own/config.js", "{source}"], NO_BUILD_STEPS)
    tool.base = tool.commit(None)
    write_files(tool.root, {"index.js": rule.format("B1")})
    assert "is the working tree's" in tool.compare(expect=3)["failures"][0]["message"]
    configure(tool.project, ["node", "{source}/own/config.js"], NO_BUILD_STEPS)
    assert len(tool.compare(expect=1)["changes"]) == 2


@pytest.mark.parametrize("editable", [False, True])
def test_another_version_of_an_imported_package_runs_the_old_side_again(tool, home, editable):
    python, packages = make_venv(home / "venv")
    if editable:
        (packages / "helper.pth").write_text(f"{home}/helper\n")
        packages = home / "helper"
    write_files(tool.root, {"lint.py": "import helper\n"})
    configure(tool.project, [python, "{source}/lint.py"], NO_BUILD_STEPS)
    tool.base = tool.commit(None)
    reused = []
    for version in ("1", "1", "2"):
        write_files(packages, {"helper/__init__.py": LINTER.format(version)})
        reused.append(tool.compare(expect=0)["corpora"][0]["reused"])
    assert reused == [[], ["old"], []]


def test_the_users_settings_are_unseen_or_else_count_for_reuse(tool, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    write_files(home, {".config/lint": "one"})
    more = "p = pathlib.Path.home() / '.config/lint'\n"
    more += "if p.exists(): print('a.py:1: S1', p.read_text())"
    tool.base = tool.commit({}, more=more)
    assert tool.compare(expect=0)["corpora"][0]["oldFindings"] == 0
    tool.configure('sandbox.read = ["~/.config/lint"]')
    assert tool.compare(expect=0)["corpora"][0]["oldFindings"] == 1
    write_files(home, {".config/lint": "two"})
    assert tool.compare(expect=0)["corpora"][0]["reused"] == []


def test_other_shells_give_the_same_baselines(scan, monkeypatch, tmp_path):
    scan.build("""
        import locale, time
        for path in files: check(path)
        seen = [locale.setlocale(locale.LC_ALL, ""), time.tzname, hash("a"), sorted(os.environ)]
        print("a.py:1: E1", seen, pathlib.Path.home(), os.environ.get("USER"))
    """)
    scan.configure(command=HASHING_TOOL)
    baselines = []
    # Dask's workers set PYTHONHASHSEED.
    for shell_variables in (
        {"LC_ALL": "C", "TZ": "Asia/Tokyo", "USER": "one", "PYTHONHASHSEED": "6640"},
        {"LC_ALL": "C.UTF-8", "TZ": "EST5", "USER": "two", "HOME": str(tmp_path), "EXTRA": "1"},
    ):
        with monkeypatch.context() as patch:
            for name, value in shell_variables.items():
                patch.setenv(name, value)
            scan.bless()
        folder = scan.project.root / "corpora/baselines"
        baselines.append({path: path.read_bytes() for path in folder.rglob("*") if path.is_file()})
        shutil.rmtree(folder)
    assert b"UTC" in b"".join(baselines[0].values())
    assert baselines[0] == baselines[1]


def test_a_result_that_depends_on_the_hash_seed_is_flaky_under_repeat(scan):
    scan.build("for path in files: check(path)\nprint('a.py:1: H1', hash('a'))")
    scan.configure(command=HASHING_TOOL)
    assert scan.run("compare", "--new", sys.executable, "--repeat", "2", "--json").json["flaky"]


def test_an_edit_by_prepare_stays_in_its_own_environment(project, publish):
    project.pin("acme/one", FILES)
    project.pin("acme/two", FILES)
    edit = shell('echo "VERSION = 9" >> "$1"/lib/*/site-packages/helper.py', "{env}")
    edit = ["bash", *edit[1:]]
    report = "import helper; open('a.py').read(); print('a.py:1: V1', helper.VERSION)"
    tables = '[corpus."acme/two"]\ndeps = ["helper"]\n[corpus."acme/one"]\ndeps = ["helper"]\n'
    configure(project, ["{env}/bin/python", "-c", report], f"{tables}prepare = {json.dumps(edit)}")
    project.run("freeze", expect=0)
    assert project.run("run", "acme/one", expect=0).out == "a.py:1: V1 9\n"
    assert project.run("run", "acme/two", expect=0).out == "a.py:1: V1 1.0\n"
    installed = store_dir(project.cache).glob("environment/*/content/lib/*/*/helper.py")
    assert [path.stat().st_nlink for path in installed] == [1, 1]


def test_a_replay_has_the_conditions_of_the_run(scan, home, monkeypatch):
    write_files(home, {"private": "made up"})
    monkeypatch.setenv("LINT_LEVEL", "passed")
    monkeypatch.setenv("OTHER", "leaked")
    script = f'cat *.py >/dev/null; echo "a.py:1: R1 $LINT_LEVEL$OTHER$(cat {home}/private)"'
    scan.configure('sandbox.env = ["LINT_*"]', command=shell(script))
    kept = scan.run("run", "acme/one", "--keep", "kept", expect=0).out.splitlines()
    scan.run("reduce", "acme/one:a.py", "--kind", "R1", "--budget", "1", "--out", "cases", expect=0)
    (replay,) = scan.project.root.glob("cases/*/replay.sh")
    assert kept[0] == "a.py:1: R1 passed"
    for command in (["sh", "-c", kept[-2]], ["sh", replay]):
        assert kept[0] in subprocess.run(command, capture_output=True, text=True).stdout.split("\n")


def test_run_shows_only_the_end_of_endless_output(scan, monkeypatch):
    monkeypatch.setattr(limits, "TOOL_OUTPUT_BYTES", 8 * limits.MIB)
    scan.configure(command=["yes", "y" * 1000])
    ran = scan.run("run", "acme/one", expect=3)
    assert "more than 8 MiB" in ran.err
    assert len(ran.stdout) < 2 * limits.MIB


@pytest.mark.parametrize("layout", ["user", "pipx", "pyenv", "npm"])
def test_a_tool_that_is_installed_under_home_needs_no_key(said, home, monkeypatch, layout):
    folder = home / ".local/bin"
    if layout == "user":
        version = "python{}.{}".format(*sys.version_info)
        write_files(home, {f".local/lib/{version}/site-packages/mylint.py": "print('found')"})
        executable(folder / "mylint", f"exec {os.path.realpath(sys.executable)} -m mylint")
    elif layout == "pipx":
        python, packages = make_venv(home / "elsewhere/mylint")
        write_files(packages, {"mylint.py": "print('found')"})
        script = executable(home / "elsewhere/mylint/bin/mylint", "")
        script.write_text(f"#!{python}\nimport mylint\n")
        folder.mkdir(parents=True)
        (folder / "mylint").symlink_to(script)
    elif layout == "pyenv":
        monkeypatch.delenv("PYENV_ROOT", raising=False)
        executable(home / ".pyenv/libexec/pyenv", "echo found")
        folder = home / ".pyenv/shims"
        executable(folder / "mylint", 'exec "$PYENV_ROOT/libexec/pyenv"')
    else:
        modules = home / "store/node_modules"
        write_files(modules, {"helper/word": "found"})
        script = executable(modules / "mylint/cli", f"cat {modules}/helper/word")
        folder.mkdir(parents=True)
        (folder / "mylint").symlink_to(script)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    assert said(["mylint"]) == said("true && mylint") == ["found"]
