"""A full disk or a dropped connection gives a clear error, and leaves no half submission."""

import gzip
import secrets
import shutil
import socket
import sys
from urllib.parse import urlsplit

import pytest

from tests.support.api import Api
from tests.support.files import PROJECT, answers, jsonl
from tests.support.site import Site, ThisStack
from tests.support.visitor import Visitor

pytestmark = pytest.mark.slow

SMALL = jsonl(answers({0}, [0]))


def megabytes(count):
    return jsonl({"task_id": 0, "completion": secrets.token_hex(2**16)} for _ in range(8 * count))


def on_a_small_disk(folder, size):
    """The site's command, in a mount namespace in which that folder is a file system of its own."""
    if not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    folder.mkdir()
    mounts = ["--dev-bind", "/", "/", "--size", str(size * 2**20), "--tmpfs", str(folder)]
    return ["bwrap", "--die-with-parent", *mounts, sys.executable, str(PROJECT / "manage.py")]


def assert_clean_and_working(api):
    assert api.rows("/submissions") == []
    assert {each["used"] for each in api.http.get("/me").json()["quotas"]} == {0}
    api.wait_until_done(api.submit(SMALL))


def test_no_room_to_receive_a_file(tmp_path):
    command = on_a_small_disk(tmp_path / "tmp", 4)
    with ThisStack(tmp_path, command=command, TMPDIR=str(tmp_path / "tmp")) as site:
        api = Api(site.url, *site.tokens("ada"))
        response = api.send(megabytes(5))
        assert (response.status_code, response.json()["error"]["code"]) == (507, "disk_full")
        assert_clean_and_working(api)


@pytest.mark.sweep
@pytest.mark.embedded
def test_no_room_in_the_database(tmp_path):
    with Site(tmp_path, command=on_a_small_disk(tmp_path / "home", 30)) as site:
        visitor = Visitor(site.url)
        visitor.sign_up("ada")
        api = Api(site.url, visitor.make_token())
        assert "disk is full" in api.send(megabytes(32)).json()["error"]["message"]
        key = api.submit(gzip.compress(jsonl([{"task_id": 0, "completion": "x" * 2**19}] * 80)))
        status = api.wait_for(key, lambda status: status["status"] != "reading")
        assert (status["status"], "disk is full" in status["errors"][0]) == ("rejected", True)
        assert_clean_and_working(api)


@pytest.mark.parametrize("cut", [len(SMALL) // 2 + 60, 12])
def test_an_upload_that_breaks_off(site, cut):
    """The second has the whole file, and lacks only the end of the model's name."""
    api = Api(site.url, *site.tokens(f"user{cut}"))
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n' + SMALL
    body += b'\r\n--b\r\nContent-Disposition: form-data; name="model"\r\n\r\nMy model\r\n--b--\r\n'
    head = (
        f"POST /api/v1/submissions HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n"
        f"Authorization: Bearer {api.token}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", urlsplit(site.url).port)) as connection:
        connection.sendall(head.encode() + body[:-cut])
        connection.shutdown(socket.SHUT_WR)
        reply = connection.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 400")
    assert b"broke off, and nothing was stored" in reply
    assert_clean_and_working(api)
