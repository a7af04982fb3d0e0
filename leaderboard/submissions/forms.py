from typing import Any

from django import forms
from django.conf import settings

from evaluator.statistics.steps import MAX_STEP
from leaderboard.accounts.models import Visitor
from leaderboard.accounts.text_fields import NameField, NotesField
from leaderboard.benchmarks import registry
from leaderboard.submissions.managing import EDITABLE_OF_A_RUN
from leaderboard.submissions.models import Submission, Visibility
from leaderboard.submissions.naming import sites_model

_ON_A_PRIVATE_BENCHMARK = (
    "This benchmark is private. While it is, only its members and the site’s staff can open the "
    "link or see its leaderboard."
)


def visibility_choices() -> list[tuple[str, str]]:
    labels = dict(Visibility.choices)
    del labels[Visibility.REVIEW]
    if settings.REVIEW:
        labels[Visibility.LISTED] += ", once staff have reviewed it"
    return list(labels.items())


class FileForm(forms.Form):
    file = forms.FileField(
        label="Samples file",
        error_messages={
            "required": "Choose a file to upload.",
            "empty": "That file is empty. Choose the one that holds the samples.",
        },
    )

    field = NameField(
        label="Field",
        max_length=100,
        required=False,
        help_text="Only for a file in which several columns could be the model’s answer.",
    )
    id_field = NameField(
        label="Id field",
        max_length=100,
        required=False,
        help_text="Only for a file in which several columns could name the problem.",
    )
    select = NameField(
        label="Run",
        max_length=100,
        required=False,
        help_text="Only for a file that holds several models or data sets: the one to judge.",
    )

    @property
    def choices(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in ("field", "id_field", "select")}

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file.size > settings.FILE_LIMITS.file_bytes:
            raise forms.ValidationError(str(settings.FILE_LIMITS.refusal("file_bytes")))
        return file


class WithBenchmark(forms.Form):
    """Adds a menu of the benchmarks that the visitor can answer."""

    def __init__(self, visitor: Visitor, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        groups: dict[str, list[tuple[str, str]]] = {}
        for benchmark in filter(registry.takes_answers, registry.open_to(visitor).values()):
            groups.setdefault(benchmark.group, []).append((benchmark.name, benchmark.title))
        choices = [("", "Recognise it from the file"), *groups.items()]
        self.fields["benchmark"] = forms.ChoiceField(choices=choices, required=False)
        self.order_fields(self.field_order)


class UploadForm(WithBenchmark, FileForm):
    pass


class DetailsForm(forms.Form):
    # What must be answered comes first.
    field_order = ["model_name", "visibility"]

    model_name = NameField(
        label="Model name",
        help_text="Your newest listed submission under a name is the one that is ranked.",
        max_length=100,
        widget=forms.TextInput(attrs={"list": "known-models", "autofocus": True}),
    )
    organisation = NameField(max_length=60, required=False, help_text="Who made the model.")
    temperature = forms.FloatField(
        min_value=0, max_value=10, required=False, help_text="0 for greedy decoding."
    )
    prompt_style = NameField(
        max_length=100, required=False, help_text="Such as “chat, zero-shot” or “completion”."
    )
    notes = NotesField(max_length=2000, required=False, widget=forms.Textarea(attrs={"rows": 3}))
    series = NameField(
        max_length=70, required=False, help_text="For a checkpoint: the name of its training run."
    )
    step = forms.IntegerField(
        min_value=0, max_value=MAX_STEP, required=False, help_text="Its place in that series."
    )
    # None is chosen beforehand, so that nobody publishes by pressing Enter.
    visibility = forms.ChoiceField(
        choices=visibility_choices,
        widget=forms.RadioSelect,
        error_messages={"required": "Choose who may see it."},
    )

    def explain_visibility_on(self, benchmark_name: str) -> None:
        if registry.is_private(benchmark_name):
            self.fields["visibility"].help_text = _ON_A_PRIVATE_BENCHMARK

    def clean(self) -> None:
        series, step = self.cleaned_data.get("series"), self.cleaned_data.get("step")
        if series and step is None and "step" not in self.errors:
            self.add_error("step", "A checkpoint in a series needs its step.")
        if step is not None and not series and "series" not in self.errors:
            self.add_error("series", "Name the series, or leave the step empty too.")
        known = sites_model(self.cleaned_data.get("model_name", ""))
        typed = self.cleaned_data.get("organisation", "")
        if known and typed.casefold() not in known.organisation.casefold():
            maker = known.organisation or "an unnamed organisation"
            message = f"This site knows {known} as a model by {maker}. If yours differs, rename it."
            self.add_error("organisation", message)


def form_to_edit(submission: Submission, data: Any = None, **initial: object) -> DetailsForm:
    form = DetailsForm(data, initial=details_of(submission) | initial)
    form.explain_visibility_on(submission.benchmark_id)
    if submission.asked:
        form.fields = {name: form.fields[name] for name in EDITABLE_OF_A_RUN}
        if submission.second_try_of:
            private = [(Visibility.PRIVATE.value, Visibility.PRIVATE.label)]
            form.fields["visibility"].choices = private  # type: ignore[attr-defined]
    elif submission.owner is None:  # A series is one user's.
        del form.fields["series"], form.fields["step"]
    return form


def details_of(submission: Submission) -> dict[str, Any]:
    """Return its details as `DetailsForm` would have them."""
    is_waiting = submission.visibility == Visibility.REVIEW
    return {
        "model_name": submission.model.name,
        "organisation": submission.model.organisation,
        "temperature": submission.temperature,
        "prompt_style": submission.prompt_style,
        "notes": submission.notes,
        "series": submission.series.name if submission.series else "",
        "step": submission.step,
        "visibility": Visibility.LISTED if is_waiting else submission.visibility,
    }


def facts_for_review(submission: Submission) -> dict[str, object]:
    """Return what a reviewer decides on."""
    details = {
        f"its {name.replace('_', ' ')}": value for name, value in details_of(submission).items()
    }
    return details | {"its visibility": submission.visibility, "its flag": submission.flag_record}
