"""What a trial's sources name: projects to build, problem files and built-in benchmarks."""

import argparse
import hashlib
import time
from datetime import date
from itertools import filterfalse
from pathlib import Path

from evaluator.benchmarks import Benchmark, problem_file
from evaluator.benchmarks.preparing import NAMES_IN_BRIEF, chosen_benchmark, is_known, made_ready
from evaluator.benchmarks.team_problems import with_pytest
from evaluator.cli.building import build_projects, summary_of
from evaluator.cli.terminal import say
from evaluator.errors import BadInput, about_file, as_bad_input
from evaluator.home import write_atomically
from evaluator.journal import Journal
from evaluator.sandbox.pool import Pool
from evaluator.text import listed
from evaluator.trials.entries import Source

_BUILT = "problems"
_OPTIONS_FOR_PROJECTS = ("package", "env", "tests", "cpu_seconds", "memory_mb")


def check_sources(options: argparse.Namespace) -> None:
    for_projects = [name for name in _OPTIONS_FOR_PROJECTS if getattr(options, name)]
    if for_projects and not any(map(_is_project, options.sources)):
        raise BadInput(
            f"--{for_projects[0].replace('_', '-')} is for a project, and no source is one."
        )
    for name in options.sources:
        if not is_known(name) and not Path(name).exists():
            raise BadInput(
                f"{name} is no project's folder, problem file or benchmark. The benchmarks are "
                f"{NAMES_IN_BRIEF}."
            )


def _is_project(name: str) -> bool:
    return not is_known(name) and Path(name).is_dir()


def sources_of(options: argparse.Namespace, pool: Pool, journal: Journal) -> list[Source]:
    """Return them ready to judge on. All the projects make one source."""
    projects = [Path(name) for name in options.sources if _is_project(name)]
    sources = [Source(_BUILT, _built(projects, options, pool, journal))] if projects else []
    for name in filterfalse(_is_project, options.sources):
        benchmark = chosen_benchmark(name, None) if is_known(name) else chosen_benchmark(None, name)
        assert benchmark
        if benchmark.uses_descriptions:
            raise BadInput(f"{benchmark.title} takes two steps. Use `humaneval generate` for it.")
        ready = _first_problems(made_ready(benchmark, pool, None, say, journal), options.limit)
        file_name = Path(name).name.partition(".")[0] or _BUILT
        sources.append(Source(file_name if ready.is_teams_own else ready.answered.name, ready))
    _require_distinct(sources)
    return sources


def _built(
    projects: list[Path], options: argparse.Namespace, pool: Pool, journal: Journal
) -> Benchmark:
    """Build the projects, unless this trial has: a new build could change paid-for prompts."""
    path = options.out / f"{_BUILT}.jsonl"
    choices = [getattr(options, name) for name in (*_OPTIONS_FOR_PROJECTS, "limit")]
    asked = hashlib.sha256(ascii([list(map(Path.resolve, projects)), choices]).encode()).hexdigest()
    earlier = journal.get(_BUILT) or {}
    if earlier.get("asked") == asked and path.is_file():
        say(
            f"note: the problems are those built on {earlier['day']}. To build anew, delete {path}."
        )
        title = earlier["title"]
    else:
        title = _build_into(path, projects, options, pool, journal)
        journal.put(_BUILT, {"asked": asked, "title": title, "day": str(date.today())})
    with about_file(str(path)):
        benchmark = problem_file.from_file(path.read_bytes(), title)
    setups = ((problem, problem.pytest_setup) for problem in benchmark.problems.values())
    # The build has vetted them.
    vetted = [with_pytest(problem, required=setup.selected) for problem, setup in setups if setup]
    return benchmark.with_problems(vetted)


def _build_into(
    path: Path, projects: list[Path], options: argparse.Namespace, pool: Pool, journal: Journal
) -> str:
    """Write the problem file, and return its title."""
    started = time.monotonic()
    built = build_projects(projects, options, pool, journal)
    for line in summary_of(built, started):
        say(line)
    if not built.rows:
        raise BadInput("No function makes a sound problem.")
    with as_bad_input(f"{path} cannot be written"):
        write_atomically(path, built.as_file())
    return listed([suite.project for suite in built.suites])


def _first_problems(benchmark: Benchmark, limit: int | None) -> Benchmark:
    if limit is None:
        return benchmark
    return benchmark.with_problems(list(benchmark.problems.values())[:limit])


def _require_distinct(sources: list[Source]) -> None:
    seen: dict[str, Source] = {}
    for source in sources:
        benchmark = source.benchmark
        whole_set = benchmark.part_of or benchmark.answered
        problems = f"of {benchmark.version if benchmark.is_teams_own else whole_set.name}"
        for key, fault in ((source.name, "have the same name"), (problems, "share problems")):
            if seen.setdefault(key, source) is not source:
                raise BadInput(
                    f"{seen[key].benchmark.title} and {benchmark.title} {fault}. Keep one."
                )
