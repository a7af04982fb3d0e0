from typing import Any

from leaderboard.runs import offers, providers
from leaderboard.serving import processes, startup
from leaderboard.serving.command import SiteCommand


class Command(SiteCommand):
    help = "Runs only the worker that asks providers' models for samples. It judges nothing."

    def handle(self, *args: Any, **options: Any) -> None:
        supervisor = processes.Supervisor()
        provider_names = list(providers.from_environment())
        startup.join_site("run_worker")
        offers.offer(provider_names)
        supervisor.run([processes.run_worker()])
