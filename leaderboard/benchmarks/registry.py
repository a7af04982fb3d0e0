"""Every benchmark by name, as the evaluator wants it, and who may see which."""

from dataclasses import replace
from functools import cache, lru_cache, partial

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL, OVERALL, Benchmark, Problem, humaneval_v
from evaluator.benchmarks.team_problems import problems_from
from evaluator.sandbox.full.workspace import Workspace
from leaderboard.accounts.models import Visitor
from leaderboard.benchmarks.models import StoredBenchmark, Version
from leaderboard.benchmarks.names import names_of_built_in

_FACTS = ("benchmark__name", "pk", "label", "benchmark__title", "benchmark__about")
_NOT_IMPORTED = {
    name: replace(
        humaneval_v.benchmark(name, "", 0, list),
        about="HumanEval-V states its problems as diagrams (Apache-2.0). This site has not "
        "imported them yet.",
    )
    for name in humaneval_v.SETTINGS
}

# For an address, or a file, that names none.
DEFAULT = HUMANEVAL
# In an address or a run, it stands for all the benchmarks of the overall ranking.
OVERALL_NAME = "overall"
# The same in a form. A team's benchmark may be called "overall", but no name has brackets.
OVERALL_CHOICE = "(overall)"
V_NOT_IMPORTED = "The file answers HumanEval-V, which this site’s operator has not imported."


def built_in() -> dict[str, Benchmark]:
    """Return the benchmarks with pinned data, by their names on this site."""
    return _built_in(tuple(BENCHMARKS.values()))


@cache
def _built_in(declarations: tuple[Benchmark, ...]) -> dict[str, Benchmark]:
    names = names_of_built_in([*(declaration.name for declaration in declarations), *_NOT_IMPORTED])

    @cache
    def named(declared: Benchmark) -> Benchmark:
        extends, part_of = (
            other and named(other) for other in (declared.extends, declared.part_of)
        )
        name = names[declared.name]
        if (name, extends, part_of) == (declared.name, declared.extends, declared.part_of):
            return declared
        return replace(declared, name=name, extends=extends, part_of=part_of)

    return {benchmark.name: benchmark for benchmark in map(named, declarations)}


def declared_as(name: str) -> Benchmark:
    """Return the benchmark that has this name in the code, and in the project's data files."""
    return dict(zip(BENCHMARKS, built_in().values(), strict=True))[name]


def declaration_of(benchmark: Benchmark) -> Benchmark:
    """Return the benchmark under its name in the code, which is all that the evaluator knows."""
    return dict(zip(built_in(), BENCHMARKS.values(), strict=True)).get(benchmark.name, benchmark)


def name_on_site(declared_name: str) -> str:
    return declared_as(declared_name).name if declared_name in BENCHMARKS else declared_name


def judged_on(benchmark: Benchmark) -> list[Benchmark]:
    """Return every benchmark that can judge answers to this one, itself first."""
    known = built_in().values()
    return [benchmark, *(other for other in known if benchmark in (other.extends, other.part_of))]


def pooled_overall() -> list[Benchmark]:
    return [declared_as(benchmark.name) for benchmark in OVERALL]


def means_overall(name: str, visitor: Visitor) -> bool:
    return name == OVERALL_CHOICE or (name == OVERALL_NAME and not find(name, visitor))


def companion_of(benchmark: Benchmark) -> Benchmark | None:
    """Return the other that judges the same answers, as HumanEval and HumanEval+ do."""
    return benchmark.extends or next(
        (other for other in judged_on(benchmark)[1:] if other.extends), None
    )


def timed_on(benchmark: Benchmark) -> Benchmark | None:
    """Return the benchmark that an answer to this one must pass before it is timed."""
    related = judged_on(benchmark.answered)
    return next((other for other in related if "efficiency" in other.measures), None)


def tracks_of(benchmark: Benchmark) -> list[Benchmark]:
    """Return its family's tracks, itself among them, or nothing if it is not a track."""
    known = (built_in() | _NOT_IMPORTED).values()
    return [other for other in known if other.track and other.family == benchmark.family]


