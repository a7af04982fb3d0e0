"""`humaneval doctor`: what this machine can judge, and how to fix what it cannot."""

import argparse
import json
import os
import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL, Benchmark, sources
from evaluator.benchmarks.humaneval import LIMITS
from evaluator.errors import CannotJudge
from evaluator.home import data_folder
from evaluator.languages.compiled import TOOLCHAINS
from evaluator.languages.selftest import prove_language
from evaluator.sandbox.confinement import CONFINEMENTS
from evaluator.sandbox.pool import usable_cores
from evaluator.sandbox.selftest import check_machine, open_pool, prove_named


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    note: str


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--fetch", action="store_true", help="download any missing benchmark")


def run(options: argparse.Namespace) -> int:
    checks = [_check(name, partial(_confinement, name)) for name in CONFINEMENTS]
    checks += [
        _check(name, partial(_data, benchmark, fetch=options.fetch))
        for name, benchmark in BENCHMARKS.items()
        if not benchmark.translates_from
    ]
    checks += [_check(name, partial(_language, name)) for name in TOOLCHAINS]
    checks.append(_check("memory", _memory))
    judging = _check("judging", _judging)
    if options.json:
        print(json.dumps({"can_judge": judging.ok, "checks": [asdict(check) for check in checks]}))
    else:
        machine = f"{platform.system()} {platform.release()} on {platform.machine()}"
        print(f"{machine}, Python {platform.python_version()}, {usable_cores()} cores")
        print(f"Data folder: {data_folder()}\n")
        for check in checks:
            print(f"  {'ok' if check.ok else 'NO'}  {check.name:<20}{check.note}")
        if judging.ok:
            print(f"\n{judging.note}")
    if not judging.ok:
        raise CannotJudge(judging.note)
    return 0


def _check(name: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(name, True, probe())
    except CannotJudge as error:
        return Check(name, False, str(error))


def _confinement(name: str) -> str:
    check_machine()
    prove_named(name, workers=1).close()
    return "It passed the self-test."


def _language(name: str) -> str:
    check_machine()
    prove_language(name)
    return "It passed the self-test."


def _data(benchmark: Benchmark, *, fetch: bool) -> str:
    if not fetch and (
        absent := [source for source in benchmark.sources if not sources.find(source)]
    ):
        raise CannotJudge(
            "Not here yet. It is fetched on first use, or by `doctor --fetch`. With no network, "
            f"set LEADERBOARD_MIRROR to a folder that has {absent[0].place}."
        )
    return f"{len(benchmark.problems)} problems, version {benchmark.version}."


def _memory() -> str:
    check_machine()
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    if total < 1.1 * LIMITS.memory_bytes:
        raise CannotJudge(
            f"{total / 2**30:.1f} GB, and a sample may use 4. Ordinary files are judged, but one "
            "with a sample that fills the memory gets no score. Add memory or swap."
        )
    return f"{total / 2**30:.0f} GB."


def _judging() -> str:
    with open_pool(workers=1) as pool:
        _data(HUMANEVAL, fetch=False)
        return f"This machine can judge, and will use {pool.confinement.name}."
