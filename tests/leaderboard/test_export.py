"""`export_site`, served by a plain file server under a sub-folder."""

import json
import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import httpx
import pytest
from django.core.management import CommandError, call_command
from playwright.sync_api import expect, sync_playwright
from selectolax.lexbor import LexborHTMLParser

from leaderboard.judging.models import Evaluation
from leaderboard.submissions import managing
from tests.leaderboard.conftest import scored, solving, submit, team_benchmark
from tests.support.files import own_answers
from tests.support.http_server import running

pytestmark = pytest.mark.slow
HOSTILE = "Beta </script><b>"


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def _on_a_private_site(settings):
    settings.SHOW_UNLICENSED_CODE = True


def links_in(page):
    for name in ("href", "src"):
        yield from (node.attrs[name] for node in page.css(f"[{name}]"))
    yield from (option.attrs["value"] for option in page.css("option"))
    for script in page.css("script[type='application/json']"):
        figure = json.loads(script.text())
        yield from figure["layout"].get("meta", {}).get("links", [])
        yield from (link for trace in figure["data"] for link in trace.get("customdata", []))


def crawl(start):
    """By address, all that can be reached. No link may be broken, or leave `start`."""
    found, waiting = {}, [start + "index.html"]
    with httpx.Client(trust_env=False) as visitor:
        while waiting:
            if (address := waiting.pop()) in found:
                continue
            assert address.startswith(start)
            found[address] = text = visitor.get(address).raise_for_status().text
            if address.endswith(".html"):
                page = LexborHTMLParser(text)
                assert not page.css("button, form[action], input:not([type=search])"), address
                own = (link for link in links_in(page) if not link.startswith("https://"))
                waiting += {urldefrag(urljoin(address, link)).url for link in own}
    return found


def use_in_a_browser(start):
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        pytest.skip("needs Chromium: apt install chromium-headless-shell")
    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(start)
        names = page.locator("tr.entry:visible .name a")
        expect(names).to_contain_text(["Gamma", "Alpha", HOSTILE])
        page.locator("thead").get_by_role("link", name="Model").click()
        expect(names).to_contain_text(["Alpha", HOSTILE, "Gamma"])
        page.get_by_label("Search models").fill("GAM")
        expect(names).to_have_text(["Gamma (from owner)"])
        page.get_by_label("Benchmark").select_option(label="HumanEval+")
        expect(names).to_have_text(["Alpha (from owner)"])
        names.click()
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        expect(page.locator("code[data-badge]")).to_contain_text(f"]({start}models/")
        page.goto(start)
        names.first.click()
        page.locator("a[href*='compare/']").first.click()
        expect(page.locator("h1")).to_contain_text("Gamma")
    assert errors == []


def test_it_works_whole_and_holds_nothing_private(tmp_path, owner, pool, work, settings):
    alpha = scored("Alpha", solving(100), owner=owner)
    scored("Alpha", solving(90), benchmark="humaneval-plus", submission=alpha)
    scored(HOSTILE, solving(60), owner=owner)
    withdrawn = scored("sekrit withdrawn", solving(5), owner=owner)
    unlisted = [
        scored(f"sekrit {kind}", solving(70), owner=owner, visibility=kind)
        for kind in ("private", "link", "review")
    ]
    team_benchmark(owner, pool, name="sekrit-team")
    unlisted.append(scored("sekrit on a team's", [1], benchmark="sekrit-team", owner=owner))
    Evaluation.objects.update(from_snapshot=True)  # Those have no samples' results to download.
    submit(own_answers(range(150), 0), owner, "Gamma")
    work()
    folder = tmp_path / "some" / "board"
    (folder / "static").mkdir(parents=True)
    (folder / "static" / "logo.png").write_text("the operator's own")
    call_command("export_site", folder)
    assert "sekrit withdrawn" in (folder / "index.html").read_text()
    managing.withdraw(withdrawn, owner)
    (folder / ".export-draft").mkdir()
    (folder / ".export-draft" / "left-by-a-killed-export.html").touch()
    call_command("export_site", folder)

    with running(partial(Files, directory=tmp_path)) as server:
        found = crawl(start := f"{server}/some/board/")
        use_in_a_browser(start)
    stored = {Path(top, name) for top, _, names in os.walk(folder) for name in names}
    reached = {folder / address.removeprefix(start) for address in found}
    assert {path.name for path in stored - reached} == {"logo.png", ".nojekyll", ".exported"}
    assert {".csv", ".json", ".jsonl", ".svg"} <= {path.suffix for path in reached}
    assert not settings.SHOW_UNLICENSED_CODE
    for planted in ("sekrit", withdrawn.key, *(each.key for each in unlisted)):
        assert [address for address, text in found.items() if planted in address + text] == []


def test_it_overwrites_nothing_of_the_operators(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(CommandError, match=r"index\.html is in the way"):
        call_command("export_site", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_closed_site_is_not_published_by_mistake(tmp_path, settings):
    settings.LOGIN_REQUIRED = True
    with pytest.raises(CommandError, match="closed to visitors"):
        call_command("export_site", tmp_path)
