"""How a sample becomes the program that runs, one module per language."""

from evaluator.benchmarks import Problem
from evaluator.cleanup import braced
from evaluator.languages import python
from evaluator.languages.cpp import CPP
from evaluator.languages.go import GO
from evaluator.languages.java import JAVA
from evaluator.languages.javascript import JAVASCRIPT
from evaluator.languages.program import Program, joined

TOOLCHAINS = {"cpp": CPP, "go": GO, "java": JAVA, "js": JAVASCRIPT}


def build_program(problem: Problem, text: str, *, cleaned: bool, imports: str = "") -> Program:
    """`imports` go before the prompt, as HumanEvalNext's files ask."""
    if problem.language == "python":
        return python.build_program(problem, text, cleaned=cleaned, imports=imports)
    parts = braced.Parts(problem.prompt, text)
    if cleaned:
        parts = braced.clean(text, problem.prompt, problem.entry_point, problem.language)
    return joined(TOOLCHAINS[problem.language].preface(problem, parts), parts.answer, parts.steps)
