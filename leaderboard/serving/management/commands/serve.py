import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from evaluator.sandbox.pool import usable_cores
from leaderboard.maintenance import sweeper
from leaderboard.runs import offers, providers
from leaderboard.serving import processes, startup
from leaderboard.serving.options import add_address, add_workers


class Command(BaseCommand):
    help = "Runs the whole site: gunicorn, Celery workers and the sweeper."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
        add_workers(parser)

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        supervisor = processes.Supervisor()
        with startup.lock_home() as lock, startup.listen(host, port) as listener:
            address = _address(host, listener.getsockname()[1])
            print(address, end="", file=lock, flush=True)
            provider_names = list(providers.from_environment())
            startup.prepare()
            offers.offer(provider_names)
            if settings.EMBEDDED_BROKER:
                sweeper.release_all_leases()
            lines = [
                f"The leaderboard is at {address}/",
                startup.first_login(address),
                f"Its data is in {settings.HOME}. Ctrl-C stops it.",
            ]
            self.stdout.write("\n" + "".join(f"  {line}\n" for line in lines if line) + "\n")
            self.stdout.flush()
            web = processes.web_server(listener, min(usable_cores(), 4))
            services = [web, *processes.celery_workers(workers), processes.sweeper()]
            if provider_names:
                services.append(processes.run_worker())
            supervisor.run(services)


def _address(host: str, port: int) -> str:
    """Also lets the web server answer to the name that is returned."""
    if settings.PUBLIC_URL:
        return str(settings.PUBLIC_URL.geturl())
    everywhere = host in ("0.0.0.0", "::", "")
    name = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
    # The children read this, and so know that the site is public and needs review and quotas.
    allowed = os.environ.get("LEADERBOARD_ALLOWED_HOSTS", "")
    os.environ["LEADERBOARD_ALLOWED_HOSTS"] = f"{allowed} {'*' if everywhere else name}"
    return f"http://{name}:{port}"
