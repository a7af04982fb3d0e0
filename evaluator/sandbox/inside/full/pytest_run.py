"""Runs the real pytest in a cell, on a problem's own tests or on a project's."""

import ast
import builtins
import io
import os
import random
import re
import signal
import site
import socket
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any

import pytest
from _pytest import capture, nodes
from _pytest import config as configuring
from _pytest.assertion import rewrite
from _pytest.fixtures import FixtureFunctionDefinition, FixtureManager

from .. import equality
from ..shared_suite import CheckComparedValues
from . import commands, isolated, setup_script
from .absent_plugins import AbsentPlugins
from .paths import ANSWER_FILE, SETTINGS_FILES, TESTS_FILE, WORK
from .printing import BoundedOutput
from .probing import Prober
from .reporting import Reporter
from .surveying import Surveyor

_OPTIONS = ["-qq", "--no-header", "--no-summary", "--tb=no", "--capture=sys"]
_OPTIONS += [f"--rootdir={WORK}", "--basetemp=/tmp/pytest", "-o", "cache_dir=/tmp/pytest-cache"]
_OPTIONS += ["-p", "no:faulthandler", "-p", "no:junitxml", "-p", "no:pastebin"]
_OPTIONS_ALONE = [*_OPTIONS, "-o", "addopts=", "-p", "no:doctest"]
_OPTIONS_IN_PROJECT = [*_OPTIONS, "--continue-on-collection-errors", "--maxfail=0"]
_OPTIONS_IN_PROJECT += ["-o", "required_plugins=", "-o", "minversion="]
# The plug-ins by which `build` learns about a project.
STUDIES = {"survey": Surveyor, "probe": Prober}
_STEERS_PYTEST = re.compile(
    r"__|pytest(mark|_)|(set_?up|tear_?down)_?(module|function)", re.IGNORECASE
)
_LOAD_ANSWER = "__load_answer__"
# Imported once, before any fork, since so many tests use them.
_COMMON_MODULES = ("asyncio", "dataclasses", "decimal", "pdb", "sqlite3", "unittest.mock")
# What the warm process has made ready: a bare configuration for a project, or else a whole session.
_prepared: list[Any] = []
_reporter: Reporter


def prepare(*, has_project: bool) -> None:
    """Start pytest in the warm process, since that is most of a short run."""
    site.setquit()
    for name in _COMMON_MODULES:
        __import__(name)
    # The reporter describes a failure. pytest's own account is slow to make, and nobody reads it.
    nodes.Node._repr_failure_py = lambda *_, **__: ""  # type: ignore[method-assign,assignment]
    capture.CaptureIO.__init__ = _start_bounded_capture  # type: ignore[method-assign,assignment]
    if has_project:  # Its options are in its own files.
        _prepared.append(config := configuring.get_config())
        _look_for_no_fixtures_in(config.pluginmanager.get_plugins())
        return
    config = configuring._prepareconfig(_OPTIONS_ALONE)
    _prepared.append(session := pytest.Session.from_config(config))
    config._do_configure()
    config.hook.pytest_sessionstart(session=session)


def _start_bounded_capture(stream: io.TextIOWrapper) -> None:
    kept = BoundedOutput(lambda: _reporter.stop_at_limit("printed too much"))
    io.TextIOWrapper.__init__(stream, kept, encoding="UTF-8", newline="", write_through=True)


def _look_for_no_fixtures_in(plugins: set[object]) -> None:
    """Keep each session from searching those of pytest's own modules that have no fixtures."""
    without = {
        id(plugin)
        for plugin in plugins
        if not any(isinstance(value, FixtureFunctionDefinition) for value in vars(plugin).values())
    }
    search = FixtureManager.parsefactories

    def search_others(manager: Any, *arguments: Any, **keywords: Any) -> None:
        if id(keywords.get("holder", arguments and arguments[0])) not in without:
            search(manager, *arguments, **keywords)

    FixtureManager.parsefactories = search_others  # type: ignore[method-assign,assignment]


def run(channel: socket.socket, order: dict[str, Any], answer: socket.socket | None) -> None:
    global _reporter
    signal.signal(signal.SIGINT, signal.default_int_handler)
    random.seed(0)
    if preloaded := sys.modules.get("numpy.random"):  # Or each warm process would have its own.
        preloaded.seed(0)
    sys.path[:0] = map(os.path.abspath, order["import_folders"])
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    sys.dont_write_bytecode = order["project"] != "itself"
    reporter = _reporter = Reporter(channel, order)
    try:
        if order["study"] and order["study"]["kind"] == "setup script":
            reporter.send("setup script", **setup_script.declarations())
        elif order["project"]:
            _run_in_project(_prepared[0], order, reporter)
        else:
            _load_answer_before_tests(order, answer, reporter)
            if order["files"].keys().isdisjoint(SETTINGS_FILES):
                _run_alone(_prepared[0], reporter)
            else:  # The session that is ready has not read them.
                config = configuring._prepareconfig([*_OPTIONS_ALONE, TESTS_FILE], [reporter])
                config.hook.pytest_cmdline_main(config=config)
    except BaseException as error:
        reporter.could_not_start(getattr(error, "cause", error))


