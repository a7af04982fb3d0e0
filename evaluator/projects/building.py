"""From projects' folders to one problem file."""

import hashlib
import math
import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from evaluator import __version__
from evaluator.benchmarks import problem_file
from evaluator.benchmarks.pytest_suites import PytestSetup
from evaluator.benchmarks.team_problems import Row, workspace_of
from evaluator.benchmarks.team_settings import TeamSettings
from evaluator.errors import BadInput
from evaluator.journal import Journal
from evaluator.projects import folder, preparing
from evaluator.projects.checking import Check, Checker, Fate
from evaluator.projects.functions import SourceFunction, functions_in, module_of, modules_in
from evaluator.projects.preparing import Project
from evaluator.projects.suite_report import SuiteReport, report_on
from evaluator.projects.survey import DOCTEST_OPTION, Survey, survey_of
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.pool import Pool, require_verdict
from evaluator.statistics.power import USEFUL_SIZE
from evaluator.text import first_few

# A sample's limit is at least this many times what the real body needs.
_MARGIN_OF_TIME = 3


@dataclass(frozen=True)
class Choices:
    """What a user may add to what the projects say of themselves."""

    packages: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    # Where the tests are, from a project's top folder.
    tests: tuple[str, ...] = ()
    limit: int | None = None
    cpu_seconds: int | None = None
    memory_mb: int | None = None


@dataclass(frozen=True)
class Candidate:
    task_id: str
    function: SourceFunction
    checker: Checker
    # Its fate's key in the journal.
    key: str


@dataclass
class Built:
    settings: TeamSettings
    suites: list[SuiteReport] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    # By reason, the functions that are not problems.
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # By task_id and then by test, why that test does not judge the problem.
    tests_left_out: dict[str, dict[str, str]] = field(default_factory=dict)
    # The paths of modules that are not valid Python here.
    unreadable: list[str] = field(default_factory=list)

    def as_file(self) -> bytes:
        content = "".join(problem_file.as_lines(self.settings, self.rows)).encode()
        if len(content) > problem_file.MAX_BYTES:
            raise BadInput(
                f"The problem file would be over the limit of {problem_file.MAX_BYTES >> 20} MB. "
                "Give --limit, or make a copy of the project with less data."
            )
        return content


