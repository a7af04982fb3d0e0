"""Every form is sent twice, and from a stale page. One that has no case fails the first test."""

import re
import threading
from collections import Counter

import pytest
from django.apps import apps
from django.contrib import admin
from django.core import mail
from django.db import connection

from leaderboard.forms.admin import CarefulAdmin
from tests.leaderboard.conftest import model_of
from tests.leaderboard.form_cases import CASES, Scene
from tests.support.files import PROJECT
from tests.support.page_forms import notices, open_form

_FORM = re.compile(r'(<form\b[^>]*method="post"[^>]*>)(.*?)</form>', re.DOTALL | re.IGNORECASE)
_TARGET = r"""action="\{% url '([\w-]+)'"""
# What these hold says that a request came, and not what it did.
_BOOKKEEPING = {"sending", "attemptcount", "session", "notice", "publicchange", "emailaddress"}

_LOG_IN, _NOT_FOUND = (200, "<h1>Log in</h1>"), (404, "There is no such page")
_NOT_YOURS = (403, "That is not yours to do")
# The status and words that a stale form gets, by what happened meanwhile.
_ANSWERS = {
    "delete_subject": _NOT_FOUND,
    "end_session": _LOG_IN,
    "change_password": _LOG_IN,
    "take_the_name": (200, "That name is taken."),
    "take_the_benchmarks_name": (200, "That name is taken."),
    "take_the_permission": _NOT_YOURS,
    "add_checkpoint": (200, "because its checkpoints changed"),
    "edit_elsewhere": (409, "because “Notes” changed"),
    "make_private": (409, "because “Visibility” changed"),
    "remove_the_provider": (200, "has removed this provider"),
    "cancel_the_run": (200, "there is nothing to cancel"),
    "resume_with_another_cap": (200, "because its cap and its token limit changed"),
    "add_a_member": (409, "because “Members” changed"),
    "add_a_version": (409, "because “New problems file” changed"),
    "ask_for_another_package": (200, "because the newest version changed"),
    "submit_to_it": (409, "because the number of its submissions changed"),
}
_ON_A_PUBLIC_PAGE = ("edit", "withdraw", "cancel", "go on", "delete", "fetch", "fetch for a sample")
_ON_A_PRIVATE_PAGE = (
    "confirm the steps",
    "share a series",
    "delete a series",
    "withdraw from outside a team",
    "manage a benchmark",
    "use the sound problems",
    "check again",
    "delete a benchmark",
)
_SAYING_IT_IS_GONE = (
    "withdraw",
    "withdraw from outside a team",
    "take a row off one's board",
    "cancel",
    "go on",
    "review",
    "rejudge",
    "share a series",
    "delete",
    "delete a series",
    "delete a benchmark",
    "discard",
    "remove a rejected file",
    "revoke a token",
)
_ANSWERS_OF_ONE_FORM = {
    **{(name, "delete_subject"): (200, "is already gone") for name in _SAYING_IT_IS_GONE},
    **{(name, "end_session"): _NOT_YOURS for name in _ON_A_PUBLIC_PAGE},
    **{(name, "end_session"): _NOT_FOUND for name in _ON_A_PRIVATE_PAGE},
    ("delete a series", "add_checkpoint"): (
        200,
        "and which of them are listed changed",
    ),
    ("log out", "end_session"): (200, "Log in</a>"),
    ("log in", "change_password"): (200, "enter a correct username and password"),
    ("ask for a link", "change_password"): (200, "a link is on its way"),
    ("use a link", "change_password"): (200, "This link has been used, or has expired"),
    ("withdraw", "make_private"): (200, "it was already off the leaderboard"),
    ("rejudge everything", "delete_subject"): (200, "0 submissions queued"),
    ("review", "edit_elsewhere"): (200, "because its notes and its visibility changed"),
    ("review", "make_private"): (200, "because its visibility changed"),
    ("start a run", "remove_the_provider"): (200, "LEADERBOARD_PROVIDER_"),
    ("start a trial", "remove_the_provider"): (200, "LEADERBOARD_PROVIDER_"),
    ("resume a run", "take_the_permission"): (200, "no longer allowed to run models"),
    ("use the sound problems", "add_a_version"): (200, "because the newest version changed"),
}


