from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from leaderboard.measures.models import Report
from leaderboard.submissions.admin import MadeByTheSite


@admin.register(Report)
class ReportAdmin(MadeByTheSite):
    list_display = ["reason", "status", "answer", "start_of_note", "reporter"]
    list_filter = ["status", "reason"]
    list_select_related = ["submission__model", "submission__owner", "sample", "reporter"]
    fields = ["answer", "reporter", "reason", "note", "status"]
    readonly_fields = ["answer", "reporter", "reason"]
    actions = ["uphold", "dismiss"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        """Any of the staff, as with the review of listings."""
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.is_staff

    def answer(self, report: Report) -> str:
        parts = (report.get_absolute_url(), report.sample.task_id, report.submission.title)
        return format_html('<a href="{}">{} by {}</a>', *parts)

    def start_of_note(self, report: Report) -> str:
        return " ".join(word[:25] for word in report.note.split()[:20])

    def _decide(self, request: HttpRequest, reports: QuerySet[Report], status: str) -> None:
        for report in list(reports):
            self.log_change(request, report, status.capitalize())
        self.message_user(request, f"Reports {status}: {reports.update(status=status)}.")

    @admin.action(description="Uphold the selected reports")
    def uphold(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        self._decide(request, reports, Report.Status.UPHELD)

    @admin.action(description="Dismiss the selected reports")
    def dismiss(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        self._decide(request, reports, Report.Status.DISMISSED)
