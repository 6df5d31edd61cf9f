"""The kinds, languages and relations that `graph` declares. Importing this loads no parser."""

from corpora.measurers import Declaration
from corpora.model.coverage import GRAPH_KINDS

_ALL = ("*",)
# The others depend on other files in some language: `extends` in C#, `instantiates` in Python.
_WITHIN_A_FILE = ("calls", "imports", "references", "returns", "type_of")

DECLARATION = Declaration(
    revision=2,
    kinds=GRAPH_KINDS,
    languages=("csharp", "go", "java", "javascript", "python", "tsx", "typescript"),
    impossible={"javascript": ("implements", "returns", "type_of")},
    relations={
        "rerun": _ALL,
        "other-folder": _ALL,
        "creation-order": _ALL,
        "crlf": _ALL,
        "bom": _ALL,
        "comments": _ALL,
        "blank-lines": _ALL,
        "non-source-file": _ALL,
        "empty": _ALL,
        "rename": _WITHIN_A_FILE,
        "add": _WITHIN_A_FILE,
        "double": _WITHIN_A_FILE,
    },
)
