"""Whether a file's answers are other files', taken from one or stitched together from many.

Honest models often write the same code, and more of it is on a board as the board grows. So only
the *open* problems count: those to which the board's own files still often give new answers.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Generic, TypeVar

from evaluator.benchmarks import Problem
from evaluator.measures.answer import Answer, reference_of
from evaluator.measures.traces import Trace, trace_of, unpacked, without_parts

Name = TypeVar("Name", bound=Hashable)
# By task_id, the packed trace of each passing answer, where a blank one could not be read.
# A problem with no passing answer has that of a failing one, after the mark below.
Traces = dict[str, list[str]]
_FAILED = "!"

ANSWERS_PER_PROBLEM = 20
# A problem is open if at least this share of the files give an answer that no other has.
_OPEN_FROM = 0.35
# That share is estimated on this many files, however many the board has. With too few to tell,
# every problem is open, and an answer of a line or two is left out, as one that anyone might write.
_MOST_FILES_TRIED, _FEWEST_FILES, _FEWEST_STATEMENTS = 40, 6, 3
_FEWEST_PROBLEMS = 8
_COPY_ABOVE, _UNREADABLE_ABOVE = 0.8, 0.5
# About the most that an honest model shares with a board, beyond its nearest relative.
_HONEST_SHARE = 0.6


@dataclass(frozen=True)
class Overlap(Generic[Name]):
    """Each share is of a file's answers to the open problems."""

    problems: int
    # For each other file, the share that it has. The largest comes first.
    shares: dict[Name, float]
    # The share that any of them has.
    with_any: float
    # The same, without the answers that the nearest file has: it may be an honest relative.
    beyond_nearest: float
    problems_beyond_nearest: float
    # By task_id, a file that has one of its answers.
    found_in: dict[str, Name]

    @property
    def is_copy(self) -> bool:
        is_enough = self.problems >= _FEWEST_PROBLEMS
        return is_enough and max(self.shares.values(), default=0) > _COPY_ABOVE

    @property
    def is_stitched(self) -> bool:
        """It must pass an honest share by two standard errors."""
        count = self.problems_beyond_nearest
        if count < _FEWEST_PROBLEMS:
            return False
        return self.beyond_nearest > _HONEST_SHARE + 1 / math.sqrt(count)


def traces_of(answers: Iterable[Answer], tick: Callable[[], object] = lambda: None) -> Traces:
    """Return each problem's traces. Junk beside its passing answers does not thin them out."""
    by_problem: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        by_problem[answer.problem.task_id].append(answer)
    traces: Traces = {}
    for task_id, group in by_problem.items():
        tick()
        if passing := [_packed(answer) for answer in group if answer.passed]:
            traces[task_id] = sorted(passing)
        elif (failing := _packed(group[0])) and unpacked(failing).statements:
            traces[task_id] = [_FAILED + failing]
    return traces


def _packed(answer: Answer) -> str:
    found = trace_of(answer.problem, answer.code)
    return found.packed() if found else ""


def traces_of_references(problems: Iterable[Problem]) -> Traces:
    return traces_of(reference_of(problem) for problem in problems if problem.reference.strip())


def for_finding_in_others(traces: Traces) -> Traces:
    """Return much smaller traces, which are enough for a file that is never itself examined."""
    return {task_id: sorted(set(map(without_parts, own))) for task_id, own in traces.items()}


def together(first: Traces, second: Traces) -> Traces:
    """Join two files' traces, for finding in others."""
    tasks = first.keys() | second.keys()
    return for_finding_in_others(
        {task: first.get(task, []) + second.get(task, []) for task in tasks}
    )


def mostly_unreadable(traces: Traces) -> float | None:
    """Return the share of its passing answers that could not be read, if that is too many."""
    shares = [own.count("") / len(own) for own in traces.values() if not _has_failed(own)]
    is_most = len(shares) >= _FEWEST_PROBLEMS and fmean(shares) > _UNREADABLE_ABOVE
    return fmean(shares) if is_most else None


def overlap(
    own: Traces, others: Mapping[Name, Traces], *, with_failing: bool = False
) -> Overlap[Name]:
    """Return how far the passing answers overlap. Failing ones show a copy of a weak model."""
    # For each of its answers to an open problem: its weight, and the files that have it.
    answers: list[tuple[float, set[Name]]] = []
    found_in: dict[str, Name] = {}
    for task_id, packed in own.items():
        if not (readable := _readable(packed, with_failing)):
            continue
        by_file = {
            name: _readable(list(map(without_parts, traces.get(task_id, ()))), with_failing)
            for name, traces in others.items()
        }
        known = _KnownAnswers(by_file)
        for trace in filter(known.is_long_enough, readable) if known.is_open() else ():
            answers.append((1 / len(readable), holders := known.holders_of(trace)))
            if holders:
                found_in[task_id] = min(holders, key=str)
    total = sum(weight for weight, _ in answers)
    weights: Counter[Name] = Counter()
    for weight, holders in answers:
        weights.update(dict.fromkeys(sorted(holders, key=str), weight))
    shares = {name: weight / total for name, weight in weights.most_common()}
    nearest = next(iter(shares), None)
    beyond = [(weight, holders) for weight, holders in answers if nearest not in holders]
    return Overlap(
        round(total),
        shares,
        _share_held(answers),
        _share_held(beyond),
        sum(weight for weight, _ in beyond),
        found_in,
    )


class _KnownAnswers(Generic[Name]):
    """The other files' answers to one problem."""

    def __init__(self, by_file: Mapping[Name, list[Trace]]) -> None:
        self._is_small = sum(map(bool, by_file.values())) < _FEWEST_FILES
        self._holders: dict[Trace, set[Name]] = defaultdict(set)
        self._first_of: dict[Name, Trace] = {}
        for name, traces in by_file.items():
            for trace in filter(self.is_long_enough, traces):
                self._holders[trace].add(name)
                self._first_of.setdefault(name, trace)

    def is_long_enough(self, trace: Trace) -> bool:
        return len(trace.statements) >= (_FEWEST_STATEMENTS if self._is_small else 1)

    def holders_of(self, trace: Trace) -> set[Name]:
        found = (names for other, names in self._holders.items() if trace.contains(other))
        return set().union(*found)

    def is_open(self) -> bool:
        """Whether answers to the problem vary, tried by holding each file's against the others'."""
        if self._is_small or not self._first_of:
            return bool(self._first_of)
        tried = list(self._first_of.items())[-_MOST_FILES_TRIED:]
        return fmean(self.holders_of(trace) == {name} for name, trace in tried) >= _OPEN_FROM


def _has_failed(packed: list[str]) -> bool:
    return any(trace.startswith(_FAILED) for trace in packed)


def _readable(packed: list[str], with_failing: bool) -> list[Trace]:
    """Unpack the traces, less blanks and the fingerprints that version 1.0.0 stored."""
    wanted = (trace for trace in packed if with_failing or not trace.startswith(_FAILED))
    return [unpacked(trace.removeprefix(_FAILED)) for trace in wanted if ":" in trace]


def _share_held(answers: list[tuple[float, set[Name]]]) -> float:
    total = sum(weight for weight, _ in answers)
    return sum(weight for weight, holders in answers if holders) / total if total else 0
