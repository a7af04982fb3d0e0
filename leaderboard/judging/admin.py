from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from leaderboard.judging import planning, tasks
from leaderboard.judging.models import Evaluation, Worker
from leaderboard.submissions.admin import ReadOnly


@admin.register(Evaluation)
class EvaluationAdmin(ReadOnly):
    list_display = ["submission", "benchmark", "mode", "status", "judged", "total", "finished_at"]
    list_filter = ["status", "benchmark"]
    list_select_related = ["submission__model"]
    exclude = ["tallies"]
    actions = ["resume"]

    @admin.action(description="Resume the selected failed evaluations", permissions=["delete"])
    def resume(self, request: HttpRequest, evaluations: QuerySet[Evaluation]) -> None:
        for evaluation in evaluations:
            planning.resume(evaluation)
        tasks.wake_workers()


@admin.register(Worker)
class WorkerAdmin(ReadOnly):
    list_display = ["name", "confinement", "problem", "seen_at"]
