"""Merge two branches' versions of a document, entry by entry.

Each function takes the data of the common ancestor and of the two sides, and returns the merged
data. The ancestor is empty if it is unknown. Raises Disputed where only a person can choose.
"""

from collections.abc import Callable, Mapping
from typing import Any

from corpora.documents.formats.manifest import insert_in_order
from corpora.documents.formats.selection import is_drafted
from corpora.documents.text.decoding import Place
from corpora.model.pins import Pin

Data = dict[str, Any]
Settle = Callable[[Place, Any, Any, Any], Any]
"""Chooses a value that both sides changed, from its place, the ancestor's, ours and theirs.

None stands for a value that is absent.
"""

_UNSETTLED = object()
_NAME_LISTS = ("lockedSet", "syntheticKinds", "deferredKinds")
_REASON_TABLES = ("keep", "never", "waivers")


class Disputed(Exception):
    """Both sides changed these values. Each has its place, our value and theirs."""

    def __init__(self, disputes: list[tuple[Place, Any, Any]]) -> None:
        super().__init__(disputes)
        self.disputes = disputes


def _merge(base: Data, ours: Data, theirs: Data, settle: Settle) -> Data:
    disputes: list[tuple[Place, Any, Any]] = []

    def merge(place: Place, old: Any, our: Any, their: Any) -> Any:
        if their in (our, old):
            return our
        if our == old:
            return their
        if isinstance(our, dict) and isinstance(their, dict):
            keys = list(our)
            for key in their:
                if key not in our:
                    insert_in_order(keys, key, str)
            merged = {}
            for key in keys:
                value = merge((*place, key), (old or {}).get(key), our.get(key), their.get(key))
                if value is not None:
                    merged[key] = value
            return merged
        if (value := settle(place, old, our, their)) is _UNSETTLED:
            disputes.append((place, our, their))
        return value

    result: Data = merge((), base, ours, theirs)
    if disputes:
        raise Disputed(disputes)
    return result


def _limit(old: int | None, ours: int | None, theirs: int | None) -> int | None:
    """Choose a threshold or a floor. A side that lowered or dropped it had a reason, and wins."""
    if ours is None or theirs is None:
        return None
    return min(ours, theirs) if min(ours, theirs) < (old or 0) else max(ours, theirs)


def merge_settings(base: Data, ours: Data, theirs: Data) -> Data:
    return _merge(base, ours, theirs, lambda *_: _UNSETTLED)


def merge_manifests(base: Data, ours: Data, theirs: Data) -> Data:
    def by_repo(data: Data) -> Data:
        return data | {"corpora": {e["repo"].lower(): e for e in data.get("corpora", ())}}

    merged = _merge(by_repo(base), by_repo(ours), by_repo(theirs), _settle_manifest)
    return merged | {"corpora": list(merged["corpora"].values())}


def _settle_manifest(place: Place, old: Any, ours: Any, theirs: Any) -> Any:
    if place[-1] == "locked":
        return True
    if len(place) == 2 and (ours or theirs) | {"locked": old["locked"]} == old:
        return None  # One side removed the entry, and the other only locked or unlocked it.
    return _UNSETTLED


def merge_selections(base: Data, ours: Data, theirs: Data, locked: Mapping[str, str]) -> Data:
    """`locked` has the key of each repository that the merged manifest locks."""
    merged = _merge(_keyed(base), _keyed(ours), _keyed(theirs), _settle_selection)
    repos = [repo for repo in merged["lockedSet"] if repo in locked]
    for repo in locked.keys() - repos:
        insert_in_order(repos, repo, str)
    merged["lockedSet"] = [locked[repo] for repo in repos]
    merged["rejected"] = [
        {"repo": repo, "reason": reason}
        for repo, reason in merged["rejected"].items()
        if not (repo in locked and is_drafted(reason))
    ]
    for key in _NAME_LISTS:
        merged[key] = list(merged[key])
    return {key: value for key, value in merged.items() if value or key in ours}


def _keyed(data: Data) -> Data:
    """The selection with each of its lists as a table, and with every optional key."""
    keyed = dict(data)
    for key in _NAME_LISTS:
        keyed[key] = dict.fromkeys(data.get(key) or (), True)
    for key in _REASON_TABLES:
        keyed.setdefault(key, {})
    keyed["lockedSet"] = {Pin.from_key(key).repo: True for key in keyed["lockedSet"]}
    keyed["rejected"] = {each["repo"]: each["reason"] for each in data.get("rejected") or ()}
    return keyed


def _settle_selection(place: Place, old: Any, ours: Any, theirs: Any) -> Any:
    if place[0] == "minEdgesPerKind":
        return _limit(old, ours, theirs)
    if place[0] == "rejected":
        written = [reason for reason in (ours, theirs) if reason and not is_drafted(reason)]
        if not written:
            return ours and theirs
        if len(written) == 1:
            return written[0]
    if place[0] == "thresholdRationale" and old:
        # Lowering a threshold adds its reason at the end.
        start = old.rstrip()
        if theirs.startswith(start):
            return ours + theirs.removeprefix(start)
        if ours.startswith(start):
            return theirs + ours.removeprefix(start)
    return _UNSETTLED


def merge_ledgers(base: Data, ours: Data, theirs: Data) -> Data:
    """Keep what either side guards. The rest is about to be derived again."""
    accepted = list(ours.get("accepted") or ())
    accepted += [each for each in theirs.get("accepted") or () if each not in accepted]
    return _merge(base, ours, theirs, _settle_ledger) | {"accepted": accepted}


def _settle_ledger(place: Place, old: Any, ours: Any, theirs: Any) -> Any:
    if place[0] == "floors" and len(place) == 3:
        return _limit(old, ours, theirs)
    return theirs if ours is None or theirs == "pass" else ours


def merge_observations(base: Data, ours: Data, theirs: Data) -> Data:
    """Keep every entry, which shows that its corpus is one to measure. All are measured again."""
    old = base.get("observations", {})
    changed = {key: each for key, each in ours["observations"].items() if each != old.get(key)}
    entries = ours["observations"] | theirs["observations"] | changed
    return ours | {"observations": dict(sorted(entries.items()))}
