"""Runs a project's setup.py and reads its setup.cfg, only to learn what they declare."""

import importlib
import os
import runpy
import sys
from typing import Any

_ARGUMENTS = (
    "name",
    "version",
    "install_requires",
    "extras_require",
    "entry_points",
    "package_dir",
)


def declarations() -> dict[str, Any]:
    setuptools = importlib.import_module("setuptools")
    given: dict[str, Any] = {}
    sys.modules["distutils"] = importlib.import_module("setuptools._distutils")
    for module in (setuptools, importlib.import_module("distutils.core")):
        vars(module)["setup"] = given.update
    if os.path.exists("setup.py"):
        sys.argv = ["setup.py", "egg_info"]
        runpy.run_path(os.path.abspath("setup.py"), run_name="__main__")
    project = setuptools.Distribution({name: given[name] for name in _ARGUMENTS if name in given})
    project.parse_config_files(ignore_option_errors=True)
    groups = {name: _lines(needs) for name, needs in (project.extras_require or {}).items()}
    groups["tests_require"] = _lines(given.get("tests_require"))
    entry_points = project.entry_points or {}
    if not isinstance(entry_points, str):
        entry_points = "\n".join(
            line for group in entry_points for line in [f"[{group}]", *_lines(entry_points[group])]
        )
    return {
        "name": project.metadata.name or "",
        "version": str(project.metadata.version or ""),
        "requirements": _lines(project.install_requires),
        "groups": groups,
        "entry_points": entry_points,
        "source_folder": str((project.package_dir or {}).get("", "")),
    }


def _lines(values: Any) -> list[str]:
    return values.splitlines() if isinstance(values, str) else list(map(str, values or ()))
