"""Real PostgreSQL and Redis servers, on free loopback ports and folders of their own."""

import glob
import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg2
import redis

from tests.support.machine import wait_until

# `make test-production` runs the site's tests on PostgreSQL and Redis.
IS_PRODUCTION = os.environ.get("TEST_STACK") == "production"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class PostgreSQL:
    def __init__(self, *, fsync=False):
        self._fsync = "on" if fsync else "off"
        programs = sorted(glob.glob("/usr/lib/postgresql/*/bin"))
        self._path = os.pathsep.join([*programs[-1:], os.environ["PATH"]])
        assert shutil.which("initdb", path=self._path), "Run `apt install postgresql`."
        self.port, self._names = free_port(), itertools.count()
        self._folder = tempfile.mkdtemp(prefix="postgres-")
        self._user = pwd.getpwnam("postgres").pw_uid if os.geteuid() == 0 else None
        if self._user:  # It refuses to run as root.
            os.chown(self._folder, self._user, -1)
        self._run("initdb", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def start(self):
        options = f"-p {self.port} -k {self._folder} -c listen_addresses=127.0.0.1"
        options += f" -c fsync={self._fsync}"
        self._run("pg_ctl", "-l", "log", "-w", "start", "-o", options)

    def crash(self):
        """With no checkpoint, so that its next start must recover."""
        self._run("pg_ctl", "-m", "immediate", "-w", "stop")

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)

    @property
    def pid(self):
        return int(Path(self._folder, "data", "postmaster.pid").read_text().split()[0])

    def url(self, name="postgres"):
        return f"postgresql://tests@127.0.0.1:{self.port}/{name}"

    def new_database(self, copy_of="template1"):
        name = f"site{next(self._names)}"
        with closing(psycopg2.connect(self.url())) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name} TEMPLATE {copy_of}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [shutil.which(program, path=self._path), "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True
        )


class Redis:
    def __init__(self):
        assert shutil.which("redis-server"), "Run `apt install redis-server`."
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self._listens)

    def crash(self):
        self._process.kill()
        self._process.wait()

    close = crash

    @property
    def pid(self):
        return self._process.pid

    def empty(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
