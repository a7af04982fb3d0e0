from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from leaderboard.accounts.login_links import login_path
from leaderboard.serving.command import SiteCommand, active_user


class Command(SiteCommand):
    help = "Prints a one-time link with which a user can log in and set a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        if not settings.SIGNS_LINKS:
            raise CommandError("A link needs the web server's LEADERBOARD_SECRET_KEY. Set it.")
        last_served = settings.HOME / "serve.lock"
        address = settings.PUBLIC_URL or (last_served.read_text() if last_served.exists() else "")
        self.stdout.write(address + login_path(active_user(username)))
