import pytest

from evaluator.errors import BadInput
from evaluator.statistics.steps import in_natural_order, steps_from


@pytest.mark.parametrize(
    ("names", "steps"),
    [
        ("step-100.jsonl step_20.jsonl", [100, 20]),
        ("out-2/run-700.jsonl.bz2", [700]),
        ("llama-3.1-8b-0100.jsonl", [100]),
        ("granite-350m-step500.jsonl", [500]),
        ("out/checkpoint-0/samples.jsonl out/checkpoint-1500/samples.jsonl", [0, 1500]),
        ("epoch-1-step-400.json epoch-2-step-800.json", [400, 800]),
        ("llama-3.1-8b-0100.jsonl llama-3.1-8b-0200.jsonl", [100, 200]),
        ("global_step_500.jsonl global_step_2k.jsonl", [500, 2000]),
    ],
)
def test_steps_are_read_from_names(names, steps):
    assert steps_from(names.split()) == steps


@pytest.mark.parametrize(
    "names",
    [
        "granite-350m.jsonl",
        "gpt-4.jsonl",
        "samples-2025.jsonl",
        "run-20260131.jsonl",
        "run-2026-01-31.jsonl",
        "step-1.jsonl final.jsonl",
        "step-1.jsonl step-01.jsonl",
        "epoch-0.5.jsonl epoch-1.5.jsonl",
        "step_1_000.jsonl step_2_000.jsonl",
        "seed1-100.jsonl seed2-200.jsonl",
        "run-500k.jsonl run-1m.jsonl",
        "step-500k.jsonl step-1M.jsonl",
        "step-500.jsonl step-1e3.jsonl",
        "100steps_9.jsonl 200steps_8.jsonl",
        f"step-{'9' * 30}.jsonl",
    ],
)
def test_names_that_could_be_misread_are_refused(names):
    with pytest.raises(BadInput, match="do not show a whole step"):
        steps_from(names.split())


@pytest.mark.parametrize("epoch", ["epoch", "ep_", "stage-"])
def test_steps_that_start_again_in_each_epoch_are_not_taken_for_the_order(epoch):
    names = [f"{epoch}10-step500", f"{epoch}1-step900", f"{epoch}2-step100"]
    with pytest.raises(BadInput, match="start again"):
        steps_from(names)
    assert in_natural_order(names) == [3, 1, 2]
