"""`kinds-command`."""

import pytest

from corpora.errors import ToolError
from corpora.tool.kinds import list_kinds
from tests.support.tools import settings, shell


def listed(folder, output, command=("cat", "kinds"), **keys):
    (folder / "kinds").write_bytes(output.encode() if isinstance(output, str) else output)
    tool = settings(command=["lint"], format="text", kinds_command=[*command], **keys)
    return list_kinds(tool, folder, folder / "logs")


@pytest.mark.parametrize(
    ("output", "keys"),
    [
        ("B\n\n A \nB", {}),
        ("B\r\nA\r\n".encode("utf-16"), {}),
        ('["B", "A"]', {}),
        ('{"B": "what it finds", "A": {}}', {}),
        ('[\n{"code": "B"}, {"code": null}, {"code": "A"}]', {"kinds_field": "code"}),
        ('{"code": "B"}\n{"code": "A"}\n', {"kinds_field": "code"}),
        ('{"runs": [{"ids": ["B"]}, {"ids": ["A"]}, {}]}', {"kinds_field": "runs.ids"}),
        ('{"r": {"B": [2], "C": [0], "A": [1]}}', {"kinds_field": "r", "kinds_where": ["0"]}),
        (
            '{"r": [{"id": "A", "on": 1}, {"id": "B", "on": 1}, {"id": "C"}]}',
            {"kinds_field": "r.id", "kinds_where": ["on"]},
        ),
    ],
)
def test_the_list_is_sorted_whatever_its_shape(tmp_path, output, keys):
    assert listed(tmp_path, output, **keys) == ["A", "B"]


def test_a_name_in_brackets_is_not_json(tmp_path):
    assert listed(tmp_path, "[a]\n") == ["[a]"]


@pytest.mark.parametrize(
    ("output", "keys", "cause"),
    [
        ("\n", {}, "listed no kinds"),
        ('[{"code": "A"}]', {"kinds_field": "cod"}, "listed no kinds"),
        ('[{"code": "A"}]', {}, 'Set "kinds-field"'),
        ('{"code": "A"}\n{"code": "B"}', {}, 'Set "kinds-field"'),
        ('{"rules": ["A"]}', {}, 'Set "kinds-field"'),
        ('["A",\n', {}, "cut off"),
        ("", {"command": shell("echo A; exit 1")}, "exit code 1"),
    ],
)
def test_a_failure_is_never_a_short_list(tmp_path, output, keys, cause):
    with pytest.raises(ToolError, match=cause):
        listed(tmp_path, output, **keys)
    assert len(list((tmp_path / "logs").iterdir())) == 1


def test_there_is_no_list_without_a_command(tmp_path):
    assert list_kinds(settings(command=["lint"], format="text"), tmp_path) is None
    assert list_kinds(settings(preset="ruff", kinds_command=[]), tmp_path) is None
