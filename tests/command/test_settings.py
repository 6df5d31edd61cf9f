"""`[measurers.NAME]`: what is refused, what decides results, and swapping the program."""

import pickle

import pytest

from corpora.documents.codec import decode_config
from corpora.documents.settings.command_lines import fill
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.settings.output import JsonFields
from corpora.documents.text.decoding import Text
from corpora.documents.text.toml_text import parse_toml
from corpora.errors import InvalidDocument, UsageError
from corpora.tool.programs import missing_program
from tests.support.tools import executable, settings

TEXT = 'command = ["lint"]\nformat = "text"\n'
JSON = 'command = ["lint"]\nformat = "json"\n'


@pytest.mark.parametrize(
    ("table", "line", "expected"),
    [
        ("command = \"lint -m 'a b' .\"", 2, 'Write a list: ["lint", "-m", "a b", "."]'),
        ('command = "lint . | sort"', 2, '["sh", "-c", "lint . | sort"]'),
        ('command = ["lint --all ."]', 2, 'Write ["lint", "--all", "."]'),
        ('command = ["a", "&&", "b"]', 2, '"&&" needs a shell'),
        ('command = ["a", ["b"]]', 2, "every step must be a list"),
        ('command = [["a"], []]', 2, "every step must be a list"),
        ('command = ["lint", 80]', 2, "80 is not a string"),
        ("command = 3", 2, "3 is not a list of strings"),
        ('command = ["{args}"]', 2, "is no program"),
        ('command = ["a", "\\u0000"]', 2, "NUL"),
        ('command = [["a"], ["b", "{dri}"]]', 2, 'Did you mean "{dir}"?'),
        ('command = ["a", "--x={args}"]', 2, "an argument by itself"),
        ('command = ["lint"]', 1, '"format" is missing'),
        ('command = []\nformat = "text"', 1, "nothing to run"),
        ("", 1, "nothing to run"),
        (TEXT + 'env = {A = "{home}"}', 4, "For the braces themselves, write {{home}}"),
        (TEXT + 'env = {"A=B" = "c"}', 4, '"A=B"'),
        (TEXT + 'setup = "make"', 4, 'Write a list: ["make"]'),
        (TEXT + "ignore = ['(']", 4, "'(' is not a regular expression"),
        (TEXT + r"ignore = ['\d*']", 4, "matches the empty string"),
        (TEXT + "pattern = '(?<path>.*)'", 4, "(?P<name>...)"),
        (TEXT + "pattern = '(?P<col>.*)'", 4, 'Did you mean "column"?'),
        (TEXT + "pattern = '(.*)'", 4, "names no group"),
        (TEXT + 'encoding = "hex"', 4, "not a text encoding"),
        (TEXT + "ok-exit-codes = []", 4, "is empty"),
        (TEXT + "fields = {}", 1, '"fields" goes only with format = "json"'),
        (JSON + "pattern = '(?P<path>.*)'", 1, '"pattern" goes only with format = "text"'),
        (JSON + 'volatile = ["x"]', 1, '"volatile" goes only with format = "status"'),
        (JSON + 'fields.path = "$.spans[0].file"', 4, 'Write "spans.0.file"'),
        (TEXT + 'regex = "x"', 4, "fields, pattern, volatile"),
        (TEXT + "pattern = '(?P<rule>.*)'", 4, "The parts are path, line, column, kind"),
        (TEXT + 'kinds-feild = "code"', 4, 'Did you mean "kinds-field"?'),
        (JSON + 'fields.knd = "code"', 4, 'Did you mean "kind"?'),
        (JSON + 'fields.regex = "r"', 4, "use one of: items, path"),
        (TEXT + "tolerance = -2", 4, "cannot be negative"),
        (TEXT + "tolerance = inf", 4, "finite"),
        (TEXT + "tolerance.abs = 2", 4, "use one of: absolute, relative"),
        (TEXT + 'program = "other"', 1, "the command does not hold"),
        (TEXT + 'kinds-field = "code"', 1, '"kinds-command" prints'),
        (TEXT + 'kinds-command = ["list", "{sha}"]', 1, "has no {sha}"),
        (TEXT + "constants = {}", 1, 'only with builtin = "risk"'),
        ('builtin = "graph"\n' + TEXT, 1, 'cannot go with "command", "format"'),
        ('builtin = "graph"\npreset = "ruff"', 1, 'cannot go with "preset"'),
        ('preset = "rufff"', 2, 'Did you mean "ruff"?'),
        ('preset = ["ruff"]', 2, "must be text"),
    ],
)
def test_a_bad_table_is_refused_with_its_line_and_fix(table, line, expected):
    with pytest.raises(InvalidDocument) as raised:
        decode_config(parse_toml(Text("corpora.toml", f"[measurers.x]\n{table}\n")))
    (problem,) = raised.value.problems
    assert expected in problem.message
    assert problem.line == line


