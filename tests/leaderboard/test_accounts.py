import re
import time

import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from leaderboard.accounts import tokens
from leaderboard.accounts.login_links import admin_without_password, login_path
from leaderboard.accounts.models import Token, User
from leaderboard.accounts.rate_limits import client_address
from tests.leaderboard.conftest import submit
from tests.support.files import answers
from tests.support.machine import wait_until
from tests.support.page_forms import open_form

PASSWORD = "a long and odd phrase"


def sign_up(client, name, query=""):
    fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return client.post(f"/accounts/signup/{query}", fields)


def test_sign_up_log_out_and_log_in(client):
    assert sign_up(client, "ada").url == "/upload/"
    client.post("/accounts/logout/")
    assert client.get("/submissions/").status_code == 302
    client.post("/accounts/login/", {"username": "ada", "password": PASSWORD})
    assert client.get("/submissions/").status_code == 200
    assert not User.objects.get().is_staff


def test_sign_up_never_sends_a_user_to_another_site(client):
    assert sign_up(client, "ada", "?next=//elsewhere.example/").url == "/upload/"


def test_the_first_admins_link_works_once(client):
    first = admin_without_password()
    path = login_path(first)
    open_form(client, path, "Set password").send(password1=PASSWORD, password2=PASSWORD)
    assert admin_without_password() is None
    client.logout()
    assert client.get(path).status_code == 403


def test_a_link_is_spent_even_if_no_password_is_set(client):
    path = login_path(admin_without_password())
    assert [client.get(path).status_code for _ in "ab"] == [302, 403]


def test_a_user_called_admin_is_not_made_the_admin(client):
    sign_up(client, "Admin")
    assert admin_without_password().username == "admin2"


@pytest.mark.parametrize("model", admin.site._registry, ids=lambda model: model.__name__)
def test_admin_pages_open(admin_client, owner, work, model):
    submit(answers({0}, [0]), owner)
    work()
    name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
    urls = [reverse(f"{name}_changelist")]
    urls += [reverse(f"{name}_change", args=[each.pk]) for each in model.objects.all()[:1]]
    assert {admin_client.get(url).status_code for url in urls} == {200}


def log_in(client, password, name="ada", **extra):
    """Return "in", "wrong" or "locked"."""
    client.logout()
    page = client.post("/accounts/login/", {"username": name, "password": password}, **extra)
    return "in" if page.status_code == 302 else "locked" if "Try again in" in page.text else "wrong"


def test_guessing_locks_out_the_guesser_until_the_window_ends(client, monkeypatch):
    User.objects.create_user("ada", password=PASSWORD)
    assert {log_in(client, PASSWORD) for _ in range(7)} == {"in"}
    assert [log_in(client, "guess") for _ in range(6)] == ["wrong"] * 5 + ["locked"]
    assert log_in(client, PASSWORD, HTTP_X_FORWARDED_FOR="10.0.0.9") == "locked"
    assert log_in(client, PASSWORD, REMOTE_ADDR="10.0.0.2") == "in"
    later = time.time() + 15 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert log_in(client, PASSWORD) == "in"


def test_guesses_that_are_spread_out_are_limited_too(client):
    by_name = [log_in(client, "x", name=f"user{n}") for n in range(51)]
    by_address = [log_in(client, "x", REMOTE_ADDR=f"10.0.0.{n}") for n in range(51)]
    assert by_name == by_address == ["wrong"] * 50 + ["locked"]


