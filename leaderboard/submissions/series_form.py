"""The form that takes many checkpoints at once."""

from typing import Any

from django import forms
from django.conf import settings

from evaluator.comparing.steps import steps_from
from evaluator.errors import BadInput
from leaderboard.accounts.models import Visitor
from leaderboard.accounts.text_fields import NameField
from leaderboard.submissions.forms import benchmark_choices
from leaderboard.submissions.models import Visibility


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeriesForm(forms.Form):
    series = NameField(
        label="Name of the series",
        max_length=70,
        help_text="To add to a series of yours, use its name again.",
    )
    files = forms.Field(  # type: ignore[assignment]  # A form keeps its fields apart from `files`.
        label="Samples files",
        widget=_FilesInput,
        help_text=(
            f"One for each checkpoint, and up to {settings.DATA_UPLOAD_MAX_NUMBER_FILES} at once. "
            "Each name must hold its step, as step-100.jsonl does."
        ),
        error_messages={"required": "Choose the checkpoints’ files."},
    )
    visibility = forms.ChoiceField(
        choices=[(each.value, each.label) for each in (Visibility.PRIVATE, Visibility.LINK)],
        initial=Visibility.PRIVATE,
        widget=forms.RadioSelect,
    )

    def __init__(self, visitor: Visitor, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        choices = benchmark_choices(visitor)
        self.fields["benchmark"] = forms.ChoiceField(choices=choices, required=False)
        self.order_fields(["series", "files", "benchmark"])

    def clean_files(self) -> dict[int, Any]:
        """By step."""
        files = self.cleaned_data["files"]
        if empty := [file.name for file in files if not file.size]:
            raise forms.ValidationError(f"Nothing was stored, because {empty[0]} is empty.")
        try:
            return dict(zip(steps_from([file.name for file in files]), files, strict=True))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error
