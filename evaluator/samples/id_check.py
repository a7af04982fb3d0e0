"""Checks a file's ids against what its rows show that they answer."""

import re
from collections import Counter, defaultdict

from evaluator.benchmarks import Benchmark, Problem
from evaluator.cleanup import code_text
from evaluator.samples import contents, task_ids
from evaluator.samples.choosing.evidence import Evidence, evidence_in, problems_by_entry_point
from evaluator.text import counted

# One public file has 14 of its 164 answers in the wrong place, and is still that model's run.
_MANY = 0.1
_FROM_ONE = "The ids seem to be numbered from 1, but {title}'s start at 0. Take 1 from each."
_BY_OFFSET = (
    "The ids seem to be {offset} too {direction} for those rows. Number them as {title} does."
)
_AS_TEXT = (
    "The rows seem to be sorted as text (0, 1, 10, 100), and then numbered in that order. "
    "Sort them by number, or give each its task_id."
)
_LAST_NUMBER = (
    "The problem seems to be the last number of each id. Put it straight after the benchmark's "
    "name, as in HumanEval-7-sample-2."
)
_SLIPS, _MAX_BODIES = (1, -1, 2, -2), 5000
_IN_OTHER_ORDER = "The rows seem to be in another order than their ids. Give each its own task_id."

# The command line adds the flag for it, which would mean nothing on a site.
OTHER_PROBLEMS = "For other problems, choose their benchmark."


