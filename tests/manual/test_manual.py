"""The manual against the product."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

import corpora
from corpora.cli.app import command_line
from corpora.documents.codec import decode_config
from corpora.documents.formats.faults import FaultTests
from corpora.documents.settings.config import Config
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.text.decoding import Text
from corpora.documents.text.toml_text import parse_toml
from scripts import reference_tables
from tests.support.repos import REPOSITORY, git
from tests.support.workspaces import run

PAGES = {path.name: path for path in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]}
COMMANDS = reference_tables.commands()


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", text_of(page), re.M | re.S)


def test_the_tutorial_runs_as_written(project):
    """Small local repositories stand in for the three that it pins."""
    steps = blocks("tutorial.md")
    sources = ["assert x\nf = lambda: 0\n", "assert x\n", "try:\n    pass\nfinally:\n    pass\n"]
    pins = re.search(r"^corpora add (.*)", text_of("tutorial.md"), re.M)[1].split()
    for pin, source in zip(pins, sources, strict=True):
        repo, tag = pin.split("@")
        project.remotes.commit(repo, {"a.py": source})
        git(project.remotes.path(repo), "tag", "-a", "-m", tag, tag)
    env = os.environ | {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    }
    for language, body in steps:
        if name := {"python": "lint.py", "toml": "corpora.toml"}.get(language):
            project.write(name, body)
        for line in body.splitlines() if language == "sh" else ():
            command = ["bash", "-o", "pipefail", "-c", line]
            done = subprocess.run(command, env=env, capture_output=True, text=True)
            assert done.returncode == int("# exits 1" in line), (
                f"{line}\n{done.stdout}{done.stderr}"
            )
    assert len(project.read("selection.json")["lockedSet"]) == 2


@pytest.mark.parametrize("page", PAGES)
def test_the_generated_tables_are_current(page):
    assert reference_tables.current(text_of(page)) == text_of(page), (
        "run scripts/reference_tables.py"
    )


def test_every_generated_table_is_in_the_manual_once():
    found = [
        each[1] for page in PAGES for each in reference_tables.GENERATED.findall(text_of(page))
    ]
    assert sorted(found) == sorted(["commands", *reference_tables.MODELS])


def test_a_table_that_lacks_a_flag_or_a_key_is_not_current():
    for page, word in [("commands.md", "--repair"), ("configuration.md", "`file-timeout`")]:
        stale = "".join(line for line in text_of(page).splitlines(True) if word not in line)
        assert word in reference_tables.current(stale)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_fits_a_terminal_and_its_examples_exist(name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = run(*name.split(), "--help", expect=0).out
    assert max(map(len, text.splitlines())) <= 80
    examples = re.search(r"Examples?:\n((?: +corpora .*\n)+)", text)[1]
    assert all(each.strip().startswith(f"corpora {name}") for each in examples.splitlines())
    assert mistakes(f"```sh\n{examples}```") == []


def command_lines(text):
    """The words of each command in a page's code, without `corpora`.

    Inline code may leave `corpora` out, as in `measure --check`.
    """
    fenced = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
    scripts = [body for kind, body in fenced.findall(text) if kind in ("sh", "console", "yaml")]
    lines = [line for body in scripts for line in body.replace("\\\n", " ").splitlines()]
    for code in re.findall(r"`([^`]+)`", fenced.sub("", text)):
        name, flag, _ = " ".join(code.split()).partition(" --")
        lines.append("corpora " * bool(flag and name in COMMANDS) + " ".join(code.split()))
    start = r"(?:^\s*|\$ |\$\(|run: |&& |\| )"
    for line in lines:
        for words in re.findall(rf"{start}corpora +([^|>#)&]+)", line):
            yield words.split()


def mistakes(text):
    """Each command of a page that does not exist, and each flag that its command lacks."""
    found = []
    for words in command_lines(text):
        if words[0] == "COMMAND" or words == ["audit"]:
            continue
        name = next((each for n in (2, 1) if (each := " ".join(words[:n])) in COMMANDS), None)
        if name is None and not words[0].startswith("-"):
            found.append(" ".join(words[: 1 + (words[0] == "audit")]))
            continue
        options = reference_tables.options(COMMANDS.get(name, command_line()))
        known = {"--help", "--debug", *(flag for each in options for flag in each.opts)}
        flags = [word.partition("=")[0] for word in words if re.match(r"--?[A-Za-z]", word)]
        found += [flag for flag in flags if flag not in known]
    return found


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_flag_on_a_page_exists(page):
    assert mistakes(text_of(page)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `corpora measure --all --jobs=2`, since corpora needs it.", []),
        ("Run `corpora mesure`.", ["mesure"]),
        ("Run `corpora\nmesure`.", ["mesure"]),
        ("Run `corpora audit gaurd`.", ["audit gaurd"]),
        ("```sh\ncorpora init && corpora lock  # once\n```", ["lock"]),
        ("```console\n$ corpora blame --base main\n```", ["blame"]),
        ("```yaml\n- run: corpora guard\n- run: key=$(corpora key)\n```", ["guard", "key"]),
        ("Run `corpora compare --fail 20`.", ["--fail"]),
        ("Run `corpora measure --checks`.", ["--checks"]),
        ("Run `corpora check --all -j 2`.", ["--all", "-j"]),
        ("Run `select --low E1`.", ["--low"]),
        ("Run `corpora bisect --old a`, or `corpora verify --al`.", ["--old", "--al"]),
    ],
)
def test_a_wrong_command_or_part_of_a_flag_is_noticed(text, expected):
    assert mistakes(text) == expected


@pytest.mark.parametrize("page", PAGES)
def test_every_example_of_settings_is_valid(page):
    for language, body in blocks(page):
        data = tomllib.loads(body) if language == "toml" else {}
        if "test" in data:
            FaultTests.model_validate(data["test"])
        elif set(data) <= {field.alias for field in Config.model_fields.values()}:
            Config.model_validate(data)
        else:
            MeasurerSettings.model_validate({"command": ["tool"], "format": "json"} | data)


def missing_paths(text):
    """The paths that a text names in this project's own folders, and that do not exist."""
    roots = [REPOSITORY, REPOSITORY / "src/corpora"]
    tops = {path.name for path in roots[1].iterdir() if path.is_dir()}
    tops |= {".ci", "benchmarks", "docs", "scripts"}
    prose = re.sub(r"```.*?```|\]\([^)]*\)", "", text, flags=re.S)
    named = re.findall(r"(?<![\w/.{}-])(?:[\w.-]+/)+[\w.-]*", prose)
    ours = [
        each.rstrip(".")
        for each in named
        if each.split("/")[0] in tops or each.startswith(("src/corpora", "tests/released"))
    ]
    return [path for path in ours if not any((root / path).exists() for root in roots)]


