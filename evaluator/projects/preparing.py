"""Makes a project ready to test: its packages, its variables and pytest's options."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from posixpath import normpath

from packaging.requirements import Requirement

from evaluator.benchmarks import stored_files
from evaluator.benchmarks.pytest_suites import PytestSetup
from evaluator.benchmarks.team_settings import StoredProject
from evaluator.projects import requirements
from evaluator.projects.declarations import Declarations, Files, add_setup_script, declarations_in
from evaluator.projects.folder import Folder
from evaluator.projects.functions import module_of
from evaluator.projects.requirements import Packages
from evaluator.projects.studies import Study
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.inside.full.paths import SETTINGS_FILES
from evaluator.sandbox.jobs import Limits
from evaluator.sandbox.pool import Pool

DJANGO_SETTINGS = "DJANGO_SETTINGS_MODULE"
_NAMES_DJANGO_SETTINGS = re.compile(
    rf"""{DJANGO_SETTINGS}["'\]]*\s*[,=:]\s*["']?([\w.]+)|--settings[= ]([\w.]+)""".encode()
)
_STARTS_TESTS = re.compile(
    r"(?:[^/]+/)?(?:run_?tests\.py|conftest\.py|manage\.py|tox\.ini|Makefile|noxfile\.py)"
)
_IS_DJANGO_SETTINGS = re.compile(r"(?:.*/)?(?:[^/]*settings[^/]*|settings/[^/]*)\.py")
_HAS_UNITTEST_CASES = re.compile(rb"(?m)^class \w+\([^)]*TestCase\b[\s\S]*^\s+def test")
_SETUP_SCRIPT = Limits(cpu_seconds=30, wall_seconds=120)
_VERSION_FILE = "__version__ = version = {0!r}\n__version_tuple__ = version_tuple = (0,)\n"


@dataclass(frozen=True)
class Project:
    name: str
    folder: Folder
    stored: StoredProject
    packages: Packages


def made_ready(
    folder: Folder,
    pool: Pool,
    say: Callable[[str], object],
    *,
    packages: tuple[str, ...],
    environment: Mapping[str, str],
) -> Project:
    """Install what its tests need. `packages` and `environment` are what the user adds."""
    declared = declarations_in(folder.files, folder.path.resolve().name)
    if declared.setup_requirements is not None:
        _ask_setup_script(folder, declared, pool, say, environment)
    name = re.sub(r"[^\w.-]+", "-", declared.name).strip("-.") or "project"
    import_folders = _import_folders(folder.files, declared)
    chosen = requirements.needed_by_tests(declared, folder.files)
    settings = b"\n".join(folder.files.get(path, b"") for path in SETTINGS_FILES)
    variables = dict(environment)
    if any(package.startswith("django") for package in chosen.wanted):
        variables = _django_variables(folder.files, import_folders) | variables
        if DJANGO_SETTINGS in variables or DJANGO_SETTINGS.encode() in settings:
            chosen.add(Requirement("pytest-django"))
    requirements.install(chosen, packages, say)
    files = _as_if_installed(name, declared) | folder.files
    record = {
        "files": {path: stored_files.stored(content) for path, content in files.items()},
        "packages": list(chosen.requirements),
        "import_folders": import_folders,
        "environment": variables,
        "pytest_options": [] if b"python_files" in settings else _unittest_options(folder.files),
    }
    return Project(name, folder, StoredProject.from_record(record), chosen)


def _ask_setup_script(
    folder: Folder,
    declared: Declarations,
    pool: Pool,
    say: Callable[[str], object],
    environment: Mapping[str, str],
) -> None:
    tools = Packages()
    for requirement in requirements.parsed(["setuptools", *(declared.setup_requirements or ())]):
        tools.add(requirement)
    requirements.install(tools, (), lambda _: None)
    workspace = Workspace(tools.requirements, folder.files, environment=environment)
    study = Study(PytestSetup(workspace, "", study={"kind": "setup script"}), _SETUP_SCRIPT)
    [outcome] = pool.run_all([study.job])
    if reports := study.reports_of("setup script"):
        add_setup_script(declared, reports[0])
    else:
        say(
            f"warning: the setup.py of {folder.path} fails in the sandbox, so the packages that it "
            f"names are not known. Name them with --package. {outcome.detail.get('message', '')}"
        )


def _import_folders(files: Files, declared: Declarations) -> list[str]:
    def holds_code(folder: str) -> bool:
        has_modules = any(path.startswith(f"{folder}/") and path.endswith(".py") for path in files)
        return has_modules and (folder == "src" or f"{folder}/__init__.py" not in files)

    named = dict.fromkeys([normpath(declared.source_folder or "src"), "src", "lib"])
    return [*filter(holds_code, named), "."]


def _django_variables(files: Files, import_folders: list[str]) -> dict[str, str]:
    """Return the variable that names Django's settings, unless pytest's own settings do."""
    ini_files = (files.get(name, b"") for name in SETTINGS_FILES)
    in_pytests = rb"(?ms)^\[(?:tool[.:])?pytest[^\n]*$(?:(?!^\[).)*" + DJANGO_SETTINGS.encode()
    conftests = (content for path, content in files.items() if path.endswith("conftest.py"))
    if any(re.search(in_pytests, text) for text in ini_files):
        return {}
    if any(b"settings.configure(" in content for content in conftests):
        return {}
    scripts = (files[path] for path in files if _STARTS_TESTS.fullmatch(path))
    named = [
        b"".join(name).decode() for text in scripts for name in _NAMES_DJANGO_SETTINGS.findall(text)
    ]
    modules = [
        module_of(path, import_folders)
        for path in filter(_IS_DJANGO_SETTINGS.fullmatch, files)
        if b"INSTALLED_APPS" in files[path] or (b"import *" in files[path] and "test" in path)
    ]
    # Those that are made for tests come first.
    best = min([*named, *modules], key=lambda module: "test" not in module, default=None)
    return {DJANGO_SETTINGS: best} if best else {}


def _unittest_options(files: Files) -> list[str]:
    """Return the option by which pytest finds the tests that only unittest would find by itself."""
    usual = re.compile(r"(?:.*/)?(?:test_[^/]*|[^/]*_test)\.py")
    others = [
        path
        for path, content in files.items()
        if re.fullmatch(r"\S*test\S*\.py", path) and not usual.fullmatch(path)
        if re.search(r"(?:^|/)tests\.py$", path) or _HAS_UNITTEST_CASES.search(content)
    ]
    return ["-o", f"python_files=test_*.py *_test.py {' '.join(others)}"] if others else []


def _as_if_installed(name: str, declared: Declarations) -> dict[str, bytes]:
    """Return the files that installing would write. `importlib.metadata` reads most of them."""
    record = f"{re.sub(r'[-.]', '_', name)}-0.dist-info"
    files = {
        f"{record}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {declared.version}\n",
        f"{record}/entry_points.txt": declared.entry_points,
    }
    if declared.version_file:
        files[normpath(declared.version_file)] = _VERSION_FILE.format(declared.version)
    return {path: text.encode() for path, text in files.items()}
