from argparse import ArgumentParser
from typing import Any

from leaderboard.serving import processes, startup
from leaderboard.serving.command import SiteCommand, add_workers


class Command(SiteCommand):
    help = "Runs only Celery workers, which read uploads and judge samples. Any host can."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_workers(parser)

    def handle(self, *args: Any, workers: int, **options: Any) -> None:
        supervisor = processes.Supervisor()
        startup.join_site("worker")
        supervisor.run(processes.celery_workers(workers))
