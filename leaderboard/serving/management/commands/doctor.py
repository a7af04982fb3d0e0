import sys
from typing import Any

from evaluator.cli.main import main
from leaderboard.serving.command import SiteCommand


class Command(SiteCommand):
    help = "Says what this machine can judge, and how to fix what it cannot."

    def handle(self, *args: Any, **options: Any) -> None:
        sys.exit(main(["doctor"]))
