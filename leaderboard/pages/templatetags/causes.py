"""The table of why a score's samples fail."""

from django import template

from evaluator.scoring.causes import Group
from leaderboard.pages.shared.links import answers_link, kept_query
from leaderboard.rankings.causes import groups_of
from leaderboard.rankings.results import Result

register = template.Library()
_HEADINGS = {"form": "The reply’s form, which a setting may mend", "code": "The code is wrong"}


@register.inclusion_tag("parts/causes.html")
def causes_table(result: Result, k: int) -> dict[str, object]:
    def examples_of(group: Group) -> list[tuple[str, str]]:
        link = answers_link(result.evaluation, k, cause=group.cause)
        return [(task_id, link(task_id)) for task_id in group.examples]

    groups = groups_of(result)
    page = result.submission.get_absolute_url() + kept_query(result.benchmark, k)
    sections = [
        {
            "heading": heading,
            "count": sum(group.count for group in own),
            "points": sum(group.points for group in own),
            "groups": [(group, examples_of(group)) for group in own],
        }
        for kind, heading in _HEADINGS.items()
        if (own := [group for group in groups if group.kind == kind])
    ]
    return {"sections": sections, "problems_url": f"{page}&mode={result.evaluation.mode}"}
