"""Chooses which of the packages that a project declares its tests need, and installs them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from evaluator.projects.declarations import Declarations, Files
from evaluator.sandbox.full import packages
from evaluator.sandbox.full.installer import CannotInstall
from evaluator.sandbox.full.workspace import Workspace

_IS_FOR_TESTS = re.compile(r"(?<![a-z])test(?:s|ing)?(?![a-z])", re.IGNORECASE)
_IS_MAIN_FILE = re.compile(r"requirements(?:/(?:base|common|main))?\.txt")
# The sandbox has its own pytest. These plug-ins only change how tests are started or reported.
_NEVER_INSTALLED = re.compile(
    r"pytest|pluggy|iniconfig|pytest-(?:cov|xdist|random.*|timeout|sugar|mypy|ruff|black|flake8"
    r"|flakes|pylint|isort|pep8|pycodestyle|pydocstyle|checkdocs|enabler|runner|html|watch.*"
    r"|icdiff|clarity|pretty|instafail|github-actions.*|memray|leaks|perf)"
)
_TOOLS = re.compile(
    r"coverage|coveralls|codecov|(?:tox|nox|flake8|sphinx|types|mkdocs)(?:-.*)?|mypy|pyright|ruff"
    r"|black|isort|pylint|pre-commit|twine|build|wheel|pip|.*-stubs"
)
_IMPORTED = re.compile(rb"""(?m)^[ \t>]*(?:import|from) (\w+)|importorskip\(\s*["'](\w+)""")
_UNLIKE_THEIR_MODULES = {
    "beautifulsoup4": "bs4",
    "pillow": "pil",
    "scikit-learn": "sklearn",
    "scikit-image": "skimage",
    "opencv-python": "cv2",
    "attrs": "attr",
    "protobuf": "google",
}


@dataclass
class Packages:
    # By name. A package may be asked for several times, with other versions or extras.
    wanted: dict[str, list[Requirement]] = field(default_factory=dict)
    # By name, why a package that the project declares is not installed.
    left_out: dict[str, str] = field(default_factory=dict)
    # The packages that are installed in another version than the project asks for.
    unpinned: list[str] = field(default_factory=list)

    @property
    def requirements(self) -> tuple[str, ...]:
        return packages.checked(str(one) for same in self.wanted.values() for one in same)

    def add(self, requirement: Requirement) -> None:
        name = canonicalize_name(requirement.name)
        if requirement.url:
            self.left_out[name] = (
                f"it comes from an address. If the package index has it too, add --package {name}"
            )
        elif not _NEVER_INSTALLED.fullmatch(name):
            # A plug-in's old version may not fit the sandbox's pytest.
            is_plugin = name.startswith("pytest-")
            self.wanted.setdefault(name, []).append(
                _any_version(requirement) if is_plugin else requirement
            )

    def unpin(self, name: str) -> bool:
        """Take any version of it. Return False if that was so already."""
        if not any(requirement.specifier for requirement in self.wanted[name]):
            return False
        self.wanted[name] = list(map(_any_version, self.wanted[name]))
        self.unpinned.append(name)
        return True


def needed_by_tests(declared: Declarations, files: Files) -> Packages:
    """Take what it needs to run, its groups for tests, and from any other group what it imports."""
    modules = (content for path, content in files.items() if path.endswith(".py"))
    found = (b"".join(names) for content in modules for names in _IMPORTED.findall(content))
    imported = {name.decode().replace("_", "").casefold() for name in found}
    chosen = Packages()
    for requirement in _expanded(declared.requirements, declared):
        chosen.add(requirement)
    # An application has no dependencies but those of its requirements.txt.
    is_application = not declared.requirements and declared.version == "0"
    others: list[Requirement] = []
    for group, lines in declared.groups.items():
        is_whole = _IS_FOR_TESTS.search(group) or (
            is_application and _IS_MAIN_FILE.fullmatch(group)
        )
        for requirement in _expanded(lines, declared):
            if is_whole and not _TOOLS.fullmatch(canonicalize_name(requirement.name)):
                chosen.add(requirement)
            else:
                others.append(requirement)
    for requirement in others:
        name = canonicalize_name(requirement.name)
        is_plugin = name.startswith("pytest-") or (
            name.startswith("django-") and "django" in imported
        )
        is_used = (is_plugin and not _TOOLS.fullmatch(name)) or imported & likely_modules(name)
        if is_used and name not in chosen.wanted:
            chosen.add(requirement)
    return chosen


def likely_modules(package: str) -> set[str]:
    """Return the names that it may be imported by, in small letters with no underscores."""
    name = _UNLIKE_THEIR_MODULES.get(package, package)
    plain = re.sub(r"-(?:python|py|binary|headless|cffi)$|\d+$", "", name)
    names = {name, name.removesuffix("-binary"), plain, re.sub(r"^(?:python|django|py)", "", plain)}
    return {name.replace("-", "") for name in names}


def parsed(lines: Iterable[str]) -> Iterator[Requirement]:
    """Yield those that are requirements, and that hold on this machine."""
    for line in lines:
        try:
            requirement = Requirement(str(line))
        except InvalidRequirement:
            continue
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            requirement.marker = None
            yield requirement


def _expanded(lines: list[str], declared: Declarations) -> Iterator[Requirement]:
    """Follow the project's own extras and groups, such as `shop[cli]`."""
    own_name = canonicalize_name(re.sub(r"[^A-Za-z\d]+", "-", declared.name).strip("-") or "own")
    groups = {canonicalize_name(name): group for name, group in declared.groups.items()}
    waiting = list(lines)
    while waiting:
        for requirement in parsed([re.sub(r"^\.(?=\[)", own_name, str(waiting.pop(0)))]):
            if canonicalize_name(requirement.name) != own_name:
                yield requirement
                continue
            for extra in sorted(requirement.extras):
                waiting += groups.pop(canonicalize_name(extra), [])


def _any_version(requirement: Requirement) -> Requirement:
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return Requirement(requirement.name + extras)


def install(chosen: Packages, insisted: Iterable[str], say: Callable[[str], object]) -> None:
    """Install them. One that cannot be had is taken in another version, or else left out.

    `insisted` has the requirements that the user gave. Those are had as they are, or not at all.
    """
    own = {canonicalize_name(requirement.name): requirement for requirement in parsed(insisted)}
    chosen.wanted |= {name: [requirement] for name, requirement in own.items()}
    chosen.left_out = {name: why for name, why in chosen.left_out.items() if name not in own}
    if not Workspace(chosen.requirements).is_installed:
        say(f"Installing {', '.join(chosen.wanted)}. This happens once.")
    while error := _failure_to_install(chosen.requirements):
        names = [name for name in chosen.wanted if name not in own]
        blamed = {canonicalize_name(found.name) for found in parsed([error.without_wheel])}
        if not blamed.isdisjoint(own):
            raise error
        # pip may blame what one of them needs, or none at all.
        suspects = [name for name in names if name in blamed] or [
            name
            for name in names
            if _failure_to_install(tuple(map(str, chosen.wanted[name])), only_try=True)
        ]
        for name in suspects:
            if not chosen.unpin(name):
                del chosen.wanted[name]
                chosen.left_out[name] = (
                    "it, or something that it needs, has no wheel for this Python"
                )
        if not suspects:  # Each can be had alone, so their versions conflict.
            loosened = [name for name in names if chosen.unpin(name)]
            if not loosened:
                raise error


def _failure_to_install(
    requirements: tuple[str, ...], *, only_try: bool = False
) -> CannotInstall | None:
    try:
        (packages.pinned if only_try else packages.install)(requirements)
    except CannotInstall as error:
        return error
    return None
