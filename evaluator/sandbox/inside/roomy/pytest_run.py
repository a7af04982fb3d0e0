"""Runs the real pytest in a cell, on a problem's own tests or on a project's."""

import ast
import builtins
import os
import random
import signal
import site
import socket
import sys
from typing import Any

import pytest
from _pytest import config as configuring
from _pytest.assertion import rewrite

from .. import equality
from ..shared_suite import CheckComparedValues
from . import apart
from .reporting import TESTS_FILE, Reporter
from .surveying import Surveyor

_OPTIONS = ["-qq", "--no-header", "--no-summary", "--tb=no", "--capture=sys", "-o", "addopts="]
_OPTIONS += ["--rootdir=/tmp/work", "--basetemp=/tmp/pytest", "-o", "cache_dir=/tmp/pytest-cache"]
_OPTIONS += ["-p", "no:faulthandler", "-p", "no:doctest", "-p", "no:junitxml", "-p", "no:pastebin"]
_LOAD_ANSWER = "__load_answer__"
# Imported once, before any fork, since so many tests use them.
_COMMON_MODULES = ("asyncio", "dataclasses", "decimal", "pdb", "sqlite3", "unittest.mock")
_prepared: list[pytest.Config] = []


def prepare(*, has_project: bool) -> None:
    """In the warm process. Reading options is a third of a short run, so it is done here."""
    site.setquit()
    for name in _COMMON_MODULES:
        __import__(name)
    if has_project:  # Its options are in its own files.
        _prepared.append(configuring.get_config())
        return
    _prepared.append(configuring._prepareconfig(_OPTIONS))


def run(channel: socket.socket, order: dict[str, Any], answer: socket.socket | None) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    random.seed(0)
    folders = [os.path.abspath(each) for each in order["import_folders"]]
    sys.path[:0] = folders
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    sys.dont_write_bytecode = order["project"] != "itself"
    reporter = Reporter(channel, order)
    config = _prepared[0]
    try:
        if order["project"]:
            _forget_modules_in(folders)
            options = [*_OPTIONS, *order["options"]]
            config = config.pluginmanager.hook.pytest_cmdline_parse(
                pluginmanager=config.pluginmanager, args=options
            )
        else:
            _load_answer_before_tests(order, answer, reporter)
            config.args = [os.path.abspath(TESTS_FILE)]
        config.pluginmanager.register(reporter)
        if order["surveys"]:
            config.pluginmanager.register(Surveyor(reporter))
        config.hook.pytest_cmdline_main(config=config)
    except BaseException as error:
        reporter.could_not_start(getattr(error, "cause", error))


def _forget_modules_in(folders: list[str]) -> None:
    """The project may be one that pytest itself has loaded, such as `packaging`."""
    own = {name.removesuffix(".py") for folder in folders for name in os.listdir(folder)}
    own -= {*sys.stdlib_module_names, "pytest", "_pytest", "pluggy"}
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]


def _load_answer_before_tests(
    order: dict[str, Any], answer: socket.socket | None, reporter: Reporter
) -> None:
    """The two share one module, as if they stood in one file. `solution` is another name for it."""
    program, rewrite_asserts = order["program"], rewrite.rewrite_asserts

    def load(namespace: dict[str, Any]) -> None:
        sys.modules[apart.MODULE] = sys.modules[namespace["__name__"]]
        path = os.path.abspath(apart.FILE_NAME)
        exec(compile(program, path, "exec", dont_inherit=True), namespace)
        if answer:
            name = order["entry_point"]
            namespace[name] = apart.stand_in(answer, namespace[name], namespace)
        reporter.answers_own = dict(namespace)

    def rewrite_tests(tree: ast.Module, source: bytes, path: str, config: Any) -> None:
        is_ours = path == os.path.abspath(TESTS_FILE)
        check_compared_values = CheckComparedValues(tree)
        rewrite_asserts(tree, source, path, config)
        if is_ours:
            check_compared_values.visit(tree)
            opening = [
                each for each in tree.body[:9] if getattr(each, "module", "") == "__future__"
            ]
            at = tree.body.index(opening[-1]) + 1 if opening else 0
            tree.body[at:at] = ast.parse(f"{_LOAD_ANSWER}(globals())").body
            ast.fix_missing_locations(tree)

    rewrite.rewrite_asserts = rewrite_tests  # type: ignore[assignment]
    equality.TESTS_FILE_NAME = os.path.abspath(TESTS_FILE)
    vars(builtins).update({_LOAD_ANSWER: load, equality.CHECK_NAME: equality.checked})
