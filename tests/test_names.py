"""What holds for the names in all of the source."""

import re
from collections import defaultdict
from pathlib import Path

import corpora


def test_no_two_classes_share_a_name():
    root, files = Path(corpora.__file__).parent, defaultdict(list)
    for path in root.rglob("*.py"):
        if "samples" not in (relative := path.relative_to(root)).parts:
            for name in re.findall(r"^ *class (\w+)[(:\[]", path.read_text("utf-8"), re.M):
                files[name].append(str(relative))
    assert "CorporaError" in files
    assert {name: own for name, own in files.items() if len(own) > 1} == {}
