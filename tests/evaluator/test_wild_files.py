"""Files as they are found in public: with retries, several runs, errors and printed replies."""

import csv
import io
import json

import pytest

import evaluator
from evaluator.benchmarks import HUMANEVAL
from evaluator.cli.main import main
from evaluator.errors import BadInput
from evaluator.samples.reading import Reading
from tests.support.files import PROJECT, jsonl

WILD = PROJECT / "tests" / "data" / "wild"
CASES = {case["file"]: case for case in json.loads((WILD / "index.json").read_text())}
RIGHT = {
    "HumanEval/23": "def strlen(string):\n    return len(string)\n",
    "HumanEval/53": "def add(x, y):\n    return x + y\n",
    "HumanEval/135": "def can_arrange(arr):\n    return max([-1] + [i for i in range(1, len(arr)) if arr[i] < arr[i - 1]])\n",
}


def wrong(task_id):
    return RIGHT[task_id].replace("return", "return None and")


def read(rows, **choices):
    reading = Reading(io.BytesIO(jsonl(rows)), HUMANEVAL, **choices)
    return list(reading), reading.findings


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name]["pass_at_1"] is not None])
def test_a_wild_file_gets_its_score_with_no_option(name, capsys):
    case = CASES[name]
    problems = (
        ["--problem-file", str(WILD / case["problem_file"])] if "problem_file" in case else []
    )
    assert main(["score", str(WILD / name), "--json", *problems]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["pass_at_k"]["1"] == case["pass_at_1"]
    if "verdict" in case:
        assert report["verdicts"][case["verdict"]] == report["samples"]


def test_retries_are_asked_about(capsys):
    assert main(["score", str(WILD / "retries.csv")]) == 2
    assert 'later tries, counted in "turn"' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("choice", "score", "samples"),
    [("first tries", 0.5, 4), ("last tries", 1, 4), ("all tries", 0.75, 6)],
)
def test_each_choice_of_tries_is_followed(choice, score, samples):
    report = evaluator.evaluate(WILD / "retries.csv", select=choice)
    assert report.pass_at_k[1] == score
    assert len(report.results) == samples


def with_tries(column, values, **more):
    """The last problem has a row for each value, and the others only the first."""
    pairs = [
        *((task_id, values[0]) for task_id in RIGHT),
        *(("HumanEval/135", n) for n in values[1:]),
    ]
    return [
        {"task_id": task_id, column: n, "completion": RIGHT[task_id], **more}
        for task_id, n in pairs
    ]


@pytest.mark.parametrize(
    "rows",
    [
        with_tries("versuch", [1, 2, 3]),
        with_tries("stage", ["try_1", "try_2"]),
        with_tries("attempt", [0, 1]) * 2,
        with_tries("retry", [None, 1]),
        with_tries("is_retry", [False, True]),
        [
            {"task_id": task_id, "tries": [{"attempt": n, "code": code} for n in range(1 + at)]}
            for at, (task_id, code) in enumerate(RIGHT.items())
        ],
    ],
    ids=["any name", "words", "two samples", "null", "true", "nested"],
)
def test_tries_are_found_however_they_are_counted(rows):
    with pytest.raises(BadInput, match="later tries"):
        read(rows)
    samples, _ = read(rows, select="first tries")
    assert len({sum(one.task_id == task_id for one in samples) for task_id in RIGHT}) == 1


def test_tries_are_asked_about_within_the_chosen_run():
    rows = with_tries("turn", [0, 1], model="a") + with_tries("turn", [0], model="b")
    with pytest.raises(BadInput, match="a, first tries"):
        read(rows, select="a")
    assert len(read(rows, select="a, last tries")[0]) == 3
    assert len(read(rows, select="b")[0]) == 3


@pytest.mark.parametrize("count", [2, 3])
def test_samples_of_which_one_was_lost_are_no_retries(count):
    rows = [
        {"task_id": t, "sample": n, "completion": RIGHT[t]} for t in RIGHT for n in range(count)
    ]
    assert len(read(rows[:-1])[0]) == 3 * count - 1
    with pytest.raises(BadInput, match="No column counts retries"):
        read(rows, select="first tries")


def folder_of(tmp_path, suffix, text_for):
    for task_id in RIGHT:
        (tmp_path / f"{task_id.replace('/', '_')}.{suffix}").write_text(text_for(task_id))
    return tmp_path


@pytest.mark.parametrize(
    ("suffix", "form"),
    [
        ("md", "### {}\n```python\n{}```\n"),
        ("py", "# --- sample #{} ---\n{}\n"),
        ("txt", "=== seed={} (0.7) ===\n{}"),
    ],
)
def test_numbered_runs_within_files_are_all_read(tmp_path, suffix, form):
    folder = folder_of(
        tmp_path, suffix, lambda t: form.format(1, RIGHT[t]) + form.format(2, wrong(t))
    )
    report = evaluator.evaluate(folder, k=[1, 2])
    assert report.pass_at_k == {1: 0.5, 2: 1}


def test_a_run_with_no_code_is_a_sample_too(tmp_path):
    folder = folder_of(tmp_path, "md", lambda t: f"## Run 1\n{RIGHT[t]}## Run 2\n{RIGHT[t]}")
    (folder / "HumanEval_53.md").write_text(f"## Run 1\n{RIGHT['HumanEval/53']}## Run 2\nNo.\n")
    assert sum(not result.passed for result in evaluator.evaluate(folder).results) == 1


