"""How large a lead a benchmark can tell from noise."""

import math

from evaluator.text import counted

# The share of problems that only one of two close models solves, where nothing better is known.
_USUAL_DISAGREEMENT = 0.2
# The normal quantiles for p < 0.05, two-sided, and for finding a lead four times in five.
_QUANTILES = 1.96 + 0.84
_USEFUL_LEAD = 0.1


def detectable_lead(problems: int) -> float | None:
    """Return the smallest lead, as a share, that is usually found, or None if there is none."""
    lead = max(_QUANTILES * math.sqrt(_USUAL_DISAGREEMENT / problems), _QUANTILES**2 / problems)
    return lead if lead <= 1 else None


def problems_to_find(lead: float, disagreement: float) -> int:
    """Return how many problems usually show that lead, if the models disagree on that share."""
    return math.ceil(_QUANTILES**2 * max(disagreement, lead) / lead**2)


# About 160.
USEFUL_SIZE = round(problems_to_find(_USEFUL_LEAD, _USUAL_DISAGREEMENT), -1)


def size_in_words(problems: int) -> str:
    if (lead := detectable_lead(problems)) is None:
        size = counted(problems, "problem")
        text = f"With {size}, it is too small to tell any but a huge lead from noise."
    else:
        text = (
            f"With {problems:,} problems, it can usually tell a lead of {100 * lead:.0f} points "
            "from noise."
        )
    if lead is None or lead > _USEFUL_LEAD:
        text += f" A lead of {100 * _USEFUL_LEAD:.0f} points needs about {USEFUL_SIZE:,}."
    return text
