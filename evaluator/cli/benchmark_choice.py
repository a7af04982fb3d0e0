"""From `--benchmark` and `--problem-file`, or else from the samples, to a benchmark to judge on."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL, Benchmark, humaneval_v, problem_file
from evaluator.cli.source import Source, open_source
from evaluator.cli.terminal import say
from evaluator.errors import BadInput
from evaluator.languages.selftest import prove_language
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.roomy import packages
from evaluator.text import counted
from evaluator.vetting import vet

NAMES = [*BENCHMARKS, *humaneval_v.SETTINGS]
NAMES_IN_BRIEF = (
    ", ".join(name for name in NAMES if "-from-" not in name)
    + ", or a translation such as humaneval-x-go-from-cpp"
)
_FAULTS_SHOWN = 20


def benchmark_name(text: str) -> str:
    if text not in NAMES:
        raise argparse.ArgumentTypeError(f"{text!r} is unknown. Use {NAMES_IN_BRIEF}")
    return text


def benchmark_named(name: str) -> Benchmark:
    if name in BENCHMARKS:
        return BENCHMARKS[name]
    imported = humaneval_v.imported_path()
    content = imported.read_bytes() if imported.is_file() else humaneval_v.fetch()
    return humaneval_v.from_file(content, name)


def chosen_benchmark(options: argparse.Namespace) -> Benchmark | None:
    if (path := options.problem_file) is None:
        return benchmark_named(options.benchmark) if options.benchmark else None
    try:
        with open(path, "rb") as file:
            content = file.read(problem_file.MAX_BYTES + 1)
        if humaneval_v.is_parquet(content) and options.benchmark in (None, *humaneval_v.SETTINGS):
            return humaneval_v.from_file(content, options.benchmark or humaneval_v.FAMILY)
        if options.benchmark:
            raise BadInput(
                f"These problems would replace {options.benchmark}. Leave out --benchmark."
            )
        return problem_file.from_file(content, Path(path).name)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    except BadInput as error:
        raise BadInput([f"{path}: {fault}" for fault in error.faults]) from error


@contextmanager
def open_samples(
    path: str, benchmark: Benchmark | None, field: str, *, id_field: str = "", select: str = ""
) -> Iterator[Source]:
    """With no benchmark, the one that the file shows that it answers, and otherwise HumanEval."""
    follow = None if benchmark else benchmark_named
    with open_source(
        path, benchmark or HUMANEVAL, field, follow, id_field=id_field, select=select
    ) as source:
        yield source


def made_ready(benchmark: Benchmark, pool: Pool, timeout: float | None) -> Benchmark:
    """Proves its language in the pool, and vets problems that came from a file."""
    problems = list(benchmark.problems.values())
    if benchmark.language not in pool.languages:
        pool.languages[benchmark.language] = prove_language(benchmark.language)
    if timeout:
        benchmark = benchmark.with_time_limit(timeout)
        problems = list(benchmark.problems.values())
    if benchmark.name in BENCHMARKS:
        return benchmark
    if benchmark.packages:
        if not packages.is_installed(benchmark.packages):
            say(f"Installing {', '.join(benchmark.packages)}. This happens once.")
        say(f"note: its packages are {', '.join(packages.install(benchmark.packages))}.")
    vetting = vet(problems, pool)
    if vetting.missing_modules:
        lacking = list(vetting.missing_modules)[:_FAULTS_SHOWN]
        raise BadInput([f"{task_id}: {vetting.faults[task_id]}" for task_id in lacking])
    for task_id, fault in list(vetting.faults.items())[:_FAULTS_SHOWN]:
        say(f"warning: {task_id}: {fault}")
    if len(vetting.faults) > _FAULTS_SHOWN:
        say(f"warning: {len(vetting.faults)} problems have such faults.")
    if shared := sum(each.shares_process for each in vetting.problems.values()):
        say(
            f"note: the tests of {counted(shared, 'problem')} must share the answer's process, "
            "where a determined answer could fake a pass."
        )
    return benchmark.with_problems(list(vetting.problems.values()))
