import signal
import sys
import time
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from leaderboard.maintenance import sweeper
from leaderboard.serving import startup
from leaderboard.serving.command import SiteCommand


class Command(SiteCommand):
    help = "Runs only the sweeper, which takes up what a crash left behind."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--beside-serve", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, beside_serve: bool, **options: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: sys.exit())
        if not beside_serve:
            startup.join_site("sweeper")
        while True:
            sweeper.sweep_and_survive()
            time.sleep(sweeper.INTERVAL_SECONDS)
