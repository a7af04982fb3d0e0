"""How often an answer is the reference solution, and how little likeness says about passing."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from statistics import fmean
from typing import TypedDict

from evaluator.benchmarks import Problem
from evaluator.measures.answer import Answer, reference_of, shape, words

# A reference of fewer tokens, its header included, is one that anyone might write.
SHORTEST_TOKENS = 40
BINS = 10
# Above these shares of the longer problems, a file is flagged.
_MOSTLY_REFERENCES, _COPIED = 0.5, 0.8
_FEWEST_PROBLEMS, _COMPARED_TOKENS = 3, 500
# By task_id, a short hash of each answer's shape.
Prints = dict[str, list[str]]


class Memorisation(TypedDict):
    problems: int
    # The share of answers to those problems that are the reference, up to names and layout.
    reference_share: float | None
    mostly_references: bool
    # Answers by their likeness to the reference's text, in tenths.
    similarity: dict[str, list[int]]


def _print(tokens: list[str]) -> str:
    return hashlib.sha256(" ".join(tokens).encode(errors="replace")).hexdigest()[:6]


def measure(
    answers: Iterable[Answer],
    also: Mapping[str, Problem] | None = None,
    tick: Callable[[], object] = lambda: None,
) -> tuple[Memorisation, Prints]:
    """Compare answers with the references. Those in `also` count only towards the flag."""
    groups: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        groups[answer.problem.task_id].append(answer)
    similarity = {"passed": [0] * BINS, "failed": [0] * BINS}
    prints: Prints = {}
    shares, wider_shares = [], []
    for task_id, group in groups.items():
        tick()
        reference = reference_of(group[0].problem)
        matcher = SequenceMatcher(b=words(reference)[:_COMPARED_TOKENS], autojunk=False)
        for answer in group:
            if tokens := words(answer):
                matcher.set_seq1(tokens[:_COMPARED_TOKENS])
                tenth = min(int(matcher.ratio() * BINS), BINS - 1)
                similarity["passed" if answer.passed else "failed"][tenth] += 1
        if len(known := shape(reference)) < SHORTEST_TOKENS:
            continue
        own = [_print(tokens) if (tokens := shape(answer)) else "" for answer in group]
        other = _print(shape(reference_of(also[task_id]))) if also else None
        shares.append(fmean(digest == _print(known) for digest in own))
        # Wrong answers put beside the references do not thin them out.
        passing = [
            digest for digest, answer in zip(own, group, strict=True) if answer.passed
        ] or own
        wider_shares.append(fmean(digest in (_print(known), other) for digest in passing))
        prints[task_id] = sorted(set(own) - {""})
    result: Memorisation = {
        "problems": len(shares),
        "reference_share": round(fmean(shares), 4) if shares else None,
        "mostly_references": len(shares) >= _FEWEST_PROBLEMS
        and fmean(wider_shares) > _MOSTLY_REFERENCES,
        "similarity": similarity,
    }
    return result, {task_id: own for task_id, own in prints.items() if own}


def shared_share(own: Prints, other: Prints) -> float:
    """Return of its answers to the longer problems, those that the other has too."""
    shares = [
        fmean(digest in other.get(task, ()) for digest in found) for task, found in own.items()
    ]
    return fmean(shares) if len(shares) >= _FEWEST_PROBLEMS else 0


def is_copy(own: Prints, other: Prints) -> bool:
    return shared_share(own, other) > _COPIED
