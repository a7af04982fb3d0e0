"""Removing things, and being removed from a team."""

import pytest
from bs4 import BeautifulSoup

from leaderboard.accounts import tokens
from leaderboard.runs.models import Run, Trial
from leaderboard.submissions.models import Submission
from leaderboard.submissions.reading import read_draft
from tests.leaderboard.conftest import client_of, draft_of, scored, started_run, team_benchmark
from tests.leaderboard.test_every_form import everything_stored
from tests.support.page_forms import notices, open_form


def test_someone_elses_thing_stays_and_is_spoken_of_as_one_that_is_gone(owner, stranger, pool):
    team_benchmark(owner, pool)
    own = scored("Mine", [1], owner=owner, visibility="private", series="Run", step=1)
    tokens.issue(owner, "CI")
    addresses = [
        "/benchmarks/team/delete/",
        f"{own.get_absolute_url()}delete/",
        *(f"{own.get_absolute_url()}{action}/" for action in ("withdraw", "cancel", "retry")),
        f"{own.series.get_absolute_url()}share/",
        f"{own.series.get_absolute_url()}delete/",
        f"{draft_of(b'?', owner).get_absolute_url()}discard/",
        f"/accounts/tokens/{owner.tokens.get().pk}/revoke/",
    ]
    browser = client_of(stranger)
    before = everything_stored()
    for address in addresses:
        [said] = notices(browser.post(address, follow=True), "info")
        assert said.endswith("is already gone, or is not yours.")
    assert everything_stored() == before


def test_rejected_files_are_removed_together_but_not_one_that_came_since(owner, stranger):
    for user in (stranger, owner, owner):
        read_draft(draft_of(b"?", user).pk)
    owner.uploads.filter(pk=owner.uploads.earliest("pk").pk).update(file_name="other.jsonl")
    form = open_form(client_of(owner), "/submissions/", "Remove them")
    read_draft((later := draft_of(b"?", owner)).pk)
    form.send()
    assert list(owner.uploads.exclude(state="discarded")) == [later]
    assert stranger.uploads.get().state == "rejected"


@pytest.fixture
def former_members_row(owner, stranger, pool):
    team = team_benchmark(owner, pool, members=[stranger])
    row = scored("Theirs", [1, 1, 0], benchmark="team", owner=stranger, series="Run", step=1)
    stranger.may_run_models = True
    stranger.save()
    started_run(stranger, benchmarks=["team"])
    Run.objects.update(trial=Trial.objects.create(owner=stranger, benchmark_id="team"))
    team.members.clear()
    return row


def test_no_link_that_a_removed_member_is_shown_leads_nowhere(former_members_row, stranger):
    browser, address = client_of(stranger), former_members_row.get_absolute_url()
    run = Run.objects.get().get_absolute_url()
    for page in ("/submissions/", address, f"{address}delete/", "/runs/", run, "/benchmarks/"):
        for link in BeautifulSoup(browser.get(page).text, "html.parser").select(
            "main a[href^='/']"
        ):
            assert browser.get(link["href"], follow=True).status_code != 404, (page, link)


def test_a_benchmarks_owner_can_take_a_row_off_its_board(former_members_row, owner, stranger):
    address = former_members_row.get_absolute_url()
    open_form(client_of(owner), address, "Take it off your board").send()
    assert not Submission.objects.listed().exists()
    assert client_of(owner).post(f"{address}delete/").status_code == 403
    assert "The benchmark’s owner took your submission" in client_of(stranger).get("/").text


def test_a_benchmarks_owner_cannot_withdraw_a_row_of_another_board(owner, stranger, pool):
    team_benchmark(owner, pool)
    address = scored("Theirs", [1], owner=stranger).get_absolute_url()
    assert client_of(owner).post(f"{address}withdraw/").status_code == 403
