from django.contrib import admin

from leaderboard.catalogue.models import ReportedScore


@admin.register(ReportedScore)
class ReportedScoreAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "organisation", "benchmark", "pass_at_1", "origin"]
    list_filter = ["origin", "benchmark"]
    search_fields = ["name", "organisation"]
    autocomplete_fields = ["model"]
