from django.contrib import admin

from leaderboard.judging.models import Evaluation
from leaderboard.submissions.admin import ReadOnly


@admin.register(Evaluation)
class EvaluationAdmin(ReadOnly):
    list_display = ["submission", "benchmark", "mode", "status", "judged", "total", "finished_at"]
    list_filter = ["status", "benchmark"]
    list_select_related = ["submission__model"]
    exclude = ["tallies"]
