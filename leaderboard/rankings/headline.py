"""What a board says before its table: who leads, whether that is certain, and what it costs."""

from dataclasses import dataclass
from decimal import Decimal

from django.utils.text import get_text_list

from evaluator.benchmarks import Benchmark
from evaluator.text import counted
from leaderboard.benchmarks import registry
from leaderboard.rankings.board import Band, Board, Row
from leaderboard.rankings.figures import dollars, points, tries
from leaderboard.rankings.signs import PERFECT
from leaderboard.submissions.models import Origin

# The lines of models that visitors come to look for, by the word with which their names start.
FAMILIES = ("Claude", "GPT", "Gemini", "Granite")
_SATURATED_FROM = 0.95
_MOST_NAMED = 3


@dataclass(frozen=True)
class Headline:
    leader: str
    certainty: str
    price: str
    is_saturated: bool


def headline_of(board: Board, k: int) -> Headline | None:
    if not (rows := board.rows):
        return None
    firsts = [row for row in rows if row.rank == 1]
    names = [row.title for row in firsts]
    who = get_text_list(names, "and") if len(names) <= _MOST_NAMED else f"{len(names)} models"
    score = f"{points(rows[0].score.value)}%" + (f" {tries(k)}" if k > 1 else "")
    if rows[0].score.value == 1 and all(PERFECT in row.signs for row in firsts):
        score += ", from an unverified file" if len(firsts) == 1 else ", from unverified files"
    left_out = ""
    if board.too_few_samples:
        left_out = f" Left out for too few samples: {counted(board.too_few_samples, 'model')}."
    if len(rows) == 1:
        certainty = f"It is the only model ranked here.{left_out}"
        return Headline(f"{who} scores {score}.", certainty, "", False)
    if rows[0].score.value == 0:
        return Headline("No model here has solved a problem yet.", left_out.strip(), "", False)
    leader = f"{who} {'leads' if len(firsts) == 1 else 'lead'} with {score}."
    certainty = _certainty(board, len(firsts)) + left_out
    is_saturated = rows[1].score.value >= _SATURATED_FROM
    return Headline(leader, certainty, _price(board.leaders), is_saturated)


def overall_news(benchmark: Benchmark, overall: Board) -> str:
    """Say who leads once harder problems count too, for HumanEval's own boards."""
    if benchmark.family != registry.DEFAULT.family or len(overall.rows) < 2:
        return ""
    among = f"Of the {len(overall.rows)} models tested on harder problems too"
    first, others = overall.rows[0].title, len(overall.leaders) - 1
    if not others:
        return f"{among}, {first} leads."
    return f"{among}, {first} is first, level with {counted(others, 'other')}."


def _certainty(board: Board, firsts: int) -> str:
    rows, close = board.rows, len(board.leaders) - firsts
    if close > 0:
        others = counted(close, "other model")
        return (
            f"That could be luck: {others} {'is' if close == 1 else 'are'} too close to separate."
        )
    if firsts == len(rows):
        return ""
    if any(row.band is Band.UNDERSTATED for row in rows):
        return "Some scores below are understated, so that lead is not certain."
    return "That lead is more than noise."


def _price(leaders: list[Row]) -> str:
    prices: list[tuple[Decimal, str]] = [
        (row.model.output_price, row.title) for row in leaders if row.model.output_price is not None
    ]
    if not prices:
        return ""
    price, name = min(prices, key=lambda pair: pair[0])
    cost = f"{dollars(price)} for a million tokens out"
    if len(leaders) == 1:
        return f"{name} costs {cost}."
    if len(prices) == 1:
        return f"Of these, only {name} has a list price: {cost}."
    return f"Among all these, {name} has the lowest list price: {cost}."


def best_of_families(rows: list[Row]) -> dict[str, Row]:
    """Return each family's best row. Uploads are left out, since a file can have any name."""
    own = [row for row in rows if row.submission.origin != Origin.UPLOADED]
    best = {family: next((row for row in own if _is_of(family, row)), None) for family in FAMILIES}
    return {family: row for family, row in best.items() if row}


def _is_of(family: str, row: Row) -> bool:
    name = row.model.name.rpartition("/")[2]  # A run's may be like anthropic/claude-opus-5.
    return name.casefold().startswith(family.casefold())
