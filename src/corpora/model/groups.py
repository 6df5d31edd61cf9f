"""Groups of changes that probably share a cause, so that each is read and judged once.

They depend on nothing but the changes, so a saved comparison has the groups of a fresh one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import blake2b
from itertools import islice, zip_longest
from typing import NamedTuple

from corpora.model.causes import cause_of
from corpora.model.differences import Change, CorpusDiff, DiffResult, Judgement, change_ids
from corpora.model.measurements import CRASH_KINDS, Crash
from corpora.model.pins import Failure

NEARBY = 5
"""How many lines a finding may move and still be the same one."""
CRASH_STATUSES = ("new", "both", "mended")
_MOST_CAUSES = 25
"""Of one kind and status. The rarer causes beyond these share a group."""
_MOST_SHAPES = 8
"""A cause that shows in more shapes of syntax than this does not depend on the shape."""
_EXAMPLES = 50
_ALIKE_EXAMPLES = 3
_ONE_SWAP = re.compile(r'in the message, "([^"]+)" becomes "([^"]+)"')


class Member(NamedTuple):
    corpus: CorpusDiff
    change: Change


Batch = tuple[CorpusDiff, Sequence[Change]]


@dataclass(eq=False)
class Group:
    kind: str
    status: str
    """That of its changes, or "moved". For a crash it is one of CRASH_STATUSES."""
    title: str
    key: str = ""
    """What else tells it from other groups, such as a crash's signature."""
    batches: list[Batch] = field(default_factory=list)
    places: list[tuple[str, str]] = field(default_factory=list)
    """For a crash, each corpus and file. The file is "" where a whole run crashed."""

    @cached_property
    def id(self) -> str:
        named = ascii((self.kind, self.status, self.key)).encode()
        return f"g{blake2b(named, digest_size=4).hexdigest()}"

    @cached_property
    def count(self) -> int:
        return len(self.places) or sum(len(changes) for _, changes in self.batches)

    @cached_property
    def outcomes(self) -> Counter[Judgement | None]:
        return Counter(change.outcome for _, changes in self.batches for change in changes)

    @property
    def is_crash(self) -> bool:
        return self.status in CRASH_STATUSES

    def members(self) -> Iterator[Member]:
        """A moved finding is two members in a row: the removed one, and then the added one."""
        for corpus, changes in self.batches:
            for change in changes:
                yield Member(corpus, change)

    def examples(self) -> list[Member]:
        """Some members, the clearest first, and then the corpora in turns.

        A moved finding is one member here, whose sides have different places.
        """
        queues = []
        for corpus, changes in self.batches:
            first = changes[: 2 * _EXAMPLES]
            if self.status == "moved":
                first = [
                    came._replace(old=gone.old)
                    for gone, came in zip(first[::2], first[1::2], strict=True)
                ]
            queues.append([Member(corpus, change) for change in first])
        turns = (member for turn in zip_longest(*queues) for member in turn if member)
        examples = list(islice(turns, _EXAMPLES))
        if examples:
            examples.insert(0, examples.pop(examples.index(min(examples, key=_unclearness))))
        # Added and removed findings each show other code, while edits are all much alike.
        return examples if self.status in ("added", "removed") else examples[:_ALIKE_EXAMPLES]


def _unclearness(member: Member) -> tuple[bool, bool, int]:
    """A regression is the one to see. Otherwise the shortest code is the quickest to read."""
    corpus, change = member
    source = (
        change.hunk.old + change.hunk.new if change.hunk else corpus.excerpt(change.finding).source
    )
    fixed = change.site and change.site.fixed
    length = len(source or "") + (len("".join(fixed.old + fixed.new)) if fixed else 0)
    return change.outcome != "regression", not source, length // 20


def groups_of(corpora: Sequence[CorpusDiff], failures: Sequence[Failure] = ()) -> list[Group]:
    """Crashes come first, then the groups with a regression, and then the rarest."""
    batches: defaultdict[tuple[str, str], list[Batch]] = defaultdict(list)
    for corpus in corpora:
        for kind in corpus.kinds:
            for status, changes in _by_status(corpus, kind):
                if changes:
                    batches[kind, status].append((corpus, changes))
    groups = []
    for (kind, status), own in batches.items():
        groups += _by_cause(kind, status, own)
    groups.sort(key=_urgency)
    return _crash_groups(corpora, failures) + groups


def single_groups(result: DiffResult) -> Iterator[tuple[str, Group]]:
    """Each change by its id, as a group of its own."""
    for corpus in result.corpora:
        ids = [*corpus.ids, *change_ids(corpus.pin.repo, corpus.run_changes)]
        for change_id, change in zip(ids, [*corpus.changes, *corpus.run_changes], strict=True):
            finding = change.finding
            group = Group(
                finding.kind, change.status, finding.message, batches=[(corpus, [change])]
            )
            group.id = change_id
            yield change_id, group


