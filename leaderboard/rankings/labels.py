"""Names that tell submissions apart, even two checkpoints of one model."""

from collections import defaultdict

from django.utils.text import Truncator

from leaderboard.rankings.results import Result
from leaderboard.submissions.models import Submission, Upload

_LONGEST_DETAIL = 40


def labels_for(results: list[Result]) -> list[str]:
    alike: dict[str, list[Submission]] = defaultdict(list)
    for result in results:
        alike[result.submission.title].append(result.submission)
    groups = [group for group in alike.values() if len(group) > 1]
    upload_ids = [submission.upload_id for group in groups for submission in group]
    file_names = dict(Upload.objects.filter(pk__in=upload_ids).values_list("pk", "file_name"))
    details: dict[Submission, str] = {}
    for group in groups:
        group.sort(key=lambda submission: submission.created_at)
        details.update(zip(group, _telling_details(group, file_names), strict=True))
    return [
        ", ".join(filter(None, (result.submission.title, details.get(result.submission))))
        + ("" if result.evaluation.complete else " (partial)")
        for result in results
    ]


def _telling_details(group: list[Submission], file_names: dict[int, str]) -> list[str]:
    """Return the first fact in which they all differ, or else their places in the group."""
    for fact in zip(*(_facts(submission, file_names) for submission in group), strict=True):
        details = [Truncator(text).chars(_LONGEST_DETAIL) for text in fact]
        if len(set(details)) == len(group):
            return details
    return [f"upload {number}" for number in range(1, len(group) + 1)]


def _facts(submission: Submission, file_names: dict[int, str]) -> list[str]:
    return [
        submission.notes.partition("\n")[0].strip(),
        "" if submission.temperature is None else f"temperature {submission.temperature:g}",
        submission.prompt_style,
        file_names.get(submission.upload_id or 0, ""),
        f"{submission.created_at:%-d %b %Y}",
    ]
