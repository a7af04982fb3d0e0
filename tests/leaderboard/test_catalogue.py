import hashlib
import io
import zipfile
from collections import Counter
from dataclasses import replace

import pytest

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL, HUMANEVAL_PLUS, judged_on, sources
from evaluator.samples.reading import Reading
from evaluator.scoring import Scorecard, judge_samples
from evaluator.scoring.results import JUDGE_VERSION
from leaderboard.catalogue import reported, snapshot
from leaderboard.catalogue.entries import entries
from leaderboard.catalogue.fetching import fetch_entries
from leaderboard.catalogue.models import ReportedScore
from leaderboard.judging.models import Evaluation
from leaderboard.maintenance import sweeper
from leaderboard.rankings.board import build_board
from leaderboard.serving import tasks
from leaderboard.submissions.models import Submission, Upload
from tests.support.file_server import serving
from tests.support.marks import SLOW, SWEEP, tiers


def judge_here(key, work, benchmarks=(HUMANEVAL,)):
    assert fetch_entries([entries()[key]]) == ""
    tasks.read_upload(Upload.objects.last().pk)
    work(benchmarks)
    return Submission.objects.get(source=key)


@pytest.mark.parametrize("benchmark", [HUMANEVAL, HUMANEVAL_PLUS], ids=lambda each: each.name)
def test_the_snapshot_alone_ranks_every_entry(benchmark):
    snapshot.load()
    snapshot.load()
    rows = build_board(benchmark, 1).rows
    answering = {each.model_slug for each in entries().values() if each.benchmark == "humaneval"}
    assert len(rows) == len(answering) == 47
    others = [
        len(build_board(BENCHMARKS[f"humaneval-{name}"], 1).rows) for name in ("next", "x-cpp")
    ]
    assert others == [9, 2]
    judges = (judged_on(BENCHMARKS[entry.benchmark]) for entry in entries().values())
    assert Evaluation.objects.count() == 2 * sum(map(len, judges))
    sonnet = next(row for row in rows if row.title == "Claude Sonnet 4")
    assert (sonnet.submission.source, sonnet.attempts) == ("claude-sonnet-4", 2)
    names = " ".join(row.model.name for row in rows)
    for family in ("Claude", "GPT", "Gemini", "Gemma", "Granite", "Llama", "Qwen", "DeepSeek"):
        assert family in names


# As submitted, a brute force for HumanEval/129 has the official 3 s, and takes 2 to 6 s by the
# machine, so either verdict is right.
AT_THE_TIME_LIMIT = {
    "claude-opus-4": [129],
    "gemini-2.0-flash": [129],
    "gpt-4-2023": [129],
    "granite-4.1-30b": [129],
    "qwen2.5-coder-n20": [129],
    "qwen3-coder-30b-n10": [129],
}
# These answers have no `return`, so whether they crash or give a wrong value is left to chance.
WITHOUT_RETURN = {
    "qwen3-coder-30b-cpp-from-go": [51, 134],
    "qwen3-coder-30b-cpp-from-python": [158],
}
# These use up memory about as fast as time, so either limit may end them.
OUT_OF_TIME_OR_MEMORY = {
    "llama-3.3-70b-bigcodebench-hard": [31],
    "mistral-small-3.2-bigcodebench-hard": [31],
    "qwen2.5-coder-7b-instruct-bigcodebench-hard": [32],
}
# It writes random bytes, so which exception it raises is left to chance.
RAISES_BY_CHANCE = {"qwen2.5-coder-7b-base-bigcodebench-hard-complete": [66]}
# Files of several shapes. `make verify` has them all.
IN_CI = "bard-2023 qwen2.5-coder-7b-base gpt-5-nano"


def marks_for(key):
    if key == "granite-4.0-350m":
        return []
    return SLOW if key in IN_CI.split() else SWEEP


def test_damaged_rows_are_missing_and_not_wrong():
    snapshot.load()
    [partial] = build_board(BENCHMARKS["mbpp-plus"], 1).partial
    lacking = set(BENCHMARKS["mbpp-plus"].outline) - set(partial.scores.tallies)
    assert lacking == set(entries()["qwen3-coder-mbpp"].damaged)


