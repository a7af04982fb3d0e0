"""What a trial's sources name: projects to build, problem files and built-in benchmarks."""

import argparse
import time
from pathlib import Path

from evaluator.benchmarks import Benchmark, problem_file
from evaluator.benchmarks.preparing import NAMES_IN_BRIEF, chosen_benchmark, is_known, made_ready
from evaluator.benchmarks.team_problems import with_pytest
from evaluator.cli.building import build_projects, summary_of
from evaluator.cli.terminal import say
from evaluator.errors import BadInput, as_bad_input
from evaluator.home import write_atomically
from evaluator.journal import Journal
from evaluator.sandbox.pool import Pool
from evaluator.text import listed
from evaluator.trials.entries import Source

_BUILT = "problems"


def check_sources(names: list[str]) -> None:
    for name in names:
        if not is_known(name) and not Path(name).exists():
            raise BadInput(
                f"{name} is no project's folder, problem file or benchmark. The benchmarks are "
                f"{NAMES_IN_BRIEF}."
            )


def sources_of(options: argparse.Namespace, pool: Pool, journal: Journal) -> list[Source]:
    """Return them ready to judge on. All the projects make one source."""
    given: list[str] = options.sources
    projects = [Path(name) for name in given if not is_known(name) and Path(name).is_dir()]
    sources = [Source(_BUILT, _built(projects, options, pool, journal))] if projects else []
    for name in (name for name in given if is_known(name) or not Path(name).is_dir()):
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
    started = time.monotonic()
    built = build_projects(projects, options, pool, journal)
    for line in summary_of(built, started):
        say(line)
    if not built.rows:
        raise BadInput("No function makes a sound problem.")
    content, path = built.as_file(), options.out / f"{_BUILT}.jsonl"
    with as_bad_input(f"{path} cannot be written"):
        write_atomically(path, content)
    benchmark = problem_file.from_file(content, listed([suite.project for suite in built.suites]))
    # The build has just vetted them.
    return benchmark.with_problems(
        [
            with_pytest(benchmark.problems[row["task_id"]], required=row["tests"])
            for row in built.rows
        ]
    )


def _first_problems(benchmark: Benchmark, limit: int | None) -> Benchmark:
    if limit is None:
        return benchmark
    return benchmark.with_problems(list(benchmark.problems.values())[:limit])


def _require_distinct(sources: list[Source]) -> None:
    seen: dict[str, Source] = {}
    for source in sources:
        benchmark = source.benchmark
        whole = (
            benchmark.version
            if benchmark.is_teams_own
            else (benchmark.part_of or benchmark.answered).name
        )
        for key, fault in ((source.name, "have the same name"), (f"of {whole}", "share problems")):
            if seen.setdefault(key, source) is not source:
                raise BadInput(
                    f"{seen[key].benchmark.title} and {benchmark.title} {fault}. Keep one."
                )
