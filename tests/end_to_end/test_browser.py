"""A real browser against the real `serve`: gunicorn, Celery workers and the sandbox."""

import pytest
from playwright.sync_api import expect

from tests.end_to_end.conftest import JUDGED, second_window, send_file, sign_up, upload
from tests.support.files import PROJECT, answers, jsonl, own_answers, real_file


def board_row(page, site, name):
    page.goto(site.url)
    return page.locator("table.board tbody tr", has_text=name)


def test_from_sign_up_to_a_rank_a_chart_and_a_comparison(page, site, tmp_path):
    sign_up(page, site)
    for name, solved in (("Strong <b>model</b>", 123), ("Weak model", 41)):
        (tmp_path / "samples.jsonl").write_bytes(jsonl(own_answers(range(solved), name)))
        upload(page, site, tmp_path / "samples.jsonl", name)
        expect(page.locator(".card .as-submitted").first).to_be_visible(timeout=JUDGED)
        expect(page.get_by_text("Rank on HumanEval")).to_be_visible(timeout=JUDGED)
        expect(page.locator(".js-plotly-plot .bars .point")).to_have_count(164)

    expect(board_row(page, site, "Weak model").locator(".score")).to_have_text("25.0")
    expect(board_row(page, site, "Strong <b>model</b>").locator(".score")).to_have_text("75.0")
    page.get_by_label("Compare Strong").check()
    page.get_by_label("Compare Weak").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("by 50.0 points, which is more than noise")).to_be_visible()
    expect(page.locator("[data-figure=heat-map] .ytick text").first).to_contain_text("Strong <b>")

    page.get_by_role("link", name="HumanEval/53").click()
    expect(page.locator(".failure")).to_contain_text("add(0, 1)")


@pytest.mark.slow
def test_the_example_can_be_tried(page, site):
    sign_up(page, site)
    page.get_by_role("button", name="Try it").click()
    expect(page.locator(".card .as-submitted").first).to_have_text(
        "Before clean-up 0.0", timeout=JUDGED
    )
    expect(page.locator("h1")).to_contain_text("Unlisted")
    expect(page.locator(".card", has_text="if it were listed")).to_contain_text(
        "on the leaderboard"
    )


def test_a_broken_file_is_explained(page, site, tmp_path):
    sign_up(page, site)
    (tmp_path / "broken.jsonl").write_bytes(jsonl(answers({}, [0])) + b"{oops\n")
    send_file(page, site, tmp_path / "broken.jsonl")
    expect(page.get_by_role("alert")).to_contain_text("Line 2")


@pytest.mark.slow
def test_it_all_works_without_javascript(browser, site, tmp_path):
    (tmp_path / "samples.jsonl").write_bytes(jsonl(answers({0}, [0, 1])))
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        sign_up(page, site)
        upload(page, site, tmp_path / "samples.jsonl", "No script")
        expect(page.locator(".card strong").first).to_have_text("50.0", timeout=JUDGED)


@pytest.mark.sweep
def test_real_files_show_their_published_scores(page, site):
    gemini, neo = real_file("gemini-1.5-pro"), real_file("gpt-neo-125m-n10")
    sign_up(page, site)
    upload(page, site, gemini, "Uploaded Gemini")
    expect(page.locator(".card .as-submitted").first).to_have_text(
        "Before clean-up 89.0", timeout=JUDGED
    )
    expect(page.get_by_text("are those of Gemini 1.5 Pro")).to_be_visible(timeout=JUDGED)
    upload(page, site, neo, "Uploaded Neo")
    expect(page.locator("[data-score='humaneval@1'] .as-submitted")).to_have_text(
        "Before clean-up 0.1", timeout=JUDGED
    )
    expect(page.locator("[data-score='humaneval@10'] .as-submitted")).to_have_text(
        "Before clean-up 1.2", timeout=JUDGED
    )


