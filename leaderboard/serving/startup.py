"""What a command secures before it starts anything: its settings, servers, port and schema."""

import errno
import fcntl
import socket
from typing import IO

from django.conf import settings
from django.core.management import CommandError

from leaderboard.accounts.login_links import admin_without_password, login_path
from leaderboard.benchmarks import registry
from leaderboard.catalogue import prices, reported, snapshot
from leaderboard.catalogue.fetching import add_examples, ask_to_fetch
from leaderboard.maintenance import schema
from leaderboard.work.waking import broker_fault

# Half a second apart, for servers that were started at the same moment.
_BROKER_RETRIES = 6


def lock_home() -> IO[str]:
    """Lock the data folder for as long as the file stays open, so a crash leaves no lock behind.

    The file also holds the site's address, which a library's lock would erase.
    """
    lock = open(settings.HOME / "serve.lock", "a+")  # noqa: SIM115
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        with lock:
            lock.seek(0)
            address = lock.read()
        where = f" at {address}" if address else ""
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


def empty_queue() -> None:
    """Drop the last start's messages, which may be another version's. The sweeper sends more."""
    for message in (settings.HOME / "queue").glob("*.msg"):
        message.unlink(missing_ok=True)


def check_broker() -> None:
    if fault := broker_fault(_BROKER_RETRIES):
        advice = "Redis cannot be reached. Check CELERY_BROKER_URL, and its server."
        raise CommandError(f"{advice}\n{fault}")


def join_site(command: str) -> None:
    """Check the servers, which are all that a separate process shares with the others."""
    for name, is_unset in (
        ("DATABASE_URL", settings.EMBEDDED_DATABASE),
        ("CELERY_BROKER_URL", settings.EMBEDDED_BROKER),
    ):
        if is_unset:
            raise CommandError(f"`{command}` needs {name}. Set it, or run everything with `serve`.")
    if schema.is_behind():
        raise CommandError("The database is not ready for this version. Run `prepare` first.")
    check_broker()


def prepare() -> None:
    """Migrate and fill the database. That is safe to repeat, and all that an upgrade needs."""
    check_broker()
    schema.migrate()
    fill()
    if settings.FETCH_CATALOGUE:
        add_examples()
        ask_to_fetch()


def first_login(address: str) -> str:
    admin = admin_without_password()
    return f"Log in as {admin} (works once): {address}{login_path(admin)}" if admin else ""


def fill() -> None:
    """Add what a site shows from its first second. Nothing is added twice."""
    registry.built_in()  # Each gets its name on this site.
    snapshot.load()
    reported.load()
    prices.load()
