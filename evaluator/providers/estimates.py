"""What asking a model is likely to take, before anything is sent."""

from collections.abc import Collection
from dataclasses import replace

from evaluator.benchmarks import Problem
from evaluator.providers.prices import Price
from evaluator.providers.usage import Usage

# What an answer with a little prose takes, from a model that does not reason first.
USUAL_OUTPUT_TOKENS = 400
# For a benchmark whose prompts this host has yet to download.
USUAL_PROMPT_CHARACTERS = 700
_CHARACTERS_IN_A_TOKEN, _USUAL_TOKENS_FOR_AN_IMAGE = 3.3, 1000


def likely_usage(problems: Collection[Problem], price: Price | None, reply_tokens: int) -> Usage:
    """Return the usage of one request for each problem."""
    characters = sum(len(problem.shown) or USUAL_PROMPT_CHARACTERS for problem in problems)
    images = sum(bool(problem.diagram) for problem in problems)
    usage = Usage(
        round(characters / _CHARACTERS_IN_A_TOKEN) + images * _USUAL_TOKENS_FOR_AN_IMAGE,
        len(problems) * reply_tokens,
    )
    return replace(usage, cost_usd=price.cost_of(usage) if price else None)
