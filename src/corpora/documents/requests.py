"""The repositories given to `add`: as arguments, in a file, or as a starter set."""

import os
import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import PurePath
from urllib.parse import unquote

from corpora.documents.pins import repo_problem
from corpora.documents.text.decoding import Text
from corpora.documents.text.json_text import parse_json
from corpora.documents.urls import Url, parse_url, quoted
from corpora.errors import InvalidDocument, InvalidRepo, Problem, UsageError
from corpora.model.pinning import Request
from corpora.model.text import did_you_mean

_LIST_SUFFIXES = ("", ".txt", ".list", ".lst")
_FORMAT_BY_SUFFIX = {
    ".csv": "CSV",
    ".html": "HTML",
    ".jsonl": "JSON Lines",
    ".md": "Markdown",
    ".py": "Python",
    ".toml": "TOML",
    ".tsv": "TSV",
    ".xml": "XML",
    ".yaml": "YAML",
    ".yml": "YAML",
}
_FORMAT_BY_FIRST_LINE = {
    r"\{.*\}$": "JSON Lines",
    r"<": "XML or HTML",
    r"(?:import|from|def|class) |\"\"\"": "Python",
    r"\[+[\w.\"/-]+\]+$|[\w.-]+ *= ": "TOML",
    r"---|- |[\w-]+:(?: |$)": "YAML",
    r"[*|] ": "Markdown",
    r"[^,;]*[,;]\S": "CSV",
    r"[^\t]*\t": "TSV",
}


def list_items(listing: Text) -> list[tuple[str, int]]:
    """Return each item of a list with its line. Raises InvalidDocument for other JSON."""
    if conflicts := listing.leftovers():
        raise InvalidDocument(conflicts)
    lines = [
        (text, number)
        for number, line in enumerate(re.split(r"\r\n|\r|\n", listing.content), 1)
        if (text := re.split(r"(?:^|\s)#", line.replace("\ufeff", ""), maxsplit=1)[0].strip())
    ]
    # A TOML table also starts with a bracket, and each of JSON Lines with a brace.
    opens_json = re.match(r'\s*(?:(?:\[\s*)+[]"{\d]|\{)', listing.content)
    if not opens_json or (len(lines) > 1 and re.fullmatch(r"\{.*\}", lines[0][0])):
        return lines
    source = parse_json(listing)
    if not isinstance(source.data, list):
        raise not_a_list(listing.file, "a JSON object")
    for index, item in enumerate(source.data):
        if not isinstance(item, str):
            what = "objects" if isinstance(item, dict) else "values other than strings"
            raise not_a_list(listing.file, f"a JSON array with {what}", source.line(index))
    return [(item.strip(), source.line(index)) for index, item in enumerate(source.data)]


def format_of(file: str, first_line: str = "") -> str | None:
    """Name a file's format by its suffix or its first line. None if it may be a plain list."""
    suffix = PurePath(file).suffix.lower()
    by_line = (name for start, name in _FORMAT_BY_FIRST_LINE.items() if re.match(start, first_line))
    if suffix in _LIST_SUFFIXES or suffix == ".json":
        return next(by_line, None)
    return _FORMAT_BY_SUFFIX.get(suffix, f"a {suffix} file")


def not_a_list(file: str, what: str, line: int | None = None) -> InvalidDocument:
    message = (
        f"this is {what}, not a list of repositories. "
        "--from reads one owner/name or URL a line, or a JSON array of them."
    )
    return InvalidDocument([Problem(message, file, line)])


# GitLab puts "/-/" between a project, however deep in groups, and its pages.
_GITLAB_PATH = re.compile(r"(?P<repo>[^@]+?)/-/(?P<page>.*)")
_GITHUB_PATH = re.compile(r"(?P<repo>/?[^/]+/[^/@]+)/(?P<page>.*)")
# The pages of a repository that stand for a commit. A path may follow the ref in `within`.
_PAGE = re.compile(
    r"(?:commit|pull/\d+/commits)/(?P<commit>[^/]+)|(?:releases/tag|tags)/(?P<tag>.+)"
    r"|pull/(?P<pull>\d+).*|archive/(?P<archive>.+)\.(?:zip|tar\.gz)"
    r"|(?:tree|blob|commits)/(?P<within>.+)"
)
# Such as one with an IPv6 host, or for one of git's remote helpers.
_OTHER_URL = re.compile(r"(?P<address>[\w+:.-]+://[^/]*[^@]*)(?:@(?P<ref>.+))?")
_LOCAL = ("/", "./", "../", "~/", "file:")
_INVALID_REF = re.compile(r"[\s\x00-\x1f\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/]|[/.]$")
_MAX_LENGTH = 2000
_MAX_REF_PARTS = 6
_MAX_PROBLEMS = 20
USE_AS = "To pin any git URL, give it a name of your choice with --as OWNER/NAME."


def ref_problem(ref: str) -> str | None:
    """Say why `ref` is not a valid git ref, or return None."""
    if ref and not _INVALID_REF.search(ref):
        return None
    return f"{quoted(ref)} is not a ref. Write a tag, a branch or a commit's 40 characters."


def _page_refs(page: re.Match[str]) -> list[str]:
    """List the refs that a page of a repository may stand for, the likeliest first."""
    if page["tag"]:
        return [f"refs/tags/{page['tag']}"]
    if page["pull"]:
        return [f"refs/pull/{page['pull']}/head"]
    if not page["within"]:
        return [page["commit"] or page["archive"]]
    # A branch's name may hold slashes, so only the remote can say where the path begins.
    parts = page["within"].split("/")[:_MAX_REF_PARTS]
    if re.fullmatch("[0-9a-f]{40}", parts[0]):
        return parts[:1]
    refs = ["/".join(parts[:count]) for count in range(len(parts), 0, -1)]
    return [ref for ref in refs if not ref_problem(ref)] or parts[:1]


