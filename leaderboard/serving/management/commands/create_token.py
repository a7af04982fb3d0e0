from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from leaderboard.accounts import tokens
from leaderboard.serving.command import SiteCommand, active_user


class Command(SiteCommand):
    help = "Prints a new API token for a user, and nothing else."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = active_user(username)
        if user.tokens.count() >= tokens.MAX_TOKENS:
            raise CommandError(
                f"{user} has {tokens.MAX_TOKENS} tokens, which is the most. "
                "Revoke one on their account page."
            )
        self.stdout.write(tokens.issue(user, "From create_token"))
