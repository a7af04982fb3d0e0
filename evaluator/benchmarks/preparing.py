"""From a benchmark's name, or a file of problems, to a benchmark that is ready to judge on."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from evaluator.benchmarks import BENCHMARKS, Benchmark, humaneval_v, problem_file
from evaluator.benchmarks.team_problems import marks_of, with_marks
from evaluator.benchmarks.vetting import Vetting, vet
from evaluator.errors import BadInput, about_file
from evaluator.journal import Journal
from evaluator.languages.selftest import add_language
from evaluator.sandbox.full import packages, workspace
from evaluator.sandbox.pool import Pool
from evaluator.text import counted

NAMES_IN_BRIEF = (
    ", ".join(name for name in (*BENCHMARKS, *humaneval_v.SETTINGS) if "-from-" not in name)
    + ", or a translation such as humaneval-x-go-from-cpp"
)
_FAULTS_SHOWN = 20


def is_known(name: str) -> bool:
    return name in BENCHMARKS or name in humaneval_v.SETTINGS


def benchmark_named(name: str) -> Benchmark:
    if name in BENCHMARKS:
        return BENCHMARKS[name]
    imported = humaneval_v.imported_path()
    content = imported.read_bytes() if imported.is_file() else humaneval_v.fetch()
    return humaneval_v.from_file(content, name)


def chosen_benchmark(name: str | None, path: str | None) -> Benchmark | None:
    """Return the benchmark of that name or in that file, or None if neither is given."""
    if name is not None and not is_known(name):
        raise BadInput(f"The benchmark {name!r} is unknown. Use {NAMES_IN_BRIEF}.")
    if path is None:
        return benchmark_named(name) if name else None
    with about_file(path):
        with open(path, "rb") as file:
            content = file.read(problem_file.MAX_BYTES + 1)
        if humaneval_v.is_its_file(content) and name in (None, *humaneval_v.SETTINGS):
            return humaneval_v.from_file(content, name or humaneval_v.FAMILY)
        if name:
            raise BadInput(f"These problems would replace {name}. Leave out --benchmark.")
        return problem_file.from_file(content, Path(path).name)


def made_ready(
    benchmark: Benchmark,
    pool: Pool,
    timeout: float | None,
    say: Callable[[str], object],
    journal: Journal | None = None,
) -> Benchmark:
    """Prove its language in the pool, and vet problems that came from a file. `say` gets news.

    A journal keeps what vetting found, for the next time.
    """
    if timeout:
        benchmark = benchmark.with_time_limit(timeout)
    add_language(pool, benchmark.language)
    for needed in benchmark.workspaces:
        if not needed.is_installed:
            workspace.prove()  # There is no use in fetching them for a machine that cannot judge.
            wanted = ", ".join(needed.packages) or f"{benchmark.title}'s packages"
            say(f"Installing {wanted}. This happens once.")
            needed.install(say)
    if benchmark.name in BENCHMARKS:
        return benchmark
    for needed in benchmark.workspaces:
        say(f"note: its packages are {', '.join(packages.install(needed.packages))}.")
    vetting = _vetted(benchmark, pool, journal)
    if vetting.missing_modules:
        lacking = list(vetting.missing_modules)[:_FAULTS_SHOWN]
        raise BadInput([f"{task_id}: {vetting.faults[task_id]}" for task_id in lacking])
    # An official problem stays whatever its fault, so that scores compare with its makers'.
    left_out = vetting.faults if benchmark.is_teams_own else {}
    faults = [f"{task_id}: {fault}" for task_id, fault in vetting.faults.items()][:_FAULTS_SHOWN]
    sound = [problem for problem in vetting.problems.values() if problem.task_id not in left_out]
    if not sound:
        raise BadInput([f"No problem of {benchmark.title} can be scored.", *faults])
    for fault in faults:
        say(f"warning: {'left out ' if left_out else ''}{fault}")
    if len(vetting.faults) > _FAULTS_SHOWN:
        say(f"warning: {len(vetting.faults)} problems have such faults.")
    if shared := sum(problem.shares_process for problem in sound):
        say(
            f"note: the tests of {counted(shared, 'problem')} must share the answer's process, "
            "where a determined answer could fake a pass."
        )
    return replace(benchmark.with_problems(sound), left_out=left_out)


def _vetted(benchmark: Benchmark, pool: Pool, journal: Journal | None) -> Vetting:
    key, problems = f"vetting {benchmark.version}", benchmark.problems
    if journal and (known := journal.get(key)):
        marked = {task: with_marks(problems[task], known["marks"][task]) for task in problems}
        return Vetting(marked, known["faults"])
    vetting = vet(problems.values(), pool)
    if journal and benchmark.is_teams_own and not vetting.missing_modules:
        marks = {task_id: marks_of(problem) for task_id, problem in vetting.problems.items()}
        journal.put(key, {"marks": marks, "faults": vetting.faults})
    return vetting
