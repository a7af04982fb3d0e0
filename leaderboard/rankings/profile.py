"""What a model's page says of it: its nearest rivals, and its strong and weak topics."""

from dataclasses import dataclass

from evaluator.statistics.paired import PairedTest
from leaderboard.rankings.board import Board, Row
from leaderboard.rankings.problems import TopicScore

_RIVALS = 4


@dataclass(frozen=True)
class Rival:
    row: Row
    # The rival's score less the model's own.
    test: PairedTest

    @property
    def standing(self) -> str:
        if self.test.is_lower_understated:
            return "No verdict: the lower score is understated"
        if not self.test.significant:
            return "Too close to separate"
        return "Clearly ahead" if self.test.difference.value > 0 else "Clearly behind"


def nearest_rivals(own: Row, board: Board) -> list[Rival]:
    """Return the rows whose scores are nearest to its own, best first."""
    others = (row for row in board.rows if row is not own)
    nearest = sorted(others, key=lambda row: abs(row.score.value - own.score.value))[:_RIVALS]
    nearest.sort(key=lambda row: row.rank)
    return [Rival(row, test) for row in nearest if (test := board.test(row.result, own.result))]


def strongest_and_weakest(topics: list[TopicScore]) -> tuple[TopicScore, TopicScore] | None:
    """Return its best and worst topic, if they differ. In a tie, the harder is the stronger."""
    if len({topic.score for topic in topics}) < 2:
        return None
    in_order = sorted(topics, key=lambda topic: (-topic.score, topic.typical or 0))
    return in_order[0], in_order[-1]
