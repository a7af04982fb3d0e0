"""A trial's report: one HTML file that needs no server, and the same for a program."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from statistics import fmean
from typing import Any

import jinja2

from evaluator import __version__
from evaluator.benchmarks import Benchmark
from evaluator.providers.usage import NOTHING, Usage
from evaluator.providers.wording import cost
from evaluator.reports import cost_chart
from evaluator.reports.advice import advice_on
from evaluator.scoring.causes import described
from evaluator.statistics.comparison import Comparison, Contender, Standing, compare
from evaluator.statistics.recommendation import USUAL_MARGIN, Recommendation, Rival, recommend
from evaluator.text import counted, listed

_MOST_TOPICS, _SMALLEST_TOPIC, _MOST_CAUSES = 24, 3, 8


@dataclass(frozen=True)
class Try:
    """One reply to one problem, and what came of it."""

    # None for a pass.
    cause: str | None
    usage: Usage


@dataclass(frozen=True)
class Example:
    task_id: str
    code: str
    message: str


@dataclass(frozen=True)
class Entrant:
    name: str
    # How it was asked, in a few words.
    settings: str
    # By problem. A trial of several benchmarks gives each problem a key of its own.
    first_tries: Mapping[str, Try]
    # None unless it was given a second try.
    second_tries: Mapping[str, Try] | None = None
    # Failing answers. They hold the team's code, so a report has none unless they are asked for.
    examples: list[Example] = field(default_factory=list)

    @property
    def cost_usd(self) -> float | None:
        """What all of its replies cost."""
        tries = [*self.first_tries.values(), *(self.second_tries or {}).values()]
        return sum((one.usage for one in tries), NOTHING).cost_usd


def settings_in_words(
    model: str, served_as: str, temperature: float | None, max_tokens: int
) -> str:
    parts = ["its own temperature" if temperature is None else f"temperature {temperature:g}"]
    parts.append(f"up to {max_tokens:,} tokens a reply")
    if served_as and served_as != model:
        parts.append(f"answered by {served_as}")
    return ", ".join(parts)


@dataclass(frozen=True)
class Line:
    """One model's figures, on the problems that all the models answered."""

    entrant: Entrant
    standing: Standing
    # None for the best.
    rival: Rival | None
    pass_after_retry: float | None

    @property
    def cost_per_solved(self) -> float | None:
        usd, score = self.standing.contender.cost_usd, self.standing.score.value
        return usd / score if score and usd is not None else None