@pytest.mark.parametrize("model", [MeasurerSettings, JsonFields])
def test_every_key_is_described_for_editors(model):
    assert [name for name, field in model.model_fields.items() if not field.description] == []


@pytest.mark.parametrize(
    ("key", "value", "decides"),
    [
        ("command", ["other"], True),
        ("format", "text", True),
        ("fields", {"kind": "code"}, True),
        ("env", {"A": "b"}, True),
        ("ignore", ["x"], True),
        ("setup", ["make"], True),
        ("stream", "stderr", True),
        ("encoding", "cp1252", True),
        ("default_kind", "x", True),
        ("stream", "stdout", False),
        ("timeout", 5, False),
        ("ok_exit_codes", [0], False),
        ("fatal_kinds", ["x"], False),
        ("kinds", ["x"], False),
        ("kinds_command", ["list"], False),
        ("relations", ["rerun"], False),
    ],
)
def test_what_decides_results(key, value, decides):
    usual = {"command": ["lint"], "format": "json"}
    assert settings(**usual).decisive() == usual
    assert (settings(**usual | {key: value}).decisive() != usual) is decides


def test_a_glob_may_have_a_character_class_that_git_knows():
    tool = {"command": ["lint"], "format": "text"}
    assert settings(**tool, files=["a[[:digit:]].py"]).files == ["a[[:digit:]].py"]
    with pytest.raises(ValueError, match=r"not a \.gitignore pattern"):
        settings(**tool, files=["a[[:digits:]].py"])


def test_another_program_runs_in_every_step_that_ran_the_tool():
    tool = settings(
        setup=[["make", "idx"], ["idx", "init"]],
        command=[["nice", "idx", "index"], ["idx", "status", "idx"]],
        kinds_command=["idx", "kinds"],
        format="status",
    )
    other = tool.with_program("/old/idx").with_program("/new/idx")
    assert other.setup == [["make", "idx"], ["/new/idx", "init"]]
    assert other.command == [["nice", "/new/idx", "index"], ["/new/idx", "status", "idx"]]
    assert other.kinds_command == ["/new/idx", "kinds"]
    assert tool.command[1][0] == "idx"
    assert pickle.loads(pickle.dumps(other)) == other


def test_the_tool_may_be_a_script_and_its_path_may_hold_braces():
    argv = ["node", "lint.js"]
    tool = settings(command=argv, setup=[[*argv, "init"]], program="lint.js", format="text")
    assert tool.with_program("new.js").setup == [["node", "new.js", "init"]]
    launcher, script = tool.with_program("/{dir}/{{x}}/${y}.js").command
    assert (launcher, fill(script, {})) == ("node", "/{dir}/{{x}}/${y}.js")


def test_a_builtin_has_no_program(tmp_path):
    assert missing_program(settings(builtin="graph"), tmp_path) is None
    with pytest.raises(UsageError, match="built in"):
        settings(builtin="graph").with_program("x")


@pytest.mark.parametrize(
    ("keys", "missing"),
    [
        ({"command": ["sh"]}, None),
        ({"command": ["absent"]}, "absent"),
        ({"command": [["sh"], ["bin/absent"]]}, "bin/absent"),
        ({"command": ["sh"], "setup": ["absent"]}, "absent"),
        ({"command": ["bin/lint"]}, None),
        ({"command": ["{root}/bin/lint"]}, None),
        ({"command": ["lint"]}, "lint"),
        ({"command": ["lint"], "env": {"PATH": "{root}/bin"}}, None),
        ({"command": ["from-npm"]}, None),
        ({"command": ["mypy"], "env": {"PATH": "/nowhere"}}, None),
        ({"command": ["{scratch}/built"], "setup": ["sh"]}, None),
    ],
)
def test_a_missing_program_is_known_before_any_run(tmp_path, keys, missing):
    executable(tmp_path / "bin/lint", "")
    executable(tmp_path / "node_modules/.bin/from-npm", "")
    assert missing_program(settings(format="text", **keys), tmp_path) == missing


def test_a_guessed_key_hides_no_other_problem():
    table = '[measurers.x]\ncommand = "a b"\nformat = "txt"\nregex = "x"\n'
    with pytest.raises(InvalidDocument) as raised:
        decode_config(parse_toml(Text("corpora.toml", table)))
    assert [problem.line for problem in raised.value.problems] == [2, 3, 4]
