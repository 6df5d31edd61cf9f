"""The files that go with a reduced case: where it is from, and a script that runs it again."""

import shlex
from collections.abc import Iterator, Sequence

from corpora.model.cases import ReducedCase
from corpora.model.measurements import Invocation
from corpora.model.text import printable


def description(case: ReducedCase, link: str | None) -> str:
    place = f"{case.path}:{case.line}" if case.line else case.path
    lines = [
        f"A reduced case of {case.kind}.",
        "",
        f"Origin: {case.pin.key}, {place}",
        *([f"        {link}"] if link else []),
        f"Licence: {case.license}. The corpus's own licence files are in licenses/.",
        "The input is in files/. To run it again: sh replay.sh",
    ]
    for side, said in case.said.items():
        lines += ["", f"The {side} side says:" if len(case.said) > 1 else "The tool says:"]
        lines += [f"  {line}" for line in said or ["nothing of this kind"]]
        printed = "".join(each.stdout + each.stderr for each in case.invocations.get(side, ()))
        if printed.strip():
            lines += ["It printed:", *(f"  {line.expandtabs()}" for line in printed.splitlines())]
    return "".join(f"{printable(line)}\n" for line in lines)


def replay_script(case: ReducedCase, start: str) -> str:
    """A shell script that runs each side on a fresh copy. `start` is the corpus's `dir`."""
    lines = ["#!/bin/sh", "# Runs the tool on a copy of files/, as corpora did."]
    lines.append(f'files="$(cd "$(dirname "$0")" && pwd)/files/"{shlex.quote(start)}')
    for side, invocations in case.invocations.items():
        if invocations:
            lines += ["", f"echo '== {side}'", *_side(invocations)]
        else:
            lines += ["", "echo 'A built-in measurer runs no command.'"]
    return "\n".join(lines) + "\n"


def _side(invocations: Sequence[Invocation]) -> Iterator[str]:
    copy = invocations[0].cwd
    base = str(copy.parent.parent)

    def word(text: str) -> str:
        return '"$run"'.join(part and shlex.quote(part) for part in text.split(base)) or "''"

    yield 'run=$(mktemp -d) && mkdir "$run/copy" "$run/scratch" "$run/tmp" || exit'
    yield f'cp -R "$files" {word(str(copy))} && cd {word(str(copy))} || exit'
    for each in invocations:
        if each.cwd == copy:
            env = {**each.env, "TMPDIR": f"{base}/tmp"}
            variables = [f"{name}={value}" for name, value in env.items()]
            words = (*each.launcher, "env", *variables, *each.argv)
            yield " ".join(map(word, words))
    yield 'cat "$run"/output* 2>/dev/null'
    yield 'diff -ru "$files" . | grep -v "^Only in \\."'
    yield 'cd / && rm -rf "$run"'