def fresh_and_shipped(key, benchmark):
    runs = snapshot.take()[key], snapshot.read()[key]
    return [
        [without_chance(key, row) for row in rows if row["benchmark"] == benchmark.name]
        for rows in runs
    ]


def without_chance(key, row):
    """Return a snapshot's row with each pair of verdicts that chance decides between made one."""
    alike = dict.fromkeys(WITHOUT_RETURN.get(key, []), ("runtime_error", "wrong_answer"))
    alike |= dict.fromkeys(OUT_OF_TIME_OR_MEMORY.get(key, []), ("out_of_memory", "timeout"))
    if not row["cleaner_version"]:
        alike |= dict.fromkeys(AT_THE_TIME_LIMIT.get(key, []), ("timeout", "passed"))
    tallies = list(map(Counter, snapshot.unpack(row["tallies"], row["benchmark"]).values()))
    for number, (one, other) in alike.items():
        tallies[number][other] += tallies[number].pop(one, 0)
    causes = {
        (cause, word)
        for cause, words in row["causes"].items()
        for word in words.split()
        if int(word.partition("x")[0]) not in (*alike, *RAISES_BY_CHANCE.get(key, []))
    }
    return row | {"tallies": tallies, "causes": causes}


@pytest.mark.parametrize(
    "key",
    [pytest.param(key, marks=marks_for(key)) for key in entries()],
)
def test_the_snapshot_is_what_a_fresh_run_gives(key, work, pool_for, mirror):
    benchmark = BENCHMARKS[entries()[key].benchmark]
    pool_for(benchmark.language)
    judge_here(key, work, [benchmark])
    fresh, shipped = fresh_and_shipped(key, benchmark)
    assert len(fresh) == 2
    assert fresh == shipped


@pytest.mark.parametrize(
    "key",
    [
        pytest.param(key, marks=SWEEP)
        for key, entry in entries().items()
        if entry.benchmark == HUMANEVAL.name
    ],
)
def test_a_machine_half_as_fast_gives_the_same_verdicts(key, pool, mirror):
    entry = entries()[key]
    content = sources.fetch(entry.source, key) if entry.source else entry.example_path.read_bytes()
    halved = HUMANEVAL.with_problems(
        [
            replace(
                problem, limits=replace(problem.limits, cpu_seconds=problem.limits.cpu_seconds / 2)
            )
            for problem in HUMANEVAL.problems.values()
        ]
    )
    card = Scorecard(halved)
    for judged in judge_samples(
        Reading(io.BytesIO(content), HUMANEVAL, select=entry.select), halved, pool
    ):
        card.add(judged)
    rows = (row for row in snapshot.read()[key] if row["benchmark"] == HUMANEVAL.name)
    [shipped] = [row["tallies"] for row in rows if row["cleaner_version"]]
    assert card.tallies == snapshot.unpack(shipped, HUMANEVAL.name)


@pytest.mark.parametrize("key", tiers(in_verify="smollm2-360m-instruct starcoder2-15b-instruct"))
def test_the_humaneval_plus_snapshot_is_what_a_fresh_run_gives(key, work, mirror):
    judge_here(key, work, [HUMANEVAL_PLUS])
    fresh, shipped = fresh_and_shipped(key, HUMANEVAL_PLUS)
    assert len(fresh) == 2
    assert fresh == shipped


@pytest.mark.slow
def test_a_local_evaluation_replaces_the_snapshot_at_the_same_address(client, work):
    snapshot.load()
    before = Submission.objects.get(source="granite-4.0-350m")
    answer = f"{before.get_absolute_url()}answers/HumanEval/0"
    assert "This verdict is from the snapshot" in client.get(answer).text
    assert judge_here("granite-4.0-350m", work).key == before.key
    snapshot.load()
    shown = before.evaluations.filter(published=True, mode="cleaned")
    assert {each.benchmark_id: each.provenance for each in shown} == {
        "humaneval": "run_here",
        "humaneval-plus": "snapshot",
    }
    assert "The code that ran" in client.get(answer).text


