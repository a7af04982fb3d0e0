"""How numbers, verdicts and a model's facts appear in templates."""

from collections.abc import Sized

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from evaluator.files import limits
from evaluator.providers.finish_reasons import FinishReason
from evaluator.providers.wording import cost, spending
from evaluator.sandbox.verdicts import Verdict
from evaluator.statistics import wording
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.pass_at_k import Tally
from evaluator.text import counted
from leaderboard.catalogue.licensing import entry_of
from leaderboard.rankings import figures
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts.colours import colour_of
from leaderboard.rankings.measures import exposure
from leaderboard.rankings.scores import Scores
from leaderboard.submissions.models import Model, Submission, Visibility

register = template.Library()
register.filter("signed_percent", wording.signed_percent)
register.filter("signed_points", wording.signed_points)
register.filter("size", limits.size)
register.filter("colour", colour_of)
register.filter("catalogue_entry", entry_of)
register.filter("multiple", wording.multiple)
register.filter("exposure", exposure)
register.filter("p_value", wording.p_value)
register.filter("points", figures.points)
register.filter("interval", figures.interval)
register.filter("dollars", figures.dollars)
register.filter("cost", cost)
register.filter("spending", spending)
register.filter("model_url", Row.model_url)
register.filter("tries", figures.tries)
register.filter("exactly", figures.exactly)
register.filter("pass_at", Scores.at)


@register.filter
def model_facts(model: Model) -> str:
    weights = "open weights" if model.open_weights else ""
    size = f"{model.parameters_b:g}B" if model.parameters_b else ""
    return " · ".join(filter(None, (model.organisation, weights, size)))


@register.filter
def row_facts(submission: Submission) -> str:
    """Return the model's facts, and who produced these answers."""
    origin = submission.origin.label.lower()
    if submission.asked:
        origin += f", through {submission.asked['provider_title']}"
    is_own = submission.visibility != Visibility.LISTED
    facts = model_facts(submission.model), origin, "only you see this row" if is_own else ""
    return " · ".join(filter(None, facts))


@register.filter
def unusual_endings(counts: dict[str, int]) -> list[tuple[str, int]]:
    return [(reason.label, counts[reason]) for reason in FinishReason if reason in counts]


@register.filter
def count_of(things: Sized, noun: str) -> str:
    return counted(len(things), noun)


@register.filter
def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.1f} ms"


@register.filter
def roughly(seconds: float) -> str:
    if seconds < 10:
        return "a few seconds"
    if seconds < 55:
        return f"about {round(seconds, -1):.0f} seconds"
    amount, unit = (seconds / 60, "minute") if seconds < 5400 else (seconds / 3600, "hour")
    return f"about {counted(round(amount), unit)}"


@register.simple_tag
def verdict_badge(kind: str) -> SafeString:
    return format_html('<span class="verdict {}">{}</span>', kind, Verdict(kind).label)


@register.inclusion_tag("parts/tally.html")
def tally_badges(tally: Tally, samples: int = 0) -> dict[str, object]:
    """Show a problem's verdicts, with their counts if it has, or had, several samples."""
    return {"tally": tally.items(), "samples": samples or sum(tally.values())}


@register.filter
def verdict_label(kind: str) -> str:
    return Verdict(kind).label


@register.simple_tag
def score_bar(score: Estimate) -> SafeString:
    shares = (f"{100 * share:.1f}" for share in (score.value, score.low, score.high))
    return format_html(
        '<span class="bar" style="--value:{}%;--low:{}%;--high:{}%" aria-hidden="true"></span>',
        *shares,
    )


@register.simple_tag
def share_bar(share: float) -> SafeString:
    value = f"{100 * share:.1f}"
    return format_html(
        '<span class="bar plain" style="--value:{}%" aria-hidden="true"></span>', value
    )
