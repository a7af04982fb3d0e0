"""The form of a trial, which plans a run for each of its models."""

import re
from typing import Any

from django import forms

from evaluator.providers.wording import cost
from leaderboard.accounts.models import User
from leaderboard.runs import caps, control, planning
from leaderboard.runs.forms import RunForm
from leaderboard.runs.models import Provider
from leaderboard.runs.planning import Plan
from leaderboard.submissions.models import Visibility

# A run's field, and the field of this form at which its faults are shown.
_SHOWN_AT = {"cap_usd": "cap_usd", "second_try": "second_try", "benchmarks": "benchmark"}


class TrialForm(forms.Form):
    benchmark = forms.ChoiceField()
    models = forms.CharField(
        max_length=1000,
        widget=forms.Textarea(attrs={"rows": 4, "autocomplete": "off", "spellcheck": "false"}),
    )
    second_try = forms.BooleanField(
        label="Give each a second try",
        required=False,
        help_text=RunForm.base_fields["second_try"].help_text,
    )
    cap_usd = forms.FloatField(label="Cap, in US dollars", min_value=0, required=False)

    def __init__(self, owner: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._owner, self.providers = owner, list(Provider.objects.all())
        runnable = sorted(
            planning.runnable_by(owner).values(), key=lambda one: not one.is_teams_own
        )
        self.fields["benchmark"].choices = [(one.name, one.title) for one in runnable]  # type: ignore[attr-defined]
        names = ", ".join(provider.name for provider in self.providers)
        self.fields["models"].help_text = (
            f"Two to {control.MAX_UNFINISHED}, each on a line as PROVIDER/NAME. The providers here "
            f"are {names}."
        )
        most = cost(caps.highest_run_cap(has_price=True))
        self.fields["cap_usd"].help_text = f"For all the models together. {most} if left empty."

    def clean_models(self) -> list[tuple[str, str]]:
        typed = (
            name.partition("/") for name in re.findall(r"[^\s,;]+", self.cleaned_data["models"])
        )
        models = list(dict.fromkeys((provider.lower(), name) for provider, _, name in typed))
        for provider, name in models:
            if not name or provider not in [offered.name for offered in self.providers]:
                written = f"{provider}/{name}".rstrip("/")
                raise forms.ValidationError(
                    f"{written} is not PROVIDER/NAME, with a provider of this site."
                )
        if not 2 <= len(models) <= control.MAX_UNFINISHED:
            raise forms.ValidationError(f"Name from two to {control.MAX_UNFINISHED} models.")
        return models

    def clean(self) -> None:
        """Check each model as a run of its own would be, and set `plans`."""
        self.plans: list[Plan] = []
        typed = dict(self.cleaned_data)
        for provider, name in [] if self.errors else typed["models"]:
            choices = {
                "provider": provider,
                "model": name,
                "benchmarks": [typed["benchmark"]],
                "visibility": Visibility.PRIVATE,
                "second_try": typed["second_try"],
            }
            form = RunForm(self._owner, choices)
            if form.is_valid() and form.plan.run.has_price:  # Any other has its cap in tokens.
                form = RunForm(self._owner, choices | {"cap_usd": typed["cap_usd"]})
            if not form.is_valid():
                field, faults = next(iter(form.errors.items()))
                fault = faults[0] if field == "second_try" else f"{provider}/{name}: {faults[0]}"
                self.add_error(_SHOWN_AT.get(field, "models"), str(fault))
                return
            self.plans.append(form.plan)
