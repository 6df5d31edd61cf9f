"""Which of the user's variables and settings a step gets, and which of them are secret."""

import json
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote, unquote

from corpora.system.processes import clean_environment
from corpora.tool.installations import home_folder, program_variables

_FIXED = {"LANG": "C.UTF-8", "TZ": "UTC", "USER": "corpora"}
_NETWORK = re.compile(
    r"(?i:(?:https?|all|no)_proxy)|SSL_CERT_(?:FILE|DIR)|(?:REQUESTS|CURL)_CA_BUNDLE"
    r"|NODE_EXTRA_CA_CERTS|GIT_SSL_CA(?:INFO|PATH)"
)
_PACKAGE_MANAGERS = re.compile(
    r"(?:UV|PIP)_(?:.*INDEX.*|FIND_LINKS|.*TIMEOUT|.*RETRIES|.*_HOST|.*CERTS?|PROXY|OFFLINE"
    r"|NATIVE_TLS|CONFIG_FILE|NO_CONFIG)"
    r"|(?i:npm_config_(?:.*registry|.*proxy|ca|cafile|strict_ssl|.*offline|userconfig|audit))"
    r"|(?:YARN|COREPACK)_(?:NPM_)?REGISTRY.*|CARGO_(?:HTTP|NET|REGISTRIES)_.*"
    r"|GO(?:PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE)|RUSTUP_(?:DIST_SERVER|AUTO_INSTALL)"
)
_SETTINGS_FILES = (
    *(".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/go/env"),
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".condarc", ".m2/settings.xml"),
)
_SECRET_NAME = re.compile(
    r"(?:TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|APIKEY)S?(?:_|$)|(?:^|_)(?:KEY|PASS|PAT|AUTH)(?:_|$)",
    re.I,
)
_SECRET_SETTING = re.compile(r"(?:token|password|_auth)[\"']?\s*[=:>]\s*[\"']?([^\s\"'<]+)", re.I)
_LOGIN = re.compile(r"://([^\s/:@]*)(?::([^\s@]*))?@")
# A shorter value, such as "true", is no secret, and masking it would garble the output.
_SHORTEST_SECRET = 6


def tool_variables(patterns: Sequence[str]) -> dict[str, str]:
    """The variables that every step gets. `patterns` name those that the user passes on."""
    return _FIXED | program_variables() | passed_variables(patterns)


def passed_variables(patterns: Sequence[str]) -> dict[str, str]:
    passed = {}
    for name, value in clean_environment().items() if patterns else ():
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            passed[name] = value
    return passed


def network_variables(*, installs: bool) -> dict[str, str]:
    """The settings for proxies and certificates, and if a step installs, for package indexes."""
    found = {}
    for name, value in os.environ.items():
        if _NETWORK.fullmatch(name) or (installs and _PACKAGE_MANAGERS.fullmatch(name)):
            found[name] = value
    return found


def settings_files() -> dict[str, Path]:
    """The user's files of settings for package managers, by their usual place in a home folder."""
    files = {}
    for name in _SETTINGS_FILES:
        path = home_folder() / name
        if name.startswith(".config/") and os.environ.get("XDG_CONFIG_HOME"):
            path = Path(os.environ["XDG_CONFIG_HOME"], name.removeprefix(".config/"))
        if os.path.isfile(path) and os.access(path, os.R_OK):
            files[name] = path
    return files


def cargo_settings_file() -> Path:
    return Path(os.environ.get("CARGO_HOME") or home_folder() / ".cargo", "config.toml")


def cargo_sources() -> str:
    """The part of Cargo's settings that says where crates come from. It holds no token."""
    import tomlkit

    with suppress(OSError, ValueError):
        settings = tomllib.loads(cargo_settings_file().read_text("utf-8"))
        for registry in settings.get("registries", {}).values():
            registry.pop("token", None)
        wanted = settings.keys() & {"source", "registries", "http", "net"}
        return tomlkit.dumps({table: settings[table] for table in sorted(wanted)})
    return ""


def secrets_in(variables: Mapping[str, str], settings: Sequence[str] = ()) -> set[str]:
    """The secrets among variables and in the texts of settings, as a tool might spell them."""
    found = [value for name, value in variables.items() if _SECRET_NAME.search(name)]
    for text in settings:
        found += _SECRET_SETTING.findall(text)
    for text in (*variables.values(), *settings):
        found += [password or user for user, password in _LOGIN.findall(text)]
    spellings: set[str] = set()
    for secret in found:
        spellings.update(secret.splitlines(), [secret, unquote(secret), json.dumps(secret)[1:-1]])
        spellings.add(quote(os.fsencode(secret), safe=""))
    return {each for each in spellings if len(each) >= _SHORTEST_SECRET}
