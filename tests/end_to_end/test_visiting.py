"""A visitor on a new site that has no network and no mirror."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.end_to_end.conftest import JUDGED, sign_up
from tests.support.marks import SLOW, SWEEP

# One of each kind of page. The rest are made of the same parts.
MAIN_PAGES = "/ /charts/ /upload/ /accounts/login/"
OTHER_PAGES = """/?reported=1 /reported/ /compare/ /problems/ /problems/HumanEval/47 /method/
    /models/llama-3-1-n20/ /submissions/ /accounts/signup/ /accounts/ /accounts/reset/ /measures/
    /benchmarks/ /humaneval-x/ /?benchmark=humaneval-x-cpp /?benchmark=humaneval-v"""


def test_the_first_page_is_full(page, site):
    page.goto(site.url)
    assert page.locator("table.board .entry").count() >= 40


@pytest.fixture
def walk(page, site):
    """From the board to a comparison to a failing call. Returns the addresses on the way."""
    page.goto(site.url + "/?provenance=run_here")
    while page.get_by_role("checkbox", name=re.compile("Compare (Granite|SmolLM2)")).count() < 2:
        page.wait_for_timeout(500)
        page.reload(timeout=JUDGED)
    for name in ("Granite", "SmolLM2"):
        page.get_by_role("checkbox", name=f"Compare {name}").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("by 12.2 points, which is more than noise")).to_be_visible()
    visited = [page.url]
    page.get_by_role("link", name="HumanEval/0", exact=True).first.click()
    expect(page.locator(".failure")).to_contain_text("has_close_elements([")
    visited.append(page.url)
    for link in ("SmolLM2 360M Instruct", "‹ SmolLM2 360M Instruct"):
        page.get_by_role("link", name=link, exact=True).first.click()
        visited.append(page.url)
    return visited


@pytest.mark.parametrize(
    ("scheme", "width", "paths"),
    [
        pytest.param("dark", 390, MAIN_PAGES, id="main", marks=SLOW),
        pytest.param("dark", 390, OTHER_PAGES, id="other", marks=SWEEP),
        pytest.param("light", 1280, f"{MAIN_PAGES} {OTHER_PAGES}", id="wide", marks=SWEEP),
    ],
)
@pytest.mark.embedded
def test_pages_are_accessible_and_never_scroll_sideways(page, site, walk, scheme, width, paths):
    sign_up(page, site)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    faults = []
    for address in [*walk, *(site.url + path for path in paths.split())]:
        page.goto(address)
        charts = page.locator("[data-figure]").count()
        expect(page.locator(".js-plotly-plot")).to_have_count(charts)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((address, "scrolls sideways"))
        faults += [
            (address, found["id"], found["nodes"][0]["html"][:150])
            for found in Axe()
            .run(page, options={"resultTypes": ["violations"]})
            .response["violations"]
            if found["impact"] in ("serious", "critical")
        ]
    assert faults == []


@pytest.mark.slow
def test_a_heat_maps_cell_leads_to_its_problem(page, site):
    page.goto(site.url + "/problems/")
    page.locator(".js-plotly-plot .nsewdrag").click(force=True)
    page.wait_for_url("**/problems/HumanEval/*")
    expect(page.get_by_role("heading", name="Every model’s answers")).to_be_visible()
