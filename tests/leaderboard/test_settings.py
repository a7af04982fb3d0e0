import os
import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.support.files import PROJECT


@pytest.fixture
def load(monkeypatch):
    def settings_with(**variables):
        for name in ("DATABASE_URL", "CELERY_BROKER_URL"):
            monkeypatch.delenv(name, raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name if name.isupper() else f"LEADERBOARD_{name.upper()}", value)
        return runpy.run_path(os.fspath(PROJECT / "leaderboard" / "settings.py"))

    return settings_with


@pytest.mark.parametrize(
    ("variables", "reviewed"),
    [
        ({}, False),
        ({"allowed_hosts": "localhost"}, False),
        ({"review": "1"}, True),
        ({"review": "tRuE\r"}, True),
        ({"url": "http://127.0.0.1:8000"}, True),
        ({"allowed_hosts": "lab-server"}, True),
        ({"proxies": "1"}, True),
        ({"DATABASE_URL": "postgresql://u@db.example.org/name"}, True),
        ({"CELERY_BROKER_URL": "redis://redis.example.org"}, True),
        ({"url": "https://board.example.org", "review": "0"}, False),
    ],
)
def test_only_the_plain_embedded_site_turns_review_off_by_itself(load, variables, reviewed):
    assert load(**variables)["REVIEW"] is reviewed


@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        ({"url": "board.example.org"}, "such as https://board.example.org"),
        ({"url": "https://board.example.org:port"}, "such as https://"),
        ({"url": "https://board.example.org/board"}, "with no path"),
        ({"url": "https://board.example.org", "proxies": "0"}, "from 1 to"),
        ({"secret_key": "CHANGE-ME"}, "token_urlsafe"),
        ({"sign_up": "no"}, "open or closed"),
        ({"signup": "closed"}, "Write LEADERBOARD_SIGN_UP"),
        ({"daily_samples": "-1"}, "a whole number"),
        ({"email_url": "smtp://mail.example.org"}, "set LEADERBOARD_URL too"),
        ({"email_url": "mail.example.org"}, "smtp\\+starttls://"),
        ({"DATABASE_URL": "mysql://db.example.org"}, "postgresql://"),
        ({"DATABASE_URL": "postgresql://me:pass/word@db.example.org/name"}, "Percent-encode"),
        ({"review": "perhaps"}, "1 or 0"),
        ({"CELERY_BROKER_URL": "amqp://redis.example.org"}, "redis://"),
        ({"CELERY_BROKER_URL": "redis://redis.example.org/jobs"}, "a database's number"),
    ],
)
def test_a_bad_setting_comes_with_its_remedy(load, variables, remedy):
    with pytest.raises(ImproperlyConfigured, match=remedy):
        load(**variables)


def test_the_database_comes_from_one_address(load):
    url = "postgres://me:p%40ss@db.example.org:6432/board?sslmode=require&connect_timeout=3"
    found = load(DATABASE_URL=url)["DATABASES"]["default"]
    parts = [found[name] for name in ("USER", "PASSWORD", "HOST", "PORT", "NAME")]
    assert parts == ["me", "p@ss", "db.example.org", "6432", "board"]
    assert (found["OPTIONS"]["sslmode"], found["OPTIONS"]["connect_timeout"]) == ("require", "3")


def test_the_mail_server_comes_from_one_address(load):
    found = load(url="https://board.example.org", email_url="smtps://me:p%40ss@mail.example.org")
    assert (found["EMAIL_HOST_PASSWORD"], found["EMAIL_PORT"]) == ("p@ss", 465)
    assert found["DEFAULT_FROM_EMAIL"] == "leaderboard@board.example.org"
