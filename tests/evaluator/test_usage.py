import io
import json

import pytest

from evaluator.benchmarks import HUMANEVAL
from evaluator.providers.stated_usage import usage_in
from evaluator.providers.usage import NOTHING, Usage
from evaluator.providers.wording import cost
from evaluator.samples.reading import Reading
from tests.support.files import PROJECT, jsonl

_CACHED, _REASONING = {"cached_tokens": 4}, {"reasoning_tokens": 5}
SHAPES = {
    "OpenAI": {
        "prompt_tokens": 10,
        "completion_tokens": 7,
        "total_tokens": 17,
        "prompt_tokens_details": _CACHED,
        "completion_tokens_details": _REASONING,
    },
    "OpenAI's Responses": {
        "input_tokens": 10,
        "output_tokens": 7,
        "input_tokens_details": _CACHED,
        "output_tokens_details": _REASONING,
    },
    "Gemini, as OpenAI": {
        "prompt_tokens": 10,
        "completion_tokens": 2,
        "total_tokens": 17,
        **_CACHED,
    },
    "Gemini": {
        "promptTokenCount": 10,
        "candidatesTokenCount": 2,
        "thoughtsTokenCount": 5,
        "cachedContentTokenCount": 4,
    },
    "Anthropic": {
        "input_tokens": 6,
        "cache_read_input_tokens": 4,
        "cache_creation_input_tokens": 0,
        "output_tokens": 7,
        **_REASONING,
    },
    "with cached tokens counted in": {
        "input_tokens": 10,
        "input_tokens_cache_read": 4,
        "output_tokens": 7,
        "total_tokens": 17,
        **_REASONING,
    },
    "ours": Usage(10, 7, 4, 5).as_record(),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_cached_and_reasoning_tokens_are_counted_once(shape):
    assert usage_in({"response": {"body": {"usage": shape}}}) == Usage(10, 7, 4, 5)


@pytest.mark.parametrize(
    ("row", "usage"),
    [
        ({"Input tokens": "1,200", "usage.completion_tokens": "7.0"}, Usage(1200, 7)),
        ({"cost_usd": "0,0092", "latency_ms": "1500"}, Usage(cost_usd=0.0092, latency_seconds=1.5)),
        (
            {
                "output_tokens": 7,
                "cost": 0.25,
                "is_byok": True,
                "cost_details": {"upstream_inference_cost": 5},
            },
            Usage(output_tokens=7, cost_usd=5.25),
        ),
        ({"cost_usd": "$0.50"}, Usage(cost_usd=0.5)),
        ({"latency_ms": "4,918", "latency": 3, "cost": 2, "total_duration": 9}, Usage()),
        ({"cost_usd": -1, "input_tokens": float("nan"), "output_tokens": True}, Usage()),
        ({"input_tokens": 10**400, "cost_usd": "inf", "output_tokens": [1]}, Usage()),
        ({"grader": {"usage": {"input_tokens": 5}}, "max_tokens": 9}, Usage()),
    ],
)
def test_what_is_ambiguous_or_absurd_is_unknown(row, usage):
    assert usage_in(row) == usage


def usages_in(content):
    return [each.usage for each in Reading(io.BytesIO(content), HUMANEVAL, with_usage=True)]


def test_a_rows_usage_is_shared_among_its_replies():
    stated = {"input_tokens": 10, "output_tokens": 7, "cost_usd": 0.75}
    found = usages_in(jsonl([{"task_id": 53, "completions": ["    return x"] * 3, **stated}]))
    assert sum(found, NOTHING).as_record() == stated


def test_an_inspect_logs_usage_is_read():
    content = (PROJECT / "tests" / "data" / "inspect.json").read_bytes()
    stated = [each["output"]["usage"]["output_tokens"] for each in json.loads(content)["samples"]]
    assert [each.output_tokens for each in usages_in(content)] == stated


def test_a_sum_with_an_unknown_part_is_unknown():
    assert Usage(1, 2, cost_usd=3) + Usage(1, 2) == Usage(2, 4)


def test_a_cost_keeps_two_digits_and_unknown_is_a_dash():
    assert list(map(cost, (None, 0, 0.00057, 1.486))) == ["–", "$0.00", "$0.00057", "$1.49"]


def test_anthropics_cache_writes_are_added_to_the_input():
    stated = {"input_tokens": 5, "cache_creation_input_tokens": 3, "output_tokens": 7}
    assert usage_in({"usage": stated}) == Usage(8, 7, cache_write_tokens=3)
