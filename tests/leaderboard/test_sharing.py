"""A model's badge, its old addresses, and what a link to it shows."""

import pytest
from bs4 import BeautifulSoup

from leaderboard.submissions import managing
from leaderboard.submissions.forms import details_of
from leaderboard.submissions.models import Model
from tests.leaderboard.conftest import client_of, scored, solving
from tests.support.page_forms import open_form


def rename(submission, name, **changes):
    submission.refresh_from_db()
    details = details_of(submission) | {"model_name": name, **changes}
    managing.edit(submission, details, submission.owner)
    return submission.model.get_absolute_url()


def test_only_a_listed_model_has_a_badge(client, owner):
    submission = scored("Alpha", solving(41), owner=owner)
    page = submission.model.get_absolute_url()
    assert f"{page}badge.svg?benchmark=humaneval)" in client.get(page).text
    assert 'aria-label="HumanEval pass@1: 25.0"' in client.get(page + "badge.svg").text
    assert client.get(page + "badge.svg?benchmark=mbpp").status_code == 404
    managing.withdraw(submission, owner)
    assert client.get(page + "badge.svg").status_code == 404


@pytest.mark.parametrize("subject", ["model", "submission"])
def test_a_link_unfurls_with_the_title_and_the_score(client, owner, subject):
    submission = scored('A "<b>" & co', solving(41), owner=owner)
    address = (submission.model if subject == "model" else submission).get_absolute_url()
    head = BeautifulSoup(client.get(address).text, "html.parser").head
    told = {tag["property"]: tag["content"] for tag in head.select("meta[property]")}
    assert told["og:title"] == 'A "<b>" & co'
    assert told["og:description"] == "HumanEval pass@1: 25.0%."


def test_every_old_address_leads_to_the_newest_unless_that_is_private(client, owner):
    submission = scored("Alpha", solving(41), owner=owner)
    Model.objects.update(owner=owner)
    old = [submission.model.get_absolute_url(), rename(submission, "Beta")]
    scored("Beta", [1], owner=owner, visibility="private")
    old.append(rename(submission, "Gamma"))
    newest = rename(submission, "Delta")
    assert [client.get(address + "?k=1").url for address in old] == [newest + "?k=1"] * 3
    assert client.get(old[0] + "badge.svg").url == newest + "badge.svg"
    assert client.get("/api/v1" + old[0].rstrip("/")).json()["name"] == "Delta"
    rename(submission, "Secret", visibility="private")
    assert {client.get(address).status_code for address in [*old, newest]} == {404}


def test_a_slug_that_staff_change_leads_on(client, owner, staff):
    model = scored("Alpha", solving(41), owner=owner).model
    form = open_form(client_of(staff), f"/admin/submissions/model/{model.pk}/change/", "Save")
    form.send(slug="better")
    assert client.get(model.get_absolute_url()).url == "/models/better/"
