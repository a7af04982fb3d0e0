"""What a project says of itself, wherever projects say it: its name, packages and commands."""

import configparser
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from posixpath import dirname, join, normpath
from typing import Any

from evaluator.errors import BadInput
from evaluator.files.decoding import decoded

Files = Mapping[str, bytes]
_REQUIREMENTS_FILE = re.compile(
    r"(?:tests?/|ci/)?(?:[^/]*requirements[^/]*\.txt|req(?:uirement)?s/[^/]*\.txt)"
)
_LEFT_TO_SETUP = {"dependencies", "optional-dependencies", "scripts", "entry-points"}
_PLAIN_VERSIONS = re.compile(r"(?:(?:[<>]=?|[=!~]=) *\d[\w.*]*(?: *, *|$))+")
# In the text of pyproject's tools: setuptools' `where` and `package-dir`, Poetry's, and Hatch's.
_SOURCE_FOLDER = re.compile(
    r"""'(?:where': \[|package-dir': \{'': |from': )'([\w/-]+)'|'packages': \['([\w/-]+)/\w+'"""
)
_UNNAMED_REPOSITORY = re.compile(
    r"git\+\w+://[^/]+/[^@#]*?(?P<last>[\w.-]+?)(?:\.git)?/?(?:@[^#]*)?(?:#egg=(?P<egg>[\w.-]+).*)?$"
)
_INCLUDES_FILE = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")


@dataclass
class Declarations:
    name: str
    version: str = "0"
    # What it needs in order to run. `name[extra]` and `.[extra]` stand for one of its own groups.
    requirements: list[str] = field(default_factory=list)
    # By the name of an extra, a group or a file.
    groups: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # As the file entry_points.txt has them.
    entry_points: str = ""
    source_folder: str = ""
    # The module that its build would write its version into.
    version_file: str = ""
    # What its setup.py needs. None if that and setup.cfg have nothing to add.
    setup_requirements: list[str] | None = None


def declarations_in(files: Files, folder_name: str) -> Declarations:
    found = Declarations(folder_name)
    try:
        _read_pyproject(tomllib.loads(_text(files, "pyproject.toml")), files, found)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"pyproject.toml cannot be read: {error}.") from None
    except (AttributeError, TypeError):
        raise BadInput("pyproject.toml cannot be read: a value is of the wrong kind.") from None
    if released := re.search(r"(?m)^Version: (\S+)", _text(files, "PKG-INFO")):
        found.version = released[1]
    for path in filter(_REQUIREMENTS_FILE.fullmatch, files):
        found.groups[path] += _requirements_in(files, _text(files, path), dirname(path), {path})
    _read_tox(files, found)
    return found


def add_setup_script(found: Declarations, report: Mapping[str, Any]) -> None:
    """Add what setup.py and setup.cfg declare, as the sandbox reported it."""
    found.name, found.version = report["name"] or found.name, report["version"] or found.version
    found.requirements += report["requirements"]
    for name, requirements in report["groups"].items():
        extra, _, marker = name.partition(":")
        own = found.groups[extra] if extra else found.requirements
        own += [f"{line}; {marker}" if marker else line for line in requirements]
    found.entry_points = report["entry_points"] or found.entry_points
    found.source_folder = report["source_folder"] or found.source_folder


def _text(files: Files, path: str) -> str:
    return decoded(files.get(path, b""), path)


def _read_pyproject(document: dict[str, Any], files: Files, found: Declarations) -> None:
    about, tools = document.get("project", {}), document.get("tool", {})
    poetry = tools.get("poetry", {})
    found.name = str(about.get("name") or poetry.get("name") or found.name)
    found.version = str(about.get("version") or poetry.get("version") or found.version)
    found.requirements += about.get("dependencies", [])
    for name, requirements in _groups_in(about, document, tools):
        found.groups[name] += [
            f".[{line.get('include-group')}]" if isinstance(line, dict) else line
            for line in requirements
        ]
    _read_poetry(poetry, found)
    entry_points = about.get("entry-points", {}) | poetry.get("plugins", {})
    entry_points["console_scripts"] = about.get("scripts", {}) | poetry.get("scripts", {})
    for group, targets in entry_points.items():
        lines = (f"{name} = {target}\n" for name, target in targets.items() if type(target) is str)
        found.entry_points += f"[{group}]\n{''.join(lines)}"
    writes = re.search(r"'(?:write_to|version[-_]file)': '([^']+\.py)'", str(tools))
    if folder := _SOURCE_FOLDER.search(str(tools)):
        found.source_folder = folder[1] or folder[2]
    found.version_file = writes[1] if writes else ""

    is_open = not (about or poetry) or _LEFT_TO_SETUP & set(about.get("dynamic", ()))
    uses_setuptools = "setup.py" in files or "[options" in _text(files, "setup.cfg")
    if is_open and (uses_setuptools or "setuptools" in tools):
        found.setup_requirements = document.get("build-system", {}).get("requires", [])


