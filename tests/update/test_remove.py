"""`corpora remove`."""

import tomllib

import pytest

from corpora.documents.text.toml_edit import remove_table
from tests.support.documents import sound
from tests.update.living import SETTINGS, edit, files, follow


def test_all_that_belongs_to_a_pin_goes_and_the_cost_is_told(workspace):
    workspace.configure(f'{SETTINGS}\n# Its tests.\n[corpus."acme/go"]\nargs = []\n')
    workspace.write("corpora/deps/acme+go.txt", "# frozen\n")
    edit(workspace, "selection.json", keep={"acme/go": "The only Go."})
    ran = workspace.run("remove", "ACME/go", expect=0)
    assert "counts less in 2 cells, and nothing in 2 of them" in ran.out
    assert "go/D1: 20 -> 0" in ran.out
    assert "acme/go (keep): The only Go." in ran.out
    after = files(workspace)
    assert after["corpora.toml"] == SETTINGS.encode()
    assert [name for name in after if "acme+go" in name] == []
    assert [name for name in after if b"acme/go" in after[name]] == ["corpora/report.md"]
    workspace.run("check", expect=1)
    assert follow(workspace, ran)
    workspace.run("update", "--check", expect=0)


def test_a_spare_pin_costs_nothing_and_a_wrong_name_changes_nothing(project):
    before = files(sound().save(project))
    assert 'Did you mean "c/spare"' in project.run("remove", "a/go", "c/spar", expect=2).err
    assert files(project) == before
    result = project.run("remove", "c/spare", "--json", expect=0).json
    assert (result["cells"], result["next"]) == ({}, ["corpora update"])
    project.run("check", "--strict", expect=0)


OTHER = '# About c/d.\n[corpus."c/d"]\ndir = "d"  # Why.\n'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'[corpus."a/b"]\npaths = [\n  "x",\n]\n\n{OTHER}', f"\n{OTHER}"),
        (f'{OTHER}\n# About a/b.\n[corpus."a/b"]\ndir = "b"', OTHER),
        (f'[corpus."a/b".measurers.x]\nargs = []\n{OTHER}[corpus."a/b"]\ndir = "b"\n', OTHER),
        (f'corpus."a/b".dir = "b"\n{OTHER}', OTHER),
        ('[corpus]\r\n"a/b" = { dir = "b" }\r\n"c/d" = {}\r\n', '[corpus]\r\n"c/d" = {}\r\n'),
    ],
)
def test_a_table_goes_however_it_is_written_and_the_rest_keeps_its_bytes(text, expected):
    assert remove_table(text, ("corpus", "a/b")) == expected


def test_a_table_goes_from_an_inline_table():
    edited = remove_table('corpus = { "a/b" = { dir = "b" }, "c/d" = {} }\n', ("corpus", "a/b"))
    assert tomllib.loads(edited) == {"corpus": {"c/d": {}}}
