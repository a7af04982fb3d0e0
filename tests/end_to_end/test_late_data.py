import shutil

import pytest

from evaluator.benchmarks.humaneval_plus import SOURCE
from tests.support.files import answers, jsonl, reference_data
from tests.support.machine import wait_until
from tests.support.site import Site
from tests.support.visitor import Visitor


@pytest.mark.sweep
@pytest.mark.embedded
def test_a_site_that_gets_humaneval_plus_later_fills_in_its_scores(tmp_path):
    data = reference_data(SOURCE.place)
    with Site(tmp_path) as site:
        visitor = Visitor(site.url)
        visitor.sign_up("ada")
        page = visitor.submit(jsonl(answers({53}, [53, 54])), "Mine")
        visitor.wait_for(page, 'data-score="humaneval@1"')
        visitor.wait_for(page, "The HumanEval+ score will appear by itself")
        wait_until(lambda: "HumanEval+ could not be fetched" in site.output)

        place = site.home / "downloads" / SOURCE.place
        place.parent.mkdir(parents=True)
        shutil.copy(data, place)
        text = visitor.wait_for(page, 'data-score="humaneval-plus@1"')
        assert text.count("<strong>50.0</strong>") == 2
        assert (
            "Failing call"
            in visitor.open(f"{page}answers/HumanEval/54?benchmark=humaneval-plus")[1]
        )
