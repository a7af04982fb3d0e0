"""What `serve` secures before it starts anything: the data folder, the port and the schema."""

import errno
import fcntl
import socket
from typing import IO

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from leaderboard.catalogue import reported, snapshot
from leaderboard.catalogue.fetching import add_examples


def lock_home() -> IO[str]:
    """The lock lasts as long as the file stays open, so a crash leaves none behind."""
    lock = open(settings.HOME / "serve.lock", "a+")  # noqa: SIM115
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        with lock:
            lock.seek(0)
            where = f" at {address}" if (address := lock.read()) else ""
        raise CommandError(
            f"A site is already running{where} on the data folder {settings.HOME}. "
            "Stop it first, or set LEADERBOARD_HOME to another folder."
        ) from None
    lock.truncate(0)
    return lock


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OverflowError:
        raise CommandError(f"{port} is not a port. Choose one from 1 to 65535.") from None
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            state = "is taken" if error.errno == errno.EADDRINUSE else "needs root"
            other = port + 1 if 1024 <= port < 65535 else 8000
            raise CommandError(
                f"Port {port} {state}. Choose another: `make run PORT={other}`, "
                f"or `serve --port {other}`."
            ) from None
        raise CommandError(
            f"Cannot listen on {host}. Give --host an address of this machine."
        ) from None


def migrate() -> None:
    try:
        executor = MigrationExecutor(connection)
    except DatabaseError as error:
        where = "DATABASE_URL" if connection.vendor == "postgresql" else settings.HOME
        raise CommandError(f"The database cannot be opened. Check {where}.\n{error}") from None
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False)


def fill() -> None:
    """What a site shows from its first second. Nothing is added twice."""
    snapshot.load()
    reported.load()
    add_examples()
