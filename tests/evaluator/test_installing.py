"""A team's packages: the same files on every machine, and the true cause of a failure."""

import socket
import subprocess
import sys
import zipfile

import psutil
import pytest

from evaluator.errors import CannotJudge
from evaluator.sandbox.full import packages
from evaluator.sandbox.full.installer import CannotInstall
from tests.support import team_cases
from tests.support.file_server import serving
from tests.support.machine import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    settings = {"PIP_CONFIG_FILE": "/dev/null", "PIP_FIND_LINKS": "", "PIP_EXTRA_INDEX_URL": ""}
    settings |= {"PIP_USER": "1", "PIP_RETRIES": "0", "no_proxy": "127.0.0.1"}
    for name, value in (settings | {"LEADERBOARD_HOME": str(tmp_path / "home")}).items():
        monkeypatch.setenv(name, value)
    return tmp_path / "home"


@pytest.fixture
def silent_index(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listening:
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{listening.getsockname()[1]}/")
        yield listening


def folders_in(home):
    return [path for path in (home / "packages").iterdir() if path.is_dir()]


def test_a_later_worker_takes_the_very_file_that_the_first_chose(tmp_path, monkeypatch):
    for name, value in team_cases.offer_wheel(tmp_path).items():
        monkeypatch.setenv(name, value)
    chosen = packages.pinned(["tiny-units"])
    team_cases.offer_wheel(tmp_path, "2.0")
    assert packages.install(chosen) == ("tiny-units==1.2",)

    with zipfile.ZipFile(next(tmp_path.glob("*-1.2-*.whl")), "a") as wheel:
        wheel.writestr("tiny_units/more.py", "")
    monkeypatch.setenv("LEADERBOARD_HOME", str(tmp_path / "another"))
    with pytest.raises(CannotJudge, match="wrong hash"):
        packages.install(chosen)
    assert folders_in(tmp_path / "another") == []
    monkeypatch.setattr(packages, "_PLATFORM", "a-later-python")
    assert packages.install(chosen) == ("tiny-units==1.2",)


@pytest.mark.parametrize(
    ("status", "kind", "cause"),
    [
        (503, CannotJudge, "answers with a server error"),
        (403, CannotJudge, "refuses this machine"),
        (404, CannotInstall, "tiny-units has no wheel"),
    ],
)
def test_an_index_that_fails_is_not_taken_for_a_missing_package(monkeypatch, status, kind, cause):
    with serving(status) as (url, _):
        monkeypatch.setenv("PIP_INDEX_URL", url)
        with pytest.raises(kind, match=cause):
            packages.pinned(["tiny-units"])


def test_an_index_that_hangs(silent_index, monkeypatch):
    for name in ("PIP_TIMEOUT", "PIP_DEFAULT_TIMEOUT"):
        monkeypatch.setenv(name, "0.2")
    with pytest.raises(CannotJudge, match="index does not answer"):
        packages.install(["tiny-units"])


_INSTALL = "from evaluator.sandbox.full import packages; packages.install(['tiny-units'])"


def test_a_full_disk(tmp_path, home, monkeypatch):
    for name, value in team_cases.offer_wheel(tmp_path).items():
        monkeypatch.setenv(name, value)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl")), "a") as wheel:
        wheel.writestr("tiny_units/large", bytes(2**20))
    home.mkdir()
    small = ["bwrap", "--dev-bind", "/", "/", "--size", str(2**18), "--tmpfs", home]
    done = subprocess.run([*small, sys.executable, "-c", _INSTALL], capture_output=True, text=True)
    assert done.stderr.endswith("The disk is full.\n")


def test_a_killed_worker_leaves_no_installer_and_no_folder(silent_index, home):
    with subprocess.Popen([sys.executable, "-c", _INSTALL]) as worker:
        silent_index.settimeout(60)
        with silent_index.accept()[0]:
            started = psutil.Process(worker.pid).children(recursive=True)
            assert len(folders_in(home)) == 1
            worker.kill()
            wait_until(lambda: not folders_in(home))
            wait_until(lambda: all(map(has_ended, started)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
