"""The user's tool in the stored workspaces: `tool.py FORMAT` checks the current folder.

The stored baselines are of its output, so add modes to it and change none.
"""

import json
import os
import sys
from collections import Counter
from pathlib import Path

RULES = {"T001": "TODO", "T002": "FIXME"}
LANGUAGES = {".py": "python", ".go": "go", ".java": "java", ".cs": "csharp", ".ts": "typescript"}
FILES = sorted(path for path in Path().rglob("*") if path.is_file())
# With TOOL_CHANGED set, it stands for a new build: one finding is lost and the others reworded.
CHANGED = "TOOL_CHANGED" in os.environ


def findings(files=FILES):
    found = [
        (str(path), number, line.index(word) + 1, rule, f"{word} is left{' here' * CHANGED} → fix")
        for path in files
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        for rule, word in RULES.items()
        if word in line
    ]
    return found[1:] if CHANGED else found


def as_text():
    for path, line, column, rule, message in findings():
        print(f"{path}:{line}:{column}: {rule} {message}")
        print("    it was meant to be done before the release")
        print(f"{path}:{line}:{column}: note: open a ticket instead")
        print("note: this rule is on by default")


def as_partial_text():
    for path, line, _, rule, message in findings([f for f in FILES if f.name == "main.py"]):
        print(f"{path}({line}): {rule}: {message} in {os.getcwd()} after {os.getpid()} ms")


def as_json():
    results = [
        {
            "file": path,
            "start": {"line": line - 1, "column": column},
            "rule": rule,
            "message": message,
            "weight": line / 4,
            "severity": "warning",
            "fix": {"text": "DONE"},
        }
        for path, line, column, rule, message in findings()
    ]
    print(json.dumps({"results": results, "errors": []}))


def as_sarif():
    results = []
    for path, line, column, rule, message in findings():
        file = {"artifactLocation": {"uri": path}}
        region = {"startLine": line, "startColumn": column, "endColumn": column + 4}
        replacement = {"deletedRegion": region, "insertedContent": {"text": "DONE"}}
        results.append(
            {
                "ruleId": rule,
                "level": "error" if rule == "T002" else "note",
                "message": {"text": message},
                "locations": [{"physicalLocation": {**file, "region": region}}],
                "fixes": [{"artifactChanges": [{**file, "replacements": [replacement]}]}],
            }
        )
    run = {"tool": {"driver": {"name": "tool"}}, "results": results}
    print(json.dumps({"version": "2.1.0", "runs": [run]}))


def as_fixes():
    """JSON lines whose fixes have the shapes that ruff, ESLint and ShellCheck give them."""
    for path, line, column, rule, message in findings():
        start, end = {"row": line, "column": column}, {"row": line, "column": column + 4}
        text = f'DONE "\u00e9\U0001f600"\r\n\t{os.getcwd()}/{path} in {os.getpid()} ms'
        edit = {"content": text, "location": start, "end_location": end}
        span = {"line": line, "column": column, "endLine": line, "endColumn": column + 4}
        shapes = [
            {"fix": {"applicability": "safe", "edits": [edit, edit | {"content": ""}]}},
            {"autofix": {"range": [column - 1, column + 3], "text": text}},
            {"fix": {"replacements": [span | {"replacement": text, "precedence": 1}]}},
            {"autofix": {"applicability": "unsafe", "edits": [edit]}},
        ]
        finding = {"path": path, "line": line, "column": column, "kind": rule, "message": message}
        others = {"end": end, "suggestions": [{"fix": {"range": [0, 1], "text": "x"}}]}
        for number, shape in enumerate(shapes, 1):
            print(json.dumps(finding | others | shape | {"cell": number % 2}))


def as_terse_sarif():
    """SARIF that leaves out what has a default, with fixes of several forms."""
    results = []
    for path, line, column, rule, message in findings():
        file = {"artifactLocation": {"uri": path}}
        place = {"physicalLocation": {**file, "region": {"startLine": line, "endLine": line}}}
        word = {"startLine": line, "startColumn": column, "endColumn": column + 4}
        start = {"startLine": line, "endLine": line + 1, "endColumn": 1}

        def fix(*regions, file=file):
            new = {"insertedContent": {"text": 'DONE "\u00e9"\r\n'}}
            replacements = [{"deletedRegion": region, **new} for region in regions]
            change = {**file, "replacements": replacements}
            return {"description": {"text": "Finish it"}, "artifactChanges": [change]}

        for fixes in (
            [fix(start, word), fix(word)],
            [fix(word, file={"artifactLocation": {"uri": "README.md"}})],
            [fix(word, {"charOffset": 1, "charLength": 2})],
            [fix({"startLine": line})],
        ):
            result = {"ruleId": rule, "message": {"text": message}, "locations": [place]}
            results.append(result | {"relatedLocations": [place], "fixes": fixes})
    run = {"tool": {"driver": {"name": "tool"}}, "results": results}
    print(json.dumps({"version": "2.1.0", "runs": [run]}))


def as_rewrite():
    """Hunks that are long, and hunks among lines that repeat."""
    for path in Path().glob("tables/*"):
        lines = path.read_text().splitlines(keepends=True)
        new = []
        for number, line in enumerate(lines):
            if number % 37 == 5:
                new.append(line.upper())
            elif number % 53 == 7:
                new += [line, line]
            elif number % 71 != 9:
                new.append(line)
        new[20:50] = [f"a long new line, number {number}\n" for number in range(40)]
        path.write_text("".join(new[10:] + new[:10]).removesuffix("\n"))
    as_tree()


def as_status():
    sources = [path for path in FILES if path.suffix in LANGUAGES]
    by_language = {}
    for path, _, _, rule, _ in findings(sources):
        by_language.setdefault(LANGUAGES[Path(path).suffix], Counter())[rule] += 1
    status = {
        "edgesByKind": sum(by_language.values(), Counter()),
        "edgesByLanguage": by_language,
        "filesByLanguage": Counter(LANGUAGES[path.suffix] for path in sources),
        "backend": {"name": "memory", "startedAt": os.getpid()},
        "process": os.getpid(),
    }
    print(json.dumps(status))


def as_tree():
    for path in FILES:
        if b"TODO" in (content := path.read_bytes()):
            path.write_bytes(content.replace(b"TODO", b"DONE"))
    Path("main.py").rename("renamed.py")


def as_kinds():
    print("\n".join([*RULES, "T003"]))


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    globals()[f"as_{sys.argv[1]}"]()