def _from_url(text: str, url: Url) -> Request:
    """Split a URL into the repository's address and the ref or the page after it."""
    host = url.host.removeprefix("www.")
    if "://" in url.start and url.start.endswith(":") and "@" in url.path:
        raise ValueError(f'{quoted(text)} has a "/" in its password. Write it as %2F.')
    path, at, ref = url.path.partition("@")
    refs, within = [ref] if at else [], ""
    if split := _GITLAB_PATH.fullmatch(url.path) or _GITHUB_PATH.fullmatch(url.path):
        rest = unquote(split["page"]).strip("/")
        if page := _PAGE.fullmatch(rest):
            path, refs, within = split["repo"], _page_refs(page), page["within"] or ""
        elif rest and (host == "github.com" or split.re is _GITLAB_PATH):
            raise ValueError(
                f'{quoted(text)} names no commit. Write "{split["repo"]}" or "{split["repo"]}@REF".'
                if host == "github.com"
                else f"{quoted(text)} names no commit. End it at the repository, or add @REF there."
            )
    repo = path.strip("/").removesuffix(".git")
    return Request(repo, tuple(refs), host, address=url.start + path.rstrip("/"), within=within)


def _from_path(text: str) -> Request:
    """Split a folder from its ref. Both may hold an "@", so the first folder that exists wins."""
    for at in re.finditer("@|$", text):
        address = text[: at.start()]
        if os.path.exists(os.path.expanduser(address.removeprefix("file://"))):
            return Request("", (text[at.end() :],) if at[0] else (), address=address)
    return Request("", address=text)


def _parse(text: str, *, any_url: bool = False) -> Request:
    """Parse one name or URL. Raises ValueError with the value and the fix.

    With `any_url`, an address need not end in `owner/name`.
    """
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"{quoted(text)}... is too long for owner/name or a URL.")
    if any_url and text.startswith(_LOCAL):
        request = _from_path(text)
    elif url := parse_url(text):
        request = _from_url(text, url)
    elif any_url and (other := _OTHER_URL.fullmatch(text)):
        request = Request("", (other["ref"],) if other["ref"] else (), address=other["address"])
    elif "://" in text or text.startswith("/"):
        raise ValueError(f"{quoted(text)} is not the URL of a repository on a host. {USE_AS}")
    else:
        repo, at, ref = text.partition("@")
        request = Request(repo.removesuffix("/").removesuffix(".git"), (ref,) if at else ())
    if not (any_url and request.address):
        if request.address and request.repo.count("/") != 1:
            raise ValueError(
                f"{quoted(text)} is not the URL of a repository called owner/name. {USE_AS}"
            )
        if message := repo_problem(request.repo):
            raise ValueError(message)
    if message := next(filter(None, map(ref_problem, request.refs)), None):
        raise ValueError(f"{request.repo}: {message}" if request.repo else message)
    return request


def _target(request: Request) -> tuple[tuple[str, ...], str]:
    return request.refs, request.folder(request.refs[-1]) if request.refs else ""


def parse_source(text: str) -> Request:
    """Parse the argument of `add --as`, which may be any git URL or a folder."""
    try:
        return _parse(text.strip(), any_url=True)
    except ValueError as error:
        raise InvalidRepo([Problem(str(error))]) from None


def parse_requests(arguments: Iterable[str], listing: Text | None = None) -> list[Request]:
    """Parse the arguments and a file's items, without repeats. Raises all problems together."""
    items = list_items(listing) if listing else []
    given: list[tuple[str, str, int | None]] = [(each.strip(), "", None) for each in arguments]
    given += [(text, listing.file, line) for text, line in items if listing]
    requests: dict[str, Request] = {}
    problems, malformed = [], 0
    for text, file, line in given:
        try:
            request = _parse(text)._replace(file=file, line=line)
        except ValueError as error:
            hint = " Give one repository a line." if file and len(text.split()) > 1 else ""
            problems.append(Problem(f"{error}{hint}", file, line))
            malformed += bool(file)
            continue
        first = requests.setdefault(request.repo.lower(), request)
        if _target(first) != _target(request):
            message = (
                f"{request.repo} is named twice, with different refs or folders. "
                "Keep one of them, and add the other with --as OWNER/NAME."
            )
            problems.append(Problem(message, file, line))
    if listing and malformed > len(items) / 2:
        what = format_of(listing.file, items[0][0])
        if what or malformed > _MAX_PROBLEMS:
            raise not_a_list(listing.file, what or "text of another kind")
    if len(problems) > _MAX_PROBLEMS:
        more = Problem(f"and {len(problems) - _MAX_PROBLEMS} more problems.", problems[-1].file)
        problems[_MAX_PROBLEMS:] = [more]
    if problems:
        raise InvalidRepo(problems)
    return list(requests.values())


def starter_requests(language: str) -> list[Request]:
    """Return a request for each repository of a language's set, at its measured commit."""
    sets = tomllib.loads(files("corpora.documents").joinpath("starters.toml").read_text("utf-8"))
    entries = sets.get(language.strip().lower().replace("#", "sharp"))
    if entries is None:
        raise UsageError(
            f'--starter: there is no set for "{language}".{did_you_mean(language, list(sets))} '
            f"There are {', '.join(sets)}."
        )
    return [
        Request(repo, (entry.pop("sha"),), defaults={k: tuple(v) for k, v in entry.items()})
        for repo, entry in entries.items()
    ]