def spans_languages(benchmark: Benchmark) -> bool:
    return len({track.language for track in tracks_of(benchmark)}) > 1


def language_tracks() -> list[Benchmark]:
    """Return the tracks of the family that spans several languages."""
    return tracks_of(next(filter(spans_languages, built_in().values())))


def everything() -> dict[str, Benchmark]:
    return _with_stored(StoredBenchmark.objects.all())


def open_to(visitor: Visitor | None = None) -> dict[str, Benchmark]:
    """Return the benchmarks that the visitor may see, or else those that anyone may."""
    return _with_stored(StoredBenchmark.objects.open_to(visitor or AnonymousUser()))


def find(name: str, visitor: Visitor | None = None) -> Benchmark | None:
    """Return the benchmark if the visitor may see it. With no visitor, whoever owns it."""
    return built_in().get(name) or (everything() if visitor is None else open_to(visitor)).get(name)


def is_private(name: str) -> bool:
    return StoredBenchmark.objects.filter(name=name, is_public=False).exists()


def title_of(name: str) -> str:
    known = find(name)
    return known.title if known else name


def at_version(name: str, label: str) -> Benchmark | None:
    """Return a version of a benchmark, for work that began before a newer one came."""
    if benchmark := built_in().get(name):
        return benchmark
    stored = humaneval_v.FAMILY if name in humaneval_v.SETTINGS else name
    used = (Version.State.CURRENT, Version.State.REPLACED)
    return _of(Version.objects.filter(benchmark__name=stored, label=label, state__in=used)).get(
        name
    )


def takes_answers(benchmark: Benchmark) -> bool:
    return bool(benchmark.version) and benchmark.extends is None


def problems_of(version: Version) -> list[Problem]:
    if version.benchmark.name == humaneval_v.FAMILY:
        return [humaneval_v.problem_from(row) for row in version.rows]
    return problems_from(version.rows, version.team_settings, _package_sets(version.installed))


def _package_sets(installed: str) -> list[tuple[str, ...]]:
    return [tuple(line.split()) for line in installed.split("\n")] if installed else []


def _with_stored(stored: QuerySet[StoredBenchmark]) -> dict[str, Benchmark]:
    current = Version.objects.filter(state=Version.State.CURRENT, benchmark__in=stored)
    return built_in() | _NOT_IMPORTED | _of(current)


def _of(versions: QuerySet[Version]) -> dict[str, Benchmark]:
    rows = versions.order_by("benchmark__name", "pk").values_list(
        *_FACTS, "problem_count", "hides_tests", "installed", "needs_full_sandbox"
    )
    return {benchmark.name: benchmark for row in rows for benchmark in _made(*row)}


@lru_cache(maxsize=256)
def _made(
    name: str,
    pk: int,
    label: str,
    title: str,
    about: str,
    count: int,
    hides_tests: bool,
    installed: str,
    needs_full_sandbox: bool,
) -> list[Benchmark]:
    load = partial(_load, pk)
    if name == humaneval_v.FAMILY:
        return [
            humaneval_v.benchmark(setting, label, count, load) for setting in humaneval_v.SETTINGS
        ]
    workspaces = map(Workspace, _package_sets(installed) or [()])
    return [
        Benchmark(
            name,
            title,
            label,
            load,
            about=about,
            hides_tests=hides_tests,
            group="Teams’ own",
            workspaces=tuple(workspaces) if needs_full_sandbox else (),
        )
    ]


def _load(pk: int) -> list[Problem]:
    version = Version.objects.select_related("benchmark").filter(pk=pk).first()
    if version is None:  # Deleted just now.
        return []
    problems = problems_of(version)
    return list(map(_with_hidden_tests, problems)) if version.hides_tests else problems


def _with_hidden_tests(problem: Problem) -> Problem:
    """Give it another key, so that a verdict without details is not reused where they show."""
    return replace(problem, suite=replace(problem.suite, key=f"hidden {problem.suite.key}"))
