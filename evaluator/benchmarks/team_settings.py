"""What a team's problem file says of all its problems, in a line of its own."""

import re
from dataclasses import dataclass, field
from typing import Any, Self

from evaluator.benchmarks.stored_files import StoredFiles, check_path, checked_files, is_plain_text
from evaluator.errors import BadInput
from evaluator.sandbox.full import packages
from evaluator.sandbox.jobs import Limits

KEY = "benchmark"
_USUAL_SECONDS, _USUAL_SECONDS_FOR_PYTEST, _USUAL_MEMORY_MB = 3, 10, 4096
_LEAST_MEMORY_MB, _MOST_PROJECTS, _LONGEST_ENVIRONMENT = 256, 12, 10_000
# Version 1.1.0 chose a project's tests with these options, so its files are judged with them.
_OPTIONS_OF_1_1 = ["-o", "addopts=", "-p", "no:doctest"]


@dataclass(frozen=True)
class StoredProject:
    """A project that problems were taken from, and how its tests are run."""

    files: StoredFiles = field(default_factory=dict)
    # Beside those of the whole benchmark.
    packages: tuple[str, ...] = ()
    import_folders: tuple[str, ...] = (".",)
    environment: dict[str, str] = field(default_factory=dict)
    # Beside those of its own settings.
    pytest_options: tuple[str, ...] = ()

    @classmethod
    def from_record(cls, record: object) -> Self:
        known = _checked_object(record, "A project", list(vars(cls())))
        folders = _texts(known, "import_folders") or (".",)
        for folder in set(folders) - {"."}:
            check_path(folder)
        return cls(
            checked_files(known.get("files", {}), "files"),
            packages.checked(_list(known, "packages")),
            folders,
            _checked_environment(known.get("environment", {})),
            _texts(known, "pytest_options"),
        )


@dataclass(frozen=True)
class TeamSettings:
    packages: tuple[str, ...] = ()
    cpu_seconds: float | None = None
    memory_mb: int | None = None
    # By the name that their problems' rows give as "project".
    projects: dict[str, StoredProject] = field(default_factory=dict)

    @property
    def package_sets(self) -> list[tuple[str, ...]]:
        """What is installed together: each project's packages, or else the benchmark's."""
        own = [(*self.packages, *project.packages) for project in self.projects.values()]
        return own or [self.packages]

    @property
    def all_packages(self) -> list[str]:
        return sorted(set().union(*self.package_sets), key=str.casefold)

    def limits(self, *, uses_pytest: bool) -> Limits:
        seconds = self.cpu_seconds or (_USUAL_SECONDS_FOR_PYTEST if uses_pytest else _USUAL_SECONDS)
        return Limits(seconds, max(15, 5 * seconds), (self.memory_mb or _USUAL_MEMORY_MB) * 2**20)

    def as_record(self) -> dict[str, Any]:
        """Return the settings that differ from the usual ones, for JSON."""
        record = _unusual_fields(self)
        if self.projects:
            record["projects"] = {
                name: _unusual_fields(project) for name, project in self.projects.items()
            }
        return record

    @classmethod
    def from_record(cls, record: object) -> Self:
        """Check a file's settings and return them. Raises BadInput."""
        known = _checked_object(_with_named_projects(record), f'"{KEY}"', list(vars(cls())))
        for name, least in (("cpu_seconds", 0.1), ("memory_mb", _LEAST_MEMORY_MB)):
            value = known.get(name)
            is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
            if value is not None and not (is_number and least <= value < 10**6):
                raise BadInput(f'"{name}" must be a number, of {least} or more.')
        projects = known.get("projects", {})
        if not isinstance(projects, dict) or not all(map(str.isprintable, projects)):
            raise BadInput('"projects" must be an object from names to projects.')
        if len(projects) > _MOST_PROJECTS:
            raise BadInput(f"A benchmark may have {_MOST_PROJECTS} projects at most.")
        return cls(
            packages.checked(_list(known, "packages")),
            known.get("cpu_seconds"),
            known.get("memory_mb") and int(known["memory_mb"]),
            # In one order, since PostgreSQL does not keep an object's.
            {name: StoredProject.from_record(projects[name]) for name in sorted(projects)},
        )


def _with_named_projects(record: object) -> object:
    """Turn the one project of a file from version 1.1.0 into a project with a blank name."""
    if not isinstance(record, dict) or "projects" in record:
        return record
    rest = dict(record)
    project = {
        "files": rest.pop("project", {}),
        "import_folders": rest.pop("import_folders", []),
        "pytest_options": _OPTIONS_OF_1_1,
    }
    return rest | {"projects": {"": project}} if project["files"] != {} else rest


def _unusual_fields(settings: TeamSettings | StoredProject) -> dict[str, Any]:
    usual = vars(type(settings)())
    own = {name: value for name, value in vars(settings).items() if value != usual[name]}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in own.items()}


def _checked_object(record: object, subject: str, names: list[str]) -> dict[str, Any]:
    if not isinstance(record, dict) or record.keys() - set(names):
        raise BadInput(f"{subject} must be an object, with any of {', '.join(names)}.")
    return record


def _list(record: dict[str, Any], name: str) -> list[Any]:
    if not isinstance(values := record.get(name, []), list):
        raise BadInput(f'"{name}" must be a list.')
    return values


def _texts(record: dict[str, Any], name: str) -> tuple[str, ...]:
    if not all(isinstance(text, str) and text.isprintable() for text in _list(record, name)):
        raise BadInput(f'"{name}" must be a list of texts.')
    return tuple(_list(record, name))


def _checked_environment(variables: object) -> dict[str, str]:
    if not isinstance(variables, dict) or len(ascii(variables)) > _LONGEST_ENVIRONMENT:
        raise BadInput(
            f'"environment" must be an object of {_LONGEST_ENVIRONMENT:,} characters at most.'
        )
    for name, value in variables.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z\d_]*", name):
            raise BadInput(f"{name!r:.60} is not the name of an environment variable.")
        if not is_plain_text(value):
            raise BadInput(f"The environment variable {name:.60} must hold plain text.")
    return variables
