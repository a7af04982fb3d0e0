"""What a benchmark declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from evaluator.benchmarks.problem import Problem
from evaluator.benchmarks.shapes import FUNCTION
from evaluator.benchmarks.sources import PinnedFile
from evaluator.languages.names import LANGUAGES
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.jobs import Limits, Suite


@dataclass(frozen=True, eq=False)
class Benchmark:
    name: str
    title: str
    # Changes with the data. Scores from different versions are never ranked together.
    version: str
    load: Callable[[], list[Problem]]
    # The benchmark whose problems this one tests further, so that the same answers serve both.
    extends: "Benchmark | None" = None
    # The benchmark whose problems include all of this one's, so that answers to it count here too.
    part_of: "Benchmark | None" = None
    # Every id of the set that its problems are taken from. Answers to the others are skipped.
    taken_from: tuple[str, ...] = ()
    # What must be fetched before `problems` can be read, and the ids, which are known without it.
    sources: tuple[PinnedFile, ...] = ()
    task_ids: tuple[str, ...] = ()
    # About as many as one core judges in a second.
    samples_per_batch: int = 100
    # Those that pages show together. A track is a benchmark of its own, and so is ranked apart.
    family: str = "custom"
    track: str = ""
    language: str = "python"
    translates_from: str = ""
    # Its makers, its licence, and what a reader of its scores should know.
    about: str = ""
    # A sentence to show beside every score.
    caveat: str = ""
    # The ks that its makers report.
    ks: tuple[int, ...] = ()
    hides_tests: bool = False
    # The heading under which a list of benchmarks shows it.
    group: str = "Python"
    # What is found out about its answers beside the score: "memorisation", "quality", "efficiency".
    measures: tuple[str, ...] = ("memorisation", "quality")
    # What its problems' `topic` is called, and whether a model chose each.
    topic_label: str = "Topic"
    has_model_labelled_topics: bool = False
    has_diagrams: bool = False
    # Whether the code is written from a diagram's description, and by which other model if any.
    uses_descriptions: bool = False
    coder_model: str | None = None
    # Since when a model could have been trained on it.
    published_on: date | None = None
    # The benchmark whose problems it rewrites under the same ids. A model must answer it afresh.
    revises: "Benchmark | None" = None
    # Where its tests need the full sandbox: each set of packages that its problems may import.
    workspaces: tuple[Workspace, ...] = ()
    # Problems that take any right answer seconds.
    slow_task_ids: tuple[str, ...] = ()
    # By task_id, the fault of each problem that was left out of `problems`.
    left_out: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_teams_own(self) -> bool:
        return self.family == "custom"

    @property
    def answered(self) -> "Benchmark":
        """The benchmark that a file or a run answers, in order to get a score on this one."""
        return self.extends or self

    @property
    def packages(self) -> tuple[str, ...]:
        sets = (workspace.versions for workspace in self.workspaces)
        return tuple(dict.fromkeys(package for packages in sets for package in packages))

    @property
    def family_title(self) -> str:
        """Its title without its track."""
        return self.title.removesuffix(self.track).strip()

    @property
    def language_title(self) -> str:
        return LANGUAGES[self.language].title

    @property
    def key(self) -> tuple[object, ...]:
        """Changes with whatever a page could show of it."""
        return self.name, self.version, self.title, self.about, self.is_loaded

    @property
    def is_loaded(self) -> bool:
        return "problems" in vars(self)

    @property
    def outline(self) -> Mapping[str, Problem]:
        """Its problems, with no download. Until the data is loaded, they have only their ids."""
        if self.extends:
            return self.extends.outline
        return self._blanks if self.task_ids and not self.is_loaded else self.problems

    @cached_property
    def problems(self) -> Mapping[str, Problem]:
        """By task_id, in the benchmark's own order. Raises DataUnavailable."""
        return {problem.task_id: problem for problem in self.load()}

    @cached_property
    def _blanks(self) -> Mapping[str, Problem]:
        suite = Suite("", dict, language=self.language)
        blank = Problem("", "", "", "", "", suite, Limits(0, 0), FUNCTION)
        return {task_id: replace(blank, task_id=task_id) for task_id in self.task_ids}

    def with_problems(self, problems: list[Problem]) -> "Benchmark":
        return replace(self, load=lambda: problems, task_ids=())

    def with_time_limit(self, cpu_seconds: float) -> "Benchmark":
        wall_seconds = max(15, 5 * cpu_seconds)
        return self.with_problems(
            [
                replace(
                    problem,
                    limits=replace(
                        problem.limits, cpu_seconds=cpu_seconds, wall_seconds=wall_seconds
                    ),
                    official_limits=None,
                )
                for problem in self.problems.values()
            ]
        )
