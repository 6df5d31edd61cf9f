"""Compare a tree's licence with the stated one. An unrecognised licence is never confirmed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpora.errors import WrongLicense
from corpora.licenses.files import FileRank, license_files
from corpora.licenses.reading import Grant, ParsedFile, plain_id, read
from corpora.licenses.templates import templates
from corpora.model.text import some
from corpora.model.trees import Tree

_RIDER = "Commons-Clause"


class LicenseOffer(NamedTuple):
    """A licence that the tree grants, and the file that grants it."""

    grant: Grant
    path: str
    rank: FileRank

    def is_for(self, stated: str) -> bool:
        return self.grant.license.lower() in _ids(stated)


def _ids(stated: str) -> set[str]:
    """Split an SPDX expression into licence ids. Exceptions only permit more, so they go."""
    plain = re.sub(rf" with (?!{_RIDER.lower()})\S+|[()]", "", stated.lower())
    return {plain_id(name) for name in re.split(" or | and ", plain)}


class Licensing(NamedTuple):
    """What the licence files of a tree say."""

    offers: tuple[LicenseOffer, ...]
    """In order of their file's rank."""
    unread: tuple[str, ...]
    """The best-ranked files, if they hold no known licence."""
    choice: bool

    def doubt(self, stated: str) -> str | None:
        """Explain why the tree does not confirm a licence, or return None if it does."""
        support = [offer for offer in self.offers if offer.is_for(stated)]
        plain = next((offer for offer in support if not offer.grant.doubt), None)
        if plain and (rival := self._conflicting(plain)):
            return (
                f"{plain.path} is {plain.grant.license}, but {rival.path} is "
                f"{rival.grant.license}, and nothing says that there is a choice"
            )
        if self.unread and (plain or not support):
            return f"the licence in {some(self.unread)} is not one that corpora recognises"
        if plain:
            return None
        if not self.offers:
            return "there is no licence file"
        grant, path, _ = (support or self.offers)[0]
        but = f", but {grant.doubt}" if grant.doubt else ""
        return f"{path} reads like {grant.license}{but}"

    def contradiction(self, stated: str) -> list[LicenseOffer]:
        """List the licences that the tree certainly has instead of the stated one."""
        if self.unread or any(offer.is_for(stated) for offer in self.offers):
            return []
        own = [offer for offer in self.offers if offer.grant.own]
        if _ids(stated) <= {each.license.lower() for each in templates()}:
            return own
        # A licence that is unknown here may be the very variant of a known one that was found.
        variant = any(o.grant.doubt or stated.startswith(f"{o.grant.license}-") for o in own)
        return [] if variant else own

    def _conflicting(self, offer: LicenseOffer) -> LicenseOffer | None:
        """Find a licence in another file that may be the project's real one."""
        for other in () if self.choice else self.offers:
            grant = other.grant
            same = other.path == offer.path or grant.license == offer.grant.license
            if same or other.rank == FileRank.NAMED or other.rank > offer.rank:
                continue
            stricter = grant.family == "conditional" and offer.grant.family != "conditional"
            above = other.rank < offer.rank == FileRank.LISTED
            if stricter or (above and grant.own and grant.family != "content"):
                return other
        return None


def _offers(parsed_files: Sequence[tuple[str, FileRank, ParsedFile]]) -> Iterator[LicenseOffer]:
    """Yield every file's grants, applying a Commons Clause or a ban from any other file."""
    rider = next((path for path, _, parsed in parsed_files if parsed.rider), None)
    bans = (
        f"{path} {parsed.ban}"
        for path, rank, parsed in parsed_files
        if parsed.ban and rank == FileRank.MAIN
    )
    ban = next(bans, None)
    # The LGPL is a set of permissions on top of the GPL, whose text comes with it.
    lesser = any(g.license == "LGPL-3.0" for *_, parsed in parsed_files for g in parsed.grants)
    for path, rank, parsed in parsed_files:
        for grant in parsed.grants:
            if rider:
                name = f"{grant.license} WITH {_RIDER}"
                yield LicenseOffer(Grant(name, "conditional"), rider, FileRank.MAIN)
            elif not (lesser and grant.license == "GPL-3.0" and path.lower().startswith("copying")):
                yield LicenseOffer(grant._replace(doubt=grant.doubt or ban), path, rank)
    if rider and not any(parsed.grants for *_, parsed in parsed_files):
        yield LicenseOffer(Grant(_RIDER, "conditional"), rider, FileRank.MAIN)


def _only_rider(parsed: ParsedFile) -> bool:
    return parsed.rider and not any(grant.own for grant in parsed.grants)


def examine(tree: Tree) -> Licensing:
    """Read a tree's licence files. An OTHER file counts only as a rider, or if all are."""
    files = license_files(tree)
    if any(file.rank != FileRank.OTHER for file in files):
        files = [f for f in files if f.rank != FileRank.OTHER or _only_rider(read(f.text))]
    parsed_files = [(file.path, file.rank, read(file.text)) for file in files]
    offers = tuple(_offers(parsed_files))
    choice = any(parsed.choice for *_, parsed in parsed_files)
    leading = [file for file in files if file.rank == files[0].rank]
    # A file that only announces a choice, or points to other files, defers to those.
    settled = any(
        choice or offer.rank == file.rank or offer.path.partition("/")[0] in file.text
        for offer in offers
        for file in leading
        if offer.grant.own
    )
    return Licensing(offers, () if settled else tuple(file.path for file in leading), choice)


def described(offers: Sequence[LicenseOffer]) -> str:
    """Format offers for a message, as in `GPL-3.0 (COPYING)`."""
    return some([f"{offer.grant.license} ({offer.path})" for offer in offers])


def confirm(tree: Tree, stated: str) -> tuple[str, ...]:
    """Check the manifest's licence. Returns a warning where the tree leaves it open.

    Raises WrongLicense where the tree has another.
    """
    licensing = examine(tree)
    if others := licensing.contradiction(stated):
        raise WrongLicense(
            f"the manifest says {stated}, but the licence at this commit is {described(others)}. "
            "Correct the entry, or remove it."
        )
    doubt = licensing.doubt(stated)
    return (f"{stated} is not confirmed: {doubt}.",) if doubt else ()
