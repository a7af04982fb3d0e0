"""What each column of text holds, judged over the surveyed rows."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from evaluator.benchmarks import Benchmark, Problem
from evaluator.cleanup import code_text
from evaluator.files import names
from evaluator.samples import contents
from evaluator.samples.columns import Cells, Column

_NEARLY_ALL = 0.9
_NUMBER = re.compile(r"\W{0,3}\d[\d\W]*(?:e[+-]?\d+|m?s)?|true|false|nan|n/a", re.IGNORECASE)
# With fewer problems, a line that all their rows share may be chance.
_ENOUGH_FOR_BOILERPLATE, _ENOUGH_FOR_REFERENCES = 5, 10


@dataclass
class Profile:
    column: Column
    is_message: bool = False
    # Every problem's, without white space. Empty where they are hidden.
    references: frozenset[str] = frozenset()
    # By the row's number, where the column is not blank.
    texts: dict[int, list[str]] = field(default_factory=dict)
    problems: dict[int, Problem | None] = field(default_factory=dict)

    @property
    def rank(self) -> int:
        """By name, from `names.RAW_REPLY` to `names.NO_HINT`."""
        if self.is_named_as_other:
            return names.NO_HINT
        return names.RAW_REPLY if self.is_message else names.answer_rank(self.column[-1])

    @property
    def is_named_as_other(self) -> bool:
        return names.is_not_answer(self.column[-1])

    @property
    def holds_numbers(self) -> bool:
        """As a table's count of tokens does, which is text in a CSV file."""
        return _nearly_all([bool(_NUMBER.fullmatch(texts[0])) for texts in self.texts.values()])

    @cached_property
    def own_parts(self) -> dict[int, str]:
        """Without the prompt, or the instructions and examples that every row repeats."""
        by_problem = {
            problem.task_id: contents.lines_of(self.texts[number][0])
            for number, problem in self.problems.items()
            if problem
        }
        counts = Counter(line for lines in by_problem.values() for line in lines)
        often = max(_ENOUGH_FOR_BOILERPLATE, _NEARLY_ALL * len(by_problem))
        boilerplate = {line for line, count in counts.items() if count >= often}

        def own_part(text: str, problem: Problem | None) -> str:
            # A poor model may give every function the same body.
            is_answer = problem and contents.rewrites_function(text, problem)
            return contents.own_part(text, problem, () if is_answer else boilerplate)

        return {
            number: "\n".join(own_part(text, self.problems[number]) for text in texts)
            for number, texts in self.texts.items()
        }

    @cached_property
    def rows_with_code(self) -> int:
        return sum(map(code_text.has_code, self.own_parts.values()))

    @cached_property
    def markup_share(self) -> float:
        return sum(map(contents.has_markup, self.own_parts.values())) / max(len(self.texts), 1)

    @cached_property
    def holds(self) -> str:
        """What it holds in place of answers: "tests", "reference solutions", "prompts" or none."""
        pairs = [(texts[0], self.problems[number]) for number, texts in self.texts.items()]
        known = [(text, problem) for text, problem in pairs if problem]
        if _nearly_all([contents.is_tests(*pair) for pair in pairs]):
            return "tests"
        is_many = len({problem.task_id for _, problem in known}) >= _ENOUGH_FOR_REFERENCES
        if self.references and _nearly_all(
            [
                contents.is_reference(text, problem, with_any_header=is_many)
                # With wrong ids, it is another problem's.
                or contents.without_spaces(text) in self.references
                for text, problem in known
            ]
        ):
            return "reference solutions"
        has_little_code = self.rows_with_code <= (1 - _NEARLY_ALL) * len(pairs)
        if has_little_code and _nearly_all([contents.holds_prompt(*pair) for pair in known]):
            return "prompts"
        return ""

    def contains(self, other: "Profile") -> bool:
        """Whether the other's code is this one's again, as a harness's extract of a reply is."""
        found = []
        for number in self.texts.keys() & other.texts.keys():
            lines = other.own_parts[number].split("\n")
            code = "\n".join(line for line in lines if not line.startswith(("import ", "from ")))
            theirs = contents.word_pairs(code)
            ours = contents.word_pairs("\n".join(self.texts[number]))
            if problem := self.problems[number]:
                ours |= contents.word_pairs(problem.prompt)
            found.append(len(theirs & ours) >= 0.9 * len(theirs))
        return sum(found) >= 0.95 * len(found)

    def equals(self, other: "Profile") -> bool:
        shared = self.texts.keys() & other.texts.keys()
        return all(self.texts[number] == other.texts[number] for number in shared)


def _nearly_all(found: list[bool]) -> bool:
    return bool(found) and sum(found) >= _NEARLY_ALL * len(found)


@lru_cache(maxsize=16)
def _references_of(benchmark: Benchmark, _is_loaded: bool) -> frozenset[str]:
    if benchmark.hides_tests:  # Likeness to a hidden reference would leak it.
        return frozenset()
    return frozenset(
        contents.without_spaces(text)
        for problem in benchmark.outline.values()
        if problem.reference
        for text in (problem.reference, problem.prompt + problem.reference)
    )


def profiles_of(rows: list[tuple[Cells, Problem | None]], benchmark: Benchmark) -> list[Profile]:
    found: dict[Column, Profile] = {}
    references = _references_of(benchmark, benchmark.is_loaded)
    for number, (cells, problem) in enumerate(rows):
        for column, texts in cells.texts.items():
            profile = found.setdefault(column, Profile(column, references=references))
            profile.is_message |= column in cells.messages
            if any(map(str.strip, texts)):
                profile.texts[number], profile.problems[number] = texts, problem
    return list(found.values())
