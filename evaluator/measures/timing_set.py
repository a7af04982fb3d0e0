"""The problems on which every model is timed, each with one input so large that algorithms differ.

Each has a yardstick: an efficient solution, model-written for this project. It gives the expected
value, and times are multiples of its own. On these inputs an answer of the next worse order of
growth takes some tenths of a second, and a yardstick a few thousandths.
"""

import hashlib
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from evaluator.benchmarks import Problem
from evaluator.sandbox.jobs import Limits, Suite

# An answer that takes longer is stopped, and counts as having taken this long.
LONGEST_SECONDS = 2
_LIMITS = Limits(cpu_seconds=LONGEST_SECONDS, wall_seconds=60)


@dataclass(frozen=True)
class Workload:
    # For a reader, such as "5,000 numbers".
    size: str
    arguments: Callable[[], list[object]]
    yardstick: str


def _shuffled(count: int, step: float = 1) -> list[float]:
    return [step * number for number in Random(count).sample(range(1, count + 1), count)]


WORKLOADS = {
    "HumanEval/0": Workload(
        "1,500 numbers, none close",
        lambda: [_shuffled(1500, 1.0), 0.5],
        """
        ordered = sorted(numbers)
        return any(high - low < threshold for low, high in zip(ordered, ordered[1:]))
        """,
    ),
    "HumanEval/9": Workload(
        "4,000 numbers",
        lambda: [_shuffled(4000)],
        """
        from itertools import accumulate
        return list(accumulate(numbers, max))
        """,
    ),
    "HumanEval/24": Workload(
        "the number 4,000,000",
        lambda: [4_000_000],
        """
        small = (factor for factor in range(2, int(n ** 0.5) + 1) if n % factor == 0)
        return n // next(small, n)
        """,
    ),
    "HumanEval/26": Workload(
        "4,000 different numbers",
        lambda: [_shuffled(4000)],
        """
        counts = {}
        for number in numbers:
            counts[number] = counts.get(number, 0) + 1
        return [number for number in numbers if counts[number] == 1]
        """,
    ),
    "HumanEval/31": Workload(
        "the prime 2,000,003",
        lambda: [2_000_003],
        """
        return n > 1 and all(n % factor for factor in range(2, int(n ** 0.5) + 1))
        """,
    ),
    "HumanEval/40": Workload(
        "200 positive numbers",
        lambda: [_shuffled(200)],
        """
        for position, first in enumerate(l):
            seen = set()
            for second in l[position + 1:]:
                if -first - second in seen:
                    return True
                seen.add(second)
        return False
        """,
    ),
    "HumanEval/43": Workload(
        "2,000 positive numbers",
        lambda: [_shuffled(2000)],
        """
        seen = set()
        for number in l:
            if -number in seen:
                return True
            seen.add(number)
        return False
        """,
    ),
    "HumanEval/49": Workload(
        "the exponent 2,000,000",
        lambda: [2_000_000, 1009],
        """
        return pow(2, n, p)
        """,
    ),
    "HumanEval/55": Workload(
        "the 28th Fibonacci number",
        lambda: [28],
        """
        current, following = 0, 1
        for _ in range(n):
            current, following = following, current + following
        return current
        """,
    ),
    "HumanEval/58": Workload(
        "two lists of 3,000 numbers",
        lambda: [_shuffled(3000), _shuffled(3000, 2)],
        """
        return sorted(set(l1) & set(l2))
        """,
    ),
    "HumanEval/60": Workload(
        "the sum to 3,000,000",
        lambda: [3_000_000],
        """
        return n * (n + 1) // 2
        """,
    ),
    "HumanEval/69": Workload(
        "4,000 different numbers",
        lambda: [_shuffled(4000)],
        """
        counts = {}
        for number in lst:
            counts[number] = counts.get(number, 0) + 1
        return max((number for number in counts if counts[number] >= number), default=-1)
        """,
    ),
    "HumanEval/70": Workload(
        "3,000 numbers",
        lambda: [_shuffled(3000)],
        """
        ordered = sorted(lst)
        return [ordered[~(at // 2) if at % 2 else at // 2] for at in range(len(ordered))]
        """,
    ),
    "HumanEval/96": Workload(
        "the primes below 8,000",
        lambda: [8000],
        """
        is_prime = [True] * n
        for number in range(2, int(n ** 0.5) + 1):
            for multiple in range(number * number, n, number):
                is_prime[multiple] = False
        return [number for number in range(2, n) if is_prime[number]]
        """,
    ),
    "HumanEval/114": Workload(
        "1,500 numbers",
        lambda: [[number - 750 for number in _shuffled(1500)]],
        """
        least = ending_here = nums[0]
        for number in nums[1:]:
            ending_here = min(number, ending_here + number)
            least = min(least, ending_here)
        return least
        """,
    ),
    "HumanEval/147": Workload(
        "triples of 160 numbers",
        lambda: [160],
        """
        from math import comb
        multiples_of_three = (n + 1) // 3
        return comb(multiples_of_three, 3) + comb(n - multiples_of_three, 3)
        """,
    ),
}


def scaled(problem: Problem) -> Problem:
    """Return the problem with its large input as its only test, and its yardstick as reference."""
    workload = WORKLOADS[problem.task_id]
    body = textwrap.indent(textwrap.dedent(workload.yardstick), "    ")

    def define() -> dict[str, object]:
        return {
            "kind": "inputs",
            "entry_point": problem.entry_point,
            "reference": problem.prompt + body,
            "root_of": None,
            "input_seconds": LONGEST_SECONDS,
            "reference_factor": 1,
            "groups": [[workload.arguments()], []],
            "atol": 0,
        }

    key = hashlib.sha256(f"timed {problem.prompt}{body}{workload.size}".encode()).hexdigest()
    return replace(problem, reference=body, suite=Suite(key, define), limits=_LIMITS)
