"""The shapes of HumanEval-V's problems: one for each way from a diagram to code."""

from base64 import b64encode
from dataclasses import replace
from functools import partial

from evaluator.benchmarks.problem import Message, Problem, Shape
from evaluator.benchmarks.shapes import IN_ONE_BLOCK, clean_function, fenced
from evaluator.cleanup.official_v import extract
from evaluator.cleanup.parts import Parts

_IMAGE_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}


def image_type(content: bytes) -> str:
    """Return the media type of a PNG or a JPEG, and otherwise nothing."""
    return next((kind for magic, kind in _IMAGE_TYPES.items() if content.startswith(magic)), "")


def _with_diagram(problem: Problem, text: str) -> Message:
    address = f"data:{image_type(problem.diagram)};base64,{b64encode(problem.diagram).decode()}"
    return [
        {"type": "image_url", "image_url": {"url": address}},
        {"type": "text", "text": f"{text}\n\n{fenced(problem)}"},
    ]


def _ask_from_diagram(problem: Problem, advice: str = "") -> Message:
    text = f"The diagram states what this Python function must do. {advice}{IN_ONE_BLOCK}"
    return _with_diagram(problem, text)


def _ask_for_description(problem: Problem) -> Message:
    return _with_diagram(
        problem,
        "The diagram states a programming problem. Describe the problem in words, fully enough "
        "that someone who cannot see it could write this function. Write no code.",
    )


def _ask_from_description(problem: Problem) -> Message:
    if not problem.diagram_description:
        return _ask_from_diagram(problem)
    request = f"Write this Python function. {IN_ONE_BLOCK}"
    return f"{problem.diagram_description}\n\n{request}\n\n{fenced(problem)}"


FROM_DIAGRAM = Shape(
    _ask_from_diagram,
    clean_function,
    lambda problem, text: Parts(problem.prompt, extract(text, problem.prompt)),
)
AFTER_REASONING = replace(
    FROM_DIAGRAM,
    request=partial(_ask_from_diagram, advice="First reason step by step about what it shows. "),
)
FROM_DESCRIPTION = replace(FROM_DIAGRAM, request=_ask_from_description)
FROM_OWN_DESCRIPTION = replace(FROM_DESCRIPTION, description_request=_ask_for_description)
