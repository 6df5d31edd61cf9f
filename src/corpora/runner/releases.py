"""Which release of an installed tool runs, told in a way that holds on any machine and path.

A launcher script is the same for every release, so the packages that it starts count too. The
interpreter and unrelated packages do not, since they differ between machines that run one release.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from corpora.documents.settings.command_lines import steps
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.settings.sandbox import SandboxSettings
from corpora.runner import keys
from corpora.tool.installations import editable_folders, package_folders, programs_in
from corpora.tool.programs import find_program
from corpora.tool.sandbox import listed_paths

_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*t?|node|env|(?:ba|da|z)?sh|java|ruby|perl|php")
_MODULE = re.compile(r"(?:\bimport|\bfrom|(?<!\S)-m)\s+(\w+)")
_NODE_MODULE = re.compile(r"""(?:require\(|import\(?|from)\s*["']((?:@[\w.-]+/)?[\w-][\w.-]*)""")
_FOLDER = re.compile(r"(?<![\w.}])/[^\s'\"]*/")
_LONGEST_SCRIPT = 256 * 1024


def release_of(settings: MeasurerSettings, site: keys.BuildSite) -> str | None:
    """A digest of the tool that a measurer runs. None for a built-in one."""
    if not settings.command:
        return None
    project = site.project
    every = [*steps(settings.setup), *steps(settings.command)]
    known = [[keys.known_word(word, project) or os.devnull for word in step] for step in every]
    path = keys.search_path(settings, project)
    tool = find_program(settings.tool, settings, project)
    words = [word for step in known for word in step]
    programs = programs_in(known, project, path)
    scripts = [Path(word) for word in words if os.path.isabs(word) and os.path.isfile(word)]
    if isinstance(settings.sandbox, SandboxSettings):  # What the tool writes is no part of it.
        written = listed_paths(settings.sandbox.write, project)
        scripts = [each for each in scripts if not any(map(each.is_relative_to, written))]
    found, texts = set(), [" ".join(step) for step in known]
    own = [Path(tool)] if tool else []
    pending, seen = [*own, *scripts, *programs], set()
    while pending:
        program = pending.pop(0)
        real = program.resolve()
        # The system's own programs, such as cat in a shell's script, are not the tool.
        is_helper = program not in own and real.is_relative_to("/usr/bin")
        if real in seen or is_helper or _INTERPRETER.fullmatch(program.name):
            continue
        seen.add(real)
        if (text := _script(real)) is None:
            found.add(keys.file_digest(real))
            continue
        # An installer writes the path of the interpreter, or of the packages, into a launcher.
        body = re.sub(r"\A#!.*\n(?:'''exec' .*\n' '''\n)?", "", text)
        found.add(keys.key_of(_FOLDER.sub("", body)))
        texts.append(body)
        if re.match(r"#!.*sh\b", text):
            beside = re.sub(r'\$\{?basedir\}?|\$\(dirname "?\$0"?\)', str(real.parent), body)
            started = programs_in([["sh", "-c", beside]], project, path)
            programs += started
            pending += started
        found.update(_node_packages(real, body, site))

    modules = {name for text in texts for name in _MODULE.findall(text)}
    packages = package_folders(programs)
    named = settings.env.get("PYTHONPATH", "").split(os.pathsep)
    folders = [Path(each) for name in named if (each := keys.known_word(name, project))]
    folders += [*(each.parent for each in seen), *packages]
    for folder in editable_folders(packages):
        folders += [folder, folder / "src"]
    found.update(_python_packages(modules, packages, folders, site))
    return keys.key_of(sorted(filter(None, found)))


def _script(file: Path) -> str | None:
    with suppress(OSError, ValueError):
        if file.stat().st_size <= _LONGEST_SCRIPT:
            return file.read_text("utf-8")
    return None


def _python_packages(
    modules: set[str], packages: Sequence[Path], folders: Sequence[Path], site: keys.BuildSite
) -> Iterator[str]:
    """The content of these modules, and the versions of their packages and of their plugins."""
    for module in modules:
        places = (folder / name for folder in folders for name in (f"{module}.py", module))
        for place in places:
            if os.path.isdir(place) or (place.suffix and os.path.isfile(place)):
                yield _content(place, site)
                break
    for package in distributions(path=[*map(str, packages)]) if modules else ():
        record = package.read_text("RECORD") or ""
        provides = set(re.findall(r"^\w+(?=/|\.py,)", record, re.M))
        provides.update(entry.group.partition(".")[0] for entry in package.entry_points)
        if modules & provides:
            # The record has a hash of each file. Those of launchers and notes name this machine.
            lines = [line for line in record.splitlines() if "=" in line and line[0] != "."]
            own = [line for line in lines if not re.search(r"\.dist-info/|\.pth,|__editable", line)]
            yield keys.key_of(package.name, package.version, sorted(own))


def _node_packages(script: Path, text: str, site: keys.BuildSite) -> Iterator[str]:
    """The installed package that holds a script, those that it imports, and their plugins."""
    if not any(os.path.isdir(folder / "node_modules") for folder in script.parents):
        return
    names = set(_NODE_MODULE.findall(text))
    if holder := re.match(r".*/node_modules/((?:@[^/]+/)?[^/.][^/]*)/", str(script)):
        names.add(holder[1])
    for name in names:
        for modules in (folder / "node_modules" for folder in script.parents):
            if os.path.isdir(modules / name):
                plugins = [*modules.glob(f"{name}-plugin*"), *modules.glob(f"@*/{name}-plugin*")]
                yield from (_content(each, site) for each in (modules / name, *plugins))
                break


def _content(top: Path, site: keys.BuildSite) -> str:
    files = {}
    for name, digest in keys.digests_under(top, site.cache, ["node_modules"]):
        files[name] = digest
    with suppress(OSError, ValueError):
        # Some package managers note in this file where they installed it.
        package = json.loads((top / "package.json").read_bytes())
        files["package.json"] = keys.key_of({k: v for k, v in package.items() if k[:1] != "_"})
    return keys.key_of(files)
