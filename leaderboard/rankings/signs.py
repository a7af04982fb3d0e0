"""What is unusual about a score. Each is a fact for the reader to weigh, and accuses nobody."""

from dataclasses import dataclass
from typing import Any

from evaluator.providers.finish_reasons import FinishReason
from evaluator.providers.prompts import TOKEN_LIMITS
from leaderboard.catalogue.entries import entries
from leaderboard.rankings.figures import points
from leaderboard.rankings.scores import Scores
from leaderboard.submissions.models import Origin, Submission

# On fewer problems, a perfect score is nothing unusual.
_FEWEST_PROBLEMS = 50
# No model of the catalogue loses as much.
_LARGE_DROP = 0.2


@dataclass(frozen=True)
class Sign:
    label: str
    explanation: str


PERFECT = Sign(
    "Perfect, from an unverified file",
    "Every answer passes, and nobody has verified which model wrote the file.",
)


def sign_labels(signs: list[Sign]) -> str:
    return "; ".join(sign.label for sign in signs)


def signs_of(
    submission: Submission, scores: Scores, measures: dict[str, Any], drop: float | None
) -> list[Sign]:
    """Return what is unusual about it. `drop` is what it loses on the further tests, if known."""
    signs = []
    if reason := why_understated(submission):
        signs.append(Sign("Understated", reason))
    is_perfect = scores.at(1).value == 1 and len(scores.tallies) >= _FEWEST_PROBLEMS
    if is_perfect and submission.origin != Origin.GENERATED_HERE:
        signs.append(PERFECT)
    if drop is not None and drop >= _LARGE_DROP:
        explanation = f"It loses {points(drop)} points when its answers get more tests."
        signs.append(Sign("Falls far under more tests", explanation))
    if (measures.get("memorisation") or {}).get("mostly_references"):
        explanation = "Most of its answers are the published solutions, apart from their names."
        signs.append(Sign("Mostly the published solutions", explanation))
    return signs


def why_understated(submission: Submission) -> str:
    """Return why its score is known to be lower than the model deserves, or else nothing.

    What an upload says of itself does not count, since nobody can check it.
    """
    if entry := entries().get(submission.source or ""):
        return entry.understated
    cut_off = submission.endings.get(FinishReason.CUT_OFF, 0)
    if cut_off and submission.asked and not submission.asked["is_token_limit_chosen"]:
        limit = submission.asked["max_tokens"]
        if limit < TOKEN_LIMITS[-1]:
            return f"A default limit of {limit:,} tokens cut off {cut_off:,} of its replies."
    return ""
