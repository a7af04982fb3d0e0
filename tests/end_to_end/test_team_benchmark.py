"""A team's benchmark with a package and hidden tests, from its file to a comparison."""

from urllib.parse import urldefrag, urljoin

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.end_to_end.conftest import JUDGED
from tests.support import team_cases
from tests.support.files import jsonl
from tests.support.marks import NEEDS_FULL_SANDBOX

pytestmark = [NEEDS_FULL_SANDBOX, pytest.mark.slow]

_LEAD_MAY_ADD = """
from leaderboard.accounts.models import User
User.objects.filter(username="lead").update(may_add_benchmarks=True)
"""


def log_in(page, site, name):
    page.context.clear_cookies()
    page.goto(site.manage("login_link", name).stdout.strip())
    page.wait_for_load_state()


def crawl(page, site, starts, is_wanted):
    """By address, the text of everything that links lead to."""
    found, waiting = {}, [site.url + each for each in starts]
    while waiting:
        if (address := waiting.pop()) not in found:
            found[address] = text = page.request.get(address).text()
            links = BeautifulSoup(text, "html.parser").select("a[href]")
            linked = (urldefrag(urljoin(address, each["href"])).url for each in links)
            waiting += [each for each in linked if each.startswith(site.url) and is_wanted(each)]
    return found


def test_a_colleague_compares_two_models_and_finds_no_trace_of_the_tests(site, page, tmp_path):
    site.tokens("lead", "colleague")
    site.manage("shell", "-c", _LEAD_MAY_ADD)
    (problems := tmp_path / "problems.jsonl").write_bytes(team_cases.file_with_a_package())
    log_in(page, site, "lead")
    page.goto(site.url + "/benchmarks/new/")
    page.get_by_label("Title").fill("Our units")
    page.get_by_label("Name", exact=True).fill("units")
    page.get_by_label("Problems file").set_input_files(problems)
    page.get_by_label("Members").fill("colleague")
    expect(page.get_by_label("Hide the tests")).to_be_checked()
    page.get_by_role("button", name="Check and add it").click()
    expect(page.get_by_text("waits for staff to approve its packages")).to_be_visible()

    log_in(page, site, "admin")
    page.goto(site.url + "/staff/")
    page.get_by_role("link", name="decide on those of Our units").click()
    page.get_by_role("button", name="Approve the packages").click()
    expect(page.get_by_text("tiny-units==1.2")).to_be_visible(timeout=JUDGED)

    log_in(page, site, "colleague")
    keys = []
    for name, score in (("Right", "100.0"), ("Wrong", "0.0")):
        samples = tmp_path / f"{name}.jsonl"
        samples.write_bytes(jsonl(team_cases.answer_with_a_package(is_right=name == "Right")))
        page.goto(site.url + "/upload/?benchmark=units")
        page.locator("[type=file]").set_input_files(samples)
        page.get_by_role("button", name="Upload").click()
        page.get_by_label("Model name").fill(name)
        page.get_by_label("Listed on the leaderboard").check()
        page.get_by_role("button", name="Judge it").click()
        expect(page.locator("[data-score='units@1'] strong")).to_have_text(score, timeout=JUDGED)
        keys.append(page.url.split("/")[-2])
        page = page.context.new_page()  # That one reloads itself as further scores come.

    comparison = f"/compare/?benchmark=units&s={keys[0]}&s={keys[1]}&problem=team/cm"
    page.goto(site.url + comparison)
    expect(page.locator(".answer")).to_contain_text(["3 of 3 tests", "2 of 3 tests"])

    starts = [comparison, "/benchmarks/", "/benchmarks/units/", "/benchmarks/units/1.jsonl"]
    starts += [f"/api/v1/submissions/{key}{end}" for key in keys for end in ("", "/results")]
    starts += ["/api/v1/problems?benchmark=units", "/upload/prompts.jsonl?benchmark=units"]
    found = crawl(
        page,
        site,
        starts,
        lambda address: (
            address.count("&") < 4 and any(each in address for each in ("=units", *keys))
        ),
    )
    assert len(found) > 30
    assert any("2 of 3 tests" in text for address, text in found.items() if "/answers/" in address)
    for address, text in (found | {"the log": site.output}).items():
        assert not any(trace in text for trace in team_cases.TRACES_OF_TESTS), address
