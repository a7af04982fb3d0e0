from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from leaderboard.benchmarks.models import BenchmarkName
from leaderboard.catalogue.models import ReportedScore
from leaderboard.forms.admin import ForAllStaff


@admin.register(ReportedScore)
class ReportedScoreAdmin(ForAllStaff):
    list_display = ["name", "organisation", "benchmark", "k", "percent", "reported_by"]
    list_filter = ["reported_by", "benchmark"]
    search_fields = ["name", "organisation"]
    autocomplete_fields = ["model"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "benchmark":
            options["queryset"] = BenchmarkName.objects.exclude(declared_as=None)
        return super().formfield_for_foreignkey(db_field, request, **options)
