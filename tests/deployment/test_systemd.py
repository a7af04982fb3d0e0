"""The manual's own steps for systemd, on a Debian that boots in a container with no network."""

import re
import secrets
import shutil
import subprocess
import sys

import psutil
import pytest

from tests.deployment.stand_ins import FOLDER, copy_project, debian, needs, run
from tests.support.files import PROJECT
from tests.support.machine import wait_until

pytestmark = [pytest.mark.sweep, pytest.mark.embedded, needs("systemd-nspawn", "mmdebstrap")]
_NSPAWN = ["systemd-nspawn", "--quiet", "--register=no", "--keep-unit", "--console=pipe"]
_KEY = secrets.token_hex(32)
# What the operator does where the manual says "then edit it".
_EDITS = {
    "/etc/leaderboard.env": "sed -i 's/db.example.org/127.0.0.1/; s/:PASSWORD@redis.example.org/"
    "127.0.0.1/; s/board.example.org/127.0.0.1/' /etc/leaderboard.env\n"
    "echo LEADERBOARD_FETCH_CATALOGUE=0 >> /etc/leaderboard.env",
    "/etc/leaderboard-web.env": f"sed -i s/CHANGE-ME/{_KEY}/ /etc/leaderboard-web.env",
    "/etc/nginx/conf.d/leaderboard.conf": "mkdir /etc/ssl/leaderboard\n"
    "(cd /etc/ssl/leaderboard; openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem "
    "-out fullchain.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1)\n"
    "systemctl reload nginx",
    "/etc/leaderboard-providers.env": "echo LEADERBOARD_PROVIDER_LOCAL_URL=http://127.0.0.1:9000/v1"
    " > /etc/leaderboard-providers.env",
}
_UPLOAD = """
import ssl, sys
from tests.support.api import Api
from tests.support.files import answers, jsonl
api = Api("https://127.0.0.1", sys.argv[1], verify=ssl.create_default_context(cafile=sys.argv[2]))
status = api.wait_until_done(api.submit(jsonl(answers(range(41))), model="A quarter"))
print(status["scores"][0]["pass_at_k"]["1"])
"""


def manuals_steps():
    """Each block of commands, with the operator's edits."""
    manual = (PROJECT / "docs/deployment.md").read_text()
    section = manual.partition("## With systemd")[2].partition("\n## ")[0]
    edited = re.sub(
        r"(\S+) +# then edit it.*", lambda line: f"{line[1]}\n{_EDITS[line[1]]}", section
    )
    return re.findall(r"```sh\n(.*?)```", edited, re.DOTALL)


@pytest.fixture(scope="module")
def root():
    """With the steps done that need a package index."""
    shutil.rmtree(folder := FOLDER / "root", ignore_errors=True)
    folder.mkdir()
    run("tar", "-xf", debian("servers"), "-C", folder)
    copy_project(folder / "root/checkout")
    (folder / "etc/apt/apt.conf.d/yes").write_text('APT::Get::Assume-Yes "true";\n')
    install = f"apt update\n{manuals_steps()[1]}"
    options = [f"--directory={folder}", "--chdir=/root/checkout", "--bind-ro=/etc/hosts"]
    run(*_NSPAWN, *options, "sh", "-ec", install, stdin=subprocess.DEVNULL)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def first_process(root):
    command = [*_NSPAWN, f"--directory={root}", "--private-network", "--boot"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as booted:

        def systemd():
            assert booted.poll() is None
            children = psutil.Process(booted.pid).children()
            return next((child.pid for child in children if child.name() == "systemd"), None)

        try:
            yield wait_until(systemd)
        finally:
            booted.terminate()


def test_an_upload_is_scored_through_nginx(root, first_process):
    def inside(script, **options):
        shell = [
            "env",
            "-i",
            "PATH=/usr/bin:/usr/sbin",
            "sh",
            "-ec",
            f"cd /root/checkout\n{script}",
        ]
        enter = [
            "nsenter",
            f"--target={first_process}",
            "--mount",
            "--net",
            "--pid",
            "--uts",
            "--ipc",
        ]
        return run(*enter, *shell, start_new_session=True, **options).stdout

    database, _, start, backup = manuals_steps()
    wait_until(lambda: "accepting" in inside("pg_isready", check=False), 60, every=1)
    inside(database, input="PASSWORD\nPASSWORD\n")
    assert "/accounts/link/" in inside(start)
    inside(backup)
    assert list((root / "root/checkout").glob("site-*.zip"))

    token = inside(re.sub(r"backup .*", "create_token admin", backup)).strip()
    wait_until(lambda: "listening" in inside("journalctl -u leaderboard-web").lower(), 60, every=1)
    client = ["nsenter", f"--target={first_process}", "--net", sys.executable, "-c", _UPLOAD]
    certificate = root / "etc/ssl/leaderboard/fullchain.pem"
    assert run(*client, token, certificate, cwd=PROJECT).stdout == "0.25\n"
    units = " ".join(f"leaderboard-{name}" for name in ("web", "worker", "run-worker", "sweeper"))
    assert inside(f"systemctl show --value -p NRestarts {units}").split() == ["0"] * 4
