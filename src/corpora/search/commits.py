"""The shape of the tool's history: the line from one commit to another, and what merges bring."""

from collections.abc import Sequence
from itertools import pairwise

from corpora.runner.repository import GitFailed, Repository, git

WORKING = ""
"""Stands for the working tree among the commits' ids."""


class CommitGraph:
    """The commits that the head has and the base lacks. The head may be WORKING."""

    def __init__(self, repository: Repository, base: str, head: str) -> None:
        self._repository = repository
        last = repository.commit(head or "HEAD")
        repository.history(repository.commit(base), last)  # It refuses a base that is no ancestor.
        self._parents = self._parents_by_commit("--topo-order", "--reverse", f"{base}..{last.sha}")
        self.size = len(self._parents)
        self.line = self._line(base, last.sha)
        if head == WORKING:
            self._parents[WORKING] = [last.sha]
            self.line.append(WORKING)
        self.positions = {commit: index for index, commit in enumerate(self._parents)}
        """A commit's position is higher than those of its parents."""

    def branches(self, line: Sequence[str]) -> list[list[str]]:
        """The lines that were merged into a line. Each starts at the commit where it forked."""
        tips, branches = [], []
        for parent, commit in pairwise(line):
            tips += [each for each in self._parents[commit] if each != parent]
        for tip in tips:
            try:
                fork = git(self._repository.folder, "merge-base", line[0], tip).decode().strip()
            except GitFailed:
                continue  # An unrelated history has no earlier version of the tool to compare with.
            branch = self._line(fork, tip)
            # After merges in both directions, the base may have the first of these already.
            new = [commit for commit in branch[1:] if commit in self._parents]
            if new:
                branches.append(branch[-len(new) - 1 :])
        return branches

    def _line(self, first: str, last: str) -> list[str]:
        """The commits from `first` to `last`, of which each is a parent of the next.

        All of them contain `first`. So where a branch has merged `first`, the line leaves out the
        branch's earlier commits, which would seem to undo whatever they do not have yet.
        """
        descendants = self._parents_by_commit("--ancestry-path", f"{first}..{last}")
        line = [last]
        while line[-1] != first:
            parents = descendants[line[-1]]
            line.append(next(each for each in parents if each == first or each in descendants))
        return line[::-1]

    def _parents_by_commit(self, *arguments: str) -> dict[str, list[str]]:
        listed = git(self._repository.folder, "rev-list", "--parents", *arguments, "--")
        parents = {}
        for row in listed.decode().splitlines():
            commit, *own = row.split()
            parents[commit] = own
        return parents
