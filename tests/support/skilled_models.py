"""Mock models of known skill, for a provider to answer with."""

from tests.support.provider import reply

# Of HumanEval's problems, by number, those that each fails at its first try.
FAILS = {
    "gpt-4o": lambda number: number % 10 == 0,
    "gpt-4o-mini": lambda number: number % 10 == 0 or number % 50 == 1,
    "gpt-4.1-nano": lambda number: number % 2 == 0,
}
# At their list prices, for 1,000 tokens in and 100 out.
COSTS = {"gpt-4o": 0.0035, "gpt-4o-mini": 0.00021, "gpt-4.1-nano": 0.00014}
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


def is_second_try(request):
    return "Your first reply was" in request.body["messages"][0]["content"]


def by_skill(request):
    """At a second try, each gets those right whose number is a multiple of four."""
    fails = FAILS[request.body["model"]](request.number)
    if is_second_try(request):
        fails = request.number % 4 != 0
    body = "    return 'wrong'\n" if fails else request.problem.reference
    return reply(f"```python\n{request.problem.prompt}{body}```", usage=USAGE)