def test_the_admin_has_no_log_in_form_of_its_own(client):
    assert client.get("/admin/login/?next=/admin/").url == "/accounts/login/?next=/admin/"


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "1.1.1.1", "127.0.0.1"),
        (1, "6.6.6.6, 1.1.1.1", "1.1.1.1"),
        (2, "6.6.6.6, 1.1.1.1:443, 2.2.2.2", "1.1.1.1"),
        (1, "2001:db8::1:2", "2001:db8::/64"),
        (1, "", "127.0.0.1"),
    ],
)
def test_only_our_own_proxies_are_believed(rf, settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert client_address(rf.get("/", HTTP_X_FORWARDED_FOR=forwarded)) == address


@pytest.mark.parametrize("name", ["Catalogue", "the_staff", "OWNER", "\u043ewner", "a" * 31])
def test_no_name_passes_for_the_site_or_another_user(client, owner, name):
    assert sign_up(client, name).context["form"].errors.keys() == {"username"}


def test_closed_sign_up(client, settings):
    settings.OPEN_SIGN_UP = False
    assert "Sign-up is closed" in sign_up(client, "ada").text
    assert not User.objects.exists()
    assert "/accounts/signup/" not in client.get("/upload/").text


def test_a_password_is_reset_by_mail(client, settings, mailoutbox):
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://board.example.org"
    User.objects.create_user("ada", "Ada@example.org", "forgotten")
    replies = [
        client.post("/accounts/reset/", {"email": address}, follow=True).text
        for address in ("nobody@example.org", "ADA@example.org")
    ]
    assert all("a link is on its way" in each for each in replies)
    [letter] = wait_until(lambda: mailoutbox)
    path = re.search(r"https://board.example.org(\S+)", letter.body)[1]
    assert "Choose a password" in Client().get(path, follow=True).text  # As a mail scanner does.
    open_form(client, path, "Set password").send(password1=PASSWORD, password2=PASSWORD)
    assert log_in(client, PASSWORD) == "in"
    assert "has been used" in client.get(path, follow=True).text
    again = [client.post("/accounts/reset/", {"email": "ada@example.org"}) for _ in range(3)]
    assert [each.status_code for each in again] == [302, 302, 429]


def test_changing_the_email_address_needs_the_password_and_the_new_mailbox(client, mailoutbox):
    client.force_login(User.objects.create_user("ada", "old@example.org", PASSWORD))
    asked_again = open_form(client, "/accounts/email/", "Change").send(email="new@example.org")
    assert not mailoutbox
    open_form(client, asked_again.redirect_chain[-1][0], "Confirm").send(password=PASSWORD)
    [letter] = wait_until(lambda: mailoutbox)
    assert User.objects.get().email == "old@example.org"
    open_form(client, re.search(r"/accounts/email/\S+", letter.body)[0], "Confirm").send()
    assert User.objects.get().email == "new@example.org"


def test_a_new_password_cancels_a_change_of_address(client, mailoutbox):
    client.get(login_path(User.objects.create_user("ada", "old@example.org", PASSWORD)))
    open_form(client, "/accounts/email/", "Change").send(email="thief@example.org")
    [letter] = wait_until(lambda: mailoutbox)
    better = {"password1": "another odd phrase", "password2": "another odd phrase"}
    open_form(client, "/accounts/password/", "Change").send(oldpassword=PASSWORD, **better)
    assert Client().post(re.search(r"/accounts/email/\S+", letter.body)[0]).status_code == 404
    assert User.objects.get().email == "old@example.org"


@pytest.mark.parametrize("is_closed", [False, True])
@pytest.mark.parametrize("page", ["signup/", "password/", "reset/", "reset/1/x/", "email/"])
def test_no_form_but_the_log_in_takes_a_name_and_a_password(client, settings, page, is_closed):
    settings.SOCIALACCOUNT_ONLY, settings.SENDS_EMAIL = is_closed, True
    User.objects.create_user("ada", password=PASSWORD)
    fields = {"csrfmiddlewaretoken": "x", "username": "ada", "email": "a@example.org"}
    for _ in range(2):
        client.post(f"/accounts/{page}", fields | {"password1": PASSWORD})
    assert "_auth_user_id" not in client.session


def test_no_link_is_printed_for_an_admin_who_has_single_sign_on():
    admin_without_password().socialaccount_set.create(provider="github", uid="1")
    assert admin_without_password() is None


def test_a_closed_site_shows_a_stranger_only_how_to_log_in(client, settings, owner):
    settings.LOGIN_REQUIRED = True
    for path in (
        "/",
        "/models/a/",
        "/submissions/a/badge.svg",
        "/accounts/",
        "/upload/example.jsonl",
    ):
        assert client.get(path).url.startswith("/accounts/login/")
    for path in ("/api/v1/leaderboard", "/api/v1/openapi.json"):
        assert client.get(path).status_code == 401
    assert {client.get(path).status_code for path in ("/accounts/login/", "/healthz")} == {200}
    headers = {"Authorization": f"Bearer {tokens.issue(owner, 'CI')}"}
    assert client.get("/api/v1/leaderboard", headers=headers).status_code == 200


def test_a_token_is_shown_once_kept_hashed_and_can_be_revoked(client, owner):
    client.force_login(owner)
    secret = re.search(r"hel_\w+", client.post("/accounts/", {"name": "ci"}).text)[0]
    assert secret not in client.get("/accounts/").text + str(Token.objects.values().get())

    def status():
        return client.get("/api/v1/me", headers={"Authorization": f"Bearer {secret}"}).status_code

    assert status() == 200
    User.objects.update(is_active=False)
    assert status() == 401
    User.objects.update(is_active=True)
    client.post(f"/accounts/tokens/{Token.objects.get().pk}/revoke/")
    assert status() == 401
