"""A decision binds to what was seen, and nothing is published by accident."""

import re
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.utils import timezone

from leaderboard.accounts import tokens
from leaderboard.accounts.models import User
from leaderboard.measures.models import Report
from leaderboard.submissions import managing
from leaderboard.submissions.models import Submission
from tests.leaderboard.conftest import client_of, scored, solving, submit, team_benchmark
from tests.leaderboard.test_upload_page import send
from tests.support.files import answers
from tests.support.page_forms import notices, open_form


def test_an_old_edit_page_does_not_publish_what_was_made_private(owner):
    submission = scored("Mine", solving(9), owner=owner)
    address = f"{submission.get_absolute_url()}edit/"
    first, second = (open_form(client_of(owner), address, "Save") for _ in range(2))
    second.send(visibility="private")
    refused = first.send(notes="A long note")
    assert "“Visibility” changed after you opened the page" in refused.text
    # What was typed is kept, beside the current visibility.
    shown = BeautifulSoup(refused.text, "html.parser")
    assert shown.find("textarea").text.strip() == "A long note"
    assert shown.select_one("[name=visibility][checked]")["value"] == "private"
    assert Submission.objects.values_list("visibility", "notes").get() == ("private", "")


def test_an_old_manage_page_does_not_let_a_removed_member_back_in(owner, stranger, pool):
    benchmark = team_benchmark(owner, pool, members=[stranger])
    first, second = (open_form(client_of(owner), "/benchmarks/team/", "Save") for _ in range(2))
    second.send(members="")
    assert "“Members” changed" in first.send(about="Ours").text
    assert not benchmark.members.exists()


def test_staff_uphold_only_the_words_that_they_read(owner, stranger, staff, work):
    address = f"{submit(answers({53}, [53]), owner).get_absolute_url()}answers/HumanEval/53"
    work()
    reporter = client_of(stranger)
    open_form(reporter, address, "Send the report").send(reason="wrong", note="Fair")
    ticked = {"action": "uphold", "_selected_action": Report.objects.get().pk}
    open_form(reporter, address, "Send the report").send(reason="wrong", note="Buy now")
    page = client_of(staff).post("/admin/measures/report/", ticked, follow=True)
    assert "rewritten or deleted after you opened the page" in page.text
    assert "Buy now" not in client_of(owner).get(address).text


def test_a_reload_neither_shows_the_token_again_nor_makes_another(owner):
    form = open_form(client_of(owner), "/accounts/", "Make")
    secret = re.search(r"hel_\w{20,}", form.send(name="CI").text)[0]
    reloaded = form.send(name="CI").text
    assert secret not in reloaded
    assert "is shown only once" in reloaded
    form.client.cookies.pop("token_shown")
    owner.tokens.update(created_at=timezone.now() - timedelta(minutes=1))
    assert secret not in form.send(name="CI").text
    assert owner.tokens.count() == 1


def test_a_refused_review_keeps_its_note(owner, staff):
    waiting = scored("Mine", solving(9), owner=owner, visibility="review")
    browser, address = client_of(staff), waiting.get_absolute_url()
    form = open_form(browser, address, "Decline")
    Submission.objects.update(notes="Changed meanwhile")
    assert "Nothing was done" in form.send(note="Name the <model>.").text
    assert open_form(browser, address, "Decline").fields["note"] == "Name the <model>."


def test_the_example_is_one_submission_however_often_it_is_tried(owner, work):
    for _ in range(2):
        open_form(client_of(owner), "/upload/", "Try it").send()
        work(())
    assert Submission.objects.count() == 1


def test_a_name_and_enter_publish_nothing(owner):
    client = client_of(owner)
    page = open_form(client, send(client).url, "Judge it").send(model_name="Mine")
    assert notices(page, "errorlist") == ["Choose who may see it."]
    assert not Submission.objects.exists()


@pytest.mark.parametrize("button", ["List it", "Decline"])
def test_a_reviews_note_takes_enter_as_text_and_reaches_the_owner(owner, staff, button):
    address = scored("Mine", solving(9), owner=owner, visibility="review").get_absolute_url()
    assert re.search(r'<textarea[^>]* name="note"', client_of(staff).get(address).text)
    open_form(client_of(staff), address, button).send(note="Thank you.")
    assert (
        "your submission of Mine. Their note: “Thank you.”" in client_of(owner).get("/method/").text
    )
    assert "Thank you." in client_of(User.objects.get(pk=owner.pk)).get(address).text


def test_an_old_button_acts_again_once_its_work_has_been_undone(owner):
    address, client = scored("Mine", solving(9), owner=owner).get_absolute_url(), client_of(owner)
    withdrawal = open_form(client, address, "Withdraw")
    withdrawal.send()
    open_form(client, f"{address}edit/", "Save").send(visibility="listed")
    withdrawal.send()
    assert Submission.objects.get().visibility == "link"


def test_a_change_through_the_api_keeps_what_was_changed_just_before(client, owner, monkeypatch):
    submission, lock = scored("Mine", solving(9), owner=owner), managing.locked

    def made_private_first(opened):
        Submission.objects.update(visibility="private")
        return lock(opened)

    monkeypatch.setattr(managing, "locked", made_private_first)
    headers = {"Authorization": f"Bearer {tokens.issue(owner, 'CI')}"}
    url = f"/api/v1/submissions/{submission.key}"
    client.patch(url, {"notes": "Mine"}, "application/json", headers=headers)
    assert Submission.objects.values_list("visibility", "notes").get() == ("private", "Mine")


@pytest.mark.parametrize("button", ["Judge it", "Discard"])
def test_a_second_tab_is_told_that_its_file_was_submitted(owner, button):
    client = client_of(owner)
    address = send(client).url
    late = open_form(client, address, button)
    open_form(client, address, "Judge it").send(model_name="Mine", visibility="listed")
    assert "had already been submitted" in late.send(model_name="Secret", visibility="private").text


def test_a_double_click_on_a_new_password_leaves_one_logged_in(owner):
    owner.set_password("the old phrase")
    owner.save()
    client = client_of(owner)
    form, cookie = open_form(client, "/accounts/password/", "Change"), client.session.session_key
    new = dict.fromkeys(("password1", "password2"), "a long and odd phrase")
    form.send(oldpassword="the old phrase", **new)
    client.cookies["sessionid"] = cookie
    assert "Log out" in form.send(oldpassword="the old phrase", **new).text
