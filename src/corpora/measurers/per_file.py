"""Run a built-in measurer's extraction on each source file, in parallel and with a cache.

A pack that is missing, damaged or cannot be written costs time, and never changes a result.

A result depends on a file's bytes and language alone, so it can be cached by blob id. It is the
same whether it was computed here, in a worker or in an earlier run.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from corpora.errors import CorporaError, ToolError, ToolTimeout
from corpora.model import limits
from corpora.model.languages import language_of
from corpora.model.measurements import Context
from corpora.model.text import counted, printable, some
from corpora.model.trees import Tree, TreeFile
from corpora.syntax.grammars import check_versions, versions
from corpora.syntax.parsing import Parsed, parse
from corpora.syntax.sources import Skip, read_source
from corpora.system.files import write_atomically
from corpora.system.locks import one_at_a_time

# Besides a measurer's own package, these decide what it finds in a file and how that is stored.
_SHARED_CODE = (
    "corpora.syntax",
    "corpora.model.limits",
    "corpora.model.text",
    __name__,
)


class Pack(NamedTuple):
    """A cache file: a checksum, then one line for each result with its key, a tab and its JSON.

    Results stay text here, so those that did not change are never encoded again. With no path, a
    pack keeps nothing.
    """

    path: Path | None

    @classmethod
    def of(cls, store: Path, package: str, corpus: str) -> "Pack":
        """The pack of a corpus. All commits share it, so a bump reuses the unchanged files."""
        name = hashlib.sha256(f"{code_version(package)} {corpus}".encode()).hexdigest()
        return cls(store / f"{name[:40]}.pack")

    def for_combined(self) -> "Pack":
        """The pack of the same corpus's combined results."""
        return Pack(self.path and self.path.with_suffix(".combined"))

    def read(self) -> dict[str, str]:
        if self.path:
            with suppress(OSError):
                checksum, _, body = self.path.read_bytes().partition(b"\n")
                if checksum == _checksum(self.path, body):
                    with suppress(OSError):
                        os.utime(self.path)  # `gc` trims by age.
                    return dict(line.split("\t", 1) for line in body.decode().split("\n") if line)
        return {}

    def write(self, used: Mapping[str, str], cached: Mapping[str, str]) -> None:
        """Store this run's results, and up to as many of the newest results that it did not use."""
        if self.path:
            unused = ((key, result) for key, result in cached.items() if key not in used)
            body = "\n".join(map("\t".join, [*used.items(), *islice(unused, len(used))])).encode()
            with suppress(CorporaError):
                content = _checksum(self.path, body) + b"\n" + body
                write_atomically(self.path, content, durable=False)


def _checksum(path: Path, body: bytes) -> bytes:
    # The name is part of it, so that another version's pack cannot pass for this one.
    return hashlib.sha256(path.name.encode() + body).hexdigest().encode()


@cache
def code_version(package: str) -> str:
    """A digest of the grammars' versions and of the code and queries that use them."""
    digest = hashlib.sha256(json.dumps([package, versions()]).encode())
    for name in (package, *_SHARED_CODE):
        module = Path(str(import_module(name).__file__))
        paths = module.parent.rglob("*") if module.stem == "__init__" else [module]
        for path in sorted(paths):
            if path.suffix in (".json", ".py", ".scm"):
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


Extract = Callable[[Parsed], Any]
"""A module-level function from one parsed file to a JSON value."""
Combine = Callable[[Sequence["FileResult"]], list[Any]]
"""A function from all files' results to a new JSON value for each, in order. It must pickle."""

_Entry = tuple[str, Any]
"""One of `_MEASURED` and a value, or a `Skip` and None."""

_Listing = list[tuple[str, str]]
"""The path and language of each source."""

_BATCH_BYTES = 192 * 1024
_FILE_OVERHEAD_BYTES = 512
_MEASURED = _CLEAN, _ERRONEOUS = "clean", "erroneous"
_SKIPPED_BECAUSE = {
    Skip.BINARY: "binary",
    Skip.TOO_LARGE: f"larger than {limits.SOURCE_BYTES // limits.MIB} MiB",
    Skip.TOO_COMPLEX: "too complex to parse",
}


class FileResult(NamedTuple):
    path: str
    language: str
    value: Any
    """What `extract` returned, read back from JSON, so tuples have become lists."""


class Scan(NamedTuple):
    """The results of scanning a tree's source files. Each list is in the tree's order."""

    results: list[FileResult]
    skipped: dict[str, Skip]
    erroneous: list[str]
    """Files with syntax errors. They are in `results`, as far as they parse."""

    @property
    def files(self) -> dict[str, int]:
        """Measured files, by language."""
        return dict(sorted(Counter(result.language for result in self.results).items()))

    @property
    def status(self) -> dict[str, Any]:
        tally = Counter(self.skipped.values())
        return {
            "filesSkipped": {reason.value: tally[reason] for reason in Skip},
            "filesWithSyntaxErrors": len(self.erroneous),
        }

    @property
    def warnings(self) -> list[str]:
        groups = {
            f"skipped as {words}": [path for path, why in self.skipped.items() if why is reason]
            for reason, words in _SKIPPED_BECAUSE.items()
        }
        groups["only partly parsed"] = self.erroneous
        return [
            f"{counted(len(paths), 'file')} {what}: {printable(some(paths, 3))}"
            for what, paths in groups.items()
            if paths
        ]