@pytest.mark.sweep
def test_a_real_file_in_its_authors_own_shape_is_judged_and_ranked(page, site):
    sign_up(page, site)
    send_file(page, site, real_file("gpt-4.1"))
    expect(page.locator(".facts")).to_contain_text("164 of 164")
    page.get_by_label("Model name").fill("Uploaded GPT-4.1")
    page.get_by_label("Listed on the leaderboard").check()
    page.get_by_role("button", name="Judge it").click()
    # The catalogue has ranked these very answers, so a second copy waits for staff.
    expect(page.get_by_text("Rank, if it were listed")).to_be_visible(timeout=JUDGED)
    assert float(page.locator(".card strong").first.inner_text()) >= round(100 * 157 / 164, 1)


@pytest.mark.slow
def test_one_model_is_chosen_from_a_file_of_several(page, site, tmp_path):
    rows = [row | {"model": "small"} for row in answers({0}, [0, 1, 2])]
    rows += [row | {"model": "large"} for row in answers({0, 1}, [0, 1, 2])]
    (tmp_path / "both.jsonl").write_bytes(jsonl(rows))
    sign_up(page, site)
    send_file(page, site, tmp_path / "both.jsonl")
    page.get_by_role("radio", name="large").check()
    page.get_by_role("button", name="Read it again").click()
    expect(page.get_by_label("Model name")).to_have_value("large")


def test_a_dropped_file_is_sent_and_described(page, site):
    sign_up(page, site)
    dropped = page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["task_id;completion\\n53;return x + y\\n"], "sheet.csv"));
            return transfer;
        }"""
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.locator(".facts")).to_contain_text("CSV")


@pytest.mark.slow
@pytest.mark.embedded
def test_the_apis_documentation_loads_from_this_site_alone(page, site):
    page.goto(site.url + "/api/v1/docs")
    page.get_by_text("Get Leaderboard").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("pass_at_k", timeout=JUDGED)


@pytest.mark.slow
def test_going_back_to_an_edit_shows_what_another_tab_has_chosen(page, site, tmp_path):
    (tmp_path / "one.jsonl").write_bytes(jsonl(answers({7}, [7])))
    sign_up(page, site)
    with second_window(page) as submitted:  # It reloads itself as its scores come.
        upload(submitted, site, tmp_path / "one.jsonl", "Mine")
        address = f"{submitted.url}edit/"
    other = page.context.new_page()
    for tab, visibility in ((page, "link"), (other, "private")):
        tab.goto(address)
        tab.locator(f"[name=visibility][value={visibility}]").check()
        tab.get_by_role("button", name="Save").click()
        expect(tab.get_by_text("The details are saved.")).to_be_visible()
    page.go_back()
    expect(page.locator("[name=visibility]:checked")).to_have_value("private")


@pytest.mark.slow
def test_a_live_page_does_not_swallow_a_click_on_a_slow_link(site, page):
    """The polled part says to reload just as the visitor has set off for another page."""
    live = '<div data-live="/poll">Judging</div><a href="/slow">Away</a>'
    script = f"<script>{(PROJECT / 'static/js/live.js').read_text()}</script>"
    held = []
    page.route("**/live", lambda route: route.fulfill(content_type="text/html", body=live + script))
    page.route("**/poll", lambda route: route.fulfill(status=205 if held else 200, body=""))
    page.route("**/slow", lambda route: held.append(route))
    page.goto(f"{site.url}/live")
    page.get_by_text("Away").click(no_wait_after=True)
    with page.expect_response(lambda response: response.status == 205):
        pass
    page.wait_for_timeout(500)
    held[0].fulfill(content_type="text/html", body="Arrived")
    expect(page.get_by_text("Arrived")).to_be_visible()


@pytest.mark.slow
def test_a_live_page_keeps_what_was_typed(site, page):
    live = '<div data-live="/poll"></div><form method="post"><input name="cap"></form>'
    script = f"<script>{(PROJECT / 'static/js/live.js').read_text()}</script>"
    page.route("**/live", lambda route: route.fulfill(content_type="text/html", body=live + script))
    page.route("**/poll", lambda route: route.fulfill(body=""))
    page.goto(f"{site.url}/live")
    page.locator("[name=cap]").fill("7")
    page.route("**/poll", lambda route: route.fulfill(status=205))
    expect(page.get_by_text("Load it again")).to_be_visible()
    expect(page.locator("[name=cap]")).to_have_value("7")
