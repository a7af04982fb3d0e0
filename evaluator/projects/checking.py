"""Chooses a function's tests, and finds out in the sandbox whether they make a fair problem."""

import ast
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

from evaluator.benchmarks.problem_rows import check_rows
from evaluator.benchmarks.pytest_suites import PytestSetup
from evaluator.benchmarks.team_problems import Row
from evaluator.cleanup.parsing import with_empty_body
from evaluator.errors import BadInput
from evaluator.projects.functions import Module, SourceFunction, module_of
from evaluator.projects.mutations import Mutant, Mutator
from evaluator.projects.preparing import Project
from evaluator.projects.prompts import PromptWriter, Unfair
from evaluator.projects.studies import Study
from evaluator.projects.survey import Survey
from evaluator.sandbox.jobs import Job, Limits
from evaluator.sandbox.verdicts import Outcome, Verdict

# So that a sample is judged in a moment: how many tests a problem may have, and their seconds.
# Tests that reach the function only through other code are added within the lower limits.
_OWN_TESTS, _OTHER_TESTS = (100, 1.0), (20, 0.15)
_FEWEST_TESTS, _MOST_FILES, _USUAL_CASES = 4, 6, 25
_TOO_FEW_TESTS = "it has too few tests to show some and catch hard-coding with the rest"
_ROOM_FOR_EXAMPLES, _SIZE_OF_A_CASE = 5000, 150
# How often a function is tried again without the tests that stood in its way.
_MOST_ROUNDS = 3
# The time for all that is tried of one function, as a multiple of a sample's.
_TIME_TO_CHECK = 3
_OPERATIONS = (
    ast.Call,
    ast.BinOp,
    ast.Compare,
    ast.BoolOp,
    ast.IfExp,
    ast.comprehension,
    ast.JoinedStr,
)


@dataclass(frozen=True)
class Fate:
    """A function's problem, or else the reason why it is none."""

    row: Row | None = None
    reason: str = ""
    # What its real body needs to pass its tests.
    cpu_seconds: float = 0
    # By id, why a test that calls it does not judge it.
    tests_left_out: dict[str, str] = field(default_factory=dict)


class _Distance(NamedTuple):
    """How far a test is from being a function's own. The nearest sorts first."""

    # So that the many cases of one test crowd out no other test.
    is_a_late_case: bool
    is_indirect: bool
    has_another_name: bool
    functions_called: int


class Checker:
    """What the checks of one project's functions share."""

    def __init__(
        self,
        project: Project,
        modules: dict[str, Module],
        survey: Survey,
        setup: PytestSetup,
        limits: Limits,
    ) -> None:
        self.project, self.survey, self.setup = project, survey, setup
        self.writer = PromptWriter(project, modules, survey)
        seconds = _TIME_TO_CHECK * limits.cpu_seconds
        self.limits = replace(limits, cpu_seconds=seconds, wall_seconds=3 * seconds)
        self.tests_by_function: dict[str, list[str]] = defaultdict(list)
        for test_id, test in survey.passed.items():
            for function in test["functions"] if test_id.isprintable() else ():
                self.tests_by_function[function].append(test_id)

    def why_unfit(self, function: SourceFunction) -> str:
        """Return why it is not worth a run in the sandbox, or else nothing."""
        if function.place not in self.tests_by_function:
            return "no passing test calls it"
        if function.node.name in ("__init__", "__post_init__"):
            return "the prompts of its class's other methods show its body"
        if not function.body or not function.has_lines_of_its_own or _is_trivial(function):
            return "it is too simple"
        return ""

    def closest_tests(self, function: SourceFunction) -> list[str]:
        """Choose its tests. Those that call it themselves, or are named for it, come first."""
        name, tests = function.node.name.replace("_", "").casefold(), self.survey.passed
        cases: Counter[str] = Counter()
        distances = {}
        for test_id in self.tests_by_function[function.place]:
            test, family = tests[test_id], test_id.partition("[")[0]
            cases[family] += 1
            distances[test_id] = _Distance(
                is_a_late_case=cases[family] > _USUAL_CASES,
                is_indirect=function.place not in test["direct"],
                has_another_name=name not in family.replace("_", "").casefold(),
                functions_called=len(test["functions"]),
            )
        chosen, files, seconds = list[str](), set[str](), 0.0
        for test_id, distance in sorted(distances.items(), key=lambda pair: pair[1]):
            is_anothers = distance.is_indirect and distance.has_another_name
            has_enough = len(chosen) >= _FEWEST_TESTS
            most, allowed = _OTHER_TESTS if is_anothers and has_enough else _OWN_TESTS
            with_its_file = files | {test_id.partition("::")[0]}
            is_quick = seconds + tests[test_id]["seconds"] <= allowed
            if is_quick and len(chosen) < most and len(with_its_file) <= _MOST_FILES:
                chosen.append(test_id)
                files, seconds = with_its_file, seconds + tests[test_id]["seconds"]
        return chosen


def _is_trivial(function: SourceFunction) -> bool:
    """Whether it only hands on or stores a value, or only raises an error."""
    first = function.body[0]
    does_work = any(isinstance(node, _OPERATIONS) for node in ast.walk(first))
    return function.is_one_statement and (isinstance(first, ast.Raise) or not does_work)