@dataclass(frozen=True)
class Report:
    benchmarks: list[Benchmark]
    # By problem, its module or other topic.
    topics: Mapping[str, str]
    entrants: list[Entrant]
    made_on: date
    margin: float = USUAL_MARGIN
    # What a reader must know before trusting it, such as a model that is missing.
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def problems(self) -> list[str]:
        """Those that every model answered."""
        return [key for key in self.topics if all(key in one.first_tries for one in self.entrants)]

    @cached_property
    def comparison(self) -> Comparison:
        return compare(list(map(self._as_contender, self.entrants)), 1, has_baseline=False)

    @cached_property
    def recommendation(self) -> Recommendation:
        return recommend(self.comparison, self.margin)

    @cached_property
    def lines(self) -> list[Line]:
        """The best first."""
        found, entrants = self.recommendation, {one.name: one for one in self.entrants}
        lines = []
        for rival in (None, *found.rivals):
            standing = rival.standing if rival else found.best
            entrant = entrants[standing.contender.name]
            lines.append(Line(entrant, standing, rival, self._after_second_try(entrant)))
        return lines

    @property
    def all_warnings(self) -> list[str]:
        warnings = list(self.warnings)
        if len(self.problems) < len(self.topics):
            warnings.append(
                f"The models are compared on the {len(self.problems):,} of "
                f"{counted(len(self.topics), 'problem')} that all of them have answered."
            )
        for line in self.lines:
            causes = line.standing.contender.causes
            of_form = sum(count for cause, count in causes.items() if described(cause).is_form)
            if of_form > len(self.problems) / 10:
                warnings.append(
                    f"{of_form:,} of the replies of {line.entrant.name} were cut off or held no "
                    "usable code, so other settings may raise its score."
                )
            if line.entrant.second_tries is not None and line.pass_after_retry is None:
                warnings.append(f"Some of the second tries of {line.entrant.name} are missing.")
        return warnings

    def as_json(self) -> dict[str, Any]:
        chosen = self.recommendation.chosen
        sentence, details = advice_on(self.recommendation)
        models = [
            {
                "model": line.entrant.name,
                "pass_at_1": line.standing.score.value,
                "interval": [line.standing.score.low, line.standing.score.high],
                "pass_after_retry": line.pass_after_retry,
                "cost_usd": line.entrant.cost_usd and round(line.entrant.cost_usd, 10),
                "cost_per_solved_usd": line.cost_per_solved,
                "seconds_per_reply": line.standing.contender.seconds,
            }
            for line in self.lines
        ]
        return {
            "problems": len(self.problems),
            "recommended": chosen and chosen.contender.name,
            "conclusion": " ".join([sentence, *details]),
            "models": models,
            "warnings": self.all_warnings,
        }

    def as_html(self) -> str:
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader("evaluator.reports", "templates"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        pages.filters |= {
            "cost": cost,
            "counted": counted,
            "percent": lambda share: f"{100 * share:.0f}",
        }
        sentence, details = advice_on(self.recommendation)
        problems = (problem for own in self.benchmarks for problem in own.outline.values())
        return pages.get_template("trial.html").render(
            report=self,
            title=listed([benchmark.title for benchmark in self.benchmarks]),
            sentence=sentence,
            details=details,
            chosen=self.recommendation.chosen,
            chart=cost_chart.chart_of([line.standing for line in self.lines]),
            frame=cost_chart,
            topics=self._by_topic(),
            causes=self._by_cause(),
            has_second_tries=any(one.second_tries is not None for one in self.entrants),
            has_projects=any(problem.is_in_project for problem in problems),
            version=__version__,
        )

    def _as_contender(self, entrant: Entrant) -> Contender:
        tries = {key: entrant.first_tries[key] for key in self.problems}
        total = sum((one.usage for one in tries.values()), NOTHING)
        return Contender(
            entrant.name,
            {key: Counter(["failed" if one.cause else "passed"]) for key, one in tries.items()},
            Counter(one.cause for one in tries.values() if one.cause),
        ).with_totals(total.cost_usd, total.latency_seconds)

    def _after_second_try(self, entrant: Entrant) -> float | None:
        failed = [key for key in self.problems if entrant.first_tries[key].cause]
        second = entrant.second_tries
        if second is None or not all(key in second for key in failed):
            return None
        return 1 - sum(second[key].cause is not None for key in failed) / len(self.problems)

    def _by_topic(self) -> list[tuple[str, int, list[float]]]:
        """Return each topic with its size and each model's score. The smallest are joined."""
        sizes = Counter(self.topics[key] for key in self.problems)
        common = sizes.most_common(_MOST_TOPICS)
        largest = sorted(topic for topic, size in common if topic and size >= _SMALLEST_TOPIC)
        groups = defaultdict(list, {topic: list[str]() for topic in largest})
        for key in self.problems:
            groups[self.topics[key] if self.topics[key] in largest else "All others"].append(key)
        tries = [line.entrant.first_tries for line in self.lines]
        return [
            (topic, len(keys), [fmean(own[key].cause is None for key in keys) for own in tries])
            for topic, keys in groups.items()
        ]

    def _by_cause(self) -> list[tuple[str, list[int]]]:
        """Return each cause with each model's number of such failures. The rarest are joined."""
        counts = [Counter(line.standing.contender.causes) for line in self.lines]
        causes = [cause for cause, _ in sum(counts, Counter()).most_common()]
        rows = [
            (described(cause).label, [own[cause] for own in counts])
            for cause in causes[:_MOST_CAUSES]
        ]
        if rest := causes[_MOST_CAUSES:]:
            rows.append(("All others", [sum(own[cause] for cause in rest) for own in counts]))
        return rows
