import io
import json
import zipfile

import pytest

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL, HUMANEVAL_NEXT, humaneval_v
from evaluator.cleanup.official_v import extract
from evaluator.errors import BadInput
from evaluator.samples.reading import Reading
from evaluator.samples.recognising import OtherBenchmark
from tests.support.family import own_v_tasks, parquet
from tests.support.files import answers, jsonl

TRANSLATE = "code translation\nC++:\nint f(){\n}\nGo:\nfunc F() int {\n"


def read(content, benchmark=HUMANEVAL, **options):
    reading = Reading(io.BytesIO(content), benchmark, **options)
    return list(reading), reading.findings


@pytest.mark.parametrize(
    ("row", "name", "answered"),
    [
        ({"task_id": "CPP/3"}, "", ["humaneval-x-cpp"]),
        ({"task_id": "JavaScript/3"}, "a-to-b/s.jsonl", ["humaneval-x-js"]),
        ({"task_id": "CPP/3"}, "cpp-to-java-1.jsonl", ["humaneval-x-java-from-cpp"]),
        ({"task_id": "CPP/3", "prompt": TRANSLATE}, "", ["humaneval-x-go-from-cpp"]),
        ({"qid": "q57-2"}, "", list(humaneval_v.SETTINGS)),
    ],
)
def test_a_file_shows_which_benchmark_it_answers(row, name, answered):
    with pytest.raises(OtherBenchmark) as other:
        read(jsonl([row | {"generation": "x"}]), name=name)
    assert other.value.names == answered


def test_source_files_show_their_language():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("run/3.go", "return 1 }")
    with pytest.raises(OtherBenchmark, match="HumanEval-X Go"):
        read(packed.getvalue())
    assert read(packed.getvalue(), BENCHMARKS["humaneval-x-go"])[0][0].task_id == "Go/3"


def test_a_translation_takes_the_ids_of_either_language():
    rows = [{"task_id": task_id, "generation": "x"} for task_id in ("CPP/3", "Go/4")]
    samples, _ = read(jsonl(rows), BENCHMARKS["humaneval-x-go-from-cpp"])
    assert [sample.task_id for sample in samples] == ["Go/3", "Go/4"]


def test_a_file_of_several_languages_offers_the_choice():
    content = jsonl({"task_id": task_id, "generation": task_id} for task_id in ("CPP/3", "Go/4"))
    with pytest.raises(BadInput, match=r"\(--select\): C\+\+ .*; Go "):
        read(content, is_guess=True)
    with pytest.raises(OtherBenchmark, match="Choose humaneval-x-go "):
        read(content, is_guess=True, select="Go")
    for select in ("", "Go"):
        samples, findings = read(content, BENCHMARKS["humaneval-x-go"], select=select)
        assert [sample.task_id for sample in samples] == ["Go/4"]
        assert findings.skipped == {"rows that do not answer HumanEval-X Go": 1}


def test_next_is_never_told_from_humaneval_in_silence():
    half = jsonl(answers({}, range(82)))
    with pytest.raises(OtherBenchmark, match="Choose humaneval or humaneval-next"):
        read(half, is_guess=True)
    assert len(read(half)[0]) == len(read(half, HUMANEVAL_NEXT)[0]) == 82
    assert "HumanEvalNext" in read(jsonl(answers({}, [3])), is_guess=True)[1].notes[0]
    assert not read(jsonl(answers({}, [3, 82])), is_guess=True)[1].notes
    told = jsonl(
        [{"task_id": 3, "completion": "x", "prompt": HUMANEVAL.problems["HumanEval/3"].prompt}]
    )
    assert not read(told, is_guess=True)[1].notes
    with pytest.raises(OtherBenchmark, match="answers HumanEval, not HumanEvalNext"):
        read(told, HUMANEVAL_NEXT)


def test_only_next_takes_a_rows_imports():
    row = jsonl([{"task_id": 3, "completion": "x", "imports": "import re"}])
    assert [read(row, benchmark)[0][0].imports for benchmark in (HUMANEVAL, HUMANEVAL_NEXT)] == [
        "",
        "import re",
    ]


def test_v_predictions_with_one_qid_are_merged():
    benchmark = humaneval_v.from_file(parquet(own_v_tasks()))
    rows = [{"qid": "q2-2", "prompt": "p", "predictions": ["a", "b"]}] * 2
    assert [sample.text for sample in read(json.dumps(rows).encode(), benchmark)[0]] == list("abab")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda task: {k: v for k, v in task.items() if k != "test_script"},
            "lacks the column test_script",
        ),
        (lambda task: {k.replace("diagram", "image"): v for k, v in task.items()}, "2024 version"),
        (lambda task: task | {"diagram": b"<svg onload=x>"}, "neither a PNG nor a JPEG"),
        (lambda task: task | {"qid": "q1"}, "Row 2: q1 appears twice"),
    ],
)
def test_a_wrong_parquet_file_is_refused(change, message):
    with pytest.raises(BadInput, match=message):
        humaneval_v.read_parquet(parquet(map(change, own_v_tasks())))


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("def solution(): return 1", ""),
        ("```python\nK = 1\ndef solution(): return K\n```", "def solution():\n    return K"),
        ("```python\ndef solution(): 1\n```\n```python\nsolution()\n```", "def solution():\n    1"),
        ("    return 2\n```\nDone.", "def solution(x):\n    return 2"),
    ],
)
def test_v_as_submitted_is_the_official_extraction(reply, kept):
    assert extract(reply, "def solution(x):\n").strip() == kept
