"""Several submissions side by side, on the problems that all of them answer."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from evaluator.measures.efficiency import Ratio, Timing, against
from evaluator.metrics.paired import PairedTest, paired_test
from evaluator.metrics.wording import conclusion
from leaderboard.rankings.measures import timings_of
from leaderboard.rankings.results import Result
from leaderboard.rankings.scores import Scores

MAX_COMPARED = 6


@dataclass(frozen=True)
class Contender:
    label: str
    result: Result
    scores: Scores  # On the shared problems only.


@dataclass(frozen=True)
class Pair:
    first: Contender
    second: Contender
    test: PairedTest
    conclusion: str
    # The problems that one solves at least once and the other never does.
    only_first: list[str]
    only_second: list[str]
    # The first's time and memory as multiples of the second's. None until both have been timed.
    efficiency: dict[str, Ratio | None] | None


@dataclass(frozen=True)
class Comparison:
    contenders: list[Contender]
    task_ids: list[str]
    k: int
    largest_k: int
    pairs: list[Pair]
    warnings: list[str]


def labels_for(results: list[Result]) -> list[str]:
    """Each one's title, and enough more to tell two of one title apart."""
    names = Counter(result.submission.title for result in results)
    labels = []
    for result in results:
        submission = result.submission
        name = submission.title
        if names[name] > 1:
            name += f", {submission.created_at:%-d %b}, {submission.key[:4]}"
        labels.append(name if result.evaluation.complete else f"{name} (partial)")
    return labels


def compare(results: list[Result], k: int) -> Comparison | None:
    """At k, or at the largest k that all allow. None if they share no problem."""
    task_ids = [
        task_id
        for task_id in results[0].scores.tallies
        if all(task_id in result.scores.tallies for result in results)
    ]
    if not task_ids:
        return None
    contenders = [
        Contender(label, result, Scores({task: result.scores.tallies[task] for task in task_ids}))
        for label, result in zip(labels_for(results), results, strict=True)
    ]
    largest_k = min(contender.scores.largest_k for contender in contenders)
    k = min(k, largest_k)
    # The leader first, so that a difference's sign agrees with its sentence.
    in_order = sorted(contenders, key=lambda each: -each.scores.at(k).value)
    timings = timings_of([each.submission for each in results])
    pairs = [_pair(first, second, k, timings) for first, second in combinations(in_order, 2)]
    return Comparison(contenders, task_ids, k, largest_k, pairs, _warnings(contenders))


def _pair(
    first: Contender, second: Contender, k: int, timings: dict[int, dict[str, Timing]]
) -> Pair:
    one, other = (timings.get(each.result.submission.pk) for each in (first, second))
    ones, others = first.scores.per_problem(k), second.scores.per_problem(k)
    test = paired_test(list(ones.values()), list(others.values()))
    return Pair(
        first,
        second,
        test,
        conclusion(test, first.label, second.label),
        only_first=[task for task in ones if ones[task] and not others[task]],
        only_second=[task for task in ones if others[task] and not ones[task]],
        efficiency=against(one, other) if one and other else None,
    )


def _warnings(contenders: list[Contender]) -> list[str]:
    warnings = []
    if not all(each.result.evaluation.complete for each in contenders):
        shared = len(contenders[0].scores.tallies)
        warnings.append(
            f"Not all are complete, so they are compared on the {shared} problems they share."
        )
    submissions = [each.result.submission for each in contenders]
    settings = {
        "temperature": ["" if s.temperature is None else f"{s.temperature:g}" for s in submissions],
        "number of samples per problem": [each.scores.samples_per_problem for each in contenders],
        "prompt style": [submission.prompt_style for submission in submissions],
    }
    for name, values in settings.items():
        if len(set(values) - {""}) > 1:
            pairs = zip(contenders, values, strict=True)
            listed = "; ".join(f"{each.label}: {value or 'not stated'}" for each, value in pairs)
            warnings.append(f"The {name} differs. {listed}.")
    return warnings
