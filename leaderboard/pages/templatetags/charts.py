"""Puts a chart on a page, under the question that it answers."""

from django import template
from django.templatetags.static import static

from leaderboard.pages.shared import plotly_script
from leaderboard.rankings.charts.drawing import Figure

register = template.Library()
# Each chart's question, and how to read it.
_CAPTIONS = {
    "by-problem": (
        "Which problems does it solve?",
        "One bar for each problem. Click one to open it.",
    ),
    "by-step": (
        "How does the score move with training?",
        "The upright lines are 95% intervals. A triangle marks a change that is more than noise.",
    ),
    "cost": (
        "What does a solved problem really cost?",
        "By the tokens that each model spent, reasoning included. Only models whose cost is "
        "known are here. Unless it was generated here, that is what its file states.",
    ),
    "date": ("Do newer models score higher?", "Only models whose release date is known."),
    "findings": ("What does a linter find?", "In the code that the model wrote, passing or not."),
    "heat-map": (
        "Who fails where?",
        "Blue is solved and orange is failed, darker for more failing samples. Click a problem "
        "to open it.",
    ),
    "models-by-problems": (
        "Who fails what?",
        "Models by rank, and problems from easy to hard. Blue is solved and orange is failed. "
        "Click a problem to open it.",
    ),
    "pass-at-k": ("How much do more tries help?", ""),
    "plus": (
        "Which scores hold up under more tests?",
        "The longer a bar, the more of its passes further tests take away.",
    ),
    "price": (
        "Which models give the most for the money?",
        "A hollow point is behind the best by more than noise. The dotted line joins the best "
        "values: no cheaper model scores as high. Only models with a list price are here.",
    ),
    "references": (
        "How often is the answer the published solution?",
        "A sign of memorisation, and not proof.",
    ),
    "scores": ("How sure is each score?", "The line is its 95% interval."),
    "similarity": (
        "Does looking like the solution mean passing?",
        "Passing and failing answers overlap widely, which is why the board runs tests and does "
        "not match text.",
    ),
    "size": ("Do larger models score higher?", "Only models whose size is known."),
    "time": (
        "How fast are the correct answers?",
        "Further left is faster. The line is the 95% interval over the timed problems.",
    ),
}


@register.inclusion_tag("parts/chart.html")
def chart(name: str, figure: Figure | None) -> dict[str, object]:
    """Show a figure under its question, or nothing if there is none."""
    question, how_to_read = _CAPTIONS[name]
    return {"name": name, "figure": figure, "question": question, "help": how_to_read}


@register.simple_tag
def plotly_url() -> str:
    return static(plotly_script.SCRIPT)
