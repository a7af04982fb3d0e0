import re

import pytest
from django.contrib import admin
from django.urls import reverse
from django.utils import timezone

from leaderboard.accounts.login_links import admin_without_password, login_path
from leaderboard.accounts.models import AttemptCount, Token, User
from leaderboard.accounts.rate_limits import client_address
from tests.leaderboard.conftest import submit
from tests.support.files import answers
from tests.support.machine import wait_until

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
    assert client.get(path).url == "/accounts/password/"
    client.post("/accounts/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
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
    return client.post("/accounts/login/", {"username": name, "password": password}, **extra)


def test_guessing_locks_out_the_guesser_until_the_window_ends(client):
    User.objects.create_user("ada", password=PASSWORD)
    assert {log_in(client, PASSWORD).status_code for _ in range(7)} == {302}
    assert [log_in(client, "guess").status_code for _ in range(6)] == [200] * 5 + [429]
    refused = log_in(client, PASSWORD, HTTP_X_FORWARDED_FOR="10.0.0.9")
    assert (refused.status_code, "Try again in 15 minutes" in refused.text) == (429, True)
    assert log_in(client, PASSWORD, REMOTE_ADDR="10.0.0.2").status_code == 302
    AttemptCount.objects.update(ends_at=timezone.now())
    assert log_in(client, PASSWORD).status_code == 302


def test_guesses_that_are_spread_out_are_limited_too(client):
    by_name = [log_in(client, "x", name=f"user{n}").status_code for n in range(51)]
    by_address = [log_in(client, "x", REMOTE_ADDR=f"10.0.0.{n}").status_code for n in range(51)]
    assert by_name == by_address == [200] * 50 + [429]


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
    assert (sign_up(client, "ada").status_code, User.objects.count()) == (403, 0)
    assert "/accounts/signup/" not in client.get("/upload/").text


def test_a_password_is_reset_by_mail(client, settings, mailoutbox):
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://board.example.org"
    User.objects.create_user("ada", "ada@example.org", "forgotten")
    replies = [
        client.post("/accounts/reset/", {"email": address}, follow=True).text
        for address in ("nobody@example.org", "ADA@example.org")
    ]
    assert all("a link is on its way" in each for each in replies)
    [letter] = wait_until(lambda: mailoutbox)
    path = re.search(r"https://board.example.org(\S+)", letter.body)[1]
    assert [client.get(path).status_code for _ in "ab"] == [200, 200]  # As a mail scanner does.
    client.post(client.post(path).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    client.logout()
    assert (client.post(path).status_code, log_in(client, PASSWORD).status_code) == (403, 302)
    again = [client.post("/accounts/reset/", {"email": "ada@example.org"}) for _ in range(3)]
    assert [each.status_code for each in again] == [302, 302, 429]


def test_changing_the_email_address_needs_the_password(client):
    sign_up(client, "ada")
    for password, saved in (("wrong", ""), (PASSWORD, "ada@example.org")):
        client.post("/accounts/email/", {"email": "ada@example.org", "password": password})
        assert User.objects.get().email == saved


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
