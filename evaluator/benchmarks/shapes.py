"""The shapes of problems: a function to complete, one in a project, and a whole program."""

import ast
import re
from dataclasses import replace

from evaluator.benchmarks import secrets_in_code
from evaluator.benchmarks.problem import Problem, Shape
from evaluator.cleanup import clean
from evaluator.cleanup.parsing import Function
from evaluator.cleanup.parts import Parts
from evaluator.cleanup.team_replies import clean_for_project, clean_for_team
from evaluator.languages.names import LANGUAGES

IN_ONE_BLOCK = "Answer with the whole function in one code block."


def fenced(problem: Problem) -> str:
    """Return what a model is shown of the problem, as a Markdown code block."""
    code = problem.shown.removesuffix("\n")
    return f"```{LANGUAGES[problem.language].fence}\n{code}\n```"


def ask_to_complete(problem: Problem) -> str:
    is_class = re.search(rf"^class {problem.entry_point}\b", problem.shown, re.MULTILINE)
    what = f"{LANGUAGES[problem.language].title} {'class' if is_class else 'function'}"
    return f"Complete this {what}.\n\n{fenced(problem)}"


def clean_function(problem: Problem, text: str) -> Parts:
    return Parts(problem.prompt, *clean(text, problem.prompt, problem.entry_point))


def _clean_for_team(problem: Problem, text: str) -> Parts:
    # Under pytest, the tests may use more of the answer than its entry point does.
    uses_pytest = problem.suite.workspace is not None
    return clean_for_team(text, problem.prompt, problem.entry_point, keeps_definitions=uses_pytest)


def _ask_about_project(problem: Problem) -> str:
    what = f"Complete `{problem.entry_point}`, the last function in this part of a project."
    return f"{what} {IN_ONE_BLOCK}\n\n{fenced(problem)}"


def _own_part_in_project(problem: Problem, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Leave out the function's class and decorators, which a reply may or may not repeat."""
    name, own = problem.entry_point, []
    for statement in statements:
        # Clean-up adds such a line after a class, as in `total = Basket().total`.
        if ast.unparse(statement).startswith(f"{name} = "):
            continue
        members = statement.body if isinstance(statement, ast.ClassDef) else [statement]
        functions = [node for node in members if isinstance(node, Function) and node.name == name]
        if functions:
            functions[-1].decorator_list = []
        own.append(functions[-1] if functions else statement)
    return own


def _ask_for_program(problem: Problem) -> str:
    description = problem.shown.strip().removeprefix('"""').removesuffix('"""').strip()
    return (
        f"{description}\n\nWrite a Python program that defines `{problem.entry_point}`. "
        "Answer with the whole program in one code block."
    )


def _clean_program(problem: Problem, text: str) -> Parts:
    repeated = _repeated_start(problem, text)
    # Clean-up needs a header to look for, which a description in words does not give.
    stub = _program_that_does_nothing(problem)
    answer, steps = clean(text[len(repeated) :], stub, problem.entry_point, keeps_definitions=True)
    return Parts(problem.prompt + repeated, answer, steps)


def _repeated_start(problem: Problem, text: str) -> str:
    """Return what a harness put before the answer: the prompt, or its header with `pass`."""
    if problem.prompt.startswith('"""'):
        copies = re.match(f"(?:{re.escape(problem.prompt)}){{0,9}}", text)
        return copies[0] if copies else ""
    header, empty_body, answer = text.partition("\n    pass\n")
    is_given = len(header) < len(problem.prompt) and all(
        line in problem.prompt for line in header.splitlines()
    )
    defines_it = f"def {problem.entry_point}(" in header and f"def {problem.entry_point}(" in answer
    return header + empty_body if is_given and defines_it else ""


def _program_that_does_nothing(problem: Problem) -> str:
    if f"def {problem.entry_point}(" in problem.prompt:
        return problem.prompt
    return f'def {problem.entry_point}(*arguments, **keywords):\n    """To be written."""\n'


FUNCTION = Shape(ask_to_complete, clean_function)
# Its prompt may end inside a class.
TEAMS_FUNCTION = Shape(ask_to_complete, _clean_for_team)
FUNCTION_IN_PROJECT = Shape(
    _ask_about_project,
    lambda problem, text: clean_for_project(text, problem.prompt, problem.entry_point),
    # `build` hides them too, but a file that 1.1.0 built may still hold some.
    without_secrets=secrets_in_code.without_secrets,
    own_part=_own_part_in_project,
)
# It is described in words. Its `prompt` may give the imports and the header that it starts with.
WHOLE_PROGRAM = Shape(
    _ask_for_program,
    _clean_program,
    empty_program=_program_that_does_nothing,
    stops=("\nassert ", '\n"""', "\nprint(", "\nif __name__"),
)
# The same, but a model is shown that start, with the description as its docstring.
PROGRAM_TO_COMPLETE = replace(WHOLE_PROGRAM, request=ask_to_complete, stops=())
