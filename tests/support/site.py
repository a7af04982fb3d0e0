"""Real sites on free ports: the embedded one under `serve`, and one of separate processes."""

import os
import re
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import psutil
import psycopg2
from filelock import FileLock

from tests.support.files import PROJECT
from tests.support.machine import wait_until
from tests.support.servers import IS_PRODUCTION, PostgreSQL, Redis, free_port

WITH_EXAMPLES = {"LEADERBOARD_FETCH_CATALOGUE": "1"}
_PROVIDER = "LEADERBOARD_PROVIDER_"
_MAKE_TOKENS = """
from leaderboard.accounts import tokens
from leaderboard.accounts.models import User
for name in {names}:
    print(tokens.issue(User.objects.get_or_create(username=name, is_staff=name == "staff")[0], "t"))
"""


def site_environment(home, **variables):
    ours = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "CELERY_BROKER_URL")
    inherited = {name: value for name, value in os.environ.items() if name not in ours}
    # Judging the examples would be half of the cost of a start.
    return (
        inherited | {"LEADERBOARD_HOME": str(home), "LEADERBOARD_FETCH_CATALOGUE": "0"} | variables
    )


def _prepared_database():
    """Migrating a database and filling it is a third of a site's start, so it is done once."""
    folder = Path(os.environ["TESTS_SHARED_FOLDER"])
    with FileLock(folder / "site.lock"):
        if not (folder / "prepared").exists():
            done = Site(folder).manage("prepare")
            assert done.returncode == 0, done.stderr
            (folder / "prepared").touch()
    return folder / "home" / "leaderboard.sqlite3"


class Site:
    def __init__(self, folder, *, command=None, preexec_fn=None, from_nothing=False, **variables):
        can_share = "TESTS_SHARED_FOLDER" in os.environ and "DATABASE_URL" not in variables
        self._from_nothing = from_nothing or command or not can_share
        self.folder, self.home = folder, folder / "home"
        self._log = folder / "site.log"
        self._command = command or [sys.executable, str(PROJECT / "manage.py")]
        self._preexec_fn = preexec_fn
        self.environment = site_environment(self.home, **variables)
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def output(self):
        return self._log.read_text()

    def start(self, port=0):
        self._log.write_text("")
        if not self._from_nothing and not self.home.exists():
            self.home.mkdir(mode=0o700)
            shutil.copy(_prepared_database(), self.home)
        self.process = self._spawn(["serve", "--port", str(port)], self.environment)

        def address():
            assert self.process.poll() is None, self.output
            return re.search(r"is at (http://\S+)/\n", self.output)

        self.url = wait_until(address)[1]
        assert self.get("/healthz") == "ok\n"

    def stop(self):
        _interrupt([self.process] if self.process else [])

    def get(self, path):
        return httpx.get(self.url + path, timeout=60, trust_env=False).raise_for_status().text

    def manage(self, *arguments, **variables):
        return subprocess.run(
            [*self._command, *map(str, arguments)],
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def tokens(self, *names):
        done = self.manage("shell", "-v0", "-c", _MAKE_TOKENS.format(names=names))
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    def query(self, sql):
        if url := self.environment.get("DATABASE_URL"):
            with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
                cursor.execute(sql)
                return cursor.fetchall()
        with closing(sqlite3.connect(self.home / "leaderboard.sqlite3", timeout=30)) as database:
            return database.execute(sql).fetchall()

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def running(self, word):
        """The service with that word in its command line, and then its own children."""
        found = []
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                found += [process] if word in process.cmdline() else []
        return found

    def kill(self, word):
        """All of a service at once, with no warning. `serve` starts it again."""
        for process in self.running(word):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def empty_broker(self):
        for message in (self.home / "queue").glob("*.msg"):
            message.unlink(missing_ok=True)

    def _spawn(self, arguments, environment):
        with self._log.open("a") as log:
            return subprocess.Popen(
                [*self._command, *arguments],
                env=environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                preexec_fn=self._preexec_fn,
            )


class ProductionSite(Site):
    """Each process has a data folder of its own, as it would on a host of its own."""

    def __init__(self, folder, *, hosts=2, fsync=False, **options):
        self._fsync = fsync
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        defaults = {
            "LEADERBOARD_URL": self.url,
            "LEADERBOARD_SECRET_KEY": secrets.token_urlsafe(50),
            "LEADERBOARD_REVIEW": "0",
        }
        super().__init__(folder, **(defaults | options))
        self._arguments = {"web": ["web", "--port", str(self.port)], "sweeper": ["sweeper"]}
        self._arguments |= {f"worker{n}": ["worker", "--workers", "1"] for n in range(hosts)}
        if any(name.startswith(_PROVIDER) for name in self.environment):
            self._arguments = {"runs": ["run_worker"]} | self._arguments
        self._services, self._servers = {}, ExitStack()

    def start(self):
        self.postgresql = self._servers.enter_context(closing(PostgreSQL(fsync=self._fsync)))
        self.redis = self._servers.enter_context(closing(Redis()))
        self.environment["DATABASE_URL"] = self.postgresql.new_database()
        self.environment["CELERY_BROKER_URL"] = self.redis.url
        prepared = self.manage("prepare")
        assert prepared.returncode == 0, prepared.stderr
        for name in self._arguments:
            self._start(name)
        wait_until(self._serves)
        if "runs" in self._arguments:
            wait_until(lambda: self.query("select 1 from runs_provider"))

    def stop(self):
        with self._servers:
            _interrupt(self._services.values())

    def processes(self):
        roots = [psutil.Process(each.pid) for each in self._services.values()]
        return [each for root in roots for each in (root, *root.children(recursive=True))]

    def kill(self, word):
        """With its supervisor and all else of its host, and then as systemd would start it."""
        doomed = {process.ppid() for process in self.running(word)}
        for name, service in self._services.items():
            if service.pid in doomed:
                root = psutil.Process(service.pid)
                for process in (root, *root.children(recursive=True)):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                service.wait()
                self._start(name)

    def empty_broker(self):
        self.redis.empty()

    def _start(self, name):
        own = {"LEADERBOARD_HOME": str(self.folder / name), "LEADERBOARD_WORKER_NAME": name}
        if name != "web":
            own |= {"LEADERBOARD_SECRET_KEY": "", "LEADERBOARD_EMAIL_URL": ""}
        shared = {
            variable: value
            for variable, value in self.environment.items()
            if name == "runs" or not variable.startswith(_PROVIDER)
        }
        self._services[name] = self._spawn(self._arguments[name], shared | own)

    def _serves(self):
        assert all(each.poll() is None for each in self._services.values()), self.output
        with suppress(httpx.TransportError):
            return self.get("/healthz")


def _interrupt(processes):
    for process in [each for each in processes if each.poll() is None]:
        target = psutil.Process(process.pid)
        # bubblewrap would die of it, and not pass it on.
        (target.children()[0] if target.name() == "bwrap" else target).send_signal(signal.SIGINT)
    for process in processes:
        process.wait(30)


ThisStack = ProductionSite if IS_PRODUCTION else Site
