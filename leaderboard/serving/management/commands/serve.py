import logging
import os
import signal
import socket
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.db import close_old_connections

from evaluator.cli.options import positive_integer
from evaluator.sandbox.inside.kernel import adopt_orphans
from evaluator.sandbox.pool import usable_cores
from leaderboard.accounts.login_links import admin_without_password, login_path
from leaderboard.catalogue.tasks import fetch_catalogue
from leaderboard.judging import sweeper
from leaderboard.judging.tasks import send
from leaderboard.serving import processes, startup

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Runs the whole site: gunicorn, Celery workers and the sweeper."
    requires_system_checks: list[str] = []
    _stopping = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--workers",
            type=positive_integer,
            default=usable_cores(),
            help="samples to judge at once (default: one per core)",
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # nohup
                signal.signal(number, self._stop)
        with startup.lock_home() as lock, startup.listen(host, port) as listener:
            address = _address(host, listener.getsockname()[1])
            print(address, end="", file=lock, flush=True)
            startup.migrate()
            if settings.EMBEDDED_BROKER:
                sweeper.release_all_leases()
            startup.fill()
            if settings.FETCH_CATALOGUE:
                send(fetch_catalogue, expires=None)
            self._announce(address)
            self._supervise(
                [
                    processes.web_server(listener, min(usable_cores(), 4)),
                    processes.celery_worker("judging", workers),
                    # Apart, so that a new upload is read at once however much there is to judge.
                    processes.celery_worker("reading", 2),
                ]
            )

    def _stop(self, number: int, frame: object) -> None:
        self._stopping = True

    def _announce(self, address: str) -> None:
        lines = ["", f"  The leaderboard is at {address}/"]
        if admin := admin_without_password():
            lines.append(f"  Log in as {admin} (works once): {address}{login_path(admin)}")
        lines += [f"  Its data is in {settings.HOME}. Ctrl-C stops it.", "", ""]
        self.stdout.write("\n".join(lines))
        self.stdout.flush()

    def _supervise(self, services: list[processes.Service]) -> None:
        adopt_orphans()
        sweep_at = 0.0
        try:
            while not self._stopping:
                for service in services:
                    service.keep_running()
                processes.reap_orphans(services)
                if time.monotonic() >= sweep_at:
                    sweep_at = time.monotonic() + sweeper.INTERVAL_SECONDS
                    _sweep()
                time.sleep(0.1)
        finally:
            for service in services:
                service.ask_to_stop()
            for service in services:
                service.finish_off()
            processes.wait_for_descendants()


def _sweep() -> None:
    try:
        close_old_connections()
        sweeper.sweep()
    except Exception:
        logger.exception("The sweep failed, and will be tried again.")


def _address(host: str, port: int) -> str:
    """Also lets the web server answer to the name that is returned."""
    if settings.PUBLIC_URL:
        return str(settings.PUBLIC_URL.geturl())
    everywhere = host in ("0.0.0.0", "::")
    name = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
    allowed = os.environ.get("LEADERBOARD_ALLOWED_HOSTS", "")
    os.environ["LEADERBOARD_ALLOWED_HOSTS"] = f"{allowed} {'*' if everywhere else name}"
    return f"http://{name}:{port}"
