import asyncio
import json
import signal
import subprocess
import sys
from email.utils import formatdate
from threading import Barrier, Event
from time import sleep, time
from types import SimpleNamespace

import pytest

from evaluator.benchmarks import HUMANEVAL
from evaluator.cli.main import main
from evaluator.providers import endpoint, patience
from evaluator.providers.meter import Meter
from evaluator.providers.server import server_from_environment
from tests.support.family import own_v_tasks, parquet
from tests.support.files import PROJECT
from tests.support.machine import wait_until
from tests.support.model_server import model_server, says

pytestmark = pytest.mark.slow
KEY = "sk-a-very-secret-key"
FIRST = HUMANEVAL.problems["HumanEval/0"]
RIGHT = says(f"```python\n{FIRST.prompt}{FIRST.reference}```")


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(patience, "_FIRST_PAUSE_SECONDS", 0.01)
    return tmp_path / "samples.jsonl"


def command(url, out, options):
    usual = {"--model": "m", "--base-url": url, "--out": str(out), "--limit": "1"}
    usual |= {"--concurrency": "1", "--retries": "2", "--api-key-env": "OPENAI_API_KEY"}
    unchanged = (word for pair in usual.items() if pair[0] not in options.split() for word in pair)
    return ["generate", *unchanged, *options.split()]


@pytest.fixture
def generate(out, capsys):
    def run(*script, options=""):
        with model_server(*script) as (url, asked):
            status = main(command(url, out, options))
        text, said = out.read_text() if out.exists() else "", "".join(capsys.readouterr())
        assert KEY not in text + said
        rows = [json.loads(line) for line in text.splitlines()]
        return SimpleNamespace(status=status, rows=rows, asked=asked, said=said)

    return run


