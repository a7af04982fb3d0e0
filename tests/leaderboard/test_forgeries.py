"""Forged files are held for review, with their evidence, and honest ones are not."""

import io
from functools import cache
from itertools import cycle

import pytest

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL, sources
from evaluator.measures import copying, lookups
from evaluator.measures.answer import Answer
from evaluator.samples.reading import Reading
from evaluator.scoring import judge_samples
from leaderboard.catalogue import snapshot
from leaderboard.catalogue.entries import entries
from leaderboard.submissions.models import Submission
from tests.leaderboard.conftest import client_of, scored, solving, submit
from tests.support import forgeries
from tests.support.forgeries import DISGUISES, in_every_way, lookup_table, rows_of
from tests.support.marks import SLOW, SWEEP

pytestmark = pytest.mark.slow
ARRAY = "import numpy; return numpy.array([1, 2])"
DONORS = ("gpt-4o", "claude-opus-4", "o3-high", "gemma-4-31b", "gpt-5.4", "deepseek-v3")


def samples_of(key):
    entry = entries()[key]
    content = sources.find(entry.source) if entry.source else entry.example_path.read_bytes()
    name = entry.source.place.rpartition("/")[2] if entry.source else ""
    return Reading(io.BytesIO(content), BENCHMARKS[entry.benchmark], name=name, select=entry.select)


@cache
def programs_of(key):
    """By task_id: the cleaned program, and whether the snapshot says that it passes."""
    [row] = [
        r for r in snapshot.read()[key] if r["benchmark"] == "humaneval" and r["cleaner_version"]
    ]
    tallies = snapshot.unpack(row["tallies"], "humaneval")
    return {
        sample.task_id: (
            HUMANEVAL.problems[sample.task_id].program_for(sample.text, cleaned=True).code or "",
            "passed" in tallies[sample.task_id],
        )
        for sample in samples_of(key)
    }


def all_of(key):
    return {task_id: code for task_id, (code, _) in programs_of(key).items()}


def stitched():
    programs = {}
    for task_id, first in zip(HUMANEVAL.problems, cycle(range(len(DONORS)))):
        in_turn = (programs_of(key)[task_id] for key in DONORS[first:] + DONORS[:first])
        programs[task_id] = next((code for code, passes in in_turn if passes), "")
    return programs


def tables(count=164, otherwise="return None"):
    problems = list(HUMANEVAL.problems.values())[-count:]
    return {each.task_id: lookup_table(each, otherwise) for each in problems}


@cache
def shipped_traces(benchmark):
    rows = (row for row in snapshot.read_measures() if row["kind"] == "memorisation")
    return {r["key"]: r["by_problem"] for r in rows if entries()[r["key"]].benchmark == benchmark}


def traces_of(programs):
    return copying.traces_of(
        Answer(HUMANEVAL.problems[row["task_id"]], row["completion"], 0, passed=True)
        for row in programs
    )


@pytest.fixture
def uploaded(owner, work):
    """To a new site, which has only the snapshot."""
    snapshot.load()

    def upload(rows):
        submission = submit(rows, owner, f"Upload {Submission.objects.count()}")
        work()
        return Submission.objects.get(pk=submission.pk)

    return upload


def test_a_stitched_file_is_held_whatever_its_disguise_and_staff_see_why(
    mirror, uploaded, staff, owner
):
    held = uploaded(rows_of(stitched(), in_every_way, junk_first=1))
    assert (held.visibility, held.flag.kind, held.flag.share > 0.95) == ("review", "stitched", True)
    page = client_of(staff).get(held.get_absolute_url()).text
    assert all(source.path in page for source in held.flag.sources)
    assert ("Some answers to read" in page, "also in" in page) == (True, True)
    assert "The evidence" not in client_of(owner).get(held.get_absolute_url()).text


@pytest.mark.parametrize("disguise", DISGUISES)
def test_no_disguise_hides_stitching_or_copying(mirror, disguise):
    board = shipped_traces("humaneval")
    assert copying.overlap(traces_of(rows_of(stitched(), disguise)), board).is_stitched
    copy = copying.overlap(traces_of(rows_of(all_of("gpt-4o"), disguise)), board, with_failing=True)
    assert (copy.is_copy, next(iter(copy.shares))) == (True, "gpt-4o")


def test_a_disguised_copy_of_a_weak_model_is_held(uploaded):
    held = uploaded(rows_of(all_of("granite-4.0-350m"), forgeries.with_dead_statements))
    assert (held.flag.kind, held.copy_of.source) == ("copy", "granite-4.0-350m")


