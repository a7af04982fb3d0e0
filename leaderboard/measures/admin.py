from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from leaderboard.accounts import notices
from leaderboard.forms.admin import ForAllStaff
from leaderboard.measures.models import Report
from leaderboard.submissions.admin import MadeByTheSite


@admin.register(Report)
class ReportAdmin(MadeByTheSite, ForAllStaff):
    list_display = ["reason", "status", "answer", "benchmark", "start_of_note", "reporter"]
    list_filter = ["status", "reason"]
    list_select_related = ["submission__model", "submission__owner", "sample", "reporter"]
    fields = ["answer", "benchmark", "reporter", "reason", "note", "status"]
    readonly_fields = ["answer", "benchmark", "reporter", "reason"]
    actions = ["uphold", "dismiss"]

    def answer(self, report: Report) -> str:
        parts = (report.get_absolute_url(), report.sample.task_id, report.submission.title)
        return format_html('<a href="{}">{} by {}</a>', *parts)

    def start_of_note(self, report: Report) -> str:
        return " ".join(word[:25] for word in report.note.split()[:20])

    def save_model(self, request: HttpRequest, obj: Report, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "status" in form.changed_data and obj.status == Report.Status.UPHELD:
            _tell_of_upholding(obj)

    def _decide(self, request: HttpRequest, reports: QuerySet[Report], status: str) -> None:
        if request.POST.get("select_across") == "1":
            warning = "Nothing was done. Tick the reports that you have read, a page at a time."
            self.message_user(request, warning, messages.WARNING)
            return
        ticked = Report.objects.filter(pk__in=list(reports.values_list("pk", flat=True)))
        for report in ticked:
            self.log_change(request, report, status.capitalize())
            if status == Report.Status.UPHELD and report.status != status:
                _tell_of_upholding(report)
        decided = ticked.update(status=status)
        self.message_user(request, f"Reports {status}: {decided}.")
        if decided < len(request.POST.getlist(ACTION_CHECKBOX_NAME)):
            warning = "The rest were rewritten or deleted after you opened the page. Look again."
            self.message_user(request, warning, messages.WARNING)

    @admin.action(description="Uphold the selected reports")
    def uphold(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        self._decide(request, reports, Report.Status.UPHELD)

    @admin.action(description="Dismiss the selected reports")
    def dismiss(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        self._decide(request, reports, Report.Status.DISMISSED)


def _tell_of_upholding(report: Report) -> None:
    if owner := report.submission.owner:
        answer = f"an answer in your submission of {report.submission.model.name}"
        text = f"Staff upheld a report on {answer}: “{report}”."
        notices.tell(owner, text, report.get_absolute_url())
