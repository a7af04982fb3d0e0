"""Gives a project the commands that it and its packages declare, as installing them would."""

import sys
from importlib.metadata import distributions
from pathlib import Path

from .paths import WORK

FOLDER = f"{WORK}/.commands"
_SCRIPT = """#!{python}
import sys
from importlib.metadata import EntryPoint
sys.exit(EntryPoint({name!r}, {target!r}, "console_scripts").load()())
"""


def write_all() -> None:
    """Write a script for each command. None of the project's code runs."""
    targets = {"pytest": "pytest:console_main"}
    for package in distributions(path=["/packages", WORK]):
        declared = package.entry_points.select(group="console_scripts")
        targets |= {command.name: command.value for command in declared}
    Path(FOLDER).mkdir(exist_ok=True)
    for name, target in targets.items():
        script = Path(FOLDER, Path(name).name)
        script.write_text(_SCRIPT.format(python=sys.executable, name=name, target=target))
        script.chmod(0o755)