@pytest.mark.parametrize("page", PAGES)
def test_every_path_that_a_page_names_exists(page):
    assert missing_paths(text_of(page)) == []


def test_a_path_that_does_not_exist_is_noticed():
    text = "`documents/presets`, `tool/formats/`, scripts/gone. and `scripts/test [ARGS]`"
    assert missing_paths(text) == ["documents/presets", "scripts/gone"]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", text_of(page), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_leads_to_every_page_and_the_api_page_names_every_name():
    assert [
        page for page in PAGES if page != "README.md" and page not in text_of("README.md")
    ] == []
    assert [
        name
        for name in corpora.__all__
        if f"`{name}" not in text_of("api.md").replace("corpora.", "")
    ] == []


def test_the_example_of_a_corpus_applies_to_its_measurer():
    (example,) = (body for language, body in blocks("configuration.md") if language == "toml")
    lint = '[measurers.lint]\npreset = "ruff"\n'
    config = decode_config(parse_toml(Text("configuration.md", lint + example)))
    definition = config.definition("lint", "psf/requests")
    assert (definition.args, definition.settings.timeout) == (("--strict",), 900)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_every_workflow_passes_actionlint(project):
    documented = [body for page in PAGES for _, body in blocks(page) if "\njobs:\n" in body]
    assert len(documented) >= 4
    for number, body in enumerate(documented):
        project.write(f"{number}.yml", body)
    files = [*project.root.glob("*.yml"), *REPOSITORY.glob(".github/workflows/*.yml")]
    done = subprocess.run(["actionlint", *files], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("name", ["manifest", "selection", "config"])
def test_this_projects_schemas_are_current(name):
    committed = (REPOSITORY / "corpora/schemas" / f"{name}.schema.json").read_bytes()
    run("schema", name, "--out", "now.json", expect=0)
    with open("now.json", "rb") as now:
        assert now.read() == committed
