"""What a user would write for the stored workspaces: repositories, configuration and faults.

The sources hold only what every release counts alike: an override has its parent's signature, and
no file has tests. The script, the YAML and the Markdown have findings and belong to no language.
"""

_NO_LANGUAGE = {
    "README.md": "# Sample\n\nTODO: describe it.\n",
    "ci.yml": "steps: []  # FIXME\n",
    "bin/run": "#!/bin/sh\n# TODO: quote it\necho $1\n",
    "bin/serve": "#!/usr/bin/env python3\n# FIXME\nprint(len('port'))\n",
}

_TABLES = {
    "tables/repeating.txt": "".join(f"row {n % 3}\n" for n in range(600)),
    "tables/irregular.txt": "".join(f"row {n * n % 7}\n" for n in range(90)),
    "tables/blocks.txt": "".join(f"block {n}\n{{\n  value\n}}\n\n" for n in range(40)),
}

REPOSITORIES = {
    "sample/shapes": {
        **_NO_LANGUAGE,
        **_TABLES,
        "main.py": """\
import os

from shapes import Square


def build(side: int) -> Square:  # TODO
    return Square(eval(side) or missing)  # FIXME
""",
        "shapes.py": """\
class Shape:
    def area(self):
        return 0  # TODO


class Square(Shape):
    def __init__(self, side):
        self.side = side

    def area(self):
        return pow(self.side, 2)
""",
        "empty.py": "",
        "docs/café notes.py": "# TODO\n",
        "vendor/copied.py": "import sys  # TODO\n",
    },
    "sample/mixed": {
        **_NO_LANGUAGE,
        "main.py": "import json  # TODO\n",
        "go.mod": "module example.invalid/mixed\n",
        "store.go": """\
package mixed

import "fmt"

type Named interface{ Name() string }

type Store struct{ label string }

// TODO
func (s Store) Name() string { return fmt.Sprint(s.label) }

func New() Named { return Store{} }
""",
        "Till.java": """\
interface Priced { int price(); }

class Item implements Priced { public int price() { return 1; } }

class Till extends Item {
    Item last = new Item(); // FIXME
    @Override public int price() { return last.price(); }
}
""",
        "Probe.cs": """\
class Probe { public virtual int Read() { return 0; } } // TODO

class Disk : Probe { public override int Read() { return new Probe().Read(); } }
""",
        "queue.ts": """\
export class Queue { size(): number { return 0; } } // FIXME

export function make(): Queue { return new Queue(); }

export const makers = [make];
""",
    },
    "sample/spare": {"main.py": "import re  # TODO\n"},
}
# This one is in no manifest, and is there for `add`.
UNPINNED = {"sample/extra": {"main.py": "print('extra')\n"}}

_GRAPH = """\
schema-version = 1
extra-licenses = ["BSD-3-Clause"]

[weights]
kinds = { calls = 3 }
languages = { java = 2 }
"""

