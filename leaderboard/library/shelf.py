"""Every benchmark by name, as the evaluator wants it, and who may see which."""

from dataclasses import replace
from functools import lru_cache, partial

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from evaluator.benchmarks import BENCHMARKS, Benchmark, Problem, humaneval_v
from evaluator.benchmarks.problem_file import problem_from
from leaderboard.accounts.models import Visitor
from leaderboard.library.models import StoredBenchmark, Version

_FACTS = ("benchmark__name", "pk", "label", "benchmark__title", "benchmark__about")
_NOT_IMPORTED = {
    name: replace(
        humaneval_v.benchmark(name, "", 0, list),
        about="This site has not imported HumanEval-V yet. Its operator can, with the command "
        "import_humaneval_v.",
    )
    for name in humaneval_v.SETTINGS
}


def everything() -> dict[str, Benchmark]:
    return _with_stored(StoredBenchmark.objects.all())


def open_to(visitor: Visitor | None = None) -> dict[str, Benchmark]:
    """With no visitor, those that anyone may see."""
    return _with_stored(StoredBenchmark.objects.open_to(visitor or AnonymousUser()))


def find(name: str, visitor: Visitor | None = None) -> Benchmark | None:
    """With no visitor, whoever it belongs to."""
    return BENCHMARKS.get(name) or (everything() if visitor is None else open_to(visitor)).get(name)


def at_version(name: str, label: str) -> Benchmark | None:
    """For work that began before a newer version came."""
    if name in BENCHMARKS:
        return BENCHMARKS[name]
    stored = humaneval_v.FAMILY if name in humaneval_v.SETTINGS else name
    used = (Version.State.CURRENT, Version.State.REPLACED)
    return _of(Version.objects.filter(benchmark__name=stored, label=label, state__in=used)).get(
        name
    )


def takes_answers(benchmark: Benchmark) -> bool:
    return bool(benchmark.version) and benchmark.extends is None


def problems_of(version: Version) -> list[Problem]:
    is_v = version.benchmark.name == humaneval_v.FAMILY
    return [problem_from(row, is_v=is_v) for row in version.rows]


def _with_stored(stored: QuerySet[StoredBenchmark]) -> dict[str, Benchmark]:
    current = Version.objects.filter(state=Version.State.CURRENT, benchmark__in=stored)
    return BENCHMARKS | _NOT_IMPORTED | _of(current)


def _of(versions: QuerySet[Version]) -> dict[str, Benchmark]:
    rows = versions.order_by("benchmark__name", "pk").values_list(
        *_FACTS, "problem_count", "hides_tests"
    )
    return {each.name: each for row in rows for each in _made(*row)}


@lru_cache(maxsize=256)
def _made(
    name: str, pk: int, label: str, title: str, about: str, count: int, hides_tests: bool
) -> list[Benchmark]:
    load = partial(_load, pk)
    if name == humaneval_v.FAMILY:
        return [humaneval_v.benchmark(each, label, count, load) for each in humaneval_v.SETTINGS]
    return [Benchmark(name, title, label, load, about=about, hides_tests=hides_tests)]


def _load(pk: int) -> list[Problem]:
    version = Version.objects.select_related("benchmark").filter(pk=pk).first()
    if version is None:  # Deleted just now.
        return []
    # A verdict whose details were withheld must not be reused where they are shown.
    mark = "hidden " * version.hides_tests
    return [
        replace(each, suite=replace(each.suite, key=mark + each.suite.key))
        for each in problems_of(version)
    ]
