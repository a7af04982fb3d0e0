"""What a command secures before it starts anything: its settings, servers, port and schema."""

import errno
import fcntl
import socket
import time
from typing import IO

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.exceptions import InconsistentMigrationHistory
from django.db.migrations.executor import MigrationExecutor

from leaderboard.accounts.login_links import admin_without_password, login_path
from leaderboard.catalogue import reported, snapshot
from leaderboard.catalogue.fetching import add_examples
from leaderboard.catalogue.tasks import fetch_catalogue
from leaderboard.celery import broker_fault, send

# Servers that were started at the same moment get this long to come up.
_PATIENCE_SECONDS = 3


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
                f"or `--port {other}`."
            ) from None
        raise CommandError(
            f"Cannot listen on {host}. Give --host an address of this machine."
        ) from None


def schema() -> MigrationExecutor:
    try:
        executor = MigrationExecutor(connection)
    except DatabaseError as error:
        where = settings.HOME if settings.EMBEDDED_DATABASE else "DATABASE_URL, and its server"
        raise CommandError(f"The database cannot be opened. Check {where}.\n{error}") from None
    if unknown := executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
        raise CommandError(
            f"The database is from a later version ({'.'.join(min(unknown))}). Upgrade this one."
        )
    try:
        executor.loader.check_consistent_history(connection)
    except InconsistentMigrationHistory:
        raise CommandError(
            "The database was not made by any release, and cannot be upgraded. "
            "Set LEADERBOARD_HOME or DATABASE_URL to an empty one."
        ) from None
    return executor


def require_site() -> None:
    if not schema().loader.applied_migrations:
        raise CommandError(
            f"There is no site in the database {settings.DATABASES['default']['NAME']}. "
            "Check DATABASE_URL and LEADERBOARD_HOME."
        )


def _is_behind() -> bool:
    executor = schema()
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    if _is_behind():
        call_command("migrate", verbosity=0, interactive=False)


def check_broker() -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while fault := broker_fault():
        if time.monotonic() > deadline:
            raise CommandError(
                f"Redis cannot be reached. Check CELERY_BROKER_URL, and its server.\n{fault}"
            )
        time.sleep(0.5)


def join_site(command: str) -> None:
    """For a process that runs apart from the others, and so shares only servers with them."""
    for name, is_unset in (
        ("DATABASE_URL", settings.EMBEDDED_DATABASE),
        ("CELERY_BROKER_URL", settings.EMBEDDED_BROKER),
    ):
        if is_unset:
            raise CommandError(f"`{command}` needs {name}. Set it, or run everything with `serve`.")
    if _is_behind():
        raise CommandError("The database is not ready for this version. Run `prepare` first.")


def prepare() -> None:
    """Safe to repeat. It is all that an upgrade needs."""
    check_broker()
    migrate()
    fill()
    if settings.FETCH_CATALOGUE:
        add_examples()
        send(fetch_catalogue, expires=None)


def first_login(address: str) -> str:
    admin = admin_without_password()
    return f"Log in as {admin} (works once): {address}{login_path(admin)}" if admin else ""


def fill() -> None:
    """What a site shows from its first second. Nothing is added twice."""
    snapshot.load()
    reported.load()
