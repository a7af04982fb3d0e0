"""Checks a file's ids against what its rows show that they answer."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from evaluator.benchmarks import Benchmark
from evaluator.cleanup import code_text
from evaluator.samples import contents, task_ids
from evaluator.text import counted

# One public file has 14 of its 164 answers in the wrong place, and is still that model's run.
_MANY = 0.1
_MAX_BODIES = 5000
_FROM_ONE = "The ids seem to be numbered from 1, but {title}'s start at 0. Take 1 from each."
_AS_TEXT = (
    "The rows seem to be sorted as text (0, 1, 10, 100), and then numbered in that order. "
    "Sort them by number, or give each its task_id."
)
_LAST_NUMBER = (
    "The problem seems to be the last number of each id. Put it straight after the benchmark's "
    "name, as in HumanEval-7-sample-2."
)
_IN_OTHER_ORDER = "The rows seem to be in another order than their ids. Give each its own task_id."


class _Body(NamedTuple):
    """An answer that has no function's name, and uses none of its problem's parameters."""

    number: int
    # The last number of a longer id, such as the 7 of `HumanEval-1-7`.
    last_number: int | None
    # Those of its words that are some problem's parameters.
    words: set[str]


class IdCheck:
    """Is shown every row, and then says whether many of them fit other problems than their ids."""

    def __init__(self, benchmark: Benchmark, advice_on_other_problems: str) -> None:
        self._benchmark, self._advice = benchmark, advice_on_other_problems
        self._numbers = {task_id: number for number, task_id in enumerate(benchmark.outline)}
        # Other ways in which rows may be numbered, each from a given number to the true one.
        count = len(self._numbers)
        self._numberings = {
            _FROM_ONE.format(title=benchmark.title): task_ids.if_from_one(count),
            _AS_TEXT: task_ids.if_sorted_as_text(count),
        }
        self._row_count = 0
        # Rows that name another problem's function, by the given number and that problem's.
        self._misplaced: Counter[tuple[int, int]] = Counter()
        self._example = ""
        # Rows with a bare number whose function is no problem's, by that function.
        self._unknown_functions: Counter[str] = Counter()
        self._bodies: list[_Body] = []

    def add(self, place: str, written: object, texts: list[str]) -> None:
        """`texts` are the row's prompt and entry point, where it has them, and last its answer."""
        task_id = task_ids.resolve(written, self._benchmark)
        number = self._numbers[task_id] if task_id else task_ids.bare_number(written)
        known = contents.problems_by_entry_point(self._benchmark)
        if number is None or not known:
            return
        self._row_count += 1
        own = self._benchmark.outline[task_id] if task_id else None
        if own and all(contents.plainly_fits(text, own) for text in texts):
            return
        named = [found for text in texts if (found := contents.functions_in(text, self._benchmark))]
        unfit = [found for found in named if not own or own.entry_point not in found]
        prompt = own.prompt if own else ""
        functions = [name for found in unfit for name in found if f" {name}(" not in prompt]
        if other := next((name for name in reversed(functions) if name in known), None):
            meant = min(known[other], key=lambda name: abs(self._numbers[name] - number))
            self._misplaced[number, self._numbers[meant]] += 1
            example = f"{place} is given as {task_id or number}, but has {other}, of {meant}"
            self._example = self._example or example
        elif functions and unfit == named and task_ids.is_number(written):
            has_room = len(self._unknown_functions) < 100
            self._unknown_functions[functions[-1][:40] if has_room else ""] += 1
        elif not named and len(self._bodies) < _MAX_BODIES:
            text = code_text.clipped(texts[-1])
            later = re.findall(r"\d{1,9}", task_ids.around_problem(written))
            words = code_text.words_in(text) & self._owners.keys()
            body = _Body(number, int(later[-1]) if later else None, words)
            if not self._fits(body, number) and code_text.has_code(text):
                self._bodies.append(body)

    def refusal(self) -> str:
        """Return why the ids cannot be believed, or nothing if they can."""
        if cause := self._cause_in_functions():
            return (
                f"{self._misplaced.total():,} of {self._row_count:,} rows answer other problems "
                f"than their ids give: {self._example}. {cause}"
            )
        unknown = self._unknown_functions
        if len(unknown) >= 3 and unknown.total() >= 0.7 * self._row_count:
            return (
                "The ids seem to be another benchmark's: they are bare numbers, and the rows' "
                f"functions ({', '.join(list(unknown)[:3])}) are not {self._benchmark.title}'s. "
                f"{self._advice}"
            )
        if cause := self._cause_in_bodies():
            return f"The answers use the parameters of other problems than their ids give. {cause}"
        return ""

    def note(self) -> str:
        """Return a word on misplaced rows that are too few to doubt the ids."""
        if len(self._misplaced) < 2 or self._misplaced.total() < 0.02 * self._row_count:
            return ""
        count = counted(self._misplaced.total(), "row")
        return f"{count} seem to answer another problem, and are judged as given: {self._example}."

    def _cause_in_functions(self) -> str:
        if not self._misplaced:
            return ""
        share = self._misplaced.total() / self._row_count
        # Functions are counted, not rows, since a helper such as `is_prime` turns up anywhere.
        functions = len({meant for _, meant in self._misplaced})
        offsets = Counter(given - meant for given, meant in self._misplaced)
        [(offset, shifted)] = offsets.most_common(1)
        is_many = share >= _MANY and (shifted >= 4 or functions >= 8)
        if not is_many and not (functions >= 2 and share >= 0.5):
            return ""
        for cause, numbering in self._numberings.items():
            explained = sum(numbering.get(given) == meant for given, meant in self._misplaced)
            if explained >= 0.7 * len(self._misplaced) and share >= 0.5:
                return cause
        return self._by_offset(offset) if shifted >= 0.7 * len(self._misplaced) else _IN_OTHER_ORDER

    def _cause_in_bodies(self) -> str:
        """Return a cause, if another reading of the ids gives most bodies their problems."""
        bodies, row_count = self._bodies, min(self._row_count, _MAX_BODIES)
        are_most_rows = 2 * len(bodies) >= row_count
        readings = {_LAST_NUMBER: [body.last_number for body in bodies]}
        if are_most_rows:
            for cause, numbering in self._numberings.items():
                readings[cause] = [numbering.get(body.number) for body in bodies]
        for offset in (1, -1, 2, -2):  # As after a lost row.
            readings[self._by_offset(offset)] = [body.number - offset for body in bodies]
        for cause, numbers in readings.items():
            fitting = [at for body, at in zip(bodies, numbers, strict=True) if self._fits(body, at)]
            if len(fitting) >= max(_MANY * row_count, 0.8 * len(bodies)) and len(set(fitting)) >= 4:
                return cause
        # Parameters that one problem alone has, such as `paren_string`, in another's first body.
        first_bodies = {body.number: body for body in reversed(bodies)}
        owners = (self._owners[word] for body in first_bodies.values() for word in body.words)
        strayed = {problems[0] for problems in owners if len(problems) == 1}
        is_many = len(strayed) >= max(8, len(first_bodies) / 5)
        return _IN_OTHER_ORDER if is_many and are_most_rows else ""

    def _by_offset(self, offset: int) -> str:
        return (
            f"The ids seem to be {abs(offset)} too {'high' if offset > 0 else 'low'} for those "
            f"rows. Number them as {self._benchmark.title} does."
        )

    def _fits(self, body: _Body, number: int | None) -> bool:
        return any(number in self._owners[word] for word in body.words)

    @cached_property
    def _owners(self) -> Mapping[str, list[int]]:
        """From each parameter's name to the numbers of the problems that have it."""
        owners: dict[str, list[int]] = {}
        for number, problem in enumerate(self._benchmark.outline.values()):
            for name in code_text.parameters_in(problem.prompt, problem.entry_point):
                owners.setdefault(name, []).append(number)
        return owners
