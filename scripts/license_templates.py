"""Write the templates that licences are recognised by, from the SPDX License List.

git clone --depth 1 --branch v3.28.0 https://github.com/spdx/license-list-XML
python scripts/license_templates.py license-list-XML 3.28.0
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from corpora.licenses.alignment import spaced, words_of
from corpora.licenses.reading import plain_id
from corpora.licenses.templates import DATA, NAME, OPTIONAL

FAMILIES = {
    "permissive": """
        MIT Apache-2.0 0BSD AFL-3.0 Apache-1.1 Artistic-2.0 BlueOak-1.0.0 BSD-1-Clause BSD-2-Clause
        BSD-2-Clause-Patent BSD-3-Clause BSD-3-Clause-Clear BSD-4-Clause BSL-1.0
        CC0-1.0 ECL-2.0 ISC MIT-0 MS-PL NCSA PostgreSQL PSF-2.0 Unlicense UPL-1.0 WTFPL X11
        Zlib""",
    "conditional": """
        AGPL-3.0-or-later BUSL-1.1 CDDL-1.0 Elastic-2.0 EPL-1.0 EPL-2.0 EUPL-1.2 FSL-1.1-ALv2
        FSL-1.1-MIT GPL-2.0-or-later GPL-3.0-or-later Hippocratic-2.1 JSON LGPL-2.0-or-later
        LGPL-2.1-or-later LGPL-3.0-or-later MPL-1.1 MPL-2.0 PolyForm-Noncommercial-1.0.0
        SSPL-1.0""",
    "content": "CC-BY-3.0 CC-BY-4.0 CC-BY-NC-4.0 CC-BY-NC-SA-4.0 CC-BY-SA-4.0 OFL-1.1",
}
# The standard notices that stand for their licences, and the words at which copies may stop.
NOTICES = {
    "Apache-2.0": "compliance with the license",
    "AGPL-3.0-or-later": "later version",
    "GPL-2.0-or-later": "later version",
    "GPL-3.0-or-later": "later version",
    "LGPL-2.0-or-later": "later version",
    "LGPL-2.1-or-later": "later version",
    "MPL-2.0": "with this file",
}
# Where terms begin, if what SPDX has before them differs from copy to copy.
OPENINGS = {"BUSL-1.1": "the licensor hereby grants", "CC-BY": "by exercising the licensed rights"}
PROBES = 6


def tokens(element: ElementTree.Element, mark: str = "") -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    if tag in ("optional", "alt", "titleText", "copyrightText", "bullet"):
        mark = OPTIONAL
    yield from (mark + word for word in words_of(element.text or ""))
    for child in element:
        yield from tokens(child, mark)
        yield from (mark + word for word in words_of(child.tail or ""))
    if tag == "copyrightText" or re.search(r"\.[+*{]", element.get("match", "")):
        yield NAME


def template(name: str, family: str, found: list[str], last: str = "") -> dict[str, object]:
    required = [n for n, token in enumerate(found) if token[0] not in (OPTIONAL, NAME)]
    words = [token.removeprefix(OPTIONAL) for token in found]
    start, end = required[0], required[-1] + 1
    for prefix, first in OPENINGS.items():
        if name.startswith(prefix) and first in (whole := " ".join(words)):
            start = len(whole.partition(first)[0].split())
    if last:
        end = len((" ".join(words).partition(last)[0] + last).split())
    fixed = set(required)
    runs = [n for n in range(start, end - 2) if fixed.issuperset(range(n, n + 3))]
    chosen = (runs[len(runs) * (2 * n + 1) // (2 * PROBES)] for n in range(PROBES))
    return {
        "license": plain_id(name),
        "family": family,
        "filled_in": name == "BUSL-1.1",
        "probes": [spaced(words[n : n + 3]) for n in chosen],
        "terms": " ".join(found[start:end]),
        "trimmings": spaced([word for word in words[:start] + words[end:] if word != NAME]),
    }


def templates(checkout: Path) -> Iterator[dict[str, object]]:
    for family, names in FAMILIES.items():
        for name in names.split():
            root = ElementTree.parse(checkout / "src" / f"{name}.xml")
            yield template(name, family, list(tokens(root.findall(".//{*}text")[0])))
            if name in NOTICES:
                notice = root.findall(".//{*}standardLicenseHeader")[0]
                yield template(name, family, list(tokens(notice)), NOTICES[name])


if __name__ == "__main__":
    checkout, version = sys.argv[1:]
    source = f"SPDX License List {version}, by the Linux Foundation and its contributors"
    data = {"source": source, "templates": list(templates(Path(checkout)))}
    DATA.write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")
