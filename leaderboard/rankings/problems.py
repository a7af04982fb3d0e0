"""The board turned on its side: how the ranked models fare on each problem and topic."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from evaluator.benchmarks import Benchmark, Problem
from leaderboard.rankings.board import build_board
from leaderboard.rankings.listing import Listing
from leaderboard.rankings.scores import Scores


@dataclass(frozen=True)
class Difficulty:
    problem: Problem
    # The mean of the ranked models' pass@1 on it.
    pass_rate: float
    solvers: int
    # Solved, but by no model in the better half of the table: luck, or a fault in the problem.
    only_weak: bool


def difficulties(listing: Listing, benchmark: Benchmark) -> dict[str, Difficulty]:
    """Return how the ranked models fare on each problem, by task_id and hardest first."""

    def compute() -> dict[str, Difficulty]:
        rows = build_board(benchmark, 1, listing).rows
        rates = [row.result.scores.per_problem() for row in rows]
        found = []
        for task_id, problem in benchmark.outline.items():
            solvers = [row for row, rate in zip(rows, rates, strict=True) if rate[task_id]]
            mean = fmean(rate[task_id] for rate in rates) if rows else 0
            only_weak = bool(solvers) and solvers[0].rank > (len(rows) + 1) / 2
            found.append(Difficulty(problem, mean, len(solvers), only_weak))
        found.sort(key=lambda difficulty: difficulty.pass_rate)
        return {difficulty.problem.task_id: difficulty for difficulty in found}

    return listing.remember(("difficulties", benchmark.key), compute)


@dataclass(frozen=True)
class TopicScore:
    topic: str
    problems: int
    score: float
    # The ranked models' mean on the same problems.
    typical: float | None


def by_topic(scores: Scores, listing: Listing, benchmark: Benchmark) -> list[TopicScore]:
    everyone = difficulties(listing, benchmark).values()
    rates, is_ranked = scores.per_problem(), any(difficulty.solvers for difficulty in everyone)
    groups: dict[str, list[Difficulty]] = defaultdict(list)
    for difficulty in everyone:
        problem = difficulty.problem
        if problem.topic and problem.task_id in rates:
            groups[problem.topic].append(difficulty)
    found = [
        TopicScore(
            topic,
            len(group),
            fmean(rates[difficulty.problem.task_id] for difficulty in group),
            fmean(difficulty.pass_rate for difficulty in group) if is_ranked else None,
        )
        for topic, group in groups.items()
    ]
    return sorted(found, key=lambda topic: -topic.score)
