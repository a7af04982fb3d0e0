"""What is sent to a model for one problem."""

import re
from dataclasses import dataclass
from typing import Any

from evaluator.benchmarks.problem import Message, Problem

# Raise it with any change to what a model is sent. A site records it with each run.
PROMPT_VERSION = 1
# Unless the user chose a limit, a reply that one of these cuts off is asked for under the next.
TOKEN_LIMITS = (4096, 16_384, 32_768)
# Models whose makers warn that they loop at a temperature of 0, and what they advise.
_ADVISED_TEMPERATURES = {
    r"gemini-[3-9]": 1.0,
    r"qwen-?3(?!.*(?:coder|instruct))|qwq|deepseek-r1": 0.6,
}
# The mode of a chat model that is shown its answer and a test that this failed.
SECOND_TRY = "second try"
_PROMPT_STYLES = {
    "chat": "chat, zero-shot",
    "completion": "completion",
    SECOND_TRY: "chat, second try",
}
Body = dict[str, Any]
# OpenAI takes four at most. Clean-up removes whatever else a base model runs on with.
_STOPS = {
    "python": ["\nclass ", "\ndef ", "\nif ", "\nprint("],
    "cpp": ["\nint main"],
    "go": ["\nfunc main", "\nfunc Test"],
    "java": ["\npublic class", "\nclass Main"],
    "js": ["\nconsole.log", "\n/*"],
}


@dataclass(frozen=True)
class Settings:
    """Every row of the file records these, and a resumed run must have the same."""

    model: str
    benchmark: str
    mode: str
    temperature: float | None
    top_p: float | None
    max_tokens: int
    extra: dict[str, Any]
    # The model that writes the code from a description, in HumanEval-V's V2T2C-4o.
    coder_model: str | None = None

    @property
    def prompt_style(self) -> str:
        return _PROMPT_STYLES[self.mode]

    def body(self, message: Message, stop: list[str]) -> Body:
        """Return a request's body. It never has `n`, which Anthropic and Ollama do not take."""
        body: Body = {"messages": [{"role": "user", "content": message}]}
        if self.mode == "completion":
            body = {"prompt": message, "stop": stop}
        body |= {"model": self.model, "max_tokens": self.max_tokens}
        body |= {"temperature": self.temperature, "top_p": self.top_p} | self.extra
        return {name: value for name, value in body.items() if value is not None}


def usual_temperature(model: str, samples_per_problem: int) -> float:
    lowest = 0.0 if samples_per_problem == 1 else 0.8
    for names, advised in _ADVISED_TEMPERATURES.items():
        if re.search(names, model, re.IGNORECASE):
            return max(lowest, advised)
    return lowest


def stops(problem: Problem) -> list[str]:
    return list(problem.shape.stops) or _STOPS[problem.language]


def request(problem: Problem, mode: str) -> Message:
    """Return what a model is sent. In completion mode it only continues the problem's text."""
    return problem.shown if mode == "completion" else problem.shape.request(problem)
