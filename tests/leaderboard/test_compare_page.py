from leaderboard.pages.templatetags.long_lists import problem_links
from tests.leaderboard.conftest import scored, solving, submit
from tests.support.files import answers


def compare(client, *submissions, **query):
    return client.get("/compare/", {"s": [each.key for each in submissions], **query})


def test_a_clear_lead_is_called_more_than_noise(client):
    page = compare(client, scored("A", solving(150)), scored("B", solving(139)))
    assert "A leads B by 6.71 points, which is more than noise." in page.text
    assert "p = 0.00098" in page.text
    assert "Solved only by A: 11 problems" in page.text


def test_the_leader_comes_first_whatever_the_order_chosen(client):
    pair = scored("B", solving(139)), scored("A", solving(150))
    assert "Difference +6.71" in compare(client, *pair).text
    [row] = compare(client, *pair, format="json", table="pairs").json()["rows"]
    assert (row["first"], round(row["p_value"], 5)) == ("A", 0.00098)


def test_a_small_lead_is_called_noise(client):
    page = compare(client, scored("A", [0] * 5 + solving(145)[:-5]), scored("B", solving(141)))
    assert "could be noise" in page.text
    assert "p = 0.42" in page.text


def test_a_partial_submission_is_compared_on_shared_problems(client):
    page = compare(client, scored("A", solving(20)), scored("B", [1] * 20))
    assert "A and B (partial) have the same score." in page.text
    assert "the 20 problems they share" in page.text


def test_different_settings_are_pointed_out(client):
    first, second = scored("A", solving(9), temperature=0), scored("B", solving(9), temperature=0.8)
    assert "The temperature differs. A: 0; B: 0.8." in compare(client, first, second).text


def test_a_private_submission_compares_only_for_its_owner(client, owner):
    pair = scored("A", solving(9)), scored("Secret", solving(90), owner=owner, visibility="private")
    assert "Secret" not in compare(client, *pair).text
    client.force_login(owner)
    assert "Secret (from owner) leads A" in compare(client, *pair).text


def test_answers_stand_side_by_side_with_the_failing_call(client, owner, work):
    pair = submit(answers({53}, [53]), owner), submit(answers({}, [53]), owner)
    work()
    page = compare(client, *pair, problem="HumanEval/53").text
    assert page.index("Passed") < page.index("Wrong answer") < page.index("add(0, 1)")
    assert compare(client, *pair, problem="HumanEval/0").status_code == 404


def test_the_picker_marks_the_chosen_and_keeps_names_as_text(client):
    first, second = scored('<i>"A"', solving(9)), scored("B", solving(8))
    page = compare(client, first, second).text
    assert page.count(f'"{first.key}" selected>&lt;i&gt;&quot;A&quot;</option>') == 1
    assert page.count(f'"{first.key}">&lt;i&gt;&quot;A&quot;</option>') == 2


def test_a_teams_task_id_stays_text_in_its_link():
    assert problem_links(['Own/<a> "&'], '?s="&') == (
        '<a href="?s=&quot;&amp;problem=Own/%3Ca%3E%20%22%26" '
        'aria-label="Own/&lt;a&gt; &quot;&amp;">&lt;a&gt; &quot;&amp;</a>'
    )
