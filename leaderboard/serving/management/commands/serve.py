import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from leaderboard.configuration import sign_in, variables
from leaderboard.maintenance import sweeper
from leaderboard.runs import offers, providers
from leaderboard.serving import processes, startup
from leaderboard.serving.command import (
    WEB_PROCESSES,
    SiteCommand,
    add_address,
    add_workers,
)


class Command(SiteCommand):
    help = "Runs the whole site: gunicorn, Celery workers and the sweeper."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
        add_workers(parser)

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        supervisor = processes.Supervisor()
        sign_in.check()
        with startup.lock_home() as lock, startup.listen(host, port) as listener:
            address = _address(host, listener.getsockname()[1])
            print(address, end="", file=lock, flush=True)
            provider_names = list(providers.from_environment())
            if settings.EMBEDDED_BROKER:
                startup.empty_queue()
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
            web = processes.web_server(listener, WEB_PROCESSES)
            services = [web, *processes.celery_workers(workers), processes.sweeper()]
            if provider_names:
                services.append(processes.run_worker())
            supervisor.run(services)


def _address(host: str, port: int) -> str:
    """Return the site's address, and let the web server answer to its name."""
    if settings.PUBLIC_URL:
        return str(settings.PUBLIC_URL)
    everywhere = host in ("0.0.0.0", "::", "")
    name = f"[{host}]" if ":" in host else host
    if everywhere:
        name = socket.gethostname()
    # The children read this, and so know that the site is public and needs review and quotas.
    allowed = variables.text("LEADERBOARD_ALLOWED_HOSTS")
    os.environ["LEADERBOARD_ALLOWED_HOSTS"] = f"{allowed} {'*' if everywhere else name}"
    return f"http://{name}:{port}"
