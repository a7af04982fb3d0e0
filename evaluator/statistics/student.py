"""Student's t distribution, for whole degrees of freedom."""

import math
from functools import cache
from typing import Any

SIGNIFICANCE = 0.05


def student_p(t: Any, degrees: int, maths: Any = math) -> Any:
    """Return the two-sided p-value of `t`. For an array of values, give numpy as `maths`."""
    angle = maths.atan(abs(t) / math.sqrt(degrees))
    is_odd, cosine = degrees % 2 == 1, maths.cos(angle)
    term, total, cosine_squared = cosine if is_odd else 1.0, 0.0, cosine**2
    for power in range(degrees % 2, degrees - 1, 2):
        total = total + term
        term = term * cosine_squared * ((power + 1) / (power + 2))
    if is_odd:
        return 1 - 2 / math.pi * (angle + maths.sin(angle) * total)
    return 1 - maths.sin(angle) * total


@cache
def student_critical(degrees: int) -> float:
    """Return the t at which `student_p` is SIGNIFICANCE."""
    low, high = 0.0, 20.0
    for _ in range(50):
        middle = (low + high) / 2
        if student_p(middle, degrees) > SIGNIFICANCE:
            low = middle
        else:
            high = middle
    return high
