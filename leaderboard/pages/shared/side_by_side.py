"""Several models' answers to one problem, and how a passing one differs from a failing one."""

import difflib
from dataclasses import dataclass

from django.http import HttpRequest

from evaluator.statistics.pass_at_k import Tally
from leaderboard.catalogue.failures import failure_of
from leaderboard.catalogue.licensing import may_show_code
from leaderboard.pages.shared.links import answers_link
from leaderboard.rankings.answers import Answer, find_answer
from leaderboard.rankings.comparison import Comparison, Contender

# Comparing takes time by the square of the length.
_MOST_LINES = 300
_LINE_KINDS = {"+": "added", "-": "removed", "@": "gap"}


@dataclass(frozen=True)
class ShownAnswer:
    contender: Contender
    tally: Tally
    # None for a score from the snapshot, which has only the failing call.
    answer: Answer | None
    failure: object
    shows_code: bool
    url: str

    @property
    def code(self) -> str:
        program = self.answer.verdict.program if self.answer and self.shows_code else None
        return program.answer if program else ""

    @property
    def passed(self) -> bool:
        return self.answer is not None and self.answer.verdict.kind == "passed"


@dataclass(frozen=True)
class Difference:
    failing: Contender
    passing: Contender
    # Each line's kind ("added", "removed", "gap" or blank) and its text.
    lines: list[tuple[str, str]]


def answers_to(request: HttpRequest, compared: Comparison, task_id: str) -> list[ShownAnswer]:
    """Return an answer of each. Where some never solve it, the others are shown solving it."""
    separates = not all(task_id in contender.solved for contender in compared.contenders)
    return [
        _shown(request, contender, task_id, compared.k, prefers_a_pass=separates)
        for contender in compared.contenders
    ]


def _shown(
    request: HttpRequest, contender: Contender, task_id: str, k: int, *, prefers_a_pass: bool
) -> ShownAnswer:
    evaluation, tally = contender.result.evaluation, contender.scores.tallies[task_id]
    answer = find_answer(evaluation, task_id, verdict_kind="passed" if prefers_a_pass else "")
    from_snapshot = None if task_id in contender.solved else failure_of(evaluation, task_id)
    url = answers_link(evaluation, k)(task_id)
    if answer:
        url += f"{'&' if '?' in url else '?'}sample={answer.number}"
    return ShownAnswer(
        contender,
        tally,
        answer,
        answer.verdict.detail if answer else from_snapshot,
        may_show_code(contender.result.submission, request.user),
        url,
    )


def difference_among(shown: list[ShownAnswer]) -> Difference | None:
    """Return the change from the first failing answer to the first passing one, if it has code."""
    readable = [answer for answer in shown if answer.code and answer.code.count("\n") < _MOST_LINES]
    failing = next((answer for answer in readable if not answer.passed), None)
    passing = next((answer for answer in readable if answer.passed), None)
    if not (failing and passing):
        return None
    before, after = (answer.code.strip("\n").splitlines() for answer in (failing, passing))
    changes = list(difflib.unified_diff(before, after, lineterm=""))[3:]  # Without its heading.
    lines = [
        (_LINE_KINDS.get(line[0], ""), "⋯" if line[0] == "@" else line[:500]) for line in changes
    ]
    return Difference(failing.contender, passing.contender, lines) if lines else None
