"""Several submissions side by side, on the problems that all of them answer."""

from dataclasses import dataclass
from itertools import combinations

from django.utils.functional import cached_property
from django.utils.text import get_text_list

from evaluator.measures.efficiency import Ratio, Timing, against
from evaluator.statistics import comparison as of_files
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.paired import PairedTest
from evaluator.statistics.ranks import Ranking
from evaluator.statistics.wording import conclusion
from leaderboard.rankings.board import Board, build_board
from leaderboard.rankings.figures import exactly, points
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
    timings: dict[str, Timing] | None

    @cached_property
    def solved(self) -> set[str]:
        """Return the problems that it solves at least once."""
        return {task_id for task_id, tally in self.scores.tallies.items() if "passed" in tally}

    def solved_unlike(self, other: "Contender") -> list[str]:
        only_here = self.solved - other.solved
        return [task_id for task_id in self.scores.tallies if task_id in only_here]


@dataclass(frozen=True)
class Pair:
    first: Contender
    second: Contender
    test: PairedTest

    @property
    def conclusion(self) -> str:
        return conclusion(self.test, self.first.label, self.second.label)

    @cached_property
    def efficiency(self) -> dict[str, Ratio | None] | None:
        """Return the first's time and memory as multiples of the second's, once both are timed."""
        one, other = self.first.timings, self.second.timings
        return against(one, other) if one and other else None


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
        names = [contender.label for contender in self.best_first]
        best = self.best_first[0].scores.at(self.k)
        return _verdict(self.against_the_best.ranking, names, best)

    @cached_property
    def differing(self) -> list[str]:
        """Return the problems on which their scores are not all the same."""
        rates = [contender.scores.per_problem() for contender in self.contenders]
        return [task for task in self.task_ids if len({rate[task] for rate in rates}) > 1]

    @cached_property
    def specialities(self) -> list[tuple[Contender, list[str], list[str]]]:
        """Return each contender, with the problems that it alone solves and that it alone fails."""
        found = []
        for contender in self.best_first:
            others = [other.solved for other in self.contenders if other is not contender]
            solved = contender.solved - set.union(*others)
            # Between two, what one alone fails is what the other alone solves.
            failed = set.intersection(*others) - contender.solved if len(others) > 1 else set()
            found.append((contender, self._in_order(solved), self._in_order(failed)))
        return found

    def _in_order(self, task_ids: set[str]) -> list[str]:
        return [task_id for task_id in self.task_ids if task_id in task_ids]


def pooled_verdict(board: Board) -> str:
    assert board.ranking
    return _verdict(board.ranking, [row.title for row in board.rows], board.rows[0].score)


def _verdict(ranking: Ranking, names: list[str], best: Estimate) -> str:
    """Say who leads, and over whom that lead is more than noise. The best is named first."""
    if len(names) == 2:
        return conclusion(ranking.test(0, 1), *names)
    leaders, clear, close, understated = names[:1], [], [], []
    for place, name in enumerate(names[1:], start=1):
        test = ranking.test(0, place)
        if abs(test.difference.value) < 1e-12:
            leaders.append(name)
        elif test.is_lower_understated:
            understated.append(name)
        elif test.significant:
            clear.append(name)
        else:
            close.append(name)
    lead = "leads" if len(leaders) == 1 else "share the lead"
    sentence = f"{get_text_list(leaders, 'and')} {lead} with {points(best.value)}%"
    if clear:
        sentence += f", ahead of {get_text_list(clear, 'and')} by more than noise"
    if close:
        sentence += f", but the gap to {get_text_list(close, 'and')} could be noise"
    if understated:
        sentence += f". The score of {get_text_list(understated, 'and')} is known to be understated"
    return f"{sentence}."


def compare(results: list[Result], k: int) -> Comparison | None:
    """Compare them at k, or at the largest k that all allow. None if they share no problem."""
    task_ids = [
        task_id
        for task_id in results[0].scores.tallies
        if all(task_id in result.scores.tallies for result in results)
    ]
    if not task_ids:
        return None
    timings = timings_of([result.submission for result in results])
    contenders = [
        Contender(label, result, _on(task_ids, result.scores), timings.get(result.submission.pk))
        for label, result in zip(labels_for(results), results, strict=True)
    ]
    largest_k = min(contender.scores.largest_k for contender in contenders)
    k = min(k, largest_k)
    # The leader first, so that a difference's sign agrees with its sentence.
    in_order = sorted(contenders, key=lambda contender: -contender.scores.at(k).value)
    named = [contender.result.as_contender(contender.label) for contender in in_order]
    compared = of_files.compare(named, k, has_baseline=False)
    pairs = [
        Pair(in_order[first], in_order[second], compared.ranking.test(first, second))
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


def _warnings(contenders: list[Contender]) -> list[str]:
    warnings = []
    if not all(contender.result.evaluation.complete for contender in contenders):
        shared = len(contenders[0].scores.tallies)
        warnings.append(
            f"Not all are complete, so they are compared on the {shared} problems they share."
        )
    submissions = [contender.result.submission for contender in contenders]
    temperatures = [submission.temperature for submission in submissions]
    settings = {
        "temperature": list(map(exactly, temperatures)),
        "number of samples per problem": [
            contender.scores.samples_per_problem for contender in contenders
        ],
        "prompt style": [submission.prompt_style for submission in submissions],
    }
    for name, values in settings.items():
        if len(set(values) - {""}) > 1:
            pairs = zip(contenders, values, strict=True)
            listed = "; ".join(
                f"{contender.label}: {value or 'not stated'}" for contender, value in pairs
            )
            warnings.append(f"The {name} differs. {listed}.")
    return warnings
