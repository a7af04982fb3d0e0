"""Real workers take a compiled language from its own queue, and only where they have its tools."""

import os
import shutil

import pytest

from evaluator.benchmarks import BENCHMARKS
from tests.support.api import Api
from tests.support.files import answers, jsonl
from tests.support.site import ThisStack


@pytest.mark.sweep
def test_a_language_waits_for_its_toolchain_and_holds_nothing_up(tmp_path, mirror):
    if not (node := shutil.which("node")) or not shutil.which("bwrap"):
        pytest.skip("needs Node and bubblewrap: apt install nodejs bubblewrap")
    (tools := tmp_path / "bin").mkdir()
    (tools / "bwrap").symlink_to(shutil.which("bwrap"))
    problem = BENCHMARKS["humaneval-x-js"].problems["JavaScript/0"]
    rows = [{"task_id": problem.task_id, "generation": text} for text in (problem.reference, "}")]
    path = f"{tools}{os.pathsep}/sbin"  # With ldconfig, by which Python finds libseccomp.
    # Alone in a mirror, so that the site has no HumanEval+ to judge on as well.
    [data] = BENCHMARKS["humaneval-x-js"].sources
    (copy := tmp_path / "mirror" / data.place).parent.mkdir(parents=True)
    copy.symlink_to(mirror / data.place)
    with ThisStack(tmp_path, PATH=path, LEADERBOARD_MIRROR=str(tmp_path / "mirror")) as site:
        api = Api(site.url, *site.tokens("staff"))
        key = api.submit(jsonl(rows))
        waiting = api.wait_for(key, lambda s: s["evaluations"] and s["evaluations"][0]["blocked"])
        assert (waiting["benchmark"], waiting["status"]) == ("humaneval-x-js", "waiting")
        assert "apt install nodejs" in str(site.query("select lacking from judging_worker"))
        assert api.wait_until_done(api.submit(jsonl(answers({1}, [1]))))["scores"]

        (tools / "node").symlink_to(node)
        assert api.wait_until_done(key)["scores"][0]["pass_at_k"] == {"1": 0.5}
        assert "hasCloseElements" in site.get("/problems/JavaScript/0?benchmark=humaneval-x-js")
