"""Making a report, and finding those that staff have upheld."""

from typing import Any

from django import forms
from django.db import transaction
from django.db.models import QuerySet

from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import HOUR, RateLimit
from leaderboard.accounts.text_fields import NotesField
from leaderboard.judging.models import Evaluation
from leaderboard.measures.models import Report
from leaderboard.submissions.models import Sample

MOST_SHOWN = 100
_LIMIT = RateLimit("reports this hour", 30, HOUR)


class ReportForm(forms.Form):
    reason = forms.ChoiceField(choices=Report.Reason, widget=forms.RadioSelect)
    note = NotesField(
        max_length=1000,
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Such as an input that it gets wrong. Others see this if staff uphold it.",
    )

    def __init__(self, *args: Any, passed: bool) -> None:
        super().__init__(*args)
        choices = [
            choice for choice in Report.Reason.choices if passed or choice[0] != Report.Reason.WRONG
        ]
        self.fields["reason"].choices = choices  # type: ignore[attr-defined]


def make(evaluation: Evaluation, sample: Sample, number: int, user: User, form: ReportForm) -> bool:
    """Make a report. Return False if the user's earlier one is decided. Raises LimitReached.

    One that is still open is replaced by a new row, so that staff decide only on words they saw.
    """
    _LIMIT.spend(user.pk)
    key = {"sample": sample, "reporter": user, "benchmark_id": evaluation.benchmark_id}
    details = {**form.cleaned_data, "submission": evaluation.submission, "number": number}
    with transaction.atomic():
        earlier = Report.objects.select_for_update().filter(**key).first()
        if earlier and earlier.status == Report.Status.OPEN:
            earlier.delete()
        return Report.objects.get_or_create(**key, defaults=details)[1]


def upheld(**which: object) -> QuerySet[Report]:
    found = Report.objects.filter(status=Report.Status.UPHELD, **which)
    return found.select_related("submission", "sample").defer("sample__text").order_by("pk")