class Builder:
    def __init__(
        self, choices: Choices, pool: Pool, journal: Journal, say: Callable[[str], object]
    ) -> None:
        self._choices, self._pool, self._journal, self._say = choices, pool, journal, say
        limits = {"cpu_seconds": choices.cpu_seconds, "memory_mb": choices.memory_mb}
        self._built = Built(TeamSettings.from_record(limits))
        self._limits = self._built.settings.limits(uses_pytest=True)
        pool.max_slots = pool.workers  # Each sandbox has to load and compile the project anew.
        self._candidates: list[Candidate] = []
        self._top_modules: set[str] = set()

    def add_projects(self, paths: Sequence[Path], without: Sequence[Path]) -> None:
        """Install what each needs, and run its tests. `without` is left out of their files."""
        folders = [folder.read(path, without) for path in paths]
        for wanted in self._choices.tests:
            if not any(_tests_in(found, [wanted]) for found in folders):
                raise BadInput(f"No project has {wanted}. Give --tests a path from its top folder.")
        for found in folders:
            self._note_left_out_files(found)
            project = preparing.made_ready(
                found,
                self._pool,
                self._say,
                packages=self._choices.packages,
                environment=self._choices.environment,
            )
            if project.name in self._built.settings.projects:
                raise BadInput(f"Two of the projects are called {project.name}. Name each once.")
            self._add(project)
            # Refuse now what would make the problem file unreadable, such as too many projects.
            TeamSettings.from_record(self._built.settings.as_record())

    def build(self, on_function: Callable[[str, int, int], object]) -> Built:
        """Check the functions. `on_function` gets each one's id, its number, and their count."""
        shuffled = random.Random(0).sample(self._candidates, len(self._candidates))
        # With a limit, they come from all over the projects, and are the same ones each time.
        in_turn = shuffled if self._choices.limit else self._candidates
        with_substance = [found for found in in_turn if not found.function.is_one_statement]
        one_statement = [found for found in shuffled if found.function.is_one_statement]
        limit = self._choices.limit or len(in_turn)
        fates: dict[str, Fate] = {}

        def announce(task_id: str) -> None:
            on_function(task_id, len(fates) + 1, len(in_turn))

        self._check(with_substance, limit, fates, announce)
        self._check(one_statement, self._choices.limit or USEFUL_SIZE, fates, announce)
        return self._finished(fates)

    def _note_left_out_files(self, found: folder.Folder) -> None:
        if found.ignored:
            self._say(f"note: git ignores {first_few(found.ignored, 5)}, so they are left out.")
        if found.too_large:
            self._say(f"warning: files over 1 MB were left out: {', '.join(found.too_large[:10])}.")

    def _add(self, project: Project) -> None:
        stored, built = project.stored, self._built
        if project.packages.unpinned:
            names = ", ".join(project.packages.unpinned)
            self._say(
                f"note: the versions that it names of {names} cannot be had, so others are used."
            )
        for name, reason in project.packages.left_out.items():
            self._say(f"warning: {name} is not installed: {reason}.")
        setup = PytestSetup(
            workspace_of(stored, stored.packages),
            "",
            selected=_tests_in(project.folder, self._choices.tests),
            import_folders=stored.import_folders,
            options=stored.pytest_options,
        )
        facts = f"{__version__} {setup.suite().key} {self._limits}"
        key = hashlib.sha256(facts.encode()).hexdigest()
        survey = self._survey(project, setup, key)
        if survey.extra_doctests:
            stored = replace(stored, pytest_options=(*stored.pytest_options, DOCTEST_OPTION))
        built.settings.projects[project.name] = stored

        modules = modules_in(project.folder.files)
        built.unreadable += [
            path for path in project.folder.files if path.endswith(".py") and path not in modules
        ]
        checker = Checker(
            project, modules, survey, replace(setup, options=stored.pytest_options), self._limits
        )
        own = {
            module_of(path, stored.import_folders): module
            for path, module in modules.items()
            if not module.is_for_tests
        }
        tests = {test.get("source") for test in survey.passed.values()}
        for name, module in own.items():
            # Two projects may each have a module such as `utils`.
            prefix = f"{project.name}." if name in self._top_modules else ""
            for function in functions_in(module):
                task_id = f"{prefix}{name}/{function.qualified_name}"
                if function.place in tests or function.node.name.startswith("test_"):
                    continue
                if reason := checker.why_unfit(function):
                    built.left_out[reason].append(task_id)
                else:
                    self._candidates.append(
                        Candidate(task_id, function, checker, f"{key} {task_id}")
                    )
        self._top_modules |= own.keys()

    def _survey(self, project: Project, setup: PytestSetup, key: str) -> Survey:
        if known := self._journal.get(key):
            survey = Survey(**known)
        else:
            self._say(
                f"Running the tests of {project.name} in the sandbox, to see what each calls."
            )
            survey = survey_of(setup, self._limits.memory_bytes, self._pool)
        report = report_on(project, survey)
        if not survey.passed:
            causes = [line.strip() for line in report.lines[1:]]
            none_found = (
                "pytest finds none. If the project has some, name their folder with --tests."
            )
            raise BadInput(
                [
                    f"None of the tests of {project.name} passes in the sandbox.",
                    *(causes or [none_found]),
                ]
            )
        if not known:
            self._journal.put(key, asdict(survey))
        for line in report.lines:
            self._say(line)
        self._built.suites.append(report)
        return survey

    def _check(
        self,
        candidates: list[Candidate],
        enough: int,
        fates: dict[str, Fate],
        announce: Callable[[str], object],
    ) -> None:
        """Check them in turn, until there are enough problems."""
        waiting = iter(candidates)
        running: dict[Job, tuple[Candidate, Check]] = {}

        def go_on(candidate: Candidate, check: Check) -> None:
            if check.fate:
                fates[candidate.task_id] = check.fate
                self._journal.put(candidate.key, asdict(check.fate))
            else:
                job = check.next_job()
                running[job] = candidate, check
                self._pool.submit(job)

        def has_room() -> bool:
            kept = sum(fate.row is not None for fate in fates.values())
            return self._pool.wants_more and kept + len(running) < enough

        while True:
            while has_room() and (candidate := next(waiting, None)):
                if known := self._journal.get(candidate.key):
                    fates[candidate.task_id] = Fate(**known)
                else:
                    announce(candidate.task_id)
                    check = Check(candidate.checker, candidate.function, candidate.task_id)
                    go_on(candidate, check)
            if not running:
                return
            for job, outcome in self._pool.collect():
                require_verdict(outcome)
                candidate, check = running.pop(job)
                check.take(outcome)
                go_on(candidate, check)

    def _finished(self, fates: dict[str, Fate]) -> Built:
        built, needed = self._built, 0.0
        most_seconds = self._choices.cpu_seconds or _MARGIN_OF_TIME * self._limits.cpu_seconds
        for candidate in self._candidates:
            unchecked = "there were enough problems"
            if candidate.function.is_one_statement:
                unchecked = "it is one statement, and there were enough problems"
            fate = fates.get(candidate.task_id, Fate(reason=unchecked))
            seconds = _MARGIN_OF_TIME * fate.cpu_seconds
            if fate.row is None:
                built.left_out[fate.reason].append(candidate.task_id)
            elif seconds > most_seconds:
                reason = "its tests need too much of a sample's time, which --cpu-seconds sets"
                built.left_out[reason].append(candidate.task_id)
            else:
                built.rows.append(fate.row)
                needed = max(needed, seconds)
                if fate.tests_left_out:
                    built.tests_left_out[candidate.task_id] = fate.tests_left_out
        if needed > self._limits.cpu_seconds:
            built.settings = replace(built.settings, cpu_seconds=math.ceil(needed))
        return built


def _tests_in(found: folder.Folder, paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        path for path in paths if any(Path(name).is_relative_to(path) for name in found.files)
    )
