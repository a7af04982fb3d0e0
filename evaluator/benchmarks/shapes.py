"""The shapes of problems: a function to complete, one in a project, and a whole program."""

import ast
import re

from evaluator.benchmarks import secrets_in_code
from evaluator.benchmarks.problem import Problem, Shape
from evaluator.benchmarks.pytest_suites import Function
from evaluator.cleanup import clean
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
    return (
        f"{problem.instruction.rstrip()}\n\nWrite a Python program that defines "
        f"`{problem.entry_point}`. Answer with the whole program in one code block."
    )


def _clean_program(problem: Problem, text: str) -> Parts:
    """Clean-up looks for the function after a stub of it, which the answer's own then replaces."""
    stub = _program_that_does_nothing(problem)
    return Parts(stub, *clean(text, stub, problem.entry_point, keeps_definitions=True))


def _program_that_does_nothing(problem: Problem) -> str:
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
# Its `instruction` describes the program, and its `prompt` is blank.
WHOLE_PROGRAM = Shape(_ask_for_program, _clean_program, empty_program=_program_that_does_nothing)
