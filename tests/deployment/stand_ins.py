"""Images and a root file system from Debian's packages, for a machine that can pull no image."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.files import PROJECT

# Kept between runs. It is outside the project, since it holds a whole system.
FOLDER = Path("/var/tmp/leaderboard-deployment-tests")
_PYTHON = "python3,python3-venv,ca-certificates"
_SERVERS = "postgresql,redis-server,nginx-light,openssl,systemd,systemd-sysv,dbus"
# These let it run where cgroups and limits are as a container's are.
_PODMAN_SETTINGS = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
log_driver = "k8s-file"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
[network]
network_backend = "netavark"
"""
# It takes the variables that the official image takes.
_START_POSTGRESQL = """#!/bin/sh -e
PATH=$PATH:$(echo /usr/lib/postgresql/*/bin) data=/var/lib/postgresql/data
install -d -o postgres -m 700 $data /run/postgresql
cd /
echo "$POSTGRES_PASSWORD" > /tmp/password
runuser -u postgres -- initdb -E UTF8 -U "$POSTGRES_USER" --pwfile=/tmp/password -A md5 $data
echo "host all all all md5" >> $data/pg_hba.conf
echo "create database $POSTGRES_USER" | runuser -u postgres -- postgres --single -D $data postgres
exec runuser -u postgres -- postgres -D $data -h '*'
"""


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    reason = f"needs root, and {', '.join(programs)}"
    return pytest.mark.skipif(bool(missing) or os.geteuid() != 0, reason=reason)


def run(*command, check=True, **options):
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "containers.conf").write_text(_PODMAN_SETTINGS)
    environment = os.environ | {"CONTAINERS_CONF": str(FOLDER / "containers.conf")}
    done = subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, text=True, **options
    )
    assert not (check and done.returncode), (done.stdout + done.stderr)[-4000:]
    return done


def debian(name):
    """A tar file of Debian 12: "python" has only that, and "servers" has systemd and the rest."""
    archive = FOLDER / f"{name}.tar"
    if not archive.exists():
        packages = _PYTHON if name == "python" else f"{_PYTHON},{_SERVERS}"
        # It trusts what this machine trusts, so that it reaches the same package index.
        trusted = "/etc/ssl/certs/ca-certificates.crt"
        hooks = [
            f'cp {trusted} "$1"/etc/ssl/host.crt',
            'printf "[global]\\ncert = /etc/ssl/host.crt\\n" > "$1"/etc/pip.conf',
        ]
        run(
            *("mmdebstrap", "--variant=minbase", f"--include={packages}"),
            '--aptopt=Acquire::Check-Valid-Until "false"; Acquire::Check-Date "false"',
            *(f"--customize-hook={hook}" for hook in hooks),
            *("bookworm", draft := FOLDER / f"draft-{name}.tar"),
            "/etc/apt/sources.list.d/debian.sources",
        )
        draft.rename(archive)
    return archive


def images():
    """Return the variables by which the Compose file takes them."""
    for name in ("python", "servers"):
        if run("podman", "image", "exists", f"localhost/debian-{name}", check=False).returncode:
            run("podman", "import", debian(name), f"localhost/debian-{name}")
    (context := FOLDER / "postgresql").mkdir(exist_ok=True)
    (context / "start").write_text(_START_POSTGRESQL)
    (context / "Dockerfile").write_text(
        'FROM localhost/debian-servers\nCOPY start /\nCMD ["sh", "-e", "/start"]\n'
    )
    run("podman", "build", "--tag=localhost/debian-postgresql", context)
    return {
        "BASE_IMAGE": "localhost/debian-python",
        "POSTGRES_IMAGE": "localhost/debian-postgresql",
        "REDIS_IMAGE": "localhost/debian-servers",
    }


def copy_project(target):
    for name in run(
        "git", "ls-files", "-co", "--exclude-standard", cwd=PROJECT
    ).stdout.splitlines():
        if (PROJECT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, target / name)
    return target
