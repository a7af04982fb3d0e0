"""Review, and what owners do to their submissions."""

import re

import pytest

from evaluator.benchmarks import HUMANEVAL
from leaderboard.judging.models import Evaluation, Program, Verdict
from leaderboard.judging.worker.claimed_batch import ClaimedBatch
from leaderboard.maintenance import sweeper
from leaderboard.rankings.board import build_board
from leaderboard.submissions import intake
from leaderboard.submissions.models import Model, Sample, Submission, Upload
from leaderboard.submissions.reading import read_draft
from tests.leaderboard.conftest import (
    client_of,
    draft_of,
    ranked_evaluation,
    scored,
    solving,
    submit,
)
from tests.leaderboard.test_judging import claim
from tests.leaderboard.test_upload_page import confirm, send
from tests.support.files import answers, jsonl


def ranked():
    return [row.model.name for row in build_board(HUMANEVAL, 1).rows]


def edit(client, submission, **fields):
    client.force_login(submission.owner)
    fields = {"model_name": submission.model.name, "visibility": "listed", **fields}
    client.post(f"{submission.get_absolute_url()}edit/", fields)
    submission.refresh_from_db()
    return submission.visibility


def open_review(client, staff, submission):
    client.force_login(staff)
    url = submission.get_absolute_url()
    seen = re.search(r'name="seen" value="(.*?)"', client.get(url).text)[1]

    def decide(**fields):
        client.force_login(staff)
        client.post(f"{url}review/", {"seen": seen, **fields})

    return decide


@pytest.fixture
def waiting(client, owner, settings):
    settings.REVIEW = True
    client.force_login(owner)
    confirm(client, send(client).url)
    return scored("", solving(80), submission=Submission.objects.get())


def test_listing_waits_for_staff_and_so_does_every_later_change(client, staff, waiting):
    assert (waiting.visibility, ranked()) == ("review", [])
    client.force_login(staff)
    assert "Mine (from owner)" in client.get("/staff/").text
    open_review(client, staff, waiting)(decision="list")
    assert (edit(client, waiting), ranked()) == ("listed", ["Mine"])
    assert (edit(client, waiting, notes="Buy now"), ranked()) == ("review", [])


def test_staff_approve_only_what_they_saw(client, staff, waiting):
    decide = open_review(client, staff, waiting)
    edit(client, waiting, model_name="Swapped")
    decide(decision="list")
    assert ranked() == []


def test_only_the_owner_learns_why_it_was_declined(client, staff, stranger, waiting):
    open_review(client, staff, waiting)(decision="decline", note="Name the real model.")
    for user, is_told in ((waiting.owner, True), (stranger, False)):
        client.force_login(user)
        for url in (waiting.get_absolute_url(), f"/api/v1/submissions/{waiting.key}"):
            assert ("Name the real model." in client.get(url).text) is is_told
    assert (edit(client, waiting), waiting.review_note) == ("review", "")


def test_renaming_changes_no_other_submissions_model(client, owner, stranger):
    official, theirs = scored("Official", solving(9)), scored("Theirs", solving(8), owner=stranger)
    Model.objects.filter(name="Theirs").update(owner=stranger, organisation="Them")
    mine = scored("Mine", solving(164), owner=owner)
    edit(client, mine, model_name="Theirs", organisation="Me")
    assert Submission.objects.get(pk=theirs.pk).model.organisation == "Them"
    edit(client, mine, model_name="Official")
    assert [row.title for row in build_board(HUMANEVAL, 1).rows[:2]] == [
        "Official (from owner)",
        "Official",
    ]
    assert client.get(official.model.get_absolute_url()).context["shown"].submission == official
    assert not Model.objects.filter(owner=owner).exists()


def test_withdrawing_takes_it_off_the_board_at_once(client, owner):
    submission = scored("Mine", solving(80), owner=owner)
    client.force_login(owner)
    assert ranked() == ["Mine"]
    client.post(f"{submission.get_absolute_url()}withdraw/")
    client.logout()
    assert (ranked(), client.get(submission.get_absolute_url()).status_code) == ([], 200)


def test_cancelling_stops_a_worker_in_mid_batch_and_can_be_undone(client, owner, work):
    submission = submit(answers({0, 1}, [0, 1]), owner)
    held = ClaimedBatch(claim())
    client.force_login(owner)
    page = client.post(f"{submission.get_absolute_url()}cancel/", follow=True)
    assert ("Judging was cancelled" in page.text, held.write(), claim()) == (True, False, None)
    client.post(f"{submission.get_absolute_url()}retry/")
    work()
    assert ranked_evaluation(submission).published


def test_deleting_leaves_nothing_of_it_and_all_of_the_others(client, owner, stranger, work):
    kept = submit(answers({0}, [0]), stranger)
    client.force_login(owner)
    url = confirm(client, send(client, jsonl(answers({0, 1}, [0, 1]))).url).url
    work()
    client.post(f"{url}delete/")
    draft = url.replace("submissions", "upload")
    assert [client.get(each).status_code for each in (url, draft)] == [404, 404]
    sweeper.sweep()
    kinds = (Upload, Sample, Program, Model, Verdict, Evaluation)
    assert [kind.objects.count() for kind in kinds] == [1, 1, 1, 1, 2, 4]
    assert Submission.with_deleted.get() == kept


def test_a_private_submissions_organisation_never_shows_on_a_listed_one(owner):
    def model(number, **details):
        draft = read_draft(draft_of(jsonl(answers({}, [number])), owner).pk)
        return intake.accept(draft, {"model_name": "m", **details}).model

    model(1, organisation="Secret Corp", visibility="private")
    assert model(2, organisation="", visibility="listed").organisation == ""


def test_code_goes_with_a_deleted_user(owner, work):
    submit(answers({1}, [1]), owner)
    work()
    owner.delete()
    sweeper.sweep()
    assert not Program.objects.exists()


def test_staff_are_told_how_many_wait_beyond_those_shown(owner, staff, monkeypatch):
    monkeypatch.setattr("leaderboard.pages.staff._SHOWN", 1)
    for name in ("A", "B"):
        scored(name, solving(9), owner=owner, visibility="review")
    assert "review</span> <strong>2</strong>" in client_of(staff).get("/staff/").text


def test_a_refused_edit_still_warns_of_the_earlier_attempt(owner):
    earlier, newest = (scored("M", solving(count), owner=owner) for count in (10, 20))
    refused = client_of(owner).post(f"{newest.get_absolute_url()}edit/", {"model_name": ""})
    assert earlier.key in refused.text
