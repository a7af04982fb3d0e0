import json
from datetime import date

import pytest

from evaluator.benchmarks import HUMANEVAL, HUMANEVAL_PLUS
from leaderboard.catalogue import snapshot
from leaderboard.catalogue.entries import entries
from leaderboard.judging.models import Verdict
from leaderboard.judging.worker.loop import WorkerLoop
from leaderboard.measures import planning, static_analysis, timing
from leaderboard.measures.models import Measure, Report
from leaderboard.submissions import managing, reviewing
from leaderboard.submissions.forms import details_of
from leaderboard.submissions.models import Model
from leaderboard.work.leases import MAX_ATTEMPTS
from tests.leaderboard.conftest import scored, solving, submit
from tests.support.files import answers, renamed_references

pytestmark = pytest.mark.slow
SUMS = "    for i in range(400 * (n == 3_000_000)):\n        {}\n    return n * (n + 1) // 2\n"


def board(client):
    return {row["model"]: row for row in client.get("/api/v1/leaderboard").json()["rows"]}


def example():
    return [json.loads(line) for line in entries()["granite-4.0-350m"].example_path.open()]


def test_renamed_references_are_scored_but_never_listed_by_themselves(
    client, admin_client, owner, pool
):
    submission = submit(renamed_references(), owner, "Cheat")
    WorkerLoop(pool, lambda: [HUMANEVAL], call_for_help=lambda: None).work()
    assert client.get(f"/api/v1/submissions/{submission.key}").json()["scores"][0]["pass_at_k"] == {
        "1": 1
    }
    assert not board(client)
    assert static_analysis.take_one()
    submission.refresh_from_db()
    managing.withdraw(submission, submission.owner)
    managing.edit(submission, details_of(submission) | {"visibility": "listed"}, owner)
    assert (submission.visibility, board(client)) == ("review", {})
    assert "are the reference solutions" in admin_client.get("/staff/").text
    reviewing.review(submission, approve=True)
    assert board(client)["Cheat"]["memorisation"]["reference_share"] == 1


def test_a_copy_of_a_listed_submission_is_flagged_but_ones_own_second_run_is_not(
    owner, stranger, work
):
    def visibility(user, rows):
        submission = submit(rows, user, "Mine")
        work()
        submission.refresh_from_db()
        return submission.visibility, str(submission.flag or "")

    rows = example()[:40]
    assert visibility(owner, rows) == visibility(owner, rows[1:]) == ("listed", "")
    held, why = visibility(stranger, rows[::-1])
    assert (held, why.startswith("100.0% of its longer answers")) == ("review", True)


def test_a_copy_is_flagged_when_it_asks_to_be_listed_later(client, owner, stranger, work):
    both = [submit(example()[:40], user, "Mine", visibility="link") for user in (owner, stranger)]
    work()
    for each in both:
        managing.edit(each, details_of(each) | {"visibility": "listed"}, each.owner)
    assert [each.visibility for each in both] == ["listed", "review"]
    client.force_login(stranger)
    assert f'<a href="{both[0].get_absolute_url()}">' in client.get(both[1].get_absolute_url()).text


def test_a_check_that_keeps_failing_lists_nothing(owner, pool):
    own = submit(answers({1}, [1]), owner)
    WorkerLoop(pool, lambda: [HUMANEVAL], call_for_help=lambda: None).work()
    Measure.objects.update(attempts=MAX_ATTEMPTS)
    planning.MEASURING.give_up_exhausted()
    own.refresh_from_db()
    assert (own.visibility, own.flag.kind) == ("review", "unchecked")


def test_no_catalogue_entry_is_mostly_references():
    rows = [row for row in snapshot.read_measures() if row["kind"] == "memorisation"]
    assert {row["key"] for row in rows} == entries().keys()
    assert not any(row["result"]["mostly_references"] for row in rows)


