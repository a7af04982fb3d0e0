from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from leaderboard.serving import processes, startup
from leaderboard.serving.options import add_workers


class Command(BaseCommand):
    help = "Runs only Celery workers, which read uploads and judge samples. Any host can."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_workers(parser)

    def handle(self, *args: Any, workers: int, **options: Any) -> None:
        supervisor = processes.Supervisor()
        startup.join_site("worker")
        startup.check_broker()
        supervisor.run(processes.celery_workers(workers))
