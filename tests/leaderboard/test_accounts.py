import pytest
from django.contrib import admin
from django.urls import reverse

from leaderboard.accounts.login_links import admin_without_password, login_path
from leaderboard.accounts.models import User
from tests.leaderboard.conftest import submit
from tests.support.files import answers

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