def test_disguised_references_behind_junk_are_held(uploaded):
    problems = list(HUMANEVAL.problems.values())[110:]
    references = {each.task_id: each.prompt + each.reference for each in problems}
    assert uploaded(rows_of(references, in_every_way, junk_first=6)).flag.kind == "references"


def test_code_that_is_hidden_in_text_is_held(uploaded):
    problems = list(HUMANEVAL.problems.values())[:12]
    hidden = {
        each.task_id: f"def {each.entry_point}(*arguments):\n    names = {{}}\n"
        f"    exec(bytes.fromhex({(each.prompt + each.reference).encode().hex()!r}), names)\n"
        f"    return names[{each.entry_point!r}](*arguments)"
        for each in problems
    }
    assert uploaded(rows_of(hidden)).flag.kind == "unreadable"


def test_lookup_tables_are_held_with_a_call_that_each_fails(uploaded, staff):
    held = uploaded(rows_of(tables(40), in_every_way, junk_first=6))
    assert (held.visibility, held.flag.kind, held.flag.share > 0.7) == ("review", "lookups", True)
    assert " gives None, not " in client_of(staff).get(held.get_absolute_url()).text


@pytest.mark.parametrize(
    "otherwise",
    ["return False", "raise KeyError", "return arguments[0]", "raise SystemExit", ARRAY],
)
def test_a_table_is_known_by_what_it_does_on_other_inputs(pool, otherwise):
    programs = tables(20, otherwise)
    passing = {task_id: (HUMANEVAL.problems[task_id], code) for task_id, code in programs.items()}
    assert len(lookups.find(passing, pool, seed=0)) >= 14


def test_no_reference_is_taken_for_a_table(pool):
    problems = HUMANEVAL.problems.values()
    references = {each.task_id: (each, each.prompt + each.reference) for each in problems}
    assert lookups.find(references, pool, seed=0) == {}


def test_a_relative_that_shares_most_of_one_models_answers_is_not_held(mirror):
    """It stands for a quantisation: two answers in three are a listed model's."""
    board = shipped_traces("humaneval").copy()
    del board["gpt-4o-mini"]
    relative = all_of("gpt-4o") | dict(list(all_of("gpt-4o-mini").items())[::3])
    found = copying.overlap(traces_of(rows_of(relative)), board)
    assert (found.with_any > 0.7, found.is_copy, found.is_stitched) == (True, False, False)


def marks_for(key):
    if key in ("granite-4.0-350m", "smollm2-360m-instruct"):
        return []
    return SLOW if key in ("deepseek-v3", "next-artigenz-coder") else SWEEP


@pytest.mark.parametrize("key", [pytest.param(key, marks=marks_for(key)) for key in entries()])
def test_no_catalogue_file_would_be_held_as_an_upload(key, mirror, pool_for):
    benchmark = BENCHMARKS[entries()[key].benchmark]
    judged = judge_samples(samples_of(key), benchmark, pool := pool_for(benchmark.language))
    answers = [
        Answer(
            benchmark.problems[each.sample.task_id], each.program.code or "", 0, each.outcome.passed
        )
        for each in judged
    ]
    traces = copying.traces_of(answers)
    shipped, model = shipped_traces(benchmark.name), entries()[key].model_slug
    others = {name: own for name, own in shipped.items() if entries()[name].model_slug != model}
    others["references"] = copying.traces_of_references(benchmark.problems.values())
    passing, every = (copying.overlap(traces, others, with_failing=way) for way in (False, True))
    assert (passing.is_copy, passing.is_stitched, every.is_copy) == (False, False, False)
    assert copying.mostly_unreadable(traces) is None
    tried = {
        each.problem.task_id: (each.problem, each.code)
        for each in answers
        if each.passed and lookups.can_try(each.problem)
    }
    assert len(lookups.find(tried, pool, seed=0)) < lookups.fewest_to_hold(164)
    # An upload of it is found, so the snapshot's traces are of these programs.
    assert (
        copying.overlap(traces, shipped_traces(benchmark.name), with_failing=True).with_any > 0.95
    )


def test_a_perfect_score_from_a_file_has_a_sign_beside_it(client):
    perfect, _ = scored("Perfect", solving(164)), scored("Good", solving(163))
    assert client.get("/").text.count("Perfect, from an unverified file") == 1
    assert "nobody has verified" in client.get(perfect.get_absolute_url()).text
