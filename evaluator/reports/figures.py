"""A comparison as an SVG figure. Plotly would need a browser to write one."""

import textwrap
from html import escape

from evaluator.statistics.comparison import Comparison
from evaluator.text import printable

_ROW_HEIGHT, _PLOT_WIDTH, _CURVE_HEIGHT = 26, 420, 240
_CHARACTER_WIDTH, _CAPTION_CHARACTERS = 7.2, 105
_LINE, _GRID = 'stroke="#2457d6" stroke-width="2" fill="none"', 'stroke="#ddd"'
_CENTRED, _ALIGNED_RIGHT = 'text-anchor="middle"', 'text-anchor="end"'


def as_svg(comparison: Comparison, method: str) -> str:
    if comparison.steps:
        return _curve(comparison, comparison.steps, method)
    return _rows(comparison, method)


def _rows(comparison: Comparison, method: str) -> str:
    """Draw a dot and a line for each contender."""
    standings, ticks = comparison.standings, _ticks(comparison)
    names = [printable(standing.contender.name_with_signs) for standing in standings]
    left, bottom = 20 + _CHARACTER_WIDTH * max(map(len, names)), _ROW_HEIGHT * len(standings) + 10

    def x(share: float) -> float:
        return round(left + _PLOT_WIDTH * (100 * share - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    parts = []
    for points in ticks:
        parts.append(f'<path d="M{x(points / 100)} 5V{bottom}" {_GRID}/>')
        parts.append(_text(x(points / 100), bottom + 16, str(points)))
    for at, (name, standing) in enumerate(zip(names, standings, strict=True)):
        y, score = 20 + _ROW_HEIGHT * at, standing.score
        parts += [
            _text(left - 10, y + 4, name, _ALIGNED_RIGHT),
            f'<path d="M{x(score.low)} {y}H{x(score.high)}" {_LINE}/>',
            _dot(x(score.value), y),
            _text(left + _PLOT_WIDTH + 45, y + 4, f"{100 * score.value:.1f}", _ALIGNED_RIGHT),
        ]
    parts.append(_text(left + _PLOT_WIDTH / 2, bottom + 36, _score_title(comparison)))
    return _document(parts, max(left + _PLOT_WIDTH + 55, 600), bottom + 60, method)


def _curve(comparison: Comparison, steps: list[int], method: str) -> str:
    """Draw the score against the step."""
    ticks, left, right, bottom = _ticks(comparison), 60, 550, 30 + _CURVE_HEIGHT

    def x(step: int) -> float:
        return round(left + (right - left) * (step - steps[0]) / (steps[-1] - steps[0] or 1), 1)

    def y(share: float) -> float:
        return round(bottom - _CURVE_HEIGHT * (100 * share - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    parts = [_text(8, 16, _score_title(comparison), "")]
    for points in ticks:
        parts.append(f'<path d="M{left - 20} {y(points / 100)}H{right + 20}" {_GRID}/>')
        parts.append(_text(left - 26, y(points / 100) + 4, str(points), _ALIGNED_RIGHT))
    corners, labelled_to = [], 0.0
    for step, standing in zip(steps, comparison.standings, strict=True):
        score, label = standing.score, f"{step:,}"
        corners.append(f"{x(step)},{y(score.value)}")
        parts.append(f'<path d="M{x(step)} {y(score.low)}V{y(score.high)}" {_LINE} opacity=".5"/>')
        parts.append(_dot(x(step), y(score.value)))
        half_width = _CHARACTER_WIDTH * (len(label) + 1) / 2
        if x(step) - half_width > labelled_to:
            parts.append(_text(x(step), bottom + 18, label))
            labelled_to = x(step) + half_width
    parts.append(f'<polyline points="{" ".join(corners)}" {_LINE}/>')
    parts.append(_text((left + right) / 2, bottom + 36, "Step"))
    return _document(parts, 600, bottom + 60, method)


def _ticks(comparison: Comparison) -> range:
    """Return the axis's ticks in points, fitted to the intervals."""
    scores = [standing.score for standing in comparison.standings]
    low = 10 * int(10 * min(score.low for score in scores))
    high = min(100, 10 * int(10 * max(score.high for score in scores)) + 10)
    return range(low, high + 1, 10 if high - low > 20 else 5)


def _score_title(comparison: Comparison) -> str:
    return f"pass@{comparison.k} in %, with its 95% interval"


def _text(x: float, y: float, words: str, style: str = _CENTRED) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def _dot(x: float, y: float) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4.5" fill="#2457d6"/>'


def _document(parts: list[str], width: float, caption_top: int, method: str) -> str:
    caption = [
        _text(8, caption_top + 13 * at, line, 'font-size="10" fill="#555"')
        for at, line in enumerate(textwrap.wrap(printable(method), _CAPTION_CHARACTERS))
    ]
    height = caption_top + 13 * len(caption)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" '
        f'width="{width:.0f}" font-family="sans-serif" font-size="12">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts + caption)}</svg>\n'
    )
