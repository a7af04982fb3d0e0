"""The command line against a stand-in for a site, which answers as each test tells it to."""

import zipfile
from contextlib import ExitStack

import httpx
import pytest

from evaluator.cli import client, site
from evaluator.cli.main import main
from evaluator.samples.source import open_as_one_file

SERVER = "http://127.0.0.1:9"
SCORE = {"benchmark": "humaneval", "mode": "cleaned"}
DONE = {"status": "done", "benchmark": "humaneval", "screened": True, "scores": [SCORE]}
DONE |= {"model": "A model"}


@pytest.fixture
def answer_with(monkeypatch):
    def use(handler):
        def http_client(kind, url, **options):
            return kind(transport=httpx.MockTransport(handler), **options)

        monkeypatch.setattr(client, "http_client", http_client)

    return use


def test_waiting_for_a_score_outlasts_a_failed_first_request(answer_with):
    replies = iter([httpx.Response(502), httpx.Response(200, json=DONE)])
    answer_with(lambda request: next(replies))
    assert site.follow(client.Client(SERVER, ""), "key", "samples.jsonl", None) == DONE


def test_submissions_to_different_benchmarks_are_not_compared(answer_with, capsys):
    def handler(request):
        if request.url.path.endswith("/results"):
            rows = [{"task_id": "HumanEval/0", "passed": True}]
            return httpx.Response(200, json={"rows": rows, "next": None})
        return httpx.Response(200, json=DONE | {"benchmark": request.url.path.split("/")[-1]})

    answer_with(handler)
    addresses = [f"{SERVER}/submissions/{name}" for name in ("humaneval", "humaneval-next")]
    assert main(["compare", *addresses]) == 2
    assert "different benchmarks, humaneval and humaneval-next" in capsys.readouterr().err


def test_only_what_could_be_samples_is_packed_from_a_folder(tmp_path):
    for name in ("samples.jsonl.gz", "HumanEval_0.py", "database.sql.gz", "backup.tar.gz"):
        (tmp_path / name).write_bytes(b"x")
    with ExitStack() as stack:
        packed = zipfile.ZipFile(open_as_one_file(str(tmp_path), stack))
        names = [name.rpartition("/")[2] for name in packed.namelist()]
    assert sorted(names) == ["HumanEval_0.py", "samples.jsonl.gz"]
