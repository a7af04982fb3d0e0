"""Logging in through a real OpenID Connect server, and resetting a password through real mail."""

import email
import re
from email.policy import default
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect

from tests.support.machine import wait_until
from tests.support.servers import free_port
from tests.support.site import Site

pytestmark = [pytest.mark.slow, pytest.mark.embedded]
_PEOPLE = {
    "colleague": {"email": "kim@example.org", "email_verified": True},
    "veteran": {"email": "lee@example.org", "email_verified": True},
    "outsider": {"email": "kim@example.org.example.com", "email_verified": True},
    "unproven": {"email": "boss@example.org", "email_verified": False},
}
_MAKE_KIM = """
from leaderboard.accounts.models import User
User.objects.create_user("kim", "kim@example.org", "forgotten long ago", is_staff=True)
User.objects.create_user("lee", password="never asked for")
"""


@pytest.fixture(scope="module")
def mailbox():
    letters = []

    async def receive(server, session, envelope):
        letters.append(email.message_from_bytes(envelope.content, policy=default))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=receive), "127.0.0.1", free_port())
    server.start()
    yield SimpleNamespace(port=server.port, letters=letters)
    server.stop()


@pytest.fixture(scope="module")
def site(tmp_path_factory, mailbox):
    from oidc_provider_mock import User, run_server_in_thread

    port = free_port()
    people = [User(sub=name, claims=claims) for name, claims in _PEOPLE.items()]
    with run_server_in_thread(user_claims=people) as provider:
        variables = {
            "LEADERBOARD_SSO_OIDC_URL": f"http://localhost:{provider.server_port}",
            "LEADERBOARD_SSO_OIDC_ID": "leaderboard",
            "LEADERBOARD_SSO_OIDC_SECRET": "secret",
            "LEADERBOARD_SSO_OIDC_NAME": "the company",
            "LEADERBOARD_SSO_DOMAINS": "example.org",
            "LEADERBOARD_LOGIN_REQUIRED": "1",
            "LEADERBOARD_EMAIL_URL": f"smtp://127.0.0.1:{mailbox.port}",
            "LEADERBOARD_URL": f"http://127.0.0.1:{port}",
            "no_proxy": "localhost",
        }
        running = Site(tmp_path_factory.mktemp("site"), **variables)
        try:
            running.start(port)
            assert running.manage("shell", "-c", _MAKE_KIM).returncode == 0
            yield running
        finally:
            running.stop()
    assert "Traceback" not in running.output


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        # The provider's page names a style sheet on another host.
        context.route(re.compile(r"^https://"), lambda route: route.abort())
        yield context.new_page()


def sign_on(page, site, name):
    page.goto(site.url + "/method/")
    page.get_by_role("button", name="Continue with the company").click()
    page.get_by_role("button", name=name).first.click()


def test_a_colleague_signs_on_and_never_gets_the_account_with_their_address(page, site):
    for _ in range(2):
        page.context.clear_cookies()
        sign_on(page, site, "colleague")
        page.wait_for_url(site.url + "/method/")
        assert page.locator(".username").text_content() != "kim"
    assert page.request.get(site.url + "/accounts/password/set/").status == 403
    same_address = "select is_staff from accounts_user where email = 'kim@example.org' order by id"
    assert site.query(same_address) == [(True,), (False,)]


def test_an_older_account_is_connected_by_a_one_time_link(page, site):
    page.goto(site.manage("login_link", "lee").stdout.strip())
    page.goto(site.url + "/accounts/providers/")
    page.get_by_role("button", name="Connect the company").click()
    page.get_by_role("button", name="veteran").first.click()
    page.wait_for_url(site.url + "/accounts/providers/")
    page.context.clear_cookies()
    sign_on(page, site, "veteran")
    expect(page.locator(".username")).to_have_text("lee")
    [[identity]] = site.query(
        "select uid from socialaccount_socialaccount where uid like '%veteran'"
    )
    assert re.fullmatch(r"\w{12}:veteran", identity)  # It names its issuer too.


@pytest.mark.parametrize("name", ["outsider", "unproven"])
def test_nobody_else_gets_in(page, site, name):
    sign_on(page, site, name)
    expect(page.locator("h1")).to_have_text("That account cannot log in here")
    assert page.request.get(site.url + "/api/v1/leaderboard").status == 401


def test_a_password_is_reset_through_the_mail_server(page, site, mailbox):
    page.goto(site.url)
    page.get_by_role("link", name="Forgot your password?").click()
    page.locator("[name=email]").fill("kim@example.org")
    page.get_by_role("button", name="Send the link").click()
    [letter] = wait_until(lambda: mailbox.letters)
    assert letter["To"] == "kim@example.org"
    page.goto(link := re.search(r"http://\S+/reset/\S+", letter.get_content())[0])
    for field in ("password1", "password2"):
        page.locator(f"[name={field}]").fill("a long and odd phrase")
    page.get_by_role("button", name="Set password").click()
    expect(page.locator(".username")).to_have_text("kim")
    page.context.clear_cookies()
    page.goto(link)
    expect(page.locator("h1")).to_have_text("This link has been used, or has expired")
