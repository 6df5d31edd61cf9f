"""`python -m benchmarks [NAME...]`: measure, and print the figures as a Markdown table."""

import argparse
import compileall
import os
import platform
import re
import sys
from importlib import import_module
from pathlib import Path

import corpora
from benchmarks.figures import Figure, Unavailable
from corpora.system.processes import usable_cores

BENCHMARKS = {
    "measure": "measuring.cold",
    "indexer": "measuring.against_an_indexer",
    "incremental": "measuring.incremental",
    "fetch": "fetching.cold",
    "check": "deciding.check",
    "select": "deciding.select",
    "update": "deciding.update_check",
    "diff": "diffing.run",
    "verdicts": "diffing.with_verdicts",
    "ruff": "comparing.ruff",
    "findings": "comparing.many_findings",
    "edit": "comparing.after_an_edit",
    "each-file": "each_file.run",
    "stdout": "each_file.snapshots",
    "sandbox": "sealing.run",
    "slower": "slowdowns.run",
    "scale": "scaling.run",
    "reduce": "reducing.run",
    "hunt": "hunting.run",
}


def _row(figure: Figure) -> str:
    def amount(value: float) -> str:
        return f"{value:.{0 if value >= 50 or value == int(value) else 2}f} {figure.unit}"

    verdict = "met" if figure.result <= figure.target else "**missed**"
    if figure.baseline is None:
        cells = ["", "", f"{figure.target:g} {figure.unit}"]
    else:
        baseline = f"{figure.against}: {amount(figure.baseline)}"
        cells = [baseline, f"{figure.result:.2f}x", f"{figure.target:g}x"]
    return f"| {' | '.join([figure.work, amount(figure.value), *cells, verdict])} |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"no benchmark {min(unknown)}; there are {', '.join(BENCHMARKS)}")
    machine = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    print(f"{machine}, {usable_cores()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Work | Measured | Baseline | Ratio | At most | Target |\n|---|--:|---|--:|--:|---|")
    # An installed package has its bytecode, so compiling is no part of any figure.
    compileall.compile_dir(Path(corpora.__file__).parent, quiet=1, rx=re.compile("samples"))
    code = 0
    for name in names:
        module, function = BENCHMARKS[name].split(".")
        try:
            for figure in getattr(import_module(f"benchmarks.{module}"), function)():
                print(_row(figure), flush=True)
        except Unavailable as reason:
            print(f"{name} was not measured: {reason}", file=sys.stderr)
            code = 3
    return code


if __name__ == "__main__":
    raise SystemExit(main())