class Decision(NamedTuple):
    """A person's answer on a group. "each" asks to go through its changes one by one."""

    action: str
    """One of "right", "wrong", "each", "skip" and "quit"."""
    reason: str = ""


def _urgency(group: Group) -> tuple[object, ...]:
    settled = group.outcomes["improvement"] == group.count
    return (
        not group.outcomes["regression"],
        settled,
        group.count,
        group.kind,
        group.status,
        group.title,
    )


def _by_status(corpus: CorpusDiff, kind: str) -> Iterator[tuple[str, Sequence[Change]]]:
    added, removed, changed = (
        corpus.by_kind.get((kind, s), ()) for s in ("added", "removed", "changed")
    )
    if kind in CRASH_KINDS:
        added, removed, changed = (
            [c for c in own if c.type != "crash"] for own in (added, removed, changed)
        )
    if corpus.patch:  # The cause of a hunk is its edit, whichever side left the place alone.
        hunks = [each for own in (added, removed) for each in own if each.type == "hunk"]
        changed = sorted([*changed, *hunks], key=lambda each: each.finding[:3])
        added, removed = ([c for c in own if c.type != "hunk"] for own in (added, removed))
    moved = [each for pair in moved_pairs(removed, added) for each in pair]
    if moved:
        paired = set(map(id, moved))
        added, removed = ([c for c in own if id(c) not in paired] for own in (added, removed))
    yield from {"added": added, "removed": removed, "changed": changed, "moved": moved}.items()


def moved_pairs(removed: Sequence[Change], added: Sequence[Change]) -> list[tuple[Change, Change]]:
    """The removed and added findings of one kind that are one finding at a nearby place."""
    if not (removed and added):
        return []
    alike: defaultdict[tuple[object, ...], tuple[list[Change], list[Change]]] = defaultdict(
        lambda: ([], [])
    )
    for side, changes in enumerate((removed, added)):
        for change in changes:
            finding = change.finding
            if change.type == "finding" and finding.line:
                alike[finding.path, finding.cell, finding.message][side].append(change)
    pairs = [
        pair for gone, came in alike.values() if gone and came for pair in _nearest(gone, came)
    ]
    return sorted(pairs, key=lambda pair: pair[0].finding[:3])


def _nearest(gone: Sequence[Change], came: Sequence[Change]) -> Iterable[tuple[Change, Change]]:
    in_order = list(zip(gone, came, strict=False))
    if len(gone) == len(came) and all(
        abs(a.finding.line - b.finding.line) <= NEARBY for a, b in in_order
    ):
        return in_order
    waiting: defaultdict[int, list[Change]] = defaultdict(list)
    for change in reversed(came):
        waiting[change.finding.line].append(change)
    pairs = []
    for shift in sorted(range(-NEARBY, NEARBY + 1), key=abs):
        unpaired = []
        for change in gone:
            if partners := waiting.get(change.finding.line + shift):
                pairs.append((change, partners.pop()))
            else:
                unpaired.append(change)
        gone = unpaired
    return pairs


def _by_cause(kind: str, status: str, batches: Sequence[Batch]) -> list[Group]:
    by_cause = _divided(batches, _moves if status == "moved" else _causes)
    if len(by_cause) > 1 and status in ("added", "removed"):
        by_cause = min(by_cause, _divided(batches, partial(_causes, erase_names=True)), key=len)
    ranked = sorted(
        by_cause, key=lambda cause: (-sum(len(own) for _, own in by_cause[cause]), cause)
    )
    groups = []
    for cause in ranked[:_MOST_CAUSES]:
        groups += _by_shape(
            Group(kind, status, _title(cause, status, by_cause[cause]), cause, by_cause[cause])
        )
    if rare := [batch for cause in ranked[_MOST_CAUSES:] for batch in by_cause[cause]]:
        title = f"{len(ranked) - _MOST_CAUSES:,} other edits or messages, each of them rare"
        groups.append(Group(kind, status, title, "rare", rare))
    return groups


def _divided(
    batches: Sequence[Batch], divide: Callable[[Sequence[Change]], dict[str, list[Change]]]
) -> dict[str, list[Batch]]:
    found: defaultdict[str, list[Batch]] = defaultdict(list)
    for corpus, changes in batches:
        for cause, own in divide(changes).items():
            found[cause].append((corpus, own))
    return found


def _title(cause: str, status: str, batches: Sequence[Batch]) -> str:
    """The cause, or the message itself if all have the same one."""
    message = batches[0][1][0].finding.message
    if status in ("added", "removed") and all(
        each.finding.message == message for _, own in batches for each in own
    ):
        cause = message.partition("\n")[0]
    return cause or "no message"


