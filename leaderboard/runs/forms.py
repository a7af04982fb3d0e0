"""What starts a run and what resumes one, checked alike for the page and the API."""

from typing import Any

from django import forms

from evaluator.benchmarks import Benchmark
from evaluator.providers import prompts
from evaluator.providers.known import KNOWN_PROVIDERS
from leaderboard.accounts.models import User
from leaderboard.accounts.text_fields import NameField, NotesField
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.files import with_texts
from leaderboard.runs import caps, planning, second_tries
from leaderboard.runs.models import Provider, Run
from leaderboard.submissions.forms import visibility_choices

MAX_REQUESTS, MAX_N, MAX_CONCURRENCY, MAX_TOKEN_LIMIT = 50_000, 200, 32, 200_000
USUAL: dict[str, Any] = {
    "n": 1,
    "mode": "chat",
    "max_tokens": prompts.TOKEN_LIMITS[-1],
    "concurrency": 4,
}
_EFFORTS = ("none", "minimal", "low", "medium", "high")


def _token_limit_field(help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label="Token limit",
        min_value=1,
        max_value=MAX_TOKEN_LIMIT,
        required=False,
        help_text=help_text,
    )


class _WithCap(forms.Form):
    cap_usd = forms.FloatField(label="Cap, in US dollars", min_value=0, required=False)
    cap_tokens = forms.IntegerField(label="Cap, in tokens", min_value=1, required=False)

    def chosen_cap(self, *, has_price: bool) -> float | None:
        name, other = ("cap_usd", "cap_tokens") if has_price else ("cap_tokens", "cap_usd")
        cap: float | None = self.cleaned_data.get(name)
        highest = caps.highest_run_cap(has_price=has_price)
        if cap is None and self.cleaned_data.get(other) is not None:
            known, unit = ("is known", "dollars") if has_price else ("is not known", "tokens")
            self.add_error(other, f"This model’s price {known}, so give the cap in {unit}.")
        elif cap is not None and cap > highest:
            most = caps.format_amount(highest, has_price=has_price)
            self.add_error(name, f"The site’s operator allows a run {most} at most.")
        return cap