def test_a_snapshot_row_links_its_source_and_only_staff_may_fetch(client, admin_client):
    snapshot.load()
    url = Submission.objects.get(source="gpt-4o").get_absolute_url()
    page = client.get(f"{url}answers/HumanEval/0").text
    assert entries()["gpt-4o"].source.commit in page
    assert "Fetch<" not in page
    assert client.post(f"{url}fetch/").status_code == 403
    assert "Fetch<" in admin_client.get(f"{url}answers/HumanEval/0").text
    assert admin_client.post(f"{url}fetch/").status_code == 302


@pytest.mark.slow
def test_a_public_site_keeps_unlicensed_code_to_itself(client, work, mirror, settings):
    submission = judge_here("gemini-1.5-pro", work)
    url, other = submission.get_absolute_url(), judge_here("granite-4.0-350m", work)

    def shows_code():
        pages = (
            f"{url}answers/HumanEval/0",
            f"/compare/?s={submission.key}&s={other.key}&problem=HumanEval/0",
        )
        results = b"".join(client.get(f"{url}results.jsonl").streaming_content)
        return ["states no licence" not in client.get(page).text for page in pages] + [
            b"completion" in results
        ]

    assert shows_code() == [True] * 3
    settings.SHOW_UNLICENSED_CODE = False
    assert shows_code() == [False] * 3


@pytest.mark.slow
def test_what_staff_delete_stays_deleted(work):
    snapshot.load()
    reported.load()
    judge_here("granite-4.0-350m", work).delete()
    ReportedScore.objects.filter(name="GPT-5").delete()
    snapshot.load()
    reported.load()
    fetch_entries([entries()["granite-4.0-350m"]])
    sweeper.sweep()
    assert not Submission.objects.filter(source="granite-4.0-350m").exists()
    assert not ReportedScore.objects.filter(name="GPT-5").exists()


def test_with_no_network_one_line_says_what_was_not_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("LEADERBOARD_HOME", str(tmp_path))
    line = fetch_entries(entries().values())
    assert f"snapshot scores: {len(entries()) - 2}." in line
    assert "LEADERBOARD_MIRROR" in line
    assert "\n" not in line
    assert Upload.objects.count() == 2


def test_a_folder_is_taken_from_its_commits_archive(tmp_path, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as commit:
        commit.writestr("repo-abc/run/HumanEval_0.py", "code")
        commit.writestr("repo-abc/other/HumanEval_0.py", "not wanted")
    listing = f"{hashlib.sha256(b'code').hexdigest()}  HumanEval_0.py\n".encode()
    folder = sources.PinnedFolder("o/repo", "abc", "run", hashlib.sha256(listing).hexdigest())
    with serving(archive.getvalue()) as (url, asked):
        for name, value in (("HOME", str(tmp_path)), ("FILES_URL", url), ("OFFLINE", "0")):
            monkeypatch.setenv(f"LEADERBOARD_{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        content = sources.fetch(folder, "It")
    assert zipfile.ZipFile(io.BytesIO(content)).namelist() == ["run/HumanEval_0.py"]
    assert (asked, sources.find(folder)) == (["/o/repo/zip/abc"], content)


@pytest.mark.parametrize("queued_first", [False, True])
def test_a_deleted_snapshot_row_is_not_brought_back_by_its_file(queued_first):
    snapshot.load()
    entry = entries()["granite-4.0-350m"]
    if queued_first:
        fetch_entries([entry])
    Submission.objects.get(source=entry.key).delete()
    fetch_entries([entry])
    for upload in Upload.objects.all():
        tasks.read_upload(upload.pk)
    assert not Submission.objects.filter(source=entry.key).exists()


def test_a_new_releases_snapshot_replaces_the_old(tmp_path, monkeypatch):
    snapshot.load()
    changed = snapshot.PATH.read_text().replace(
        f'"judge_version": {JUDGE_VERSION}', '"judge_version": 99'
    )
    monkeypatch.setattr(snapshot, "PATH", tmp_path / "snapshot.json")
    snapshot.PATH.write_text(changed)
    snapshot.load()
    assert list(Evaluation.objects.values_list("judge_version", flat=True)) == [99] * sum(
        map(len, snapshot.read().values())
    )
