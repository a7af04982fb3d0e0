"""What is unusual about a score. Each is a fact for the reader to weigh, and accuses nobody."""

from dataclasses import dataclass

from leaderboard.rankings.board import Row
from leaderboard.rankings.figures import points
from leaderboard.submissions.models import Origin

# On fewer problems, a perfect score is nothing unusual.
_FEWEST_PROBLEMS = 50
# No model of the catalogue loses as much.
_LARGE_DROP = 0.2


@dataclass(frozen=True)
class Sign:
    label: str
    explanation: str


def signs_of(row: Row) -> list[Sign]:
    result, signs = row.result, []
    is_perfect = result.scores.at(1).value == 1 and len(result.scores.tallies) >= _FEWEST_PROBLEMS
    if is_perfect and result.submission.origin != Origin.GENERATED_HERE:
        explanation = "Every answer passes, and nobody has verified which model wrote the file."
        signs.append(Sign("Perfect, from an unverified file", explanation))
    if row.drop is not None and row.drop >= _LARGE_DROP:
        explanation = f"It loses {points(row.drop)} points when its answers get more tests."
        signs.append(Sign("Falls far under more tests", explanation))
    if (result.measures.get("memorisation") or {}).get("mostly_references"):
        explanation = "Most of its answers are the published solutions, apart from their names."
        signs.append(Sign("Mostly the published solutions", explanation))
    return signs