class Check:
    """One function's check. Until it has a fate, run `next_job` and `take` the outcome."""

    def __init__(self, checker: Checker, function: SourceFunction, task_id: str) -> None:
        self._checker, self._function, self._task_id = checker, function, task_id
        self._module = module_of(function.module.path, checker.project.stored.import_folders)
        # Its examples are in the function's docstring, which the prompt has anyway.
        self._own_doctest = f"{function.module.path}::{self._module}.{function.qualified_name}"
        self._mutator = Mutator(function, checker.writer.outliner.imported_by(function.module))
        self._mutants = self._mutator.mutants()
        self._tests = checker.closest_tests(function)
        self._left_out: dict[str, str] = {}
        self._rounds = 0
        self.fate: Fate | None = None
        if not self._mutants:
            self.fate = Fate(reason="it is too long to find out all that its tests demand")
        elif not self._tests:
            self.fate = Fate(reason="its tests are too slow")
        elif len(self._tests) == 1 and not function.is_documented:
            self.fate = Fate(reason=_TOO_FEW_TESTS)

    def next_job(self) -> Job:
        function, checker = self._function, self._checker
        study = {
            "kind": "probe",
            "module": self._module,
            "function": self._mutator.code,
            "hard_coded": self._mutator.hard_coded,
            "mutants": list(map(self._order_for, self._mutants)),
            "closest_first": self._tests,
            "always_shown": [self._own_doctest],
            "needs_examples": not function.is_documented,
            "room": _ROOM_FOR_EXAMPLES,
            "pieces": {test: sizes for test in self._tests if (sizes := self._sizes_of(test))},
        }
        start = f"class {function.class_name}:\n" if function.owner else ""
        setup = replace(
            checker.setup,
            entry_point=function.node.name,
            helpers=with_empty_body(start + function.header) or "",
            path=function.module.path,
            class_name=function.class_name,
            selected=tuple(self._in_order()),
            required=tuple(self._in_order()),
            study=study,
        )
        self._study = Study(setup, checker.limits, start + function.header + function.reference)
        return self._study.job

    def _sizes_of(self, test: str) -> dict[str, int]:
        """Return the room that each of its pieces takes, or nothing if it cannot be shown."""
        pieces = self._checker.writer.examples.pieces_of(test)
        sizes = {place: max(len(text), _SIZE_OF_A_CASE) for place, text in pieces.items()}
        return {test: _SIZE_OF_A_CASE} | sizes if sizes else {}

    def _order_for(self, mutant: Mutant) -> dict[str, object]:
        is_documented = self._function.is_documented
        is_unsaid = bool(mutant.demand) and mutant.detail.strip("'") not in self._function.header
        return {
            "code": mutant.code,
            "line": mutant.line,
            "must_be_caught": bool(mutant.slip),
            "is_special_case": mutant.is_special_case,
            "wants_example": is_unsaid or not is_documented,
            "needs_example": not is_documented and not mutant.demand and not mutant.slip,
        }

    def _in_order(self) -> list[str]:
        chosen = set(self._tests)
        in_suite = self._checker.tests_by_function[self._function.place]
        return [test for test in in_suite if test in chosen]

    def take(self, outcome: Outcome) -> None:
        [found] = self._study.reports_of("probed") or [{}]
        if outcome.verdict is Verdict.TIMEOUT:
            self.fate = Fate(reason=f"checking it took over {self._checker.limits.cpu_seconds:g} s")
        elif not found:
            self.fate = Fate(reason="its tests cannot be run with an answer in its place")
        elif "unusable" in found:
            self._try_without(found["unusable"], "its tests fail when run alone")
        elif "unexplained" in found:
            self._try_without(found["unexplained"], "its tests demand more than a prompt can show")
        elif "shown" not in found:
            slip = self._mutants[len(found["caught"]) - 1].slip
            self.fate = Fate(reason=f"its tests still pass when {slip}")
        elif not outcome.passed:
            failed = [test["name"] for test in outcome.tests if test["outcome"] != "passed"]
            self._try_without(failed, "its tests pass only sometimes")
        elif found["can_be_hard_coded"]:
            self.fate = Fate(reason=_TOO_FEW_TESTS)
        elif not found["shown"] and not self._function.is_documented:
            self.fate = Fate(reason="it has no docstring, and no test short enough to show")
        else:
            caught = list(compress(self._mutants, found["caught"]))
            self.fate = self._as_problem(caught, found["shown"])

    def _try_without(self, tests: list[str], reason: str) -> None:
        self._left_out |= dict.fromkeys(tests, reason)
        self._tests = [test for test in self._tests if test not in tests]
        self._rounds += 1
        if not (tests and self._tests) or self._rounds == _MOST_ROUNDS:
            self.fate = Fate(reason=reason)

    def _as_problem(self, caught: list[Mutant], shown: list[str]) -> Fate:
        function = self._function
        examples = [test for test in shown if test != self._own_doctest]
        try:
            row = {
                "task_id": self._task_id,
                "prompt": self._checker.writer.prompt_for(function, caught, examples),
                "entry_point": function.node.name,
                "canonical_solution": function.reference,
                "topic": self._task_id.partition("/")[0],
                "project": self._checker.project.name,
                "path": function.module.path,
                "class_name": function.class_name,
                "tests": self._in_order(),
            }
            [row] = check_rows([(self._task_id, row)])
        except Unfair as unfair:
            return Fate(reason=str(unfair))
        except BadInput:
            return Fate(reason="no prompt could be made for it")
        seconds = max(
            (report["cpu_seconds"] for report in self._study.reports_of("time")), default=0
        )
        return Fate(row, "", seconds, self._left_out)
