import hashlib
from contextlib import contextmanager
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest

from evaluator.benchmarks import downloading, sources
from evaluator.errors import DataUnavailable
from tests.reference import fetch
from tests.support.file_server import serving

CONTENT = b"the problems"
FILE = sources.PinnedFile("owner/repo", "abc123", "a b/c.txt", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def network(monkeypatch, tmp_path):
    monkeypatch.setenv("LEADERBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LEADERBOARD_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloading, "_PAUSE_SECONDS", 0)

    @contextmanager
    def answering(*replies):
        with serving(*replies) as (url, asked), monkeypatch.context() as patch:
            patch.setenv("LEADERBOARD_FILES_URL", url)
            patch.delenv("LEADERBOARD_OFFLINE")
            yield asked

    return answering


def put(folder, content):
    path = folder / FILE.place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def test_a_file_is_downloaded_once_from_its_commit(network):
    with network(CONTENT) as asked:
        assert sources.fetch(FILE, "It") == sources.fetch(FILE, "It") == CONTENT
    assert asked == ["/owner/repo/abc123/a%20b/c.txt"]


def test_the_mirror_comes_first(network, tmp_path):
    put(tmp_path / "mirror", CONTENT)
    with network(500) as asked:
        assert (sources.fetch(FILE, "It"), asked) == (CONTENT, [])


@pytest.mark.parametrize("place", ["mirror", "home/downloads"])
def test_a_damaged_copy_is_passed_over(network, tmp_path, place):
    put(tmp_path / place, b"damaged")
    with network(CONTENT):
        assert sources.fetch(FILE, "It") == CONTENT


@pytest.mark.parametrize("failure", [503, 429, (CONTENT[:3], len(CONTENT))])
def test_a_passing_failure_is_retried(network, failure):
    with network(failure, failure, CONTENT):
        assert sources.fetch(FILE, "It") == CONTENT


def test_a_redirect_is_followed(network):
    with network({"status": 301, "Location": "/elsewhere"}, CONTENT) as asked:
        assert (sources.fetch(FILE, "It"), asked[-1]) == (CONTENT, "/elsewhere")


@pytest.mark.parametrize("status", [403, 429])
def test_a_rate_limit_is_waited_out(network, monkeypatch, status):
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=(waits := []).append))
    with network({"status": status, "Retry-After": 40}, CONTENT):
        assert (sources.fetch(FILE, "It"), waits) == (CONTENT, [40])


def test_a_repository_that_moved_is_tried_under_its_new_name(network):
    with network(404, CONTENT) as asked:
        assert sources.fetch(replace(FILE, repo="THUDM/CodeGeeX"), "It") == CONTENT
    assert [path.split("/")[1] for path in asked] == ["THUDM", "zai-org"]


@pytest.mark.parametrize(
    ("reply", "why", "tries"),
    [
        (404, "Not Found", 1),
        (b"other", "checksum", 3),
        ((CONTENT[:3], len(CONTENT)), "broke off.*received 3 bytes, expected 12", 3),
        ({"status": 429, "Retry-After": 3600}, "Too Many Requests", 1),
    ],
)
def test_a_lasting_failure_is_one_line_with_the_remedy(network, reply, why, tries):
    with network(reply) as asked, pytest.raises(DataUnavailable, match=why) as caught:
        sources.fetch(FILE, "It")
    assert "LEADERBOARD_MIRROR" in str(caught.value)
    assert "\n" not in str(caught.value)
    assert (len(asked), sources.find(FILE)) == (tries, None)


def test_reference_files_that_are_gone_do_not_stop_the_rest(network, monkeypatch, tmp_path):
    entries = [asdict(FILE) | {"path": f"{number}.txt"} for number in range(5)]
    monkeypatch.setattr(fetch, "ENTRIES", entries)
    monkeypatch.setattr(fetch, "FOLDER", tmp_path / "data")
    with network(404, 404, 404, 404, CONTENT):
        assert len(list(fetch.fetch_pinned())) == 4
    assert (tmp_path / "data" / "owner" / "repo" / "4.txt").read_bytes() == CONTENT
