"""Writes a function's prompt: its surroundings, callers, examples and demands, and its header."""

import ast
import re
import textwrap
from collections import defaultdict
from functools import cache

from evaluator.benchmarks.pytest_suites import PROJECT_PROMPT_START
from evaluator.benchmarks.secrets_in_code import HIDDEN, secrets_of_project, without_secrets
from evaluator.projects.examples import Examples
from evaluator.projects.functions import Module, SourceFunction, functions_in, names_in
from evaluator.projects.mutations import EXACT_TEXT, Mutant
from evaluator.projects.outlines import Outliner
from evaluator.projects.preparing import Project
from evaluator.projects.survey import Survey

_MOST_CALLERS, _LONGEST_CALLER, _MOST_CALLING_LINES = 2, 1500, 4
# Of the body's characters. A prompt that states more of it has as good as shown it.
_MOST_STATED = 0.7
_CHECKS_HIDDEN_VALUE = re.compile(rf"(?m)^# +(?:assert|self\.assert|# With).*{HIDDEN}")


class Unfair(Exception):
    """No prompt can state what the tests demand. Its message says why."""


class PromptWriter:
    def __init__(self, project: Project, modules: dict[str, Module], survey: Survey) -> None:
        self.outliner = Outliner(modules, project.stored.import_folders)
        self.examples = Examples(project.folder.files, modules, survey)
        self._callers = survey.callers
        own = (module for module in modules.values() if not module.is_for_tests)
        self._functions = {found.place: found for module in own for found in functions_in(module)}
        self._called_by: dict[str, list[SourceFunction]] = defaultdict(list)
        for place in sorted(self._functions.keys() & survey.callers.keys()):
            for caller in survey.callers[place]:
                self._called_by[caller].append(self._functions[place])
        secrets = secrets_of_project(project.folder.files, project.stored.environment)
        self._safe = cache(lambda code: without_secrets(code, secrets))

    def prompt_for(self, function: SourceFunction, caught: list[Mutant], shown: list[str]) -> str:
        """Write it. `caught` has the mutants that its tests fail, and `shown` the tests to show."""
        outline = self.outliner.outline_for(function, self._called_by[function.place])
        parts = [
            self._as_comment(f"It can use these, from {path}:", outlines)
            for path, outlines in outline.elsewhere.items()
        ]
        parts += map(self._safe, outline.own_file)
        name, notes = function.node.name, []
        if not function.is_documented and (callers := self._callers_of(function)):
            notes.append(self._as_comment(f"The project calls {name} like this:", callers))
        if shown:
            heading = f"These are some of the tests of {name}. It must pass others too."
            notes.append(self._as_comment(heading, self.examples.shown(shown)))
            if not function.is_documented and _CHECKS_HIDDEN_VALUE.search(notes[-1]):
                raise Unfair("its tests check what looks like a secret, which no prompt may hold")
        header = self._safe(f"class _:\n{function.header}" if function.owner else function.header)
        header = header.removeprefix("class _:\n")
        if demands := self._demands(function, caught, "\n".join([*parts, *notes, header])):
            heading = f"To pass its tests, {name} must, where that fits the case:"
            notes.append("\n".join([f"# {heading}", *(f"# - {demand}" for demand in demands)]))
        above = textwrap.indent("\n#\n".join(notes), function.indentation)
        code = "\n\n".join([*parts, f"{above}\n{header}" if above else header])
        if _holds_body(code, function):
            raise Unfair("its prompt would show its body, of which the project has a copy")
        return f"{PROJECT_PROMPT_START}{function.module.path}\n{code}"

    def _as_comment(self, heading: str, pieces: list[str]) -> str:
        lines = [line for piece in pieces for line in self._safe(piece).splitlines() if line]
        return "\n".join([f"# {heading}", *(f"#   {line}" for line in lines)])

    def _callers_of(self, function: SourceFunction) -> list[str]:
        name = function.node.name
        seen = filter(None, map(self._functions.get, self._callers.get(function.place, ())))
        callers = [caller for caller in seen if name in names_in(caller.node)]
        texts = (
            _as_caller(caller, name)
            for caller in callers
            if not caller.node.name.startswith("test")
        )
        return sorted(texts, key=len)[:_MOST_CALLERS]

    def _demands(self, function: SourceFunction, caught: list[Mutant], shown: str) -> list[str]:
        """Return what the tests demand, beyond what its signature and docstring say."""
        body = function.unparsed_body
        stated = {
            mutant.demand: mutant.detail
            for mutant in caught
            if mutant.demand
            and not re.search(rf"(?<!\w){re.escape(mutant.detail)}(?!\w)", function.header)
        }
        safe_body = self._safe("def _():\n" + textwrap.indent(body, " "))
        if any(detail in body and detail not in safe_body for detail in stated.values()):
            raise Unfair("its tests demand what looks like a secret, which no prompt may hold")
        texts = {detail for demand, detail in stated.items() if demand.startswith(EXACT_TEXT)}
        if sum(map(len, texts)) > _MOST_STATED * len(body):
            raise Unfair("to state what its tests demand would be to give its body")
        words = set(re.findall(r"\w+", " ".join([shown, *stated])))
        known = {*words, *dir(dict), *dir(list), *dir(str)}
        unseen = filter(self.outliner.is_projects_attribute, function.attributes_used - known)
        return _in_few_lines([*stated, *(f"use the attribute {name}" for name in unseen)])


def _in_few_lines(demands: list[str]) -> list[str]:
    """Sort them, since the order of the source would outline the body, and join the texts."""
    texts = sorted(
        demand.removeprefix(EXACT_TEXT) for demand in demands if demand.startswith(EXACT_TEXT)
    )
    said = {demand.removeprefix("call ") for demand in demands if demand.startswith("call ")}
    repeats = {f"apply {name}, or the like" for name in said}
    others = sorted(
        demand for demand in demands if not demand.startswith(EXACT_TEXT) and demand not in repeats
    )
    return others + ([EXACT_TEXT + ", ".join(texts)] if texts else [])


def _as_caller(caller: SourceFunction, name: str) -> str:
    """Return the caller, or if that is long, only its lines that name the function."""
    header = ast.unparse(caller.node).partition("def ")[2].partition("\n")[0]
    lines = caller.unparsed_body.splitlines()
    if sum(map(len, lines)) > _LONGEST_CALLER:
        calling = [line.strip() for line in lines if re.search(rf"\b{name}\b", line)]
        statements = (f"{line} ..." if line.endswith(":") else line for line in calling)
        lines = ["...", *list(statements)[:_MOST_CALLING_LINES], "..."]
    return "\n    ".join([f"def {header}", *lines])


def _holds_body(prompt: str, function: SourceFunction) -> bool:
    def bare_lines(text: str) -> str:
        lines = (line.lstrip("# ").strip() for line in text.splitlines() if line.strip())
        return "\n".join(["", *lines, ""])

    return bare_lines(function.unparsed_body) in bare_lines(prompt)
