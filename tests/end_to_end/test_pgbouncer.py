"""The site, with PgBouncer's transaction pooling between it and PostgreSQL."""

import os
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest

from tests.support.api import Api
from tests.support.files import jsonl, own_answers
from tests.support.machine import wait_until
from tests.support.servers import PostgreSQL, free_port
from tests.support.site import Site

# Each transaction ends with DISCARD ALL, so that whatever leans on a session fails every time.
_SETTINGS = """
[databases]
site = host={database.hostname} port={database.port} dbname={name} user={database.username}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_reset_query_always = 1
"""


@contextmanager
def pooled(url, folder):
    if (program := shutil.which("pgbouncer", path=f"{os.defpath}:/usr/sbin")) is None:
        pytest.skip("needs PgBouncer: apt install pgbouncer")
    database, port, file = urlsplit(url), free_port(), folder / "pgbouncer.ini"
    file.write_text(_SETTINGS.format(database=database, name=database.path[1:], port=port))
    as_user = ["-u", "nobody"] if os.geteuid() == 0 else []

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-q", *as_user, file]) as process:
        try:
            wait_until(listens)
            yield f"postgresql://{database.username}@127.0.0.1:{port}/site"
        finally:
            process.kill()


@pytest.mark.production
def test_a_file_is_judged_screened_and_backed_up(tmp_path):
    with (
        closing(PostgreSQL()) as server,
        pooled(server.new_database(), tmp_path) as url,
        Site(tmp_path, DATABASE_URL=url) as site,
    ):
        api = Api(site.url, *site.tokens("staff"))
        samples = jsonl(own_answers(range(80), "someone"))
        assert api.wait_until_done(api.submit(samples, visibility="listed"))["screened"]
        assert site.manage("backup", tmp_path / "site.zip").returncode == 0
    assert "Traceback" not in site.output