class _Source(NamedTuple):
    file: TreeFile
    language: str
    key: str
    """Files with the same key have the same result."""


def scan(
    tree: Tree,
    context: Context,
    languages: Collection[str],
    extract: Extract,
    combine: Combine | None = None,
    given: str = "",
) -> Scan:
    """Apply `extract` to each regular file in one of `languages`, and then `combine` to them all.

    Cached results are dropped when any code, query or table in the package of `extract` changes.
    `given` is added to the cache key of `combine`, for whatever else it depends on.
    """
    # Threads that start together would each read the versions and the code, which is cached.
    with one_at_a_time:
        check_versions()
        code_version(package := extract.__module__.rpartition(".")[0])
    sources = [
        _Source(file, language, f"{language} {file.blob or '/' + file.path}")
        for file in tree.files
        if (language := language_of(file.path)) and language in languages and file.regular
    ]
    pack = Pack(None)
    if context.store and tree.pin and all(source.file.blob for source in sources):
        pack = Pack.of(context.store, package, tree.pin.repo)
    work = partial(_extract_batch, extract, str(tree.root))
    names = [(source.file.path, source.language) for source in sources]
    extracted = _extract_all(sources, pack, work, context)
    if not combine:
        return _to_scan(names, extracted)

    # The key is what the files gave, so a change that alters none of that is not combined again.
    digest = hashlib.sha256(f"{json.dumps([given, names])}{extracted}".encode()).hexdigest()
    combined_pack = pack.for_combined()
    cached = combined_pack.read()
    if digest in cached:
        return _to_scan(names, cached[digest])
    # In this process, combining would hold up the threads that verify other corpora.
    (combined,) = context.spread(partial(_combine_all, combine, names), [extracted])
    combined_pack.write({digest: combined}, cached)
    return _to_scan(names, combined)


def _extract_all(
    sources: list[_Source],
    pack: Pack,
    work: Callable[[list[_Source]], dict[str, str]],
    context: Context,
) -> str:
    """Extract the sources that are not cached, and return every source's entry as a JSON array."""
    cached = pack.read()
    wanted = {source.key: source for source in sources}
    entries = {key: cached[key] for key in wanted if key in cached}
    if batches := _batches([source for key, source in wanted.items() if key not in entries]):
        for answer in context.spread(work, batches):
            entries.update(answer)
        pack.write(entries, cached)
    return f"[{','.join(entries[source.key] for source in sources)}]"


def _combine_all(combine: Combine, names: _Listing, entries: str) -> str:
    found = _to_scan(names, entries)
    values = iter(combine(found.results))
    states = dict.fromkeys(found.erroneous, _ERRONEOUS)
    return _encode(
        [
            (found.skipped[path], None)
            if path in found.skipped
            else (states.get(path, _CLEAN), next(values))
            for path, _ in names
        ]
    )


def _encode(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _batches(sources: list[_Source]) -> list[list[_Source]]:
    """Split into batches of about equal work. Large files go first, so the workers end together."""
    batches: list[list[_Source]] = []
    room = 0
    for source in sorted(sources, key=lambda source: -source.file.size):
        if room <= 0:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(source)
        room -= source.file.size + _FILE_OVERHEAD_BYTES
    return batches


def _extract_batch(extract: Extract, root: str, batch: list[_Source]) -> dict[str, str]:
    return {source.key: _encode(_entry(extract, root, source)) for source in batch}


def _entry(extract: Extract, root: str, source: _Source) -> _Entry:
    path = source.file.path
    try:
        text = read_source(os.path.join(root, path))
        parsed = text if isinstance(text, Skip) else parse(text, source.language)
        if isinstance(parsed, Skip):
            return parsed, None
        return _ERRONEOUS if parsed.root.has_error else _CLEAN, extract(parsed)
    except TimeoutError as error:
        raise ToolTimeout(f"{printable(path)}: {error}. Add it to `exclude`.") from None
    except OSError as error:
        raise ToolError(f"cannot read {printable(path)}: {error.strerror}.") from None


def _to_scan(names: _Listing, entries: str) -> Scan:
    found = Scan([], {}, [])
    for (path, language), (state, value) in zip(names, msgspec.json.decode(entries), strict=True):
        if state in _MEASURED:
            found.results.append(FileResult(path, language, value))
        else:
            found.skipped[path] = Skip(state)
        if state == _ERRONEOUS:
            found.erroneous.append(path)
    return found
