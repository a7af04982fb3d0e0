"""What the site's commands share."""

from argparse import ArgumentParser

from django.core.management import BaseCommand, CommandError

from evaluator.cli.options import positive_integer
from evaluator.sandbox.pool import usable_cores
from leaderboard.accounts.models import User
from leaderboard.maintenance import schema

WEB_PROCESSES = min(usable_cores(), 4)


class SiteCommand(BaseCommand):
    # Django's checks would load every page.
    requires_system_checks: list[str] = []


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")


def add_workers(parser: ArgumentParser) -> None:
    about = "samples to judge at once (default: one per core)"
    parser.add_argument("--workers", type=positive_integer, default=usable_cores(), help=about)


def active_user(username: str) -> User:
    schema.require_site()
    user = User.objects.named(username)
    if user is None or not user.is_active:
        raise CommandError(f"There is no active user named {username!r}.")
    return user