def test_its_file_has_the_settings_and_score_reads_it(generate, out, capsys):
    done = generate(RIGHT, options="--n 2 --temperature 0.3")
    [request, _] = done.asked
    assert (request.path, request.headers["Authorization"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
    )
    assert request.body.keys() == {
        "model",
        "messages",
        "max_tokens",
        "temperature",
        "stream",
        "stream_options",
    }
    assert FIRST.prompt in request.body["messages"][0]["content"]
    assert (
        done.rows[0].items() >= {"model": "m", "temperature": 0.3, "benchmark": "humaneval"}.items()
    )
    assert main(["score", str(out), "--json", "--k", "2"]) == 0
    assert json.loads(capsys.readouterr().out)["pass_at_k"] == {"2": 1}


def test_completion_mode_sends_the_prompt_byte_for_byte(generate):
    [request] = generate(
        says(FIRST.reference), options="--mode completion --temperature default"
    ).asked
    assert (request.path, request.body["prompt"]) == ("/v1/completions", FIRST.prompt)
    assert (len(request.body["stop"]), "temperature" in request.body) == (4, False)


FAULTS = {
    "429": (429, "slow down", {}),
    "500": (500, f"echo {KEY}", {}),
    "cut off on the way": (200, RIGHT[1][:50], {"Content-Length": 9999}),
    "not JSON": (200, "<html>", {}),
    "no choices": (200, '{"error": "overloaded"}', {}),
    "empty": says(""),
    "null": says(None, "content_filter"),
    "filtered": says("def has", "content_filter"),
    "aborted": says("def", "abort"),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_failed_request_is_retried_or_reported_and_never_saved(generate, fault):
    failed = generate(fault)
    assert (failed.status, failed.rows, len(failed.asked)) == (3, [], 3)
    assert "HumanEval/0: " in failed.said
    done = generate(fault, fault, RIGHT)
    assert (done.status, ["return" in row["completion"] for row in done.rows]) == (0, [True])


@pytest.mark.parametrize("header", [lambda: "1", lambda: formatdate(time() + 2, usegmt=True)])
def test_retry_after_is_honoured(generate, header):
    first, second = generate(lambda: (429, "", {"Retry-After": header()}), RIGHT).asked
    assert second.at - first.at >= 0.95


def test_a_long_wait_is_announced(generate, monkeypatch):
    monkeypatch.setattr(patience, "_SILENT_WAIT_SECONDS", 0.5)
    assert "waiting 1 s" in generate((429, "", {"Retry-After": "1"}), RIGHT).said


def test_a_reply_at_the_token_limit_is_kept_and_marked_unless_it_is_empty(generate):
    assert "Raise --max-tokens" in generate(says("", "length")).said
    done = generate(says("def has", "length"))
    assert (done.rows[0]["finish_reason"], "cut off 1 of" in done.said) == ("length", True)
    assert generate(says(""), options="--limit 2 --keep-empty").rows[1]["completion"] == ""


@pytest.mark.parametrize(
    ("reply", "status", "requests", "message"),
    [
        ((401, f"bad key {KEY}", {}), 2, 1, "refused the key in OPENAI_API_KEY"),
        ((404, "no such model", {}), 2, 1, "Check --base-url, --model"),
        ((307, "", {"Location": "/elsewhere"}), 2, 1, "answered 307"),
        ((429, "insufficient_quota", {}), 3, 1, "no credit"),
        ((429, "", {"Retry-After": 86400}), 3, 1, "1,440 minutes"),
        ((429, '{"error": {"type": "exceeded_current_quota_error"}}', {}), 3, 1, "no credit"),
        ((400, "Your credit balance is too low", {}), 3, 1, "no credit"),
        ((429, '{"quotaId": "GenerateRequestsPerDayPerProject"}', {}), 3, 1, "quota for today"),
        ((400, 'Malformed: {"temperature": 0}', {}), 3, 8, "8 problems in a row"),
        (says("", "length"), 3, 9, "spent all 32,768 tokens on reasoning"),
    ],
)
def test_what_would_fail_every_request_stops_the_run(generate, reply, status, requests, message):
    done = generate(reply, options="--limit 100")
    assert (done.status, len(done.asked), done.rows, message in done.said) == (
        status,
        requests,
        [],
        True,
    )


def test_a_reasoning_model_gets_max_completion_tokens(generate):
    done = generate((400, "Use 'max_completion_tokens' instead.", {}), RIGHT, options="--limit 2")
    assert ["max_tokens" in each.body for each in done.asked] == [True, False, False]
    assert done.asked[-1].body["max_completion_tokens"] == 4096


def test_a_higher_token_limit_asks_again_for_what_it_cut_off_and_loses_nothing(generate, out):
    first = generate(
        RIGHT, says("def has", "length"), says("", "length"), options="--limit 10 --max-tokens 2048"
    )
    assert (len(first.asked), len(first.rows)) == (5, 2)
    done = generate(RIGHT, options="--limit 10 --max-tokens 9000")
    assert (done.status, len(done.asked), done.rows[0]) == (0, 9, first.rows[0])
    assert {row["finish_reason"] for row in done.rows} == {"stop"}
    assert json.loads(out.with_suffix(".jsonl.cut-off").read_text()) == first.rows[1]


GEMINI_LIMIT = {
    "message": "You exceeded your current quota, please check your plan and billing details. "
    + "For more information, see the documentation. " * 6
    + "Limit: 10. Please retry in 0.3s."
}


@pytest.mark.parametrize(
    "error", [GEMINI_LIMIT, {"message": "Slow down", "details": [{"retryDelay": "0.3s"}]}]
)
def test_geminis_wait_is_read_from_the_body(generate, error):
    first, second = generate((429, json.dumps([{"error": error}]), {}), RIGHT).asked
    assert second.at - first.at >= 0.29


def test_geminis_message_keeps_its_limit_and_its_wait(generate):
    limited = (429, json.dumps([{"error": GEMINI_LIMIT}]), {})
    assert "Limit: 10. Please retry in 0.3s." in generate(limited, options="--retries 0").said


def test_waiting_for_a_rate_limit_costs_no_retry_while_others_get_through(generate):
    limited, allowed_at = (429, "Please retry in 30ms.", {}), [0]

    def one_at_a_time():
        if time() < allowed_at[0]:
            return limited
        allowed_at[0] = time() + 0.02
        return RIGHT

    done = generate(one_at_a_time, options="--limit 24 --concurrency 12 --retries 3")
    assert (done.status, len(done.rows)) == (0, 24)


def test_a_recitation_is_tried_again_and_then_saved_as_what_it_is(generate):
    recited = (200, json.dumps({"choices": [{"finish_reason": "content_filter: RECITATION"}]}), {})
    done = generate(recited, RIGHT, recited, options="--limit 2")
    assert [row["finish_reason"] for row in done.rows] == ["stop", "content_filter: RECITATION"]
    assert (done.status, len(done.asked)) == (0, 5)


def test_a_models_refusal_is_its_answer(generate):
    choice = {"message": {"content": None, "refusal": "I cannot."}, "finish_reason": "stop"}
    [row] = generate((200, json.dumps({"choices": [choice]}), {})).rows
    assert (row["completion"], row["finish_reason"]) == ("I cannot.", "refusal")


def test_a_refused_temperature_is_dropped_unless_it_was_chosen(generate):
    refusal = (400, "`temperature` is deprecated for this model.", {})
    chosen = generate(refusal, options="--limit 9 --temperature 0")
    assert (chosen.status, len(chosen.asked), "--temperature default" in chosen.said) == (
        2,
        1,
        True,
    )
    done = generate(refusal, RIGHT, options="--limit 2")
    assert ["temperature" in each.body for each in done.asked] == [True, False, False]
    resumed = generate(refusal, RIGHT, options="--limit 3")
    assert [row["temperature"] for row in resumed.rows] == [None] * 3


def test_a_flagged_prompt_fails_alone(generate):
    flagged = (403, '{"error": {"message": "Your input was flagged for violence"}}', {})
    done = generate(RIGHT, flagged, RIGHT, options="--limit 3")
    assert (done.status, len(done.rows), "refused the key" in done.said) == (3, 2, False)


def test_ollama_gets_the_bare_prompt_on_its_own_route(generate):
    templated = {"system_fingerprint": "fp_ollama", "choices": [{"text": "Sure!"}]}
    raw = {"response": "    pass", "done": True, "done_reason": "stop", "eval_count": 3}
    script = [(200, json.dumps(each), {}) for each in (templated, raw)]
    done = generate(*script, options="--mode completion --limit 2")
    assert [each.path for each in done.asked] == ["/v1/completions", *["/api/generate"] * 2]
    sent = done.asked[1].body
    assert (sent["raw"], sent["prompt"], sent["options"]["num_predict"]) == (
        True,
        FIRST.prompt,
        4096,
    )
    assert [(row["completion"], row["output_tokens"]) for row in done.rows] == [("    pass", 3)] * 2


def test_vllms_completions_route_always_gets_max_tokens(generate):
    too_large = (400, "'max_tokens' or 'max_completion_tokens' is too large", {})
    done = generate(too_large, says("    pass"), options="--mode completion --limit 2")
    assert [each.body.get("max_tokens") for each in done.asked] == [4096, 2048, 4096]


def test_each_row_has_its_tokens_cost_and_latency(generate):
    usage = {"prompt_tokens": 9, "completion_tokens": 4, "cost": 0.002}
    done = generate((200, json.dumps(json.loads(RIGHT[1]) | {"usage": usage}), {}), options="-n 2")
    assert (
        done.rows[0].items() >= {"input_tokens": 9, "output_tokens": 4, "cost_usd": 0.002}.items()
    )
    assert done.rows[0]["latency_seconds"] >= 0
    assert "They took 18 tokens in and 8 out, at $0.0040." in done.said


def test_replies_in_flight_are_saved_when_another_request_stops_the_run(generate):
    refused = Event()
    script = (
        lambda: (refused.wait(9), sleep(0.1), RIGHT)[2],
        lambda: refused.set() or (402, "", {}),
    )
    done = generate(*script, options="--limit 9 --concurrency 2")
    assert (done.status, len(done.asked), len(done.rows)) == (3, 2, 1)


def test_requests_go_out_together(generate):
    barrier = Barrier(4, timeout=20)
    done = generate(
        lambda: (barrier.wait(), RIGHT)[1], options="--limit 4 --concurrency 4 --retries 0"
    )
    assert len(done.rows) == 4


def test_only_one_request_keeps_asking_while_the_cap_has_no_room(out):
    askers = []

    class FullAtFirst(Meter):
        async def reserve(self, most, task_id):
            askers.append(asyncio.current_task())
            return 0 if len(askers) > 2 else None

    async def ask_eight_at_once(url):
        server = endpoint.Endpoint(
            server_from_environment(url, None), timeout=20, retries=0, meter=FullAtFirst()
        )
        body = {"model": "m", "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 9}
        await asyncio.gather(*(server.ask(body, "t/1") for _ in range(8)))
        await server.close()

    with model_server(RIGHT) as (url, asked):
        asyncio.run(ask_eight_at_once(url))
    assert (len(set(askers[:3])), len(askers), len(asked)) == (1, 10, 8)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_goes_on_where_it_stopped(generate, out, number):
    released = Event()
    with model_server(RIGHT, RIGHT, lambda: (released.wait(30), RIGHT)[1]) as (url, asked):
        process = subprocess.Popen(
            [sys.executable, "-m", "evaluator", *command(url, out, "--limit 5")], cwd=PROJECT
        )
        wait_until(lambda: len(asked) == 3)
        assert "Another run is writing" in generate(RIGHT).said
        process.send_signal(number)
        assert process.wait(10) in (130, -9)
        released.set()
    with out.open("a") as file:
        file.write('{"task_id": "HumanEval/2", "comple')
    done = generate(RIGHT, options="--limit 5")
    assert (len(done.asked), [row["task_id"][-1] for row in done.rows]) == (3, list("01234"))
    changed = generate(RIGHT, options="--limit 6 --temperature 1")
    assert (changed.status, changed.rows, "temperature 0.0, not 1.0" in changed.said) == (
        2,
        done.rows,
        True,
    )


def test_another_file_is_never_touched(out):
    out.write_text("my notes")
    with model_server(RIGHT) as (url, asked):
        assert (main(command(url, out, "")), asked, out.read_text()) == (2, [], "my notes")


@pytest.mark.parametrize(
    ("setting", "diagrams", "models"),
    [
        ("", [True], "m"),
        ("-v2t2c", [True, False], "m m"),
        ("-v2t2c-4o", [True, False], "m gpt-4o"),
        ("-gt-t2c", [False], "m"),
    ],
)
def test_v_sends_the_diagram_where_its_setting_has_one(
    generate, tmp_path, setting, diagrams, models
):
    (path := tmp_path / "v.parquet").write_bytes(parquet(own_v_tasks()))
    done = generate(
        says("A picture."), options=f"--problem-file {path} --benchmark humaneval-v{setting}"
    )
    assert ["data:image/png;base64," in str(each.body) for each in done.asked] == diagrams
    assert [each.body["model"] for each in done.asked] == models.split()
    assert ("A picture." in str(done.asked[-1].body)) != diagrams[-1]


def test_a_translation_shows_the_source_and_its_file_says_so(generate, out, mirror, capsys):
    done = generate(
        says("    return False"), options="--benchmark humaneval-x-python --source-language go"
    )
    assert "func HasCloseElements" in done.asked[0].body["messages"][0]["content"]
    main(["score", str(out), "--json"])
    assert json.loads(capsys.readouterr().out)["benchmark"] == "humaneval-x-python-from-go"


def test_a_teams_prompts_need_no_tests(generate, tmp_path):
    (path := tmp_path / "p.jsonl").write_text(
        '{"task_id": "t/1", "prompt": "def f():\\n", "entry_point": "f"}'
    )
    assert generate(RIGHT, options=f"--prompts {path}").rows[0]["task_id"] == "t/1"
