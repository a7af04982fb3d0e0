"""What is sent to a model for one problem."""

import re
from base64 import b64encode
from dataclasses import dataclass
from typing import Any

from evaluator.benchmarks import Benchmark, Problem, humaneval_v
from evaluator.benchmarks.pytest_suites import PROJECT_PROMPT_START

# Raise it with any change to what a model is sent. A site records it with each run.
PROMPT_VERSION = 1
# Unless the user chose a limit, a reply that one of these cuts off is asked for under the next.
TOKEN_LIMITS = (4096, 16_384, 32_768)
# Models whose makers warn that they loop at a temperature of 0, and what they advise.
_ADVISED_TEMPERATURES = {
    r"gemini-[3-9]": 1.0,
    r"qwen-?3(?!.*(?:coder|instruct))|qwq|deepseek-r1": 0.6,
}
Body = dict[str, Any]
Message = str | list[dict[str, Any]]
_FENCES = {"js": "javascript"}
# OpenAI takes four at most. Clean-up removes whatever else a base model runs on with.
_STOPS = {
    "python": ["\nclass ", "\ndef ", "\nif ", "\nprint("],
    "cpp": ["\nint main"],
    "go": ["\nfunc main", "\nfunc Test"],
    "java": ["\npublic class", "\nclass Main"],
    "js": ["\nconsole.log", "\n/*"],
}
_ONE_BLOCK = "Answer with the whole function in one code block."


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
        return "completion" if self.mode == "completion" else "chat, zero-shot"

    def body(self, message: Message, stop: list[str]) -> Body:
        """Never with `n`, which Anthropic and Ollama do not take."""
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
    return _STOPS[problem.language]


def describes_first(benchmark: Benchmark) -> bool:
    return benchmark.family == humaneval_v.FAMILY and benchmark.track.startswith("V2T2C")


def needs_description(benchmark: Benchmark) -> bool:
    """Whether a model writes the code from a diagram's description, and not from the diagram."""
    return benchmark.family == humaneval_v.FAMILY and "T2C" in benchmark.track


def description_request(problem: Problem) -> Message:
    text = (
        "The diagram states a programming problem. Describe the problem in words, fully enough "
        "that someone who cannot see it could write this function. Write no code."
    )
    return _with_diagram(problem, f"{text}\n\n{_fenced(problem)}")


def request(benchmark: Benchmark, problem: Problem, mode: str, description: str = "") -> Message:
    shown, title = problem.instruction or problem.prompt, benchmark.language_title
    if mode == "completion":
        return shown
    if benchmark.translates_from:
        return f"Finish this translation into {title}. {_ONE_BLOCK}\n\n{shown}"
    if shown.startswith(PROJECT_PROMPT_START):
        what = f"Complete `{problem.entry_point}`, the last function in this part of a project."
        return f"{what} {_ONE_BLOCK}\n\n{_fenced(problem)}"
    if re.search(rf"^class {problem.entry_point}\b", shown, re.MULTILINE):
        return f"Complete this {title} class.\n\n{_fenced(problem)}"
    if benchmark.family != humaneval_v.FAMILY:
        return f"Complete this {title} function.\n\n{_fenced(problem)}"
    if description := description or problem.diagram_description * (benchmark.track == "GT-T2C"):
        return f"{description}\n\nWrite this Python function. {_ONE_BLOCK}\n\n{_fenced(problem)}"
    first = "First reason step by step about what it shows. " * (benchmark.track == "V2C-CoT")
    text = f"The diagram states what this Python function must do. {first}{_ONE_BLOCK}"
    return _with_diagram(problem, f"{text}\n\n{_fenced(problem)}")


def _fenced(problem: Problem) -> str:
    code = (problem.instruction or problem.prompt).removesuffix("\n")
    return f"```{_FENCES.get(problem.language, problem.language)}\n{code}\n```"


def _with_diagram(problem: Problem, text: str) -> Message:
    kind, content = humaneval_v.image_type(problem.diagram), b64encode(problem.diagram).decode()
    image = {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{content}"}}
    return [image, {"type": "text", "text": text}]
