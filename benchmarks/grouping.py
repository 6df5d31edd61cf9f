"""`python -m benchmarks.grouping BASE..HEAD...`: how well groups match the commits behind them.

Run it in a workspace whose measurer has a `build` table. `bisect` tells which commit first made
each change, and a group is pure if all its members have the same one.
"""

import argparse
from collections import Counter

import corpora


def _place(repo, change):
    return repo, *change.finding[:4], change.finding.cell


def measure(base: str, head: str) -> Counter[str]:
    commit_of = {}
    for culprit in corpora.bisect(base=base, head=head).culprits:
        for corpus in culprit.difference.corpora:
            for change in corpus.changes:
                commit_of.setdefault(_place(corpus.pin.repo, change), culprit.commit)
    figures = Counter(commits=len(set(commit_of.values())))
    for group in corpora.compare(base=base, head=head).groups:
        commits = [commit_of.get(_place(c.pin.repo, change)) for c, change in group.members()]
        figures["groups"] += bool(commits)
        figures["changes"] += len(commits)
        if len(set(commits)) == 1 and None not in commits:
            figures["pure"] += len(commits)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.grouping", description=__doc__)
    parser.add_argument("ranges", nargs="+", metavar="BASE..HEAD")
    ranges = parser.parse_args().ranges
    print("| Range | Changes | Commits | Groups | In a pure group |\n|---|--:|--:|--:|--:|")
    for span in ranges:
        base, _, head = span.partition("..")
        figures = measure(base, head)
        share = figures["pure"] / max(figures["changes"], 1)
        counts = " | ".join(f"{figures[name]:,}" for name in ("changes", "commits", "groups"))
        print(f"| {span} | {counts} | {share:.1%} |", flush=True)


if __name__ == "__main__":
    main()
