"""Making a report, and finding those that staff have upheld."""

from django import forms
from django.db.models import QuerySet

from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import HOUR, RateLimit
from leaderboard.accounts.text_fields import NotesField
from leaderboard.measures.models import Report
from leaderboard.submissions.models import Sample, Submission

_LIMIT = RateLimit("reports this hour", 30, HOUR)


class ReportForm(forms.Form):
    reason = forms.ChoiceField(choices=Report.Reason, widget=forms.RadioSelect)
    note = NotesField(
        max_length=1000,
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Such as an input that it gets wrong. Others see this if staff uphold it.",
    )


def make(submission: Submission, sample: Sample, number: int, user: User, form: ReportForm) -> bool:
    """False if the user has reported it before. Raises LimitReached."""
    _LIMIT.spend(user.pk)
    details = {**form.cleaned_data, "submission": submission, "number": number}
    return Report.objects.get_or_create(sample=sample, reporter=user, defaults=details)[1]


def upheld(**which: object) -> QuerySet[Report]:
    found = Report.objects.filter(status=Report.Status.UPHELD, **which)
    return found.select_related("submission", "sample").defer("sample__text").order_by("pk")