@pytest.mark.parametrize("headings", [("## Attempt 1", "## Attempt 2"), ("## gpt", "## claude")])
def test_answers_that_could_be_runs_or_drafts_are_asked_about(tmp_path, headings):
    first, second = headings
    folder = folder_of(tmp_path, "md", lambda t: f"{first}\n{wrong(t)}{second}\n{RIGHT[t]}")
    with pytest.raises(BadInput, match="Each file holds several answers"):
        evaluator.evaluate(folder)
    assert evaluator.evaluate(folder, select="last tries").pass_at_k == {1: 1}
    if "Attempt" in first:
        assert evaluator.evaluate(folder, select="all tries").pass_at_k[1] == 0.5


def test_drafts_in_reasoning_are_no_runs(tmp_path):
    folder = folder_of(tmp_path, "md", lambda t: f"<think>\n{wrong(t) * 2}</think>\n{RIGHT[t]}")
    assert evaluator.evaluate(folder).pass_at_k == {1: 1}


def test_a_reply_that_improves_on_itself_is_one_sample(tmp_path):
    folder = folder_of(tmp_path, "md", RIGHT.get)
    text = f"## Approach 1\n{wrong('HumanEval/53')}## Approach 2\n{RIGHT['HumanEval/53']}"
    (folder / "HumanEval_53.md").write_text(text)
    assert [result.passed for result in evaluator.evaluate(folder).results] == [True] * 3


def test_numbered_steps_are_no_runs(tmp_path):
    steps = "# Step 1\ndef helper():\n    return 1\n# Step 2\n"
    report = evaluator.evaluate(folder_of(tmp_path, "py", lambda task_id: steps + RIGHT[task_id]))
    assert [result.passed for result in report.results] == [True] * 3


def beside_an_answer(text, **more):
    answer = {"task_id": "HumanEval/53", "completion": RIGHT["HumanEval/53"]}
    return [answer, {"task_id": "HumanEval/23", "completion": text, **more}]


@pytest.mark.parametrize(
    "text",
    [
        "Error code: 429 - {'error': {'message': 'Slow down, or it will return the same.'}}",
        "ERROR",
        "[ERROR] something odd",
        "# Error: the upstream went away",
        "API Error: 529",
        "openai.InternalServerError: oops",
        "httpx.ReadTimeout",
        "An error occurred while asking the model",
        "GENERATION_FAILED",
        "HTTPSConnectionPool(host='example.org', port=443): Read timed out.",
        "503 Service Unavailable",
        "Server disconnected without sending a response.",
        "Request timed out.\nPlease retry.",
        "    # ERROR: Request timed out.\n    pass\n",
        "The server is overloaded or not ready yet.",
        '{"error": {"type": "odd"}}',
        "<html><head><title>502 Bad Gateway</title></head></html>",
        'Traceback (most recent call last):\n  File "ask.py", line 3\n    return ask()\nOSError',
    ],
)
def test_a_clients_error_is_a_missing_sample(text):
    samples, findings = read(beside_an_answer(text))
    assert [sample.task_id for sample in samples] == ["HumanEval/53"]
    assert "requests that failed" in findings.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "I cannot do that without a network connection.",
        "    raise ConnectionError('timed out')",
        "Error handling matters here. First think about the empty string.",
        "error = len(string)",
        "connection.close()",
        "Error: the docstring is ambiguous, so I cannot write it.",
        "logger.error(message)",
        "The connection between the two lists is unclear.",
        "raise TimeoutError('timed out')",
        "Error: none.\ndef strlen(string):\n    return len(string)",
    ],
)
def test_a_models_own_words_are_a_sample(text):
    assert len(read(beside_an_answer(text))[0]) == 2


def test_a_reply_that_its_provider_finished_is_the_models():
    assert len(read(beside_an_answer("Error: no input", finish_reason="stop"))[0]) == 2


def message(text):
    return {"role": "assistant", "content": text}


@pytest.mark.parametrize(
    "rows",
    [
        [
            {
                "custom_id": "HumanEval-53",
                "response": {
                    "body": {"choices": [{"message": message("Let me"), "finish_reason": "length"}]}
                },
            }
        ],
        [
            {
                "custom_id": "HumanEval-53",
                "result": {
                    "type": "succeeded",
                    "message": message([{"type": "text", "text": "Let me"}])
                    | {"stop_reason": "max_tokens"},
                },
            }
        ],
        [
            {
                "key": "HumanEval/53",
                "response": {
                    "candidates": [
                        {"content": {"parts": [{"text": "Let me"}]}, "finishReason": "MAX_TOKENS"}
                    ]
                },
            }
        ],
        [
            {
                "eval": {"model": "m", "run_id": "r"},
                "samples": [
                    {
                        "id": "HumanEval/53",
                        "output": {
                            "choices": [{"message": message("Let me"), "stop_reason": "max_tokens"}]
                        },
                    }
                ],
            }
        ],
    ],
    ids=["OpenAI", "Anthropic", "Gemini", "Inspect"],
)
def test_why_a_reply_ended_is_kept(rows):
    assert [result.cause for result in evaluator.evaluate(rows).results] == ["cut_off"]


@pytest.mark.parametrize("value", ["43", "1,234", "$0.001", "1.5e-05", "0,5 s", "True"])
def test_a_column_of_numbers_is_never_the_answers(value, tmp_path):
    with (path := tmp_path / "a.csv").open("w") as file:
        writer = csv.writer(file)
        writer.writerow(["task_id", "completion", "response_cost"])
        writer.writerows([t, HUMANEVAL.problems[t].reference, value] for t in RIGHT)
    assert evaluator.evaluate(path).pass_at_k == {1: 1}
