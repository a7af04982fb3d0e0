"""The real `serve`, on a free port and a data folder of its own."""

import os
import re
import signal
import subprocess
import sys
import urllib.request

import psutil

from tests.support.files import PROJECT
from tests.support.machine import wait_until


def site_environment(home, **variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")
    }
    return {**inherited, "LEADERBOARD_HOME": str(home), **variables}


class Site:
    def __init__(self, folder, *, command=None, preexec_fn=None, **variables):
        self.home = folder / "home"
        self._log = folder / "serve.log"
        self._command = command or [sys.executable, str(PROJECT / "manage.py")]
        self._preexec_fn = preexec_fn
        self._environment = site_environment(self.home, **variables)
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

    def start(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self._command, "serve", "--port", "0"],
                env=self._environment,
                cwd=self._log.parent,
                stdout=log,
                stderr=log,
                preexec_fn=self._preexec_fn,
            )

        def address():
            assert self.process.poll() is None, self.output
            return re.search(r"is at (http://\S+)/\n", self.output)

        self.url = wait_until(address)[1]
        assert self.get("/healthz") == "ok\n"

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.url + path, timeout=60) as response:
            return response.read().decode()

    def manage(self, *arguments):
        command = [*self._command, *arguments]
        return subprocess.run(
            command, env=self._environment, capture_output=True, text=True, timeout=120
        )

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)
