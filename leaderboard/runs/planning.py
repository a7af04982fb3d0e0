"""What a run would ask, and what that would cost, before anything is sent."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from evaluator.benchmarks import Benchmark
from evaluator.providers import prompts
from evaluator.providers.estimates import USUAL_OUTPUT_TOKENS, USUAL_PROMPT_CHARACTERS, likely_usage
from evaluator.providers.known import KNOWN_PROVIDERS
from evaluator.providers.meter import most_tokens
from evaluator.providers.prices import Price, list_price
from evaluator.providers.usage import NOTHING, Usage
from leaderboard.accounts.models import Visitor
from leaderboard.benchmarks import registry
from leaderboard.catalogue.entries import Entry, entries
from leaderboard.runs import caps
from leaderboard.runs.models import Provider, Run
from leaderboard.submissions.models import Model


@dataclass(frozen=True)
class Plan:
    # Not yet saved.
    run: Run
    benchmarks: list[Benchmark]

    @property
    def warnings(self) -> list[str]:
        tests = "Its solutions do not, nor any test that a prompt does not show."
        if self.run.has_second_try:
            tests = "So does each test that an answer fails, even if the tests are hidden."
        return [
            f"The prompts of {benchmark.title}, with any of the team’s code in them, go to "
            f"{self.run.provider_title}. {tests}"
            for benchmark in self.benchmarks
            if benchmark.is_teams_own
        ]

    @property
    def requests(self) -> int:
        return self.run.n * sum(len(benchmark.outline) for benchmark in self.benchmarks)

    @cached_property
    def _worst_requests(self) -> list[Usage]:
        """Return the most that a request can take, for each problem."""
        found = []
        for benchmark in self.benchmarks:
            settings = settings_for(self.run, benchmark)
            for problem in benchmark.outline.values():
                message = "." * USUAL_PROMPT_CHARACTERS
                if problem.shown:
                    message = prompts.request(problem, self.run.mode)  # type: ignore[assignment]
                found.append(most_tokens(settings.body(message, [])))
        return found

    @property
    def likely(self) -> Usage:
        problems = [problem for found in self.benchmarks for problem in found.outline.values()]
        second_tries = problems[::2] if self.run.has_second_try else []  # If half of them fail.
        asked = problems * self.run.n + second_tries
        return likely_usage(asked, self.run.price, min(USUAL_OUTPUT_TOKENS, self.run.max_tokens))

    @property
    def most(self) -> Usage:
        """Return the usage if every reply ran to the token limit, and no cap stopped it."""
        read = sum(self._worst_requests, NOTHING).input_tokens or 0
        run = self.run
        limits = (run.max_tokens,) if run.is_token_limit_chosen else prompts.TOKEN_LIMITS
        tries = 2 if run.has_second_try else 1
        return self._priced(read * run.n * len(limits) * tries, self.requests * sum(limits) * tries)

    @property
    def largest_request(self) -> float:
        """Return the largest of the requests with which it starts, in the unit of its cap."""
        read = max(request.input_tokens or 0 for request in self._worst_requests)
        return self.in_caps_unit(self._priced(read, self.run.first_token_limit))

    @property
    def left_this_month(self) -> float:
        return caps.monthly_cap(self.run.owner_id, has_price=self.run.has_price).left

    @property
    def is_model_unlisted(self) -> bool:
        """Whether its provider lists models, and this is not one of them."""
        provider = Provider.objects.filter(name=self.run.provider).exclude(model_names=[]).first()
        return provider is not None and self.run.model_name not in provider.model_names

    def in_caps_unit(self, usage: Usage) -> float:
        return (usage.tokens if self.run.prices is None else usage.cost_usd) or 0

    def _priced(self, read: int, written: int) -> Usage:
        price = self.run.price
        return Usage(read, written, cost_usd=price.cost_of(Usage(read, written)) if price else None)


def is_likely_to_pause(plans: list[Plan]) -> bool:
    """Whether runs that start together are likely to reach a cap. Those in one unit share it."""
    likely: dict[bool, float] = defaultdict(float)
    for plan in plans:
        likely[plan.run.has_price] += plan.in_caps_unit(plan.likely)
    return any(
        likely[plan.run.has_price] > min(plan.run.cap, plan.left_this_month) for plan in plans
    )


def runnable_by(visitor: Visitor) -> dict[str, Benchmark]:
    """Return what a run can answer, which leaves out what needs its diagrams described first."""
    return {
        name: benchmark
        for name, benchmark in registry.open_to(visitor).items()
        if registry.takes_answers(benchmark) and not benchmark.uses_descriptions
    }


def settings_for(run: Run, benchmark: Benchmark) -> prompts.Settings:
    extra = {"reasoning_effort": run.reasoning_effort} if run.reasoning_effort else {}
    return prompts.Settings(
        run.model_name, benchmark.name, run.mode, run.temperature, None, run.max_tokens, extra
    )


def provider_id(provider: str, model_name: str) -> str:
    return f"{provider}/{model_name}".casefold()


def models_with_id(provider: str, model_name: str) -> QuerySet[Model]:
    """Return the one that runs made for this id, and any of the catalogue's that has it."""
    slugs = [entry.model_slug for entry in catalogue_entries(provider, model_name)]
    in_catalogue = Q(owner=None, slug__in=slugs)
    return Model.objects.filter(Q(provider_id=provider_id(provider, model_name)) | in_catalogue)


def catalogue_entries(provider: str, model_name: str) -> list[Entry]:
    known = KNOWN_PROVIDERS.get(provider)
    wanted = known and provider_id(known.priced_as, model_name)
    return [entry for entry in entries().values() if entry.priced_as == wanted]


def prices_for(run: Run) -> dict[str, str] | None:
    """Return the prices that staff entered, or else a known provider's list prices, or None."""
    provider, name = KNOWN_PROVIDERS.get(run.provider), run.answering_model
    price = provider and list_price(provider.priced_as, name, timezone.localdate())
    earlier = Model.objects.filter(
        submissions__asked__provider=run.provider, submissions__asked__model=run.model_name
    )
    candidates = Q(pk__in=models_with_id(run.provider, name)) | Q(pk__in=earlier)
    from_staff = Model.objects.filter(candidates, is_price_from_staff=True)
    if model := from_staff.order_by(F("priced_on").asc(nulls_first=True), "pk").last():
        read, written = model.input_price, model.output_price
        price = None if read is None or written is None else Price(read, written, read, read)
    # A model that is free still needs a cap that can be reached.
    if not price or not (price.input or price.output):
        return None
    return {name: str(amount) for name, amount in asdict(price).items()}
