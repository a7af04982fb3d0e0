"""A pytest plug-in that lets a project's settings name plug-ins and folders that are not here.

Those that only measure, lint or distribute tests, such as pytest-cov, are never installed.
"""

import os
from collections.abc import Generator
from typing import Any

import pytest

_THEIR_MARKERS = ("timeout", "xdist_group", "no_cover", "flaky")
_PLUGINS = ("pytest_cov", "cov", "xdist", "xdist.plugin", "timeout", "randomly")


class AbsentPlugins:
    def __init__(self, config: pytest.Config) -> None:
        # It would refuse their settings as unknown.
        config._warn_or_fail_if_strict = lambda message: None  # type: ignore[method-assign]
        for name in _PLUGINS:
            config.pluginmanager.set_blocked(name)

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(
        self, parser: pytest.Parser, args: list[str]
    ) -> Generator[None, Any, Any]:
        result = yield  # A conftest.py may add options.
        unknown = parser.parse_known_and_unknown_args(args)[1]
        kept = []
        for before, argument in zip(["", *args], args, strict=False):
            is_its_value = before in unknown and "=" not in before and not argument.startswith("-")
            if argument not in unknown and not is_its_value:
                kept.append(argument)
        known = parser.parse_known_args(kept)
        missing = {path for path in known.file_or_dir if not os.path.exists(path.split("::")[0])}
        args[:] = [argument for argument in kept if known.pyargs or argument not in missing]
        return result

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in _THEIR_MARKERS:
            config.addinivalue_line("markers", marker)
