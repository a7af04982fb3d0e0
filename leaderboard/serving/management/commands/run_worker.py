from typing import Any

from django.core.management import BaseCommand

from leaderboard.runs import offers, providers
from leaderboard.serving import processes, startup


class Command(BaseCommand):
    help = "Runs only the worker that asks providers' models for samples. It judges nothing."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        supervisor = processes.Supervisor()
        provider_names = list(providers.from_environment())
        startup.join_site("run_worker")
        startup.check_broker()
        offers.offer(provider_names)
        supervisor.run([processes.run_worker()])
