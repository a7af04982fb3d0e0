"""The reader finds the rows, the ids and the answers by content, and accounts for the rest."""

import gzip
import io
import json

import pyarrow
import pyarrow.parquet
import pytest

from evaluator.benchmarks import HUMANEVAL
from evaluator.cli.main import main
from evaluator.errors import BadInput
from evaluator.files.limits import FileLimits
from tests.evaluator.test_reading import dumped, faults, read, reading, zipped
from tests.support.files import jsonl

PROBLEMS = list(HUMANEVAL.problems.values())[:30]


def function(problem, value="None"):
    return f"def {problem.entry_point}(*given):\n    result = {value}\n    return result\n"


PAIRS = [(problem.task_id, function(problem)) for problem in PROBLEMS]
ROWS = [{"task_id": task_id, "completion": text} for task_id, text in PAIRS]


def findings(content, **options):
    found = reading(content, **options)
    list(found)
    return found.findings


def question(content, **options):
    found = reading(content, **options)
    with pytest.raises(BadInput):
        list(found)
    return found.findings.question


def parquet(rows):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), content)
    return content.getvalue()


def openai_result(task_id, text):
    body = {"model": "gpt-x", "choices": [{"message": {"role": "assistant", "content": text}}]}
    return {"id": "req_1", "custom_id": task_id, "response": {"status_code": 200, "body": body}}


def anthropic_result(task_id, text):
    parts = [{"type": "thinking", "thinking": "return 1"}, {"type": "text", "text": text}]
    message = {"role": "assistant", "content": parts}
    return {
        "custom_id": task_id.replace("/", "-"),
        "result": {"type": "succeeded", "message": message},
    }


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(parquet(ROWS), id="Parquet"),
        pytest.param(zipped({"run/part.parquet": parquet(ROWS)}), id="zipped Parquet"),
        pytest.param(dumped({"a": {"b": {"whatever": ROWS}}}), id="any wrapper"),
        pytest.param(dumped({str(900 + n): row for n, row in enumerate(ROWS)}), id="row numbers"),
        pytest.param(jsonl({"x": i, "y": t} for i, t in PAIRS), id="names that say nothing"),
        pytest.param(jsonl({"completion": i, "task_id": t} for i, t in PAIRS), id="swapped names"),
        pytest.param(
            jsonl({"id": 29 - n, "which": n, "code": t} for n, (_, t) in enumerate(PAIRS)),
            id="two columns of numbers",
        ),
        pytest.param(jsonl(openai_result(*pair) for pair in PAIRS), id="OpenAI batch"),
        pytest.param(jsonl(anthropic_result(*pair) for pair in PAIRS), id="Anthropic batch"),
    ],
)
def test_the_content_decides(content):
    assert read(content) == PAIRS


@pytest.mark.parametrize("held", ["prompt", "reference", "whole reference", "tests"])
def test_what_the_benchmark_gives_is_never_the_answer(held):
    def given(problem):
        return {
            "prompt": problem.prompt,
            "reference": problem.reference,
            "whole reference": problem.prompt + problem.reference,
            "tests": f"def check(candidate):\n    assert candidate({problem.task_id!r})\n",
        }[held]

    rows = [
        {"task_id": problem.task_id, "solution": given(problem), "x": function(problem)}
        for problem in PROBLEMS
    ]
    assert read(jsonl(rows)) == PAIRS


def test_a_file_of_problems_alone_is_refused():
    rows = [
        {
            "task_id": problem.task_id,
            "prompt": problem.prompt,
            "canonical_solution": problem.reference,
        }
        for problem in PROBLEMS
    ]
    assert '"canonical_solution" holds reference solutions' in faults(jsonl(rows))[0]


def test_what_was_chosen_is_said():
    found = findings(jsonl(openai_result(*pair) for pair in PAIRS))
    assert found.how_read == (
        'JSONL, with ids in "custom_id" and answers in "response.body.choices.message"'
    )
    assert found.model == "gpt-x"


def test_two_columns_of_different_code_are_a_question():
    rows = [
        {
            "task_id": problem.task_id,
            "before": function(problem),
            "after": function(problem, "sum(given)"),
        }
        for problem in PROBLEMS
    ]
    asked = question(jsonl(rows))
    assert (asked.option, list(asked.choices)) == ("field", ["before", "after"])
    assert read(jsonl(rows), field="before") == PAIRS


def test_two_columns_of_ids_that_nothing_tells_apart_are_a_question():
    rows = [
        {"a": f"HumanEval/{n}", "b": f"HumanEval/{n + 1}", "completion": "    return 1\n"}
        for n in range(5)
    ]
    assert "(--id-field): a, b" in faults(jsonl(rows))[0]
    assert read(jsonl(rows), id_field="b")[0][0] == "HumanEval/1"


@pytest.mark.parametrize(
    ("number_of", "cause"),
    [
        (lambda n: n + 1, "numbered from 1"),
        (lambda n: n + 7, "7 too high"),
        (lambda n: sorted(range(164), key=str).index(n), "sorted as text"),
        (lambda n: n * 37 % 164, "in another order"),
    ],
)
@pytest.mark.parametrize("spell", [int, "HumanEval/{}".format])
def test_ids_that_the_answers_contradict_are_refused(number_of, cause, spell):
    rows = [row | {"task_id": spell(number_of(n))} for n, row in enumerate(ROWS)]
    assert cause in faults(jsonl(rows))[0]


