"""Figures in the words that both the site and the command line use."""

from evaluator.statistics.paired import PairedTest


def percent(share: float) -> str:
    """Write a share in per cent, with one decimal, or two under 10."""
    value = 100 * share
    return f"{value:.2f}" if abs(round(value, 2)) < 10 else f"{value:.1f}"


def signed_percent(share: float) -> str:
    return _with_sign_of(share, percent(abs(share)))


def signed_points(share: float) -> str:
    """Write a share in points, with its sign and always one decimal, for a table's column."""
    return _with_sign_of(share, f"{100 * abs(share):.1f}")


def _with_sign_of(share: float, size: str) -> str:
    return size if float(size) == 0 else f"{'+' if share > 0 else '−'}{size}"


def p_value(p: float) -> str:
    if p < 0.00001:
        return "p < 0.00001"
    return f"p = {p:.5f}" if p < 0.001 else f"p = {p:.2g}"


def conclusion(test: PairedTest, first: str, second: str) -> str:
    gap = test.difference.value
    if abs(gap) < 1e-12:
        return f"{first} and {second} have the same score."
    leader, other = (first, second) if gap > 0 else (second, first)
    lead = f"{leader} leads {other} by {percent(abs(gap))} points"
    if test.is_lower_understated:
        return f"{lead}, but the lower score is known to be understated."
    if test.significant:
        return f"{lead}, which is more than noise."
    return f"{lead}, but a gap this small could be noise."


def multiple(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 10 else 0}f}×"
