"""How a submission's judging stands, for its page and for the API."""

from dataclasses import dataclass

from leaderboard.judging.forecast import Forecast, forecasts
from leaderboard.judging.heartbeats import lacking_everywhere
from leaderboard.judging.models import Evaluation
from leaderboard.submissions.models import Submission

Status = Evaluation.Status


@dataclass(frozen=True)
class Progress:
    evaluations: list[Evaluation]
    # Benchmarks that it waits on and no worker can judge, each with the remedy.
    lacking: dict[str, str]
    forecast: Forecast | None

    @property
    def unfinished(self) -> list[Evaluation]:
        return [each for each in self._waiting if each.benchmark_id not in self.lacking]

    @property
    def blocked(self) -> dict[str, str]:
        return {
            each.benchmark_title: self.lacking[each.benchmark_id]
            for each in self._waiting
            if each.benchmark_id in self.lacking
        }

    @property
    def stopped(self) -> list[Evaluation]:
        return [each for each in self.evaluations if each.status in Evaluation.STOPPED]

    @property
    def was_stopped_by_a_fault(self) -> bool:
        return any(each.status != Status.CANCELLED for each in self.stopped)

    @property
    def without_problems(self) -> Evaluation | None:
        """Its main evaluation, if the benchmark now has none of the problems that it answers."""
        unanswered = (each for each in self.evaluations if each.status == Status.NO_PROBLEMS)
        return next((each for each in unanswered if each.is_main), None)

    @property
    def status(self) -> str:
        """A rejudge leaves it done, and so does a further score that is cancelled or must wait."""
        statuses = {
            Status.FAILED if each.status == Status.NO_PROBLEMS else each.status
            for each in self.evaluations
            if not each.is_rejudge
            and (each.is_main or each.status != Status.CANCELLED)
            and (each.is_main or each.benchmark_id not in self.lacking or each in self.stopped)
        }
        if statuses & set(Evaluation.UNFINISHED):
            return str(Status.WAITING if statuses == {Status.WAITING} else Status.RUNNING)
        return str(next((each for each in Evaluation.STOPPED if each in statuses), Status.DONE))

    @property
    def _waiting(self) -> list[Evaluation]:
        return [each for each in self.evaluations if each.status in Evaluation.UNFINISHED]


def progress_of(submissions: list[Submission]) -> list[Progress]:
    current = Evaluation.objects.filter(submission__in=submissions).exclude(
        status=Status.DONE, published=False
    )
    own: dict[int, list[Evaluation]] = {each.pk: [] for each in submissions}
    for evaluation in current.defer(*Evaluation.LARGE).order_by("queue_order", "pk"):
        own[evaluation.submission_id].append(evaluation)
    is_busy = any(each.status in Evaluation.UNFINISHED for one in own.values() for each in one)
    lacking, queue = (lacking_everywhere(), forecasts()) if is_busy else ({}, {})
    return [Progress(own[each.pk], lacking, queue.get(each.pk)) for each in submissions]