def _causes(changes: Sequence[Change], *, erase_names: bool = False) -> dict[str, list[Change]]:
    found: defaultdict[str, list[Change]] = defaultdict(list)
    gone = came = cause = ""
    for change in changes:
        old, new = change.old, change.new
        # Trying the last rewording first is several times as fast, and there may be a million.
        if not (
            gone
            and old
            and new
            and old[5:] == new[5:]
            and old.message.replace(gone, came, 1) == new.message
        ):
            cause = cause_of(change, erase_names=erase_names)
            swap = _ONE_SWAP.fullmatch(cause)
            gone, came = swap.groups() if swap else ("", "")
        found[cause].append(change)
    return found


def _moves(changes: Sequence[Change]) -> dict[str, list[Change]]:
    found: defaultdict[str, list[Change]] = defaultdict(list)
    for gone, came in zip(changes[::2], changes[1::2], strict=True):
        lines = came.finding.line - gone.finding.line
        where = "down" if lines > 0 else "up" if lines < 0 else "within its line"
        found[f"the same finding moves {where}"] += gone, came
    return found


def _by_shape(group: Group) -> list[Group]:
    """Split a group by the syntax at its places, if that is known for all and has few shapes."""
    shapes: defaultdict[str, list[Batch]] = defaultdict(list)
    for corpus, changes in group.batches if group.status != "moved" else ():
        own: defaultdict[str, list[Change]] = defaultdict(list)
        for change in changes:
            if change.site is None or change.hunk:
                return [group]
            own[change.site.shape].append(change)
        for shape, alike in own.items():
            shapes[shape].append((corpus, alike))
    if not 1 < len(shapes) <= _MOST_SHAPES:
        return [group]
    groups = []
    for shape, batches in shapes.items():
        where = shape.replace("identifier in", "a name in").replace("_", " ")
        title = f"{group.title} (at {where})" if shape else group.title
        groups.append(Group(group.kind, group.status, title, f"{group.key}\n{shape}", batches))
    return groups


def _crash_groups(corpora: Sequence[CorpusDiff], failures: Sequence[Failure]) -> list[Group]:
    """One for each signature that is new, that is mended, or that both sides have."""
    groups: dict[tuple[str, str, str], Group] = {}

    def add(repo: str, path: str, old: Crash | None, new: Crash | None) -> Group:
        crash = new or old
        assert crash is not None
        status = "both" if old and new else "new" if new else "mended"
        key = crash.signature or re.sub(r"\d+", "", crash.summary)
        group = groups.setdefault(
            (status, crash.kind, key), Group(crash.kind, status, crash.summary, key)
        )
        group.places.append((repo, path))
        return group

    for failure in failures:
        sides = {side: crash for side, crash in failure.endings if crash.kind in CRASH_KINDS}
        if sides:
            add(failure.pin.repo, "", sides.get("old"), sides.get("new"))
    for corpus in corpora:
        for (path, _), (old, new, changes) in sorted(_crashes_of(corpus).items()):
            group = add(corpus.pin.repo, path, old, new)
            if changes:
                group.batches.append((corpus, changes))
    return sorted(
        groups.values(), key=lambda each: (CRASH_STATUSES.index(each.status), each.count, each.key)
    )


def _crashes_of(
    corpus: CorpusDiff,
) -> dict[tuple[str, str], tuple[Crash | None, Crash | None, list[Change]]]:
    """By path and kind, how each side crashed, and the changes that tell of it."""
    sides: tuple[dict[tuple[str, str], Crash], ...] = ({}, {})
    for own, name in zip(sides, ("old", "new"), strict=True):
        for crash in corpus.endings.get(name, ()):
            if crash.kind in CRASH_KINDS:
                own[crash.files[0] if crash.files else "", crash.kind] = crash
    changes: defaultdict[tuple[str, str], list[Change]] = defaultdict(list)
    for kind in CRASH_KINDS:
        for status in ("added", "removed", "changed"):
            for change in corpus.by_kind.get((kind, status), ()):
                if change.type == "crash":
                    changes[change.finding.path, kind].append(change)
    for place, (change, *_) in changes.items():  # A bisection keeps only the changes.
        for own, finding in zip(sides, change[:2], strict=True):
            if finding:
                own.setdefault(place, Crash(finding.kind, finding.message))
    return {
        place: (sides[0].get(place), sides[1].get(place), changes[place])
        for place in {*sides[0], *sides[1]}
    }


def crash_counts(groups: Iterable[Group]) -> dict[str, int]:
    counts = dict.fromkeys(CRASH_STATUSES, 0)
    for group in groups:
        if group.is_crash:
            counts[group.status] += group.count
    return counts
