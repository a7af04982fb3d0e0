"""The site's child processes: started, restarted when they die, and never left behind."""

import contextlib
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from django.core.management import CommandError
from django.db import connection

import leaderboard
from evaluator.providers import named
from evaluator.sandbox.inside.kernel import adopt_orphans, die_with_parent
from leaderboard.configuration import sign_in

logger = logging.getLogger(__name__)

_MAX_QUICK_DEATHS, _QUICK_SECONDS = 4, 10
_GRACE_SECONDS = 4
_WEB_SECRETS = ("LEADERBOARD_SECRET_KEY", "LEADERBOARD_EMAIL_URL", sign_in.PREFIX)
_READERS, _RUNS_AT_ONCE = 3, 12


@dataclass
class Service:
    name: str
    arguments: list[str]
    stop_signal: signal.Signals
    descriptors: tuple[int, ...] = ()
    # The starts of the names of the variables that it must not inherit.
    withheld: tuple[str, ...] = (named.PREFIX,)
    _process: subprocess.Popen[bytes] | None = None
    _deaths: list[float] = field(default_factory=list)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def keep_running(self) -> None:
        if self._process is not None:
            if self._process.poll() is None:
                return
            self._note_death(self._process.returncode)
            self.finish_off()
        self._process = subprocess.Popen(
            [sys.executable, "-m", *self.arguments],
            # Where `leaderboard` is found, and a stray gunicorn.conf.py or celery.py is not.
            cwd=Path(leaderboard.__file__).parent.parent,
            env=self._environment(),
            stdin=subprocess.DEVNULL,
            pass_fds=self.descriptors,
            start_new_session=True,
            preexec_fn=partial(die_with_parent, os.getpid(), self.stop_signal),
        )

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.send_signal(self.stop_signal)

    def finish_off(self) -> None:
        if self._process is None:
            return
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process = None

    def _environment(self) -> dict[str, str]:
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(self.withheld)
        }
        # Silences Celery's warning about root: samples are confined alike for every user.
        return inherited | {"C_FORCE_ROOT": "1", "PYTHONWARNINGS": "ignore:You're running"}

    def _note_death(self, status: int) -> None:
        now = time.monotonic()
        self._deaths = [then for then in self._deaths if now - then < _QUICK_SECONDS] + [now]
        if len(self._deaths) >= _MAX_QUICK_DEATHS:
            raise CommandError(f"The {self.name} keeps stopping. Its messages are above.")
        logger.warning("The %s stopped with status %s. Starting it again.", self.name, status)


def web_server(listener: socket.socket, workers: int) -> Service:
    arguments = ["gunicorn", "leaderboard.wsgi", f"--bind=fd://{listener.fileno()}", "--preload"]
    arguments += [f"--workers={workers}", "--threads=4", "--log-level=warning"]
    arguments += ["--graceful-timeout=2", "--no-control-socket"]
    arguments += ["--config=python:leaderboard.serving.gunicorn_settings"]
    return Service("web server", arguments, signal.SIGTERM, (listener.fileno(),))


def sweeper() -> Service:
    return Service("sweeper", ["leaderboard.manage", "sweeper", "--beside-serve"], signal.SIGKILL)


def celery_workers(judges: int) -> list[Service]:
    # Apart, so that a new upload is read at once however much there is to judge.
    return [_celery_worker("judging", judges), _celery_worker("reading", _READERS)]


def run_worker() -> Service:
    """Return the worker for runs. A run mostly waits, so it needs only a thread."""
    worker = _celery_worker("runs", _RUNS_AT_ONCE)
    return replace(worker, arguments=[*worker.arguments, "--pool=threads"], withheld=_WEB_SECRETS)


def _celery_worker(queue: str, processes: int) -> Service:
    arguments = ["celery", "--quiet", "--app=leaderboard.celery", "worker", f"--queues={queue}"]
    arguments += [f"--hostname={queue}@%h", f"--concurrency={processes}"]
    arguments += ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    # A worker holds nothing that the database lacks, so there is nothing to wait for.
    return Service(
        f"{queue} worker", arguments, signal.SIGKILL, withheld=(named.PREFIX, *_WEB_SECRETS)
    )


class Supervisor:
    """Keeps services running. From its making, a signal to stop is noted rather than fatal."""

    def __init__(self) -> None:
        self._stopping = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # nohup
                signal.signal(number, self._stop)

    def run(self, services: list[Service]) -> None:
        adopt_orphans()
        connection.close()
        try:
            while not self._stopping:
                for service in services:
                    service.keep_running()
                _reap_orphans(services)
                time.sleep(0.1)
        finally:
            for service in services:
                service.ask_to_stop()
            for service in services:
                service.finish_off()
            _wait_for_descendants()

    def _stop(self, number: int, frame: object) -> None:
        self._stopping = True


def _wait_for_descendants() -> None:
    """Wait for the sandboxes, which end with their worker and then become this one's children."""
    deadline = time.monotonic() + _GRACE_SECONDS
    with contextlib.suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.02)


def _reap_orphans(services: list[Service]) -> None:
    with contextlib.suppress(ChildProcessError):
        while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if any(service.pid == ended.si_pid for service in services):
                return  # `keep_running` wants its status.
            os.waitpid(ended.si_pid, 0)
