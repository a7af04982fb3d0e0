"""The forms that take many checkpoints at once, and then their steps."""

from typing import Any

from django import forms
from django.conf import settings

from evaluator.errors import BadInput
from evaluator.statistics.steps import MAX_STEP, in_natural_order, steps_from
from leaderboard.accounts.text_fields import NameField
from leaderboard.submissions.forms import WithBenchmark
from leaderboard.submissions.models import Upload, Visibility


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeriesForm(WithBenchmark):
    field_order = ["series", "files", "benchmark"]
    # The names show no steps, or contradict them, so the files are only numbered in order.
    are_steps_guessed = False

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
            "Steps are read from names such as step-100.jsonl, and you can correct them next."
        ),
        error_messages={"required": "Choose the checkpoints’ files."},
    )
    visibility = forms.ChoiceField(
        choices=[(choice.value, choice.label) for choice in (Visibility.PRIVATE, Visibility.LINK)],
        initial=Visibility.PRIVATE,
        widget=forms.RadioSelect,
    )

    def clean_files(self) -> dict[int, Any]:
        """Return the files by their steps."""
        files = self.cleaned_data["files"]
        if empty := [file.name for file in files if not file.size]:
            raise forms.ValidationError(f"Nothing was stored, because {empty[0]} is empty.")
        names = [file.name for file in files]
        try:
            steps = steps_from(names)
        except BadInput:
            steps, self.are_steps_guessed = in_natural_order(names), True
        return dict(zip(steps, files, strict=True))


class StepsForm(forms.Form):
    """A field for each draft, named by its key. `taken` are the steps that the series has."""

    def __init__(self, drafts: list[Upload], taken: set[int | None], data: Any = None) -> None:
        super().__init__(data)
        for draft in drafts:
            step = (draft.submit_as or {})["step"]
            replaces = f"Step {step:,} is in the series. This file would replace it."
            self.fields[draft.key] = forms.IntegerField(
                label=draft.file_name,
                initial=step,
                min_value=0,
                max_value=MAX_STEP,
                help_text=replaces if step in taken else "",
            )

    def clean(self) -> None:
        first_with: dict[int, str] = {}
        for key, step in list(self.cleaned_data.items()):
            if (first := first_with.setdefault(step, key)) != key:
                self.add_error(key, f"{self.fields[first].label} has that step too.")
