from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from leaderboard.accounts import tokens
from leaderboard.accounts.models import User
from leaderboard.maintenance import schema


class Command(BaseCommand):
    help = "Prints a new API token for a user, and nothing else."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        schema.require_site()
        user = User.objects.named(username)
        if user is None or not user.is_active:
            raise CommandError(f"There is no active user named {username!r}.")
        if user.tokens.count() >= tokens.MAX_TOKENS:
            raise CommandError(
                f"{user} has {tokens.MAX_TOKENS} tokens, which is the most. "
                "Revoke one on their account page."
            )
        self.stdout.write(tokens.issue(user, "From create_token"))