_COMMAND = r"""schema-version = 1
measurer = "text"
threshold = "any"
languages = { python = ["python"], others = ["go", "java", "csharp", "typescript"] }
reference = "graph"
reference-kinds = { T001 = "imports" }

[measurers.text]
command = ["python3", "-IS", "{root}/../tool.py", "text", "{args}"]
format = "text"
kinds-command = ["python3", "-IS", "{root}/../tool.py", "kinds"]
relations = ["rerun", "shifted-lines"]

[measurers.partial]
command = ["python3", "-IS", "{root}/../tool.py", "partial_text"]
format = "text"
pattern = '^(?P<path>.+?)\((?P<line>\d+)\): (?P<kind>T\d+): (?P<message>.*)'
ignore = ['\d+ ms']

[measurers.sarif]
command = ["python3", "-IS", "{root}/../tool.py", "sarif"]
format = "sarif"
setup = [["true"]]
env = { TOOL_CACHE = "{scratch}" }
timeout = 120

[measurers.json]
command = ["python3", "-IS", "{root}/../tool.py", "json"]
format = "json"
tolerance = { relative = 0.02 }

[measurers.json.fields]
items = "results"
errors = "errors"
path = "file"
line = "start.line"
column = "start.column"
first-line = 0
kind = "rule"
value = "weight"

[measurers.status]
command = [["true"], ["python3", "-IS", "{root}/../tool.py", "status"]]
format = "status"
volatile = ["process"]

[measurers.tree]
command = ["python3", "-IS", "{root}/../tool.py", "tree"]
format = "tree"

[measurers.rewrite]
command = ["python3", "-IS", "{root}/../tool.py", "rewrite"]
format = "tree"

[measurers.terse]
command = ["python3", "-IS", "{root}/../tool.py", "terse_sarif"]
format = "sarif"

[measurers.fixes]
command = ["python3", "-IS", "{root}/../tool.py", "fixes"]
format = "json"
ignore = ['\d+ ms']

[measurers.fixes.fields]
cell = "cell"
detail = [
  "end", "fix.applicability", "fix.edits", "fix.replacements", "autofix", "suggestions[*].fix",
]

[corpus."sample/shapes"]
exclude = ["vendor/**"]

[corpus."sample/shapes".measurers.text]
args = ["--strict"]
"""

_STATUS = """\
measurer = "indexer"
kinds = ["T001", "T002"]
languages = "auto"

[measurers.indexer]
command = ["python3", "-IS", "{root}/../tool.py", "status"]
format = "status"
volatile = ["process"]
"""

# Two old rules and no list from the tool, so that a new ruff changes nothing that is stored.
_PRESET = """\
measurer = "ruff"

[measurers.ruff]
preset = "ruff@2"
kinds = ["F401", "F821"]
kinds-command = ["printf", '[{"code": "F401"}, {"code": "F821"}]']
""" + "".join(
    f'\n[corpus."{repo}"]\nargs = ["--ignore", "ALL", "--extend-select", "F401,F821"]\n'
    for repo in REPOSITORIES
)

_DEPS = """\
measurer = "lint"
threshold = "any"
languages = "auto"

[measurers.lint]
command = [["{env}/bin/python", "-Bc", "import library"], ["python3", "{root}/../tool.py", "text"]]
format = "text"
""" + "".join(f'\n[corpus."{repo}"]\ndeps = ["library"]\n' for repo in REPOSITORIES)

_BUILT = """\
measurer = "lint"
threshold = "any"
languages = "auto"

[measurers.lint]
command = ["python3", "-IS", "{source}/tool.py", "text"]
format = "text"
build = { repo = "../tool" }
"""

# Each workspace's configuration, and the measurers that have baselines in it.
WORKSPACES = {
    "graph": (_GRAPH, ["graph", "risk"]),
    "command": (
        _COMMAND,
        ["text", "partial", "sarif", "json", "status", "tree", "rewrite", "terse", "fixes"],
    ),
    "status": (_STATUS, []),
    "preset": (_PRESET, ["ruff"]),
    "deps": (_DEPS, ["lint"]),
    "built": (_BUILT, []),
}

# Results to save as JSON, whole and in two shards: the workspace, and the command.
SAVED = {
    "compare-revisions": ("built", "compare --base v1 --head HEAD"),
    "compare-fixes": ("command", "compare fixes terse"),
    "compare-trees": ("command", "compare tree rewrite"),
}

FAULTS = {
    "limit.txt": "size <= 10\n",
    "corpora/faults.toml": """\
[test]
command = ["grep", "-q", "<=", "limit.txt"]
named = ["grep", "-q", "{test}", "limit.txt"]
timeout = 60

[[fault]]
id = "limit-is-exclusive"
rule = "A size equal to the limit is allowed."
class = "control"
file = "limit.txt"
anchor = "size <= 10"
replacement = "size < 10"

[[defect]]
id = "ten-was-refused"
summary = "A size of ten was refused."
fault = "limit-is-exclusive"
test = "<= 10"
overshoot = "10"
""",
}
