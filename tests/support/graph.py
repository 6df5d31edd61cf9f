"""Small trees on disk, and what `graph` counts in them."""

import hashlib
import re
from collections import Counter
from pathlib import Path

from corpora.documents.settings.config import Config
from corpora.model.measurements import Context
from corpora.model.pins import Pin
from corpora.model.trees import Tree, TreeFile
from corpora.runner.file_scope import measure

FIXTURES = Path(__file__).parents[1] / "graph" / "fixtures"


def make_tree(root, files, repo="acme/shop"):
    """Files written under `root`, as a verified tree would list them."""
    entries = []
    for path, content in sorted(files.items()):
        data = content.encode() if isinstance(content, str) else content
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
        blob = hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()
        entries.append(TreeFile(path, "file", len(data), blob))
    return Tree(root, tuple(entries), Pin(repo, "0" * 40))


def graph(tree, **context):
    return measure(tree, Config().definition("graph"), Context(tree.root, **context))


def by_file(measurement):
    return {(finding.path, finding.kind): finding.value for finding in measurement.findings}


def fixture(language):
    """The files of a fixture. Each begins with a line `-- path --`."""
    text = (FIXTURES / f"{language}.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"(?m)^-- (\S+) --\n", text)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def annotated(text):
    """By line number, the sites that a comment such as `//: calls*2 references` declares."""
    lines = {}
    for number, line in enumerate(text.splitlines(), 1):
        if note := re.search(r"(?:#|//|/\*): (.*)", line):
            sites = re.findall(r"([a-z_]+)(?:\*(\d))?", note[1])
            lines[number] = Counter({kind: int(times or 1) for kind, times in sites})
    return lines
