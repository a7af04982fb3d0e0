"""Several submissions side by side, on the problems that all of them answer."""

from dataclasses import dataclass
from itertools import combinations

from django.utils.functional import cached_property
from django.utils.text import get_text_list

from evaluator.measures.efficiency import Ratio, Timing, against
from evaluator.statistics import comparison as of_files
from evaluator.statistics.paired import PairedTest
from evaluator.statistics.wording import conclusion
from leaderboard.rankings.board import build_board
from leaderboard.rankings.figures import points
from leaderboard.rankings.labels import labels_for
from leaderboard.rankings.measures import timings_of
from leaderboard.rankings.results import Result
from leaderboard.rankings.scores import Scores

MAX_COMPARED = 12


@dataclass(frozen=True, eq=False)
class Contender:
    label: str
    result: Result
    scores: Scores  # On the shared problems only.

    def solves(self, task_id: str) -> bool:
        """At least once."""
        return "passed" in self.scores.tallies[task_id]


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
    best_first: list[Contender]
    # The comparison from which the pairs come, as a paper's table shows it.
    against_the_best: of_files.Comparison

    @property
    def verdict(self) -> str:
        """Who leads, and over whom that lead is more than noise."""
        if len(self.pairs) == 1:
            return self.pairs[0].conclusion
        leader = self.best_first[0]
        against = [pair for pair in self.pairs if pair.first is leader]
        level = [pair.second for pair in against if abs(pair.test.difference.value) < 1e-12]
        clear = [pair.second for pair in against if pair.test.significant]
        understated = [pair.second for pair in against if pair.test.is_lower_understated]
        others = (*level, *clear, *understated)
        close = [pair.second for pair in against if pair.second not in others]
        score = f"{points(leader.scores.at(self.k).value)}%"
        leaders = _names([leader, *level])
        sentence = f"{leaders} {'share the lead' if level else 'leads'} with {score}"
        if clear:
            sentence += f", ahead of {_names(clear)} by more than noise"
        if close:
            sentence += f", but the gap to {_names(close)} could be noise"
        if understated:
            sentence += f". The score of {_names(understated)} is known to be understated"
        return f"{sentence}."

    @cached_property
    def differing(self) -> list[str]:
        """The problems on which their scores are not all the same."""
        rates = [each.scores.per_problem() for each in self.contenders]
        return [task for task in self.task_ids if len({rate[task] for rate in rates}) > 1]

    @cached_property
    def specialities(self) -> list["Speciality"]:
        solvers = {
            task: [each for each in self.contenders if each.solves(task)] for task in self.differing
        }
        others = len(self.contenders) - 1
        return [
            Speciality(
                each,
                [task for task, found in solvers.items() if found == [each]],
                [
                    task
                    for task, found in solvers.items()
                    if len(found) == others > 1 and each not in found
                ],
            )
            for each in self.best_first
        ]


@dataclass(frozen=True)
class Speciality:
    contender: Contender
    # The problems that it solves, and none of the others does.
    solved_alone: list[str]
    # Those that all the others solve, and it does not. Empty where only two are compared.
    failed_alone: list[str]


def _names(contenders: list[Contender]) -> str:
    return get_text_list([each.label for each in contenders], "and")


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
        Contender(label, result, _on(task_ids, result.scores))
        for label, result in zip(labels_for(results), results, strict=True)
    ]
    largest_k = min(contender.scores.largest_k for contender in contenders)
    k = min(k, largest_k)
    # The leader first, so that a difference's sign agrees with its sentence.
    in_order = sorted(contenders, key=lambda each: -each.scores.at(k).value)
    timings = timings_of([each.submission for each in results])
    named = [contender.result.as_contender(contender.label) for contender in in_order]
    compared = of_files.compare(named, k, has_baseline=False)
    pairs = [
        _pair(in_order[first], in_order[second], compared.ranking.test(first, second), k, timings)
        for first, second in combinations(range(len(in_order)), 2)
    ]
    warnings = _warnings(contenders) + _doubts_of_the_board(pairs, k)
    return Comparison(contenders, task_ids, k, largest_k, pairs, warnings, in_order, compared)


def _doubts_of_the_board(pairs: list[Pair], k: int) -> list[str]:
    """Say so if the board, which allows for more models, doubts a lead that is found here."""
    board = build_board(pairs[0].first.result.benchmark, k)
    for pair in pairs:
        test = board.test(pair.first.result, pair.second.result) if pair.test.significant else None
        if test and not test.significant:
            return [
                f"Among all {len(board.rows)} models on the board, luck alone could open a gap "
                f"like that between {pair.first.label} and {pair.second.label}. Trust it only if "
                "you chose these models before you saw their scores."
            ]
    return []


def _on(task_ids: list[str], scores: Scores) -> Scores:
    is_same = len(task_ids) == len(scores.tallies)
    return scores if is_same else Scores({task: scores.tallies[task] for task in task_ids})


def _pair(
    first: Contender,
    second: Contender,
    test: PairedTest,
    k: int,
    timings: dict[int, dict[str, Timing]],
) -> Pair:
    one, other = (timings.get(each.result.submission.pk) for each in (first, second))
    ones, others = first.scores.per_problem(k), second.scores.per_problem(k)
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
