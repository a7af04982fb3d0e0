"""Says what a trial would send to whom, and what that would cost, and asks once."""

import argparse
import math

from evaluator.benchmarks import Problem
from evaluator.cli.terminal import confirmed, say
from evaluator.errors import BadInput
from evaluator.providers.addresses import is_exposed
from evaluator.providers.estimates import USUAL_OUTPUT_TOKENS, likely_usage
from evaluator.providers.wording import cost
from evaluator.text import counted
from evaluator.trials.entries import Entry, Model, by_model

# The usual cap, as a multiple of the estimate, which leaves room for a model that reasons.
_ROOM, _LEAST_ROOM_USD = 5, 0.5


def agree_to_cost(entries: list[Entry], options: argparse.Namespace, spent: float) -> float:
    """Return the cap. Raises BadInput unless the user agrees, or there is nothing to send."""
    lines, estimate = [], 0.0
    for own in by_model(entries).values():
        first = [problem for entry in own for problem in entry.wanted(second_tries=False)]
        second = []
        if options.second_try:  # Any first try that is still to be asked may fail too.
            failed = [problem for entry in own for problem in entry.wanted(second_tries=True)]
            second = first + failed
        if first or second:
            model = own[0].model
            usual = min(USUAL_OUTPUT_TOKENS, model.max_tokens or USUAL_OUTPUT_TOKENS)
            reply_tokens = max(entry.mean_reply_tokens for entry in own) or usual
            line, usd = _line_for(model, first, second, reply_tokens)
            lines.append(line)
            estimate += usd
    usual_cap = math.ceil(spent + max(_LEAST_ROOM_USD, _ROOM * estimate))
    cap: float = usual_cap if options.cap is None else options.cap
    if not lines:
        return cap
    for line in ["", "This will send:", *lines, *_notes(entries, options, spent, estimate, cap)]:
        say(line)
    if not options.yes and not confirmed("Go on?"):
        raise BadInput("Nothing was sent. To agree without being asked, add --yes.")
    return cap


def _line_for(
    model: Model, first: list[Problem], second: list[Problem], reply_tokens: int
) -> tuple[str, float]:
    usage = likely_usage([*first, *second], model.price, reply_tokens)
    what = counted(len(first), "prompt")
    if second:
        what += f" and up to {len(second):,} second {'try' if len(second) == 1 else 'tries'}"
    amount = f"about {cost(usage.cost_usd)}"
    if usage.cost_usd is None:
        amount = f"about {usage.tokens:,} tokens, at a price that is not known"
    line = f"  {what} to {model.label} at {model.server.url.host}, for {amount}"
    if model.server.key and is_exposed(model.server.url):
        line += ". That address is not https, so the key can be read on the way"
    return line, usage.cost_usd or 0


def _notes(
    entries: list[Entry], options: argparse.Namespace, spent: float, estimate: float, cap: float
) -> list[str]:
    notes = []
    if outdated := sum(entry.outdated_count for entry in entries):
        notes.append(
            f"Of those, {outdated:,} were asked before, with another prompt or fewer tokens."
        )
    if any(entry.source.benchmark.is_teams_own for entry in entries):
        notes.append("The prompts hold parts of your code, and some of your tests.")
        if options.second_try:
            notes.append("A second try also holds the test that failed, and its error.")
    if estimate:
        notes.append(
            f"That is about {cost(estimate)}. A model that reasons can take several times that."
        )
    so_far = f", of which {cost(spent)} is spent" if spent else ""
    notes.append(f"The trial stops at its cap of {cost(cap)}{so_far}.")
    if any(entry.model.price is None for entry in entries):
        notes.append("A model with no price counts only if its server states costs. See --price.")
    return notes
