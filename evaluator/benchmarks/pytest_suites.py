"""A team's problem as the full sandbox runs it: with pytest, alone or in a project."""

import ast
import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from evaluator.cleanup.parsing import Function
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.jobs import Suite, tests_for_pytest

# By this, a file of prompts alone shows that they are parts of a project.
PROJECT_PROMPT_START = "# From the file "
# Such tests reach into the answer's process, and so mean something else when isolated.
_REACHES_IN = re.compile(r"monkeypatch|mock|patch|capsys|capfd|caplog|warns|recwarn|environ|chdir")
# Such tests take their own module to be the answer's.
_USES_OWN_GLOBALS = re.compile(r"\b__name__\b(?<!\.__name__)(?! *==)|\bglobals\(|(?m:^\s*global )")


@dataclass(frozen=True, eq=False)
class PytestSetup:
    workspace: Workspace
    entry_point: str
    # The tests, and the prompt with an empty body. In a project, the tests are among its files.
    script: str = ""
    helpers: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)
    # In a project: the function's file and class, and which tests to run, by pytest's ids.
    path: str = ""
    class_name: str = ""
    selected: tuple[str, ...] = ()
    import_folders: tuple[str, ...] = (".",)
    options: tuple[str, ...] = ()
    # The tests that the reference passes. None until it has been run.
    required: tuple[str, ...] | None = None
    # Whether an answer must also pass in another cell than its tests.
    is_isolated: bool = False
    # Whether the tests stand in the answer's own module, and not in one that imports its names.
    in_one_module: bool = False
    stops_early: bool = False
    # What `build` wants to find out. Its "kind" is one of the sandbox's STUDIES, or "setup script".
    study: Mapping[str, Any] | None = None

    @property
    def could_be_isolated(self) -> bool:
        is_class = re.search(rf"^class {self.entry_point}\b", self.helpers, re.MULTILINE)
        return not (self.path or is_class or _REACHES_IN.search(self.script))

    def suite(self, keep: Callable[[bytes], object] = lambda _: None) -> Suite:
        facts = repr((vars(self) | {"workspace": self.workspace.key}).values())
        key = hashlib.sha256(facts.encode()).hexdigest()
        return Suite(f"pytest {key}", self._define, keep, workspace=self.workspace)

    def _define(self) -> dict[str, Any]:
        place = {"path": self.path, "class_name": self.class_name, "prompt": self.helpers}
        return tests_for_pytest(
            self.entry_point,
            self.script,
            helpers=self.helpers,
            files=dict(self.files),
            place=place if self.path else None,
            selected=list(self.selected),
            import_folders=list(self.import_folders),
            required=list(self.required) if self.required else None,
            is_isolated=self.is_isolated,
            in_one_module=self.in_one_module or bool(_USES_OWN_GLOBALS.search(self.script)),
            stops_early=self.stops_early,
            options=list(self.options),
            study=self.study,
        )


@lru_cache(maxsize=16)
def _parsed(source: bytes) -> ast.Module:
    return ast.parse(source)


def has_function(source: bytes, class_name: str, name: str) -> bool:
    """Whether the source defines it. Raises SyntaxError or ValueError if it is not Python."""
    members = _parsed(source).body
    if class_name:
        classes = [node for node in members if isinstance(node, ast.ClassDef)]
        members = [member for node in classes if node.name == class_name for member in node.body]
    return any(isinstance(member, Function) and member.name == name for member in members)


def has_pytest_tests(tests: ast.Module) -> bool:
    """Whether it has tests for pytest. One that the script's `check` calls is only a helper."""
    called = {node.id for node in ast.walk(tests) if isinstance(node, ast.Name)}
    has_check = defines_check(tests)
    return any(
        _is_test(node) and not (has_check and getattr(node, "name", "") in called)
        for node in tests.body
    )


def _is_test(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ClassDef):
        return any(map(_is_test, statement.body))
    return isinstance(statement, Function) and statement.name.startswith("test")


def defines_check(tests: ast.Module) -> bool:
    return any(getattr(node, "name", None) == "check" for node in tests.body)


def script_for_pytest(source: str, tests: ast.Module, entry_point: str) -> str:
    """Return the script with a test that calls `check`, unless its other tests do."""
    is_called = any(getattr(node, "id", "") == "check" for node in ast.walk(tests))
    if not defines_check(tests) or (is_called and has_pytest_tests(tests)):
        return source
    # Its helpers would otherwise be run as tests, and miss their arguments.
    hidden = [] if has_pytest_tests(tests) else [node for node in tests.body if _is_test(node)]
    lines = [f"{helper.name}.__test__ = False" for helper in hidden]  # type: ignore[attr-defined]
    return "\n".join([source, "", *lines, f"def test_check():\n    check({entry_point})\n"])
