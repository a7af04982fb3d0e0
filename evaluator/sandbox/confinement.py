"""The ways to hide the file system from a slot. Each is used together with seccomp."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.errors import CannotJudge
from evaluator.sandbox.inside import kernel
from evaluator.sandbox.runtime import Runtime, find_runtime, package_folder
from evaluator.sandbox.syscalls import compile_filters

BUBBLEWRAP_REMEDY = (
    "It needs user namespaces: Ubuntu 24.04 wants an AppArmor profile for bwrap, and Docker's "
    "default profile forbids them (deploy/worker-seccomp.json allows them)."
)
_INSIDE = Path(__file__).resolve().parent / "inside"
# Loads two packages by path, so that neither's parent folder need be readable.
_BOOTSTRAP = """
import sys
from importlib.util import module_from_spec, spec_from_file_location
for name, folder in ("msgpack", sys.argv[1]), ("inside", sys.argv[2]):
    spec = spec_from_file_location(name, folder + "/__init__.py")
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
from inside.start import main
main(int(sys.argv[3]), int(sys.argv[4]))
"""


@dataclass(frozen=True)
class Confinement:
    name: str
    command: list[str]
    setup: dict[str, Any]
    # What to try when it does not start, or fails its self-test.
    remedy: str = ""
    language: str = "python"


def _python_command(runtime: Runtime) -> list[str]:
    # Not -I, which would ignore PYTHONHASHSEED.
    packages = [str(package_folder("msgpack")), str(_INSIDE)]
    return [runtime.python, "-S", "-s", "-P", "-c", _BOOTSTRAP, *packages]


def _setup(runtime: Runtime, filters: object, readable: list[str] | None) -> dict[str, Any]:
    return {"modules": runtime.modules, "filters": filters, "landlock": readable}


def landlock() -> Confinement:
    filters = compile_filters()
    if not kernel.landlock_version():
        raise CannotJudge(
            "This kernel does not offer it. It needs Linux 5.13 or later, with `landlock` in the "
            "`lsm=` boot option."
        )
    runtime = find_runtime()
    readable = runtime.standard_entries + runtime.other_files
    return Confinement("landlock", _python_command(runtime), _setup(runtime, filters, readable))


def bubblewrap() -> Confinement:
    filters = compile_filters()
    program = shutil.which("bwrap")
    if program is None:
        raise CannotJudge(
            "It is not installed. Run `apt install bubblewrap` or `dnf install bubblewrap`."
        )
    runtime = find_runtime()
    command = [program, "--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--chdir", "/"]
    command += ["--ro-bind", runtime.standard_library, runtime.standard_library]
    for path in runtime.foreign_entries:
        if os.path.isdir(path) and not os.path.islink(path):
            command += ["--tmpfs", path]
    own_code = [str(package_folder("msgpack")), str(_INSIDE)]
    for path in (runtime.python, *runtime.other_files, *own_code):
        command += ["--ro-bind", path, path]
    # With no /proc, the loader could not find the libraries that lie beside conda's Python.
    command += ["--setenv", "LD_ORIGIN_PATH", os.path.dirname(runtime.python)]
    command += ["--remount-ro", "/", "--", *_python_command(runtime)]
    return Confinement("bubblewrap", command, _setup(runtime, filters, None), BUBBLEWRAP_REMEDY)


def unconfined() -> Confinement:
    """Return the same processes and limits with no confinement, only for one's own files."""
    runtime = find_runtime()
    return Confinement("unconfined", _python_command(runtime), _setup(runtime, None, None))


# In order of preference.
CONFINEMENTS: dict[str, Callable[[], Confinement]] = {
    "landlock": landlock,
    "bubblewrap": bubblewrap,
}


def controller_command(module: str) -> list[str]:
    """Return the command of a slot that runs no sample itself, and starts cells that do."""
    root = str(Path(__file__).resolve().parents[2])
    start = f"from {module} import main; main(int(sys.argv[2]), int(sys.argv[3]))"
    return [
        sys.executable,
        "-P",
        "-c",
        f"import sys; sys.path.insert(0, sys.argv[1]); {start}",
        root,
    ]