def _groups_in(
    about: dict[str, Any], document: dict[str, Any], tools: dict[str, Any]
) -> Iterator[tuple[str, list[Any]]]:
    yield from about.get("optional-dependencies", {}).items()
    yield from document.get("dependency-groups", {}).items()
    yield from tools.get("pdm", {}).get("dev-dependencies", {}).items()
    yield "dev", tools.get("uv", {}).get("dev-dependencies", [])
    for name, environment in tools.get("hatch", {}).get("envs", {}).items():
        yield name, environment.get("dependencies", []) + environment.get("extra-dependencies", [])
    yield "tox's tests", tools.get("tox", {}).get("env_run_base", {}).get("deps", [])


def _read_poetry(poetry: dict[str, Any], found: Declarations) -> None:
    tables = {
        name: group.get("dependencies", {}) for name, group in poetry.get("group", {}).items()
    }
    tables |= {
        "": poetry.get("dependencies", {}),
        "development": poetry.get("dev-dependencies", {}),
    }
    for group, table in tables.items():
        for name, wanted in table.items():
            details = wanted if isinstance(wanted, dict) else {"version": wanted}
            is_needed = not group and not details.get("optional")
            own = found.requirements if is_needed else found.groups[group or "extras"]
            if name != "python":
                own.append(_from_poetry(name, details))


def _from_poetry(name: str, details: dict[str, Any]) -> str:
    """Return one of Poetry's dependencies as a standard requirement."""
    if address := next((details[key] for key in ("git", "url", "path") if key in details), None):
        return f"{name} @ {address}"
    versions = details["version"] if isinstance(details.get("version"), str) else "*"
    if found := re.fullmatch(r"([\^~]) *(\d+(?:\.\d+)*)", versions):
        parts = found[2].split(".")
        fixed = parts[:1] if found[1] == "^" and parts[0] != "0" else parts[:2]
        versions = f">={found[2]},=={'.'.join(fixed)}.*"
    elif versions[:1].isdigit():
        versions = f"=={versions}"
    if not _PLAIN_VERSIONS.fullmatch(versions):  # Only Poetry could read it, so any will do.
        versions = ""
    python = re.fullmatch(r"([<>]=?) *([\d.]+)", str(details.get("python", "")))
    conditions = [f"python_version {python[1]} '{python[2]}'"] if python else []
    conditions += [f"sys_platform == '{details['platform']}'"] if "platform" in details else []
    conditions += [f"({details['markers']})"] if "markers" in details else []
    extras = f"[{','.join(details['extras'])}]" if details.get("extras") else ""
    return f"{name}{extras}{versions}; {' and '.join(conditions)}".removesuffix("; ")


def _requirements_in(files: Files, text: str, folder: str, seen: set[str]) -> Iterator[str]:
    """Yield the lines of a requirements file, and of those that it includes."""
    for written in re.sub(r"\\\r?\n", " ", text).splitlines():
        line = re.sub(r"(?:^|\s)#.*|\s--hash.*|^\s*(?:-e|--editable)\s+", "", written).strip()
        if included := _INCLUDES_FILE.match(line):
            path = normpath(join(folder, included[1]))
            if path not in seen:
                yield from _requirements_in(files, _text(files, path), dirname(path), seen | {path})
        elif repository := _UNNAMED_REPOSITORY.match(line):
            yield f"{repository['egg'] or repository['last']} @ {line}"
        elif line and not line.startswith("-"):
            yield line


def _read_tox(files: Files, found: Declarations) -> None:
    settings = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        settings.read_string(_text(files, "tox.ini"))
    except configparser.Error as error:
        raise BadInput(f"tox.ini cannot be read: {' '.join(str(error).split())}.") from None

    def setting(name: str) -> str:
        return (settings.get("testenv", name, fallback="") or "").replace("{toxinidir}/", "")

    lines = setting("deps").splitlines()
    for extra in re.split(r"[,\n]", f"{setting('extras')}\n{setting('dependency_groups')}"):
        lines += [f".[{extra.strip()}]"] if extra.strip() else []
    for line in lines:
        if for_some := re.match(r"[\w{},!.-]+: +([\w.-]+)(?![\w.-]*:)", line):
            found.groups["some of tox's environments"].append(for_some[1])
        elif "{" not in line and ": " not in line:
            found.groups["tox's tests"] += _requirements_in(files, line, "", set())
