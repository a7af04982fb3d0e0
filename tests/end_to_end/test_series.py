"""Five checkpoints, with one real regression and one change that is only noise."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.end_to_end.conftest import JUDGED, sign_up
from tests.support.files import PROJECT, answers, jsonl

FIRST = set(range(100))
# At step 300 it loses four problems and gains one. At step 500 it loses twenty more.
NOISY = FIRST - {3, 4, 5, 6} | {120}
SOLVED = {100: FIRST, 200: FIRST, 300: NOISY, 400: NOISY, 500: NOISY - set(range(60, 80))}


def humaneval(*arguments, **variables):
    command = [sys.executable, "-m", "evaluator", *map(str, arguments)]
    environment = os.environ | variables
    return subprocess.run(command, cwd=PROJECT, env=environment, capture_output=True, text=True)


@pytest.mark.sweep
def test_the_page_and_the_gate_flag_the_regression_alone(site, page, tmp_path):
    files = [tmp_path / f"step-{step}.jsonl" for step in SOLVED]
    for file, solved in zip(files, SOLVED.values(), strict=True):
        file.write_bytes(jsonl(answers(solved)))
    sign_up(page, site)
    page.get_by_role("link", name="Upload checkpoints").click()
    page.get_by_label("Name of the series").fill("<b>Run</b>")
    page.get_by_label("Samples files").set_input_files(files)
    page.get_by_role("button", name="Upload, and check the steps").click()
    expect(page.get_by_label("step-300.jsonl")).to_have_value("300")
    page.get_by_role("button", name="Judge them").click()

    rows = page.locator(".checkpoints tbody tr")
    expect(rows).to_have_count(5, timeout=JUDGED)
    expect(page.locator("h1")).to_have_text("<b>Run</b>")
    expect(rows.locator("td:last-child")).to_have_text(
        ["", *["Could be noise"] * 3, "Really worse"]
    )
    expect(page.get_by_text("It fell by more than noise at step 500.")).to_be_visible()
    expect(page.get_by_text("Step 400 to 500: 0 gained, 20 lost")).to_be_visible()
    expect(page.locator(".js-plotly-plot .point")).to_have_count(5)
    address = page.url
    page.context.clear_cookies()
    assert page.request.get(address).status == 404

    gate = humaneval("compare", "--fail-if-worse", *files)
    [complaint] = [line for line in gate.stderr.splitlines() if "really worse" in line]
    assert (gate.returncode, "step-500" in complaint, "HumanEval/60" in complaint) == (
        1,
        True,
        True,
    )


def test_one_command_sends_many_checkpoints(site, tmp_path):
    files = [tmp_path / f"checkpoint-{step}" / "samples.jsonl" for step in (5, 10)]
    for file in files:
        file.parent.mkdir()
        file.write_bytes(jsonl(answers({0}, [0])))
    variables = {"LEADERBOARD_SERVER": site.url, "LEADERBOARD_TOKEN": site.tokens("trainer")[0]}
    done = humaneval("submit", "--series", "Run", *files, **variables)
    assert "Submitted Run step 10 (private)" in done.stdout, done.stderr
    assert f"The series Run is at {site.url}/series/" in done.stdout