class RunForm(_WithCap):
    provider = forms.ChoiceField(
        error_messages={"invalid_choice": "This site has no provider of that name."}
    )
    model = NameField(
        max_length=100,
        widget=forms.TextInput(attrs={"list": "models", "autocomplete": "off"}),
        help_text="Choose one that the provider lists, or type its exact name.",
    )
    benchmarks = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": "Choose a benchmark.",
            "invalid_choice": "There is no such benchmark that a run can answer.",
        },
    )
    visibility = forms.ChoiceField(
        label="Who may see its score?",
        choices=visibility_choices,
        widget=forms.RadioSelect,
        error_messages={"required": "Choose who may see it."},
    )
    second_try = forms.BooleanField(
        label="Give it a second try",
        required=False,
        help_text="After a failure, the model is shown the failing test and asked again. That "
        "score stands beside pass@1, and is not ranked.",
    )
    n = forms.IntegerField(
        label="Answers to each problem",
        min_value=1,
        max_value=MAX_N,
        required=False,
        help_text="pass@10 needs 10 or more.",
    )
    temperature = forms.FloatField(
        min_value=0,
        max_value=2,
        required=False,
        help_text="If left empty, it is 0 for one answer and 0.8 for several, unless the model "
        "needs more or refuses it.",
    )
    max_tokens = _token_limit_field(
        f"If left empty, a reply gets as many as it needs, up to {prompts.TOKEN_LIMITS[-1]:,}."
    )
    reasoning_effort = forms.ChoiceField(
        choices=[
            ("", "The provider’s default"),
            *((effort, effort.capitalize()) for effort in _EFFORTS),
        ],
        required=False,
    )
    mode = forms.ChoiceField(
        label="Kind of prompt",
        choices=[("chat", "Chat"), ("completion", "Completion, for a base model")],
        required=False,
    )
    concurrency = forms.IntegerField(
        label="Requests at once", min_value=1, max_value=MAX_CONCURRENCY, required=False
    )
    notes = NotesField(max_length=2000, required=False, widget=forms.Textarea(attrs={"rows": 2}))

    def __init__(self, owner: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._owner, self.runnable = owner, planning.runnable_by(owner)
        self.providers = list(Provider.objects.all())
        providers = [(provider.name, str(provider)) for provider in self.providers]
        benchmarks = [(name, benchmark.title) for name, benchmark in self.runnable.items()]
        benchmarks.append((registry.OVERALL_CHOICE, "Overall"))
        self.fields["provider"].choices = providers  # type: ignore[attr-defined]
        self.fields["benchmarks"].choices = benchmarks  # type: ignore[attr-defined]
        for name, has_price in (("cap_usd", True), ("cap_tokens", False)):
            most = caps.format_amount(
                caps.highest_run_cap(has_price=has_price), has_price=has_price
            )
            known = "known" if has_price else "not known"
            self.fields[name].help_text = f"Where the price is {known}. {most} if left empty."

    def clean_benchmarks(self) -> list[str]:
        """Return what is to be asked. A part is left out beside its whole, which gives both."""
        chosen: list[Benchmark] = []
        for name in self.cleaned_data["benchmarks"]:
            if name == registry.OVERALL_CHOICE:
                chosen += [benchmark.answered for benchmark in registry.pooled_overall()]
            else:
                chosen.append(self.runnable[name])
        return [
            benchmark.name for benchmark in dict.fromkeys(chosen) if benchmark.part_of not in chosen
        ]

    def clean(self) -> None:
        """Check the choices together, and set `plan`."""
        if self.errors:
            return
        self.plan = plan = self._plan()
        run, has_price = plan.run, plan.run.has_price
        cap = self.chosen_cap(has_price=has_price)
        run.cap = caps.highest_run_cap(has_price=has_price) if cap is None else cap
        if provider := KNOWN_PROVIDERS.get(run.provider):
            if objection := provider.objection(run.temperature, ()):
                self.add_error("temperature", objection)
            objection = provider.objection(0, ["reasoning_effort"])
            if run.reasoning_effort and objection:
                self.add_error("reasoning_effort", objection)
        if run.mode == "completion" and run.reasoning_effort:
            self.add_error("reasoning_effort", "Only a chat prompt can carry a reasoning effort.")
        if run.mode == "completion" and any(
            benchmark.has_diagrams for benchmark in plan.benchmarks
        ):
            self.add_error("mode", "Only a chat prompt can carry a diagram.")
        for benchmark in plan.benchmarks if run.has_second_try else ():
            if objection := second_tries.objection(run, benchmark):
                self.add_error("second_try", objection)
                break
        if plan.requests > MAX_REQUESTS:
            message = f"That is {plan.requests:,} requests, and a run may make {MAX_REQUESTS:,}."
            self.add_error("n", message)
        elif plan.largest_request > run.cap:
            most = caps.format_amount(plan.largest_request, has_price=has_price)
            self.add_error(
                "cap_usd" if has_price else "cap_tokens",
                f"One request could take {most}, which is over the cap. Raise the cap, or lower "
                "the token limit.",
            )

    def _plan(self) -> planning.Plan:
        typed = self.cleaned_data | {name: self.cleaned_data[name] or USUAL[name] for name in USUAL}
        temperature = typed["temperature"]
        if temperature is None:
            temperature = prompts.usual_temperature(typed["model"], typed["n"])
        as_typed = ("provider", "visibility", "notes", "reasoning_effort", *USUAL)
        run = Run(
            **{name: typed[name] for name in as_typed},
            owner=self._owner,
            model_name=typed["model"],
            has_second_try=typed["second_try"],
            prompt_version=prompts.PROMPT_VERSION,
            temperature=temperature,
            is_temperature_chosen=typed["temperature"] is not None,
            is_token_limit_chosen=self.cleaned_data["max_tokens"] is not None,
        )
        run.prices = planning.prices_for(run)
        names = dict.fromkeys(typed["benchmarks"])
        return planning.Plan(run, [with_texts(self.runnable[name]) for name in names])


class ResumeForm(_WithCap):
    max_tokens = _token_limit_field(
        "If you double it, replies that it cut off are asked for again."
    )

    def __init__(self, run: Run, data: Any = None) -> None:
        amount = run.suggested_cap or run.cap
        cap = {"cap_usd": amount} if run.has_price else {"cap_tokens": int(amount)}
        super().__init__(data, initial={**cap, "max_tokens": run.max_tokens})
        self._run = run

    @property
    def shown_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.initial]

    def clean(self) -> dict[str, Any]:
        """Return the arguments of `control.resume`."""
        run = self._run
        cap = self.chosen_cap(has_price=run.has_price)
        max_tokens = self.cleaned_data.get("max_tokens") or run.max_tokens
        is_changed = max_tokens != run.max_tokens
        # A small step would let its owner ask again and again for only the replies that fail.
        is_small_step = is_changed and max_tokens < min(2 * run.max_tokens, MAX_TOKEN_LIMIT)
        if is_small_step and run.is_token_limit_chosen:
            message = f"Keep it at {run.max_tokens:,}, or at least double it."
            self.add_error("max_tokens", message)
        return {
            "cap": run.cap if cap is None else cap,
            "max_tokens": max_tokens,
            "chooses_limit": is_changed,
        }
