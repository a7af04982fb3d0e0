"""The files that a sample may read: the standard library, numpy and the libraries they load."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from evaluator.errors import CannotJudge

_DESCRIBE_RUNTIME = """
import json
from evaluator.sandbox.runtime import find_runtime
print(json.dumps(vars(find_runtime())))
"""


@dataclass(frozen=True)
class Runtime:
    python: str
    standard_library: str
    # The entries of the standard library's folder: its own, and others such as `site-packages`.
    standard_entries: list[str]
    foreign_entries: list[str]
    other_files: list[str]
    # From the name of each top-level module on offer to its file.
    modules: dict[str, str]


def loader_environment() -> dict[str, str]:
    """Return the variables without which some builds of Python cannot find their library."""
    return {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise CannotJudge(f"The package {name} is missing. Run `pip install -r requirements.txt`.")
    return Path(spec.origin).parent.resolve()


@cache
def find_runtime(version: str = "") -> Runtime:
    """Return this Python's runtime, or that of another `version`, such as "3.11"."""
    if version in ("", sysconfig.get_python_version()):
        return _own_runtime()
    folders = {Path(__file__).resolve().parents[2], package_folder("numpy").parent}
    try:
        described = subprocess.check_output(
            [f"python{version}", "-S", "-P", "-c", _DESCRIBE_RUNTIME],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))},
            stderr=subprocess.DEVNULL,
        )
    except (OSError, subprocess.CalledProcessError):
        raise CannotJudge(
            f"This benchmark's packages need python{version} on PATH, beside the Python that you "
            f"use. `uv python install {version}` puts one there."
        ) from None
    return Runtime(**json.loads(described))


def _own_runtime() -> Runtime:
    python = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    library = sysconfig.get_path("stdlib")
    compiled = next((entry for entry in sys.path if entry.endswith("lib-dynload")), None)
    extensions = sorted(Path(compiled).glob("*.so")) if compiled else []
    modules = {file.name.partition(".")[0]: str(file) for file in extensions}

    standard: list[str] = []
    foreign: list[str] = []
    for entry in os.scandir(library):
        name = entry.name.removesuffix(".py")
        if name in sys.stdlib_module_names or name.startswith("_sysconfigdata"):
            modules[name] = f"{entry.path}/__init__.py" if entry.is_dir() else entry.path
            standard.append(entry.path)
        else:
            (standard if name in ("__pycache__", "lib-dynload") else foreign).append(entry.path)

    numpy = package_folder("numpy")
    modules["numpy"] = str(numpy / "__init__.py")
    extensions += [*numpy.glob("*/*.so"), *package_folder("msgpack").glob("*.so")]
    others = [compiled, str(numpy), f"{numpy}.libs", "/etc/ld.so.cache", "/usr/share/zoneinfo"]
    others += shared_libraries(python, extensions)
    return Runtime(
        python=python,
        standard_library=library,
        standard_entries=[path for path in standard if os.path.exists(path)],
        foreign_entries=foreign,
        other_files=[path for path in dict.fromkeys(others) if path and os.path.exists(path)],
        modules=modules,
    )


def shared_libraries(program: str, extensions: Sequence[Path] = ()) -> list[str]:
    """Ask the dynamic loader, as `ldd` does, but about all the files in one run."""
    # Passed as descriptors, because LD_PRELOAD cannot hold a path with a space in it.
    folders = {file.parent: -1 for file in extensions}
    try:
        for folder in folders:
            folders[folder] = os.open(folder, os.O_PATH)
        preload = ":".join(f"/proc/self/fd/{folders[f.parent]}/{f.name}" for f in extensions)
        listing = subprocess.run(
            [program, "--version"],
            env={**loader_environment(), "LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": preload},
            pass_fds=list(folders.values()),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        ).stdout
        paths = re.findall(r"^\s*(?:\S+ => )?(/.*) \(0x[0-9a-f]+\)$", listing, re.MULTILINE)
        preloaded = set(preload.split(":"))
        # Links stay unresolved, since the loader will ask for a library by the link's name.
        named = {f"/proc/self/fd/{number}": str(folder) for folder, number in folders.items()}
        return [
            os.path.normpath(re.sub(r"^/proc/self/fd/\d+", lambda found: named[found[0]], path))
            for path in paths
            if path not in preloaded
        ]
    finally:
        for descriptor in folders.values():
            if descriptor >= 0:
                os.close(descriptor)
