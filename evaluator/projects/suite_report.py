"""Says how many of a project's tests ran, and why the rest did not, with the remedy for each."""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from evaluator.projects.preparing import DJANGO_SETTINGS, Project
from evaluator.projects.requirements import likely_modules
from evaluator.projects.studies import Report
from evaluator.projects.survey import LONGEST_TEST_SECONDS, Survey
from evaluator.sandbox.inside.full.paths import WORK
from evaluator.text import counted

_MOST_CAUSES, _LONGEST_MESSAGE = 8, 160
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'|could not import '([\w.]+)'")
_MISSING_VARIABLE = re.compile(
    r"^KeyError: '([A-Z][A-Z\d_]+)'|environment variable '?([A-Z][A-Z\d_]+)"
)
_MISSING_FILE = re.compile(r"No such file or directory: (?:PosixPath\()?'([^']+)'")
_NO_NETWORK = re.compile(
    r"name resolution|Network is unreachable|Connection refused|not connect to|^gaierror"
    r"|NameResolution|Name or service not known"
)
_TEST_HEADER = re.compile(rb"(?m)^\s*(?:async )?def test")
_NOT_RUN = {
    "crashed": "ended the whole process.",
    "not run": "did not run, since the suite was stopped or ran out of time. Choose a part of it "
    "with --tests.",
}


@dataclass
class Shortfall:
    """The tests that did not pass for one cause."""

    # The end of a sentence about them, with its remedy.
    cause: str = ""
    count: int = 0
    examples: list[str] = field(default_factory=list)
    # The project itself says that they are not to run here.
    is_intended: bool = False


@dataclass(frozen=True)
class SuiteReport:
    project: str
    passed: int
    extra_doctests: int
    shortfalls: list[Shortfall]

    @property
    def lost(self) -> int:
        """The number of tests that might have passed."""
        return sum(shortfall.count for shortfall in self.shortfalls if not shortfall.is_intended)

    @property
    def warning(self) -> str:
        total = self.passed + self.lost
        if 10 * self.lost <= total:
            return ""
        return (
            f"warning: only {self.passed:,} of {self.project}'s {total:,} tests "
            "passed, so its problems are fewer, and their tests weaker, than they could be."
        )

    @property
    def lines(self) -> list[str]:
        total = self.passed + sum(shortfall.count for shortfall in self.shortfalls)
        tests = counted(total, "test")
        first = f"{self.project}: {self.passed:,} of its {tests} passed in the sandbox."
        if self.extra_doctests:
            first += f" So did the examples in {counted(self.extra_doctests, 'docstring')}."
        lines = [first]
        for shortfall in self.shortfalls[:_MOST_CAUSES]:
            lines.append(f"  {shortfall.count:>5,}  {shortfall.cause} See {shortfall.examples[0]}")
        if others := self.shortfalls[_MOST_CAUSES:]:
            count = sum(shortfall.count for shortfall in others)
            lines.append(f"  {count:>5,}  had other causes, which `humaneval build --json` lists.")
        return lines


def report_on(project: Project, survey: Survey) -> SuiteReport:
    found: dict[str, Shortfall] = defaultdict(Shortfall)
    for place, report in (survey.unloaded | survey.unpassed).items():
        kind, cause = _cause_of(report, project)
        shortfall = found[kind or cause]
        shortfall.cause, shortfall.is_intended = shortfall.cause or cause, kind == "skipped"
        shortfall.count += 1 if place in survey.unpassed else _tests_in(place, project)
        shortfall.examples.append(place or "its conftest.py and pytest's settings")
    shortfalls = sorted(found.values(), key=lambda one: (one.is_intended, -one.count))
    own = len(survey.passed) - survey.extra_doctests
    return SuiteReport(project.name, own, survey.extra_doctests, shortfalls)


def _tests_in(place: str, project: Project) -> int:
    """Count the test functions of a file or folder that pytest could not load."""
    files = project.folder.files
    within = [path for path in files if PurePosixPath(path).is_relative_to(place.split("::")[0])]
    return sum(len(_TEST_HEADER.findall(files[path])) for path in within) or 1


def _cause_of(report: Report, project: Project) -> tuple[str, str]:
    """Return what to group it by, if not the words themselves, and the cause with its remedy."""
    error, outcome = report.get("type", ""), report.get("outcome", "")
    said = " ".join(": ".join(filter(None, (error, report.get("message")))).split())
    if outcome in _NOT_RUN:
        return "", _NOT_RUN[outcome]
    if found := _MISSING_MODULE.search(said):
        return "", _without_module(found[1] or found[2], project)
    if outcome == "skipped":
        reason = said.removeprefix("Skipped: ")[:_LONGEST_MESSAGE] or "it is expected to fail"
        return "skipped", f'were skipped by the project itself, as with "{reason}".'
    if error == "TookTooLong":
        return "", f"took over {LONGEST_TEST_SECONDS} s, which is too slow to judge answers with."
    if DJANGO_SETTINGS in said or error == "AppRegistryNotReady":
        return "", f"lack Django's settings. Name their module with --env {DJANGO_SETTINGS}=NAME."
    if found := _MISSING_VARIABLE.search(said):
        name = found[1] or found[2]
        return "", f"read the variable {name}. Pass it with --env {name}, or --env {name}=VALUE."
    if _NO_NETWORK.search(said):
        return "", "need the network or a server, and the sandbox has neither."
    if error == "FixtureLookupError":
        return "", f"lack a fixture. {report['message']} Name its plug-in with --package."
    if (found := _MISSING_FILE.search(said)) and (cause := _without_file(found[1], project)):
        return "", cause
    return error or "failed", f'failed, as with "{said[:_LONGEST_MESSAGE]}".'


def _without_module(module: str, project: Project) -> str:
    top, path = module.partition(".")[0], module.replace(".", "/")
    for name, reason in project.packages.left_out.items():
        if top.replace("_", "").casefold() in likely_modules(name):
            return f"import {top}, which could not be installed: {reason}."
    if ignored := [file for file in project.folder.ignored if file.endswith(f"{path}.py")]:
        return f"import {module}, but git ignores {ignored[0]}. To keep it, `git add --force` it."
    if any(f"/{top}/" in f"/{file}" for file in project.folder.files) and top != module:
        return f"import {module}, which the project lacks. Nothing is compiled or generated here."
    if own := [file for file in project.folder.files if re.search(rf"(^|/){top}(/|\.py$)", file)]:
        folder = own[0].partition(top)[0]
        return (
            f"import {top}, which is in {folder}. If that is in a project of its own, build that "
            "one. Otherwise add it to `pythonpath` in pytest's settings."
        )
    if top in sys.stdlib_module_names:
        return f"import {module}, which this Python was built without."
    return f"import {module}, which the project does not declare. Name its package with --package."


def _without_file(path: str, project: Project) -> str:
    name = path.removeprefix(f"{WORK}/")
    if name in project.folder.too_large:
        return f"read {name}, which is over the limit of 1 MB for a file."
    if name in project.folder.ignored:
        return f"read {name}, which git ignores. To keep it, `git add --force` it."
    if not name.startswith("/") and (project.folder.path / name).exists():
        return f"read {name}, which is left out, as are links, dot files, docs and builds."
    if re.fullmatch(r"[a-z][a-z\d-]*", name):
        return f"need {name}, a program or a file that the sandbox does not have."
    return ""