def test_the_snapshot_fills_every_view_of_the_measures(client):
    snapshot.load()
    rows = board(client)
    assert all(
        row["quality"] and row["memorisation"] and row["efficiency"] for row in rows.values()
    )
    page = client.get("/measures/?sort=time").text
    assert (page.count("data-figure="), "16 of 16" in page) == (4, True)
    model = Model.objects.get(slug="gpt-4o")
    model.training_cutoff = date(2021, 1, 1)
    model.save()
    assert "Trained to Jan 2021, before HumanEval" in client.get("/models/gpt-4o/").text
    assert len(client.get("/measures/?format=json").json()["rows"]) == len(rows)
    assert "The slowest correct answers" in client.get("/problems/HumanEval/26").text


def test_timing_comes_after_the_score_gives_way_and_goes_on(
    client, owner, work, pool, mirror, monkeypatch
):
    quick, slow = (
        submit(
            [{"task_id": 60, "completion": SUMS.format(step)}, *answers({53}, [53])], owner, step
        )
        for step in ("pass", "for _ in range(50 * i): pass")
    )
    work([HUMANEVAL, HUMANEVAL_PLUS])
    monkeypatch.setattr(timing, "_LOOK_SECONDS", 0)
    assert "still being measured" in client.get(quick.get_absolute_url()).text
    wanted = iter([False, True])
    assert timing.take_turn(pool, [HUMANEVAL_PLUS], lambda: next(wanted))
    assert not Measure.objects.filter(kind="efficiency", is_done=True).exists()
    assert not timing.take_turn(pool, [HUMANEVAL_PLUS], lambda: True)
    while timing.take_turn(pool, [HUMANEVAL_PLUS], lambda: False):
        pass
    [pair] = client.get(f"/api/v1/compare?s={slow.key}&s={quick.key}").json()["pairs"]
    assert pair["efficiency"]["time"]["ratio"] > 3
    assert "that both solve" in client.get(f"/compare/?s={slow.key}&s={quick.key}").text


def test_the_drop_to_next_is_on_the_problems_that_it_shares(client):
    scored("Both", solving(82))
    scored("Both", solving(41)[:82], benchmark="humaneval-next")
    assert client.get("/measures/?format=json").json()["rows"][0]["drop_to_next"] == 0.5


def test_findings_stand_beside_their_lines(client, owner, work):
    own = submit([{"task_id": 53, "completion": "    return eval('x + y')  # noqa <b>"}], owner)
    work()
    page = client.get(f"{own.get_absolute_url()}answers/HumanEval/53").text
    assert '</span><span class="finding">Security: ' in page
    assert "1 finding, complexity 1, 2 lines" in page


@pytest.mark.parametrize(("action", "is_shown"), [("uphold", True), ("dismiss", False)])
def test_a_report_shows_once_upheld_and_changes_no_verdict(
    client, admin_client, owner, stranger, work, action, is_shown
):
    own = submit(answers({53}, [53, 53]), owner)
    work()
    url = f"{own.get_absolute_url()}answers/HumanEval/53?sample=2"
    sent = {"reason": "special_cases", "note": "<b>It cheats"}
    assert client.post(url, sent).url.startswith("/accounts/login/")
    client.force_login(stranger)
    assert "Select a valid choice" in client.post(url, {"reason": "other"}).text
    assert "Reported. Staff" in client.post(url, sent, follow=True).text
    client.post(url, sent)

    def shown():
        pages = (url, own.get_absolute_url(), url.replace("=2", "=1"))
        return ["upheld" in client.get(page).text for page in pages]

    assert shown() == [False] * 3
    assert "&lt;b&gt;It cheats" in admin_client.get("/admin/measures/report/").text
    admin_client.post(
        "/admin/measures/report/", {"action": action, "_selected_action": Report.objects.get().pk}
    )
    assert shown() == [is_shown, is_shown, False]
    assert "<b>It" not in client.get(url).text
    assert len(client.get(f"/api/v1/submissions/{own.key}").json()["reports"]) == is_shown
    assert set(Verdict.objects.values_list("kind", flat=True)) == {"passed"}
