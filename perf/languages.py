"""CPU time for a HumanEval-X sample, against the official harness's compile and run commands."""

import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from evaluator.benchmarks import BENCHMARKS, Benchmark
from evaluator.languages.selftest import prove_language
from evaluator.samples.reading import Reading
from evaluator.samples.sample import Sample
from evaluator.sandbox.confinement import Confinement
from evaluator.sandbox.inside.kernel import adopt_orphans
from evaluator.sandbox.pool import Pool
from evaluator.scoring import judge_samples
from perf.peers import confined
from perf.timing import our_environment
from tests.support.files import real_file

Side = Callable[[list[Sample]], list[bool]]
# The real file, its source's name, and the official commands.
_OFFICIAL = {
    "cpp": ("x-cpp-gpt-4o", "test.cpp", "g++ -std=c++11 test.cpp $LIBRARIES && timeout 5 ./a.out"),
    "go": ("x-go", "main_test.go", "go test -timeout=5s main_test.go"),
    "java": ("x-java", "Main.java", "javac Main.java && timeout 5 java -cp . Main"),
}

# An endless loop costs both sides the same five seconds, so the ratio is also given without it.
_ENDLESS = {"CPP/100"}


def against_official(folder: Path, runs: int) -> None:
    os.environ.update(our_environment(folder))
    adopt_orphans()
    print(f"\nCPU for a sample of a real file, as submitted, start-up included (median of {runs})")
    for language, (name, *_) in _OFFICIAL.items():
        benchmark, confinement = BENCHMARKS[f"humaneval-x-{language}"], prove_language(language)
        with real_file(name).open("rb") as file:
            samples = list(Reading(file, benchmark))
        sides = partial(_ours, confinement, benchmark), partial(_official, folder, benchmark)
        sides[1](samples[:1])
        ending = [each for each in samples if each.task_id not in _ENDLESS]
        endless = [each for each in samples if each.task_id in _ENDLESS]
        totals = [0.0, 0.0, 0.0, 0.0]
        for group, label in ((ending, ""), (endless, ", with the endless one")):
            if group:
                totals = [a + b for a, b in zip(totals, _race(sides, group, runs), strict=True)]
                own, official, differ, count = totals
                print(
                    f"  {benchmark.language_title + label:<27}{1000 * own / count:6.0f} ms against "
                    f"{1000 * official / count:5.0f} ms{official / own:6.2f}×   "
                    f"{differ:.0f} of {count:.0f} verdicts differ",
                    flush=True,
                )


def _race(sides: tuple[Side, Side], samples: list[Sample], runs: int) -> tuple[float, ...]:
    """Our CPU seconds, theirs, the verdicts that differ, and the samples."""
    taken = [[_cpu(partial(side, samples)) for side in sides] for _ in range(runs)]
    own, official = (median(run[at][0] for run in taken) for at in (0, 1))
    differ = sum(a != b for a, b in zip(taken[0][0][1], taken[0][1][1], strict=True))
    return own, official, differ, len(samples)


def _ours(confinement: Confinement, benchmark: Benchmark, samples: list[Sample]) -> list[bool]:
    with Pool(confinement, 1) as pool:
        return [
            each.outcome.passed for each in judge_samples(samples, benchmark, pool, cleaned=False)
        ]


def _cpu(work: Callable[[], list[bool]]) -> tuple[float, list[bool]]:
    def used() -> float:
        while True:
            try:
                os.wait()
            except ChildProcessError:
                kinds = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
                return sum(sum(resource.getrusage(kind)[:2]) for kind in kinds)

    before, verdicts = used(), work()
    return used() - before, verdicts


def _official(folder: Path, benchmark: Benchmark, samples: list[Sample]) -> list[bool]:
    """All in one bubblewrap, whose start is then no part of their cost. Go's cache is warm."""
    _, source_name, commands = _OFFICIAL[benchmark.language]
    work, cache = Path(tempfile.mkdtemp(dir=folder)), folder / "go-cache"
    cache.mkdir(exist_ok=True)
    script = ""
    for number, sample in enumerate(samples):
        problem = benchmark.problems[sample.task_id]
        code = problem.program_for(sample.text, cleaned=False).code or problem.prompt
        (work / str(number)).mkdir()
        (work / str(number) / source_name).write_text(f"{code}\n{problem.test}")
        libraries = "-lcrypto -lssl" * ("openssl" in code)
        script += f"(cd {number}; LIBRARIES='{libraries}'; {commands}) >/dev/null 2>&1; echo $?\n"
    go = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(cache)}
    command = confined(folder, "sh", "-c", f"cd {work}\n{script}", PATH=os.environ["PATH"], **go)
    done = subprocess.run(command, capture_output=True, check=True)
    return [status == b"0" for status in done.stdout.split()]