def _run_in_project(config: pytest.Config, order: dict[str, Any], reporter: Reporter) -> None:
    _forget_modules_in(order["import_folders"])
    os.environ["PATH"] += os.pathsep + commands.FOLDER
    plugins = config.pluginmanager
    plugins.register(AbsentPlugins(config))
    config = plugins.hook.pytest_cmdline_parse(
        pluginmanager=plugins, args=[*_OPTIONS_IN_PROJECT, *order["options"], *order["paths"]]
    )
    config.args = order["paths"] or config.args  # The project's own options may name more.
    plugins.register(reporter)
    if order["study"]:
        plugins.register(STUDIES[order["study"]["kind"]](reporter, order))
    config.hook.pytest_cmdline_main(config=config)


def _run_alone(session: pytest.Session, reporter: Reporter) -> None:
    config = session.config
    config.args = [os.path.abspath(TESTS_FILE)]
    # When the options were read, the problem's conftest.py was not there yet.
    config.pluginmanager._dirpath2confmods.clear()
    config.pluginmanager.register(reporter)
    with suppress(session.Interrupted, session.Failed, pytest.exit.Exception):
        config.hook.pytest_collection(session=session)
        config.hook.pytest_runtestloop(session=session)
    reporter.pytest_sessionfinish()


def _forget_modules_in(folders: list[str]) -> None:
    """Unload the project's modules, since pytest itself may have loaded one such as `packaging`."""
    own = {name.removesuffix(".py") for folder in folders for name in os.listdir(folder)}
    own -= {*sys.stdlib_module_names, "pytest", "_pytest", "pluggy"}
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]


def _load_answer_before_tests(
    order: dict[str, Any], answer: socket.socket | None, reporter: Reporter
) -> None:
    """Make the tests load the answer first, as the module `solution`, and take its names."""
    program, rewrite_asserts = order["program"], rewrite.rewrite_asserts
    entry_point = order["entry_point"]

    def load(tests: dict[str, Any]) -> None:
        path = os.path.abspath(ANSWER_FILE)
        module = sys.modules[tests["__name__"]]
        if not order["in_one_module"]:
            module = ModuleType(isolated.MODULE)
            module.__file__ = path
        sys.modules[isolated.MODULE], own = module, vars(module)
        exec(compile(program, path, "exec", dont_inherit=True), own)
        if answer:
            own[entry_point] = isolated.stand_in(
                answer, own[entry_point], own, lambda: reporter.stop_at_limit("result too large")
            )
        reporter.answers_own = dict(own)
        tests |= {
            name: value
            for name, value in own.items()
            if name == entry_point or not (hasattr(builtins, name) or _STEERS_PYTEST.match(name))
        }

    def rewrite_tests(tree: ast.Module, source: bytes, path: str, config: Any) -> None:
        is_ours = path == os.path.abspath(TESTS_FILE)
        check_compared_values = CheckComparedValues(tree)
        if not (is_ours and _is_only_a_check(tree)):
            rewrite_asserts(tree, source, path, config)
        if is_ours:
            for statement in tree.body:  # The imports that pytest adds have no end.
                for node in ast.walk(statement) if isinstance(statement, ast.Import) else ():
                    node.end_lineno, node.end_col_offset = statement.lineno, 10**4  # type: ignore[attr-defined]
            check_compared_values.visit(tree)
            opening = [
                node for node in tree.body[:9] if getattr(node, "module", "") == "__future__"
            ]
            at = tree.body.index(opening[-1]) + 1 if opening else 0
            tree.body[at:at] = ast.parse(f"{_LOAD_ANSWER}(globals())").body
            ast.fix_missing_locations(tree)

    rewrite.rewrite_asserts = rewrite_tests  # type: ignore[assignment]
    equality.TESTS_FILE_NAME = os.path.abspath(TESTS_FILE)
    vars(builtins).update({_LOAD_ANSWER: load, equality.CHECK_NAME: equality.checked})


def _is_only_a_check(tests: ast.Module) -> bool:
    """Whether it is a plain `check`, whose time limit has no room for pytest to rewrite asserts."""
    names = [getattr(node, "name", "") for node in tests.body]
    test_names = [name for name in names if name.lower().startswith("test")]
    return "check" in names and test_names == ["test_check"]
