"""A provider on a loopback port, which answers HumanEval and counts as a real one does."""

import json
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from evaluator.benchmarks import HUMANEVAL
from tests.support.http_server import QuietHandler, running

KEY = "sk-mock/0123456789abcdefghij"
MODELS = ["gpt-4o-2024-11-20", "small"]
USAGE = {
    "prompt_tokens": 100,
    "completion_tokens": 50,
    "total_tokens": 150,
    "prompt_tokens_details": {"cached_tokens": 40},
    "completion_tokens_details": {"reasoning_tokens": 20},
}
# At gpt-4o's list prices: 60 tokens at $2.50 a million, 40 at $1.25 and 50 at $10.
COST = 0.0007


def reply(text, finish_reason="stop", usage=USAGE, **message):
    choice = {"message": {"content": text, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": usage}


def error(status, message, **more):
    return status, {"error": {"message": message, **more}}


def usual_reply(request):
    """Right for the even-numbered problems."""
    problem = request.problem
    if problem is None or request.number % 2:
        return reply("```python\npass\n```")
    return reply(f"```python\n{problem.prompt}{problem.reference}```")


def thinker(request):
    """Always right, but on a quarter of the problems only after 5,000 to 15,000 tokens."""
    needed = 5000 + 61 * request.number if request.number % 4 == 0 else 200
    limit = request.body["max_tokens"]
    usage = {"prompt_tokens": 100, "completion_tokens": min(needed, limit)}
    if needed <= limit:
        return reply(
            f"```python\n{request.problem.prompt}{request.problem.reference}```", usage=usage
        )
    ways_to_run_out = [
        reply("", "length", usage),
        reply("<think>First, let me", "length", usage),
        error(400, "Could not finish the message: the output limit was reached."),
    ]
    return ways_to_run_out[request.number // 4 % 3]


class Provider:
    """`behave` gives a request's status and body, or None for the usual reply."""

    def __init__(self):
        self.url, self.requests, self.listings = "", [], []
        self.behave = lambda request: None
        # While this is clear, requests are received and not answered.
        self.answering = threading.Event()
        self.answering.set()

    @property
    def numbers_asked(self):
        return sorted(request.number for request in self.requests)

    def respond(self, body, headers):
        prompt = body["messages"][0]["content"]
        problems = enumerate(HUMANEVAL.problems.values())
        found = (pair for pair in problems if pair[1].prompt.removesuffix("\n") + "\n```" in prompt)
        number, problem = next(found, (-1, None))
        request = SimpleNamespace(body=body, headers=headers, number=number, problem=problem)
        self.requests.append(request)
        answer = self.behave(request) or usual_reply(request)
        self.answering.wait(60)
        return answer


@contextmanager
def mock_provider():
    provider = Provider()

    class Handler(QuietHandler):
        def do_GET(self):
            provider.listings.append(self.headers)
            self._send(200, {"data": [{"id": name} for name in MODELS]})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self._send(*provider.respond(body, self.headers))

        def _send(self, status, document):
            content = json.dumps(document).encode()
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

    with running(Handler) as url:
        provider.url = f"{url}/v1"
        try:
            yield provider
        finally:
            provider.answering.set()


def variables_for(provider):
    """One well-known provider, which has prices, and one with neither prices nor a key."""
    return {
        "LEADERBOARD_PROVIDER_OPENAI_URL": provider.url,
        "LEADERBOARD_PROVIDER_OPENAI_KEY": KEY,
        "LEADERBOARD_PROVIDER_LOCAL_URL": provider.url,
        "OPENAI_API_KEY": "sk-the-operators-own-key",
        "no_proxy": "127.0.0.1",
    }