class IdCheck:
    """Is shown every row, and then says whether many of them fit other problems than their ids."""

    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark = benchmark
        self._problems = list(benchmark.outline.values())
        self._numbers = {problem.task_id: number for number, problem in enumerate(self._problems)}
        # Other ways in which the rows may have been numbered, each from a given number to the true.
        self._other_numberings = {
            _FROM_ONE: task_ids.if_from_one(len(self._problems)),
            _AS_TEXT: task_ids.if_sorted_as_text(len(self._problems)),
        }
        self._row_count = 0
        # Rows that name another problem's function, by the given number and that problem's.
        self._misplaced: Counter[tuple[int, int]] = Counter()
        self._example = ""
        # Rows with a bare number whose function is no problem's, and the first of those functions.
        self._unknown_count, self._unknown_functions = 0, dict[str, None]()
        # Bodies, and how many use their parameters by the given ids and by each other numbering.
        self._body_count = 0
        self._bodies_fitting: Counter[str] = Counter()
        # Bodies that use none of their own parameters, and those that use a neighbour's instead.
        self._unfit_body_count = 0
        self._slipped_bodies: dict[int, list[int]] = defaultdict(list)
        # The words of each problem's first body, by the given number.
        self._words_of_bodies: dict[int, set[str]] = {}

    def add(self, place: str, written: object, answer: str, statements: list[str]) -> None:
        """`statements` are the row's prompt and its entry point, where it has them."""
        task_id = task_ids.resolve(written, self._benchmark)
        number = self._numbers[task_id] if task_id else task_ids.bare_number(written)
        if number is None or not problems_by_entry_point(self._benchmark):
            return
        self._row_count += 1
        if not self._problems[0].prompt:  # The benchmark's texts were loaded in mid-file.
            self._problems = list(self._benchmark.outline.values())
        own = self._problems[number] if task_id else None
        if own and all(_plainly_fits(text, own) for text in (*statements, answer)):
            return
        found = [evidence_in(text, self._benchmark) for text in (*statements, answer)]
        unfit = [each for each in found if each.functions and not (own and each.fits(own))]
        given = own.prompt if own else ""
        functions = [name for each in unfit for name in each.functions if f" {name}(" not in given]
        known = problems_by_entry_point(self._benchmark)
        if other := next((name for name in reversed(functions) if name in known), None):
            meant = min(
                (self._numbers[each] for each in known[other]), key=lambda at: abs(at - number)
            )
            self._misplaced[number, meant] += 1
            self._example = self._example or (
                f"{place} is given as {task_id or number}, but has {other}, "
                f"of {self._problems[meant].task_id}"
            )
        elif functions and len(unfit) == sum(bool(each.functions) for each in found):
            if task_ids.bare_number(written) is not None:
                self._unknown_count += 1
                if len(self._unknown_functions) < 100:
                    self._unknown_functions[functions[-1]] = None
        elif not any(each.functions for each in found):
            self._add_body(number, found[-1], written)

    def _add_body(self, number: int, body: Evidence, written: object) -> None:
        if self._body_count > _MAX_BODIES or not body.text.strip():
            return
        self._body_count += 1
        words = code_text.words_in(body.text)
        self._words_of_bodies.setdefault(number, words)

        def fits(meant: int) -> bool:
            is_known = 0 <= meant < len(self._problems)
            return is_known and not contents.parameters_of(self._problems[meant]).isdisjoint(words)

        self._bodies_fitting[""] += fits(number)
        for name, numbering in self._other_numberings.items():
            self._bodies_fitting[name] += fits(numbering.get(number, -1))
        if later_numbers := re.findall(r"\d{1,9}", task_ids.around_problem(written)):
            self._bodies_fitting[_LAST_NUMBER] += fits(int(later_numbers[-1]))
        if not fits(number) and code_text.has_code(body.text):
            self._unfit_body_count += 1
            for offset in filter(lambda offset: fits(number - offset), _SLIPS):
                self._slipped_bodies[offset].append(number)

    def refusal(self) -> str:
        """Blank if the ids can be believed."""
        title = self._benchmark.title
        if cause := self._cause_of_misplacement():
            return (
                f"{self._misplaced.total():,} of {self._row_count:,} rows answer other problems "
                f"than their ids give: {self._example}. {cause}"
            )
        if len(self._unknown_functions) >= 3 and self._unknown_count >= 0.7 * self._row_count:
            listed = ", ".join(f"{name:.40}" for name in list(self._unknown_functions)[:3])
            return (
                f"The ids seem to be another benchmark's: they are bare numbers, and the rows' "
                f"functions ({listed}) are not {title}'s. {OTHER_PROBLEMS}"
            )
        if cause := self._cause_in_bodies():
            return (
                "The answers use the parameters of other problems than their ids give. "
                + cause.format(title=title)
            )
        return ""

    def _cause_in_bodies(self) -> str:
        """A body has no function's name, so only its parameters say what it answers."""
        as_given = self._bodies_fitting[""]
        if self._bodies_fitting[_LAST_NUMBER] >= max(2 * as_given, 0.8 * self._body_count, 8):
            return _LAST_NUMBER
        if len(self._words_of_bodies) < 4 or 2 * as_given > self._body_count:
            return self._slip_in_bodies()
        for cause in self._other_numberings:
            fitting = self._bodies_fitting[cause]
            if fitting >= 0.8 * self._body_count and 2 * fitting > self._row_count:
                return cause
        # Parameters that one problem alone has, such as `paren_string`, in another's body.
        parameters = [contents.parameters_of(problem) for problem in self._problems]
        counts = Counter(name for names in parameters for name in names)
        owners = {name: at for at, names in enumerate(parameters) for name in names}
        strayed = {
            owners[word]
            for number, words in self._words_of_bodies.items()
            for word in words
            if counts[word] == 1 and owners[word] != number
        }
        is_many = len(strayed) >= max(8, len(self._words_of_bodies) / 5)
        is_mostly_bodies = 2 * self._body_count > self._row_count
        return self._slip_in_bodies() or (_IN_OTHER_ORDER if is_many and is_mostly_bodies else "")

    def _slip_in_bodies(self) -> str:
        """As after a lost row: from there on, each body answers its neighbour's problem."""
        for offset, numbers in self._slipped_bodies.items():
            is_many = len(numbers) >= _MANY * min(self._row_count, _MAX_BODIES)
            if is_many and len(set(numbers)) >= 4 and len(numbers) >= 0.8 * self._unfit_body_count:
                direction = "high" if offset > 0 else "low"
                return _BY_OFFSET.format(offset=abs(offset), direction=direction, title="{title}")
        return ""

    def note(self) -> str:
        """On rows that are too few to doubt the ids."""
        if len(self._misplaced) < 2 or self._misplaced.total() < 0.02 * self._row_count:
            return ""
        count = counted(self._misplaced.total(), "row")
        return f"{count} seem to answer another problem, and are judged as given: {self._example}."

    def _cause_of_misplacement(self) -> str:
        """Functions are counted, not rows, since a helper such as `is_prime` turns up anywhere."""
        title, share = self._benchmark.title, self._misplaced.total() / max(self._row_count, 1)
        functions = len({meant for _, meant in self._misplaced})
        by_offset: dict[int, list[int]] = defaultdict(list)
        for (given, meant), count in self._misplaced.items():
            by_offset[given - meant].append(count)
        offset = max(by_offset, key=lambda each: len(by_offset[each]), default=0)
        shifted = by_offset[offset]
        is_many = share >= _MANY and (len(shifted) >= 4 or functions >= 8)
        if not is_many and not (functions >= 2 and share >= 0.5):
            return ""
        for cause, numbering in self._other_numberings.items():
            explained = sum(numbering.get(given) == meant for given, meant in self._misplaced)
            if explained >= 0.7 * len(self._misplaced) and share >= 0.5:
                return cause.format(title=title)
        if len(shifted) >= 0.7 * len(self._misplaced):
            direction = "high" if offset > 0 else "low"
            return _BY_OFFSET.format(offset=abs(offset), direction=direction, title=title)
        return _IN_OTHER_ORDER


def _plainly_fits(text: str, problem: Problem) -> bool:
    """A quick yes for the usual row."""
    return text == problem.entry_point or f"def {problem.entry_point}(" in text
