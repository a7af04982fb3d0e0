"""How far a run has got, for its page and the API."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from leaderboard.runs import caps
from leaderboard.runs.models import Part, Run
from leaderboard.submissions.models import Submission

_USUAL_WAIT = timedelta(seconds=20)


@dataclass(frozen=True)
class PartProgress:
    part: Part
    replies: int
    # None until the part is whole, and again if its submission is deleted.
    submission: Submission | None


@dataclass(frozen=True)
class Progress:
    run: Run
    parts: list[PartProgress]
    spent: caps.Spent
    # The replies that ended in an unusual way, by their FinishReason.
    endings: dict[str, int]

    @property
    def replies(self) -> int:
        return sum(each.replies for each in self.parts)

    @property
    def requests(self) -> int:
        return sum(each.part.total for each in self.parts)

    @property
    def has_unjudged_replies(self) -> bool:
        return any(each.replies and each.part.submitted_count is None for each in self.parts)

    @property
    def lacks_worker(self) -> bool:
        is_overdue = timezone.now() - self.run.claimable_at > _USUAL_WAIT
        return self.run.status in Run.UNFINISHED and is_overdue


def progress_of(run: Run) -> Progress:
    parts: list[PartProgress] = []
    endings: Counter[str] = Counter()
    for part in run.parts.select_related("submission"):
        stored = dict(part.replies.values_list("ending").annotate(Count("pk")))
        submission = part.submission if part.submission and not part.submission.is_deleted else None
        parts.append(PartProgress(part, part.submitted_count or sum(stored.values()), submission))
        endings.update(submission.endings if submission else stored)
    del endings[""]
    return Progress(run, parts, caps.spent_by(run), dict(endings))
