"""The pass that drops whole files."""

from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath

from corpora.model.languages import language_of
from corpora.search.narrowing import remove_unneeded, shared
from corpora.search.reduce.hints import words
from corpora.search.reduce.search import Search

_FOLDER_FILES = {"__init__", "index", "mod", "lib", "package-info"}
"""Files that go by the name of their folder."""
_MOST_READ = 40
"""How many mentioned files are read to see what they mention in turn."""


def drop_files(search: Search) -> None:
    """Try the target's file alone, and then look for the needed files among the likely ones."""
    files = search.best.files
    kept = [search.target.path] if search.target else []
    others = [path for path in files if path not in kept]
    if not others or search.try_files(kept):
        return
    names = {path: _name(path) for path in others}

    @cache
    def mentions(path: str) -> set[bytes]:
        return words(files[path])

    def mentioned_by(paths: Sequence[str]) -> list[str]:
        known = {word for path in paths for word in mentions(path)}
        return [path for path in others if names[path] and names[path] <= known]

    def chances(needed: Sequence[str]) -> dict[str, float]:
        known = [*kept, *needed]
        folders = {_folder(path) for path in known}
        languages = {language_of(path) for path in known}
        code = {path for path in others if language_of(path) in languages}
        near = [path for path in others if _folder(path) in folders and path in code]
        above = [path for path in others if _configures(path, folders)]
        direct = [path for path in mentioned_by(known) if path in code]
        indirect = [path for path in mentioned_by(direct[:_MOST_READ]) if path in code]
        closest = [path for path in direct if _folder(path) in folders]
        chance = shared(others, 0.1 if known else 1.4)
        hinted = ((near, 0.1), (indirect, 0.1), (above, 0.15), (direct, 0.3), (closest, 0.3))
        # The first hint is worth more, since the target alone is known not to be enough.
        weight = 0.7 if needed else 1.5
        for paths, total in hinted:
            for path, extra in shared(paths, total * weight).items():
                chance[path] += extra
        return chance

    def try_without(paths: list[str]) -> bool:
        gone = set(paths)
        return search.try_files(path for path in files if path not in gone)

    remove_unneeded(others, chances, try_without)


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _name(path: str) -> set[bytes]:
    """The words by which other files would refer to it."""
    file = PurePosixPath(path)
    stem = file.name.partition(".")[0]
    name = file.parent.name if stem in _FOLDER_FILES else stem
    return words(name.encode(errors="surrogateescape"))


def _configures(path: str, folders: set[str]) -> bool:
    """Whether it could be a package marker or the settings for one of those folders."""
    folder = _folder(path)
    if not any(each.startswith(folder) for each in folders):
        return False
    return language_of(path) is None or path[len(folder) :].partition(".")[0] in _FOLDER_FILES