def test_bodies_that_are_numbered_from_1_are_known_by_their_parameters():
    rows = [{"id": n + 1, "completion": problem.reference} for n, problem in enumerate(PROBLEMS)]
    assert "numbered from 1" in faults(jsonl(rows))[0]


def test_one_stray_answer_is_only_a_wrong_answer():
    rows = [*ROWS, {"task_id": "HumanEval/100", "completion": PAIRS[0][1]}]
    assert (len(read(jsonl(rows))), findings(jsonl(rows)).notes) == (31, [])


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        (openai_result, {"response": None, "error": {"code": "expired", "message": "Too late"}}),
        (openai_result, {"response": {"status_code": 429, "body": {"error": {"message": "No"}}}}),
        (anthropic_result, {"result": {"type": "errored", "error": {"type": "overloaded_error"}}}),
        (anthropic_result, {"result": {"type": "expired"}}),
    ],
)
def test_a_failed_request_is_a_missing_sample(result, failed):
    content = jsonl([{"custom_id": "HumanEval-99", **failed}, *(result(*pair) for pair in PAIRS)])
    assert read(content) == PAIRS
    [(reason, count)] = findings(content).skipped.items()
    assert (reason.startswith("requests that failed"), count) == (True, 1)


def test_a_models_empty_reply_is_a_sample():
    assert read(jsonl(openai_result(*pair) for pair in [*PAIRS, ("HumanEval/99", "")]))[-1] == (
        "HumanEval/99",
        "",
    )


def two_models():
    second = [
        {"task_id": problem.task_id, "completion": function(problem, "1")} for problem in PROBLEMS
    ]
    return [row | {"model": "small"} for row in ROWS] + [row | {"model": "large"} for row in second]


@pytest.mark.parametrize(
    "content",
    [
        jsonl(two_models()),
        dumped({"small": ROWS, "large": [row | {"model": None} for row in two_models()[30:]]}),
    ],
    ids=["by a column", "by their lists"],
)
def test_several_models_are_a_choice(content):
    assert list(question(content).choices) == ["small", "large", "all"]
    assert read(content, select="small") == PAIRS
    assert findings(content, select="small").skipped == {"rows of the file's other runs": 30}
    assert len(read(content, select="all")) == 60
    assert 'no run called "tiny"' in faults(content, select="tiny")[0]


def test_the_command_line_names_the_flag_and_takes_it(tmp_path, capsys):
    path = tmp_path / "both.jsonl"
    path.write_bytes(jsonl(two_models()))
    assert main(["score", str(path)]) == 2
    assert "(--select): small (30 rows for 30 problems); large" in capsys.readouterr().err
    main(["score", str(path), "--select", "large", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert (report["selection"], report["samples"]) == ("large", 30)
    assert main(["compare", str(path), str(path), "--select", "small", "--select", "large"]) == 0


def test_another_data_sets_rows_are_left_out_with_a_word():
    others = [{"task_id": f"Mbpp/{n}", "completion": "def f():\n    return 1\n"} for n in range(9)]
    assert read(jsonl(others + ROWS)) == PAIRS
    assert findings(jsonl(others + ROWS)).skipped == {'rows of another data set, "Mbpp"': 9}


def lm_eval_log(second_value):
    return jsonl(
        {"doc": {"task_id": problem.task_id}, "resps": [[function(problem, value)]], "filter": name}
        for name, value in (("first", "None"), ("second", second_value))
        for problem in PROBLEMS
    )


def test_replies_under_another_filter_are_mentioned_or_offered():
    assert read(lm_eval_log("None")) == PAIRS
    assert 'under "second": 30' in findings(lm_eval_log("None")).notes[0]
    assert list(question(lm_eval_log("1")).choices) == ["first", "second", "all"]


def test_a_line_of_garbage_is_blamed_at_its_own_column():
    [fault] = faults(jsonl(ROWS) + b"garbage\n" + jsonl(ROWS))
    assert fault.startswith("Line 31:")
    assert "column 1" in fault.replace(".", " ").replace(")", " ") + " "
    assert "column 12" not in fault


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"task_id,completion\n") + gzip.compress(b",\n" * 2**20) * 100,
        gzip.compress(b"") * 500_000,
        gzip.compress(b'{"junk": [') + gzip.compress(b"[]," * 2**20) * 100,
        gzip.compress(b'{"a": 1}\n' * 2**18),
        zipped({f"{number}.log": b"" for number in range(5000)}),
    ],
    ids=["empty cells", "empty gzip members", "empty lists", "rows of nothing", "logs in a zip"],
)
def test_work_that_gives_no_samples_is_limited(content):
    found = faults(content, limits=FileLimits(idle_seconds=0.05))
    assert "LEADERBOARD_MAX_IDLE_SECONDS" in found[-1]


def test_a_damaged_parquet_file_is_told_so():
    assert "Parquet file is damaged or cut off" in faults(parquet(ROWS)[:-20])[0]


def test_bodies_in_another_order_are_known_by_their_parameters():
    problems = list(HUMANEVAL.problems.values())
    rows = [
        {"task_id": f"HumanEval/{n * 37 % 164}", "completion": problem.reference}
        for n, problem in enumerate(problems)
    ]
    assert "in another order" in faults(jsonl(rows))[0]


def test_a_model_that_ignores_every_prompt_is_judged():
    body = "    for name, value in data.items():\n        text += key(name)\n    return text\n"
    rows = [{"task_id": task_id, "completion": body} for task_id in HUMANEVAL.problems]
    assert len(read(jsonl(rows))) == 164
