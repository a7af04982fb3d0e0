import signal
import sys
import time
from typing import Any

from django.core.management import BaseCommand

from leaderboard.judging import sweeper
from leaderboard.serving import startup


class Command(BaseCommand):
    help = "Runs the sweeper, which takes up what a crash left behind. A site needs at least one."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: sys.exit())
        startup.require_prepared()
        while True:
            sweeper.sweep_and_survive()
            time.sleep(sweeper.INTERVAL_SECONDS)