@pytest.fixture
def scene(work, pool, settings):
    settings.SENDS_EMAIL = True
    return Scene(work, pool)


def everything_stored():
    stored = {}
    with connection.cursor() as cursor:
        for model in apps.get_models(include_auto_created=True):
            if model._meta.model_name not in _BOOKKEEPING:
                columns = [f'"{field.column}"' for field in model._meta.concrete_fields]
                wanted = ", ".join(column for column in columns if column != '"last_login"')
                cursor.execute(f'select {wanted} from "{model._meta.db_table}" order by 1')
                stored[model._meta.label] = cursor.fetchall()
    return stored


def effects(scene):
    for thread in threading.enumerate():
        if thread.name == "mail":
            thread.join()
    return everything_stored(), len(mail.outbox), scene.client.session.get("_auth_user_id")


def forms_in_templates():
    for path in (PROJECT / "templates").rglob("*.html"):
        template = str(path.relative_to(PROJECT / "templates"))
        for tag, body in _FORM.findall(path.read_text()):
            own_target = re.findall(_TARGET, tag) or [""]
            yield from ((template, each) for each in re.findall(_TARGET, body) or own_target)


def test_every_form_has_a_case():
    cases = Counter((case.template, case.target) for case in CASES.values())
    # allauth's views answer these, and test_accounts and test_single_sign_on send them.
    cases.update([("account/login.html", ""), ("account/email_change.html", "")])
    cases.update([("socialaccount/connections.html", "")] * 2)
    cases.update([("account/reauthenticate.html", "account_reauthenticate")])
    cases["upload/question.html", "choose-field"] -= 1  # One form asks both questions.
    assert Counter(forms_in_templates()) == cases


@pytest.mark.parametrize("name", CASES)
def test_a_form_that_is_sent_twice_does_its_work_once_and_reports_success(scene, name):
    case = CASES[name]
    form = open_form(scene.client, case.address(scene), case.button)
    assert case.template in form.templates
    before, csrf_cookie = effects(scene), scene.client.cookies["csrftoken"].value
    first = form.send(**case.typed)
    after_first = effects(scene)
    # In a double click, the second request leaves before the first has set any cookie.
    scene.client.cookies["csrftoken"] = csrf_cookie
    scene.client.cookies.pop("token_shown", None)
    second = form.send(**case.typed)
    assert after_first != before
    assert effects(scene) == after_first
    assert (first.status_code, second.status_code) == (200, 200)
    assert second.request["PATH_INFO"] == first.request["PATH_INFO"]
    assert notices(second, "success") == notices(first, "success")
    assert notices(second, "error", "warning") == notices(first, "error", "warning")
    assert notices(second, "errorlist") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "meanwhile"),
    [(name, meanwhile) for name, case in CASES.items() for meanwhile in case.stale_after],
)
def test_a_form_from_a_stale_page_changes_nothing(scene, name, meanwhile):
    case = CASES[name]
    form = open_form(scene.client, case.address(scene), case.button)
    meanwhile(scene)
    before = everything_stored()
    page = form.send(**case.typed)
    assert everything_stored() == before
    status, words = (
        _ANSWERS_OF_ONE_FORM.get((name, meanwhile.__name__)) or _ANSWERS[meanwhile.__name__]
    )
    assert page.status_code == status
    assert words in page.text


def test_every_case_says_how_it_can_go_stale():
    assert [name for name, case in CASES.items() if not case.stale_after] == []


def test_every_page_of_the_admin_is_careful():
    pages = admin.site._registry.values()
    assert [page for page in pages if not isinstance(page, CarefulAdmin)] == []


def test_the_admin_saves_once_and_refuses_a_stale_page(client, staff):
    model = model_of("Small")
    client.force_login(staff)
    address = f"/admin/submissions/model/{model.pk}/change/"
    fresh, stale = (open_form(client, address, "Save") for _ in range(2))
    for _ in range(2):
        assert "Small</a>” was changed successfully" in fresh.send(organisation="Acme").text
    assert "“organisation” changed after you opened the page" in stale.send(name="Large").text
    model.refresh_from_db()
    assert (model.name, model.organisation) == ("Small", "Acme")
