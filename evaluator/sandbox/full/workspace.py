"""What a full slot is built for: a benchmark's packages, and its project if it has one."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from evaluator.errors import CannotJudge
from evaluator.sandbox.confinement import BUBBLEWRAP_REMEDY, Confinement, controller_command
from evaluator.sandbox.full import packages, tools
from evaluator.sandbox.full.locked_packages import LockedPackages
from evaluator.sandbox.full.selftest import prove_full
from evaluator.sandbox.full.syscalls import full_filters
from evaluator.sandbox.inside.full.namespaces import DEVICES, HOME, USER_ID, USERS_FILE
from evaluator.sandbox.inside.full.paths import PROJECT, WORK
from evaluator.sandbox.runtime import Runtime, find_runtime, loader_environment, package_folder

_OWN_CODE = Path(__file__).resolve().parents[1] / "inside"
# A benchmark's own packages come after the first of these folders, and before the second.
_ALWAYS_OURS = ("pytest", "_pytest", "pluggy", "iniconfig", "py", "msgpack")
_UNLESS_ITS_OWN = ("packaging", "pygments", "numpy")
_IMPORT_PATH = "/judge:/packages:/offered"
# What the wheel standard lets a package expect of the system.
_SYSTEM_LIBRARIES = "libstdc++.so.6 libgcc_s.so.1 libz.so.1 libm.so.6 libpthread.so.0 librt.so.1 "
_SYSTEM_LIBRARIES += "libdl.so.2 libutil.so.1 libresolv.so.2 libexpat.so.1 libnss_files.so.2"
_PROJECT_BYTES, _PRELOADING_BYTES = 512 * 2**20, 32 * 2**20
_LINKS = {
    "/dev/shm": "/tmp",
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
    "/etc/passwd": USERS_FILE,
    "/etc/hosts": "/judge/inside/full/hosts",
}
_WARM = "import sys; from inside.full.warm import main; main(int(sys.argv[1]))"
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "LC_ALL": "C.UTF-8",
    "HOME": HOME,
    "PATH": f"{tools.OWN_FOLDER}:{tools.FOLDER}",
    "USER": "sandbox",
    "PYTHONPATH": _IMPORT_PATH,
}


@dataclass(frozen=True, eq=False)
class Workspace:
    # Requirements, which become exact versions once they have been installed.
    packages: tuple[str, ...] = ()
    # By path.
    project: Mapping[str, bytes] = field(default_factory=dict)
    # Modules that its problems import. Those that are packages' are loaded once for all samples.
    imported: frozenset[str] = frozenset()
    # In place of `packages`. All of `imported` is then loaded, submodules too.
    locked: LockedPackages | None = None
    # A project's own variables. They are set inside the sandbox, and so cannot steer bubblewrap.
    environment: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        digest = hashlib.sha256((self.locked.key if self.locked else repr(self.packages)).encode())
        for path, content in sorted(self.project.items()):
            digest.update(f"{path}\0{len(content)}\0".encode() + content)
        for variable in sorted(self.environment.items()):
            digest.update(repr(variable).encode())
        return digest.hexdigest()

    @property
    def packages_folder(self) -> Path | None:
        if self.locked:
            return self.locked.folder
        return packages.folder_for(self.packages) if self.packages else None

    @property
    def versions(self) -> tuple[str, ...]:
        return self.locked.versions if self.locked else packages.without_hashes(self.packages)

    @property
    def is_installed(self) -> bool:
        return self.packages_folder is None or self.packages_folder.is_dir()

    @property
    def _runtime(self) -> Runtime:
        return find_runtime(self.locked.python_version if self.locked else "")

    def install(self, on_progress: Callable[[str], object] = lambda news: None) -> None:
        if self.locked:
            self.locked.install(on_progress)
        else:
            packages.install(self.packages)

    def confinement(self) -> Confinement:
        """Return its confinement, once the full sandbox has passed its self-test here."""
        prove()
        return self.unproven_confinement()

    def unproven_confinement(self) -> Confinement:
        if remedy := unavailable():
            raise CannotJudge(remedy)
        self.install()
        preloaded, environment = self.imported, ENVIRONMENT | loader_environment()
        if self.locked:  # Its tests use no plug-in, and Faker's would slow every run.
            environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        else:
            preloaded &= {"numpy", *packages.modules_in(self.packages)}
        setup = {
            "command": self._command(),
            "environment": environment,
            "filters": full_filters(),
            "project": dict(self.project),
            "project_environment": dict(self.environment),
            "preloaded": sorted(preloaded, key=lambda name: (name.count("."), name)),
        }
        command = controller_command("evaluator.sandbox.full.controller")
        return Confinement("bubblewrap", command, setup, BUBBLEWRAP_REMEDY)

    def _command(self) -> list[str]:
        runtime, user = self._runtime, str(USER_ID)
        command = [shutil.which("bwrap") or "", "--unshare-all", "--unshare-user", "--as-pid-1"]
        command += ["--uid", user, "--gid", user, "--cap-drop", "ALL", "--hostname", "sandbox"]
        command += ["--die-with-parent", "--new-session", "--proc", "/proc"]
        # A package may write to these as it is preloaded. Each cell then gets its own.
        for folder in ("/tmp", HOME):
            command += ["--size", str(_PRELOADING_BYTES), "--tmpfs", folder]
        command += ["--dir", WORK, "--chdir", WORK]
        command += ["--size", str(_PROJECT_BYTES), "--tmpfs", PROJECT]
        for path, target in (_LINKS | tools.links_to(runtime.python)).items():
            command += ["--symlink", target, path]
        for device in DEVICES:
            command += ["--dev-bind", device, device]
        for source, path in self._readable():
            command += ["--ro-bind", source, path]
        for path in runtime.foreign_entries:
            if os.path.isdir(path) and not os.path.islink(path):
                command += ["--tmpfs", path, "--remount-ro", path]
        command += ["--setenv", "LD_ORIGIN_PATH", os.path.dirname(runtime.python)]
        return [*command, "--remount-ro", "/", "--", runtime.python, "-S", "-s", "-P", "-c", _WARM]

    def _readable(self) -> list[tuple[str, str]]:
        """Return each of the host's paths, and where it is in the sandbox."""
        runtime, numpy = self._runtime, str(package_folder("numpy"))
        system = [file for file in runtime.other_files if not file.startswith(numpy)]
        beside_libc = next(Path(path).parent for path in system if "libc.so" in path)
        system += [str(beside_libc / name) for name in _SYSTEM_LIBRARIES.split()]
        in_place = (runtime.standard_library, runtime.python, *system, *tools.needed_files())
        found = [(path, path) for path in dict.fromkeys(in_place)]
        found += [(source, f"{tools.FOLDER}/{name}") for name, source in tools.installed().items()]
        found += [(str(_OWN_CODE), "/judge/inside"), (f"{numpy}.libs", "/offered/numpy.libs")]
        for folder, names in (("/judge", _ALWAYS_OURS), ("/offered", _UNLESS_ITS_OWN)):
            found += [
                (str(module), f"{folder}/{module.name}") for module in map(_module_path, names)
            ]
        if self.packages_folder:
            found.append((str(self.packages_folder.resolve()), "/packages"))
        return [(source, path) for source, path in found if os.path.exists(source)]


# With no packages and no project.
BARE_WORKSPACE = Workspace()


@cache
def prove() -> None:
    """Run the self-test once in each process. Raises CannotJudge, with the remedy."""
    prove_full(BARE_WORKSPACE.unproven_confinement())


def _module_path(name: str) -> Path:
    spec = find_spec(name)
    if spec and spec.origin and not spec.submodule_search_locations:  # It is one file.
        return Path(spec.origin)
    return package_folder(name)


@cache
def _can_make_namespaces(bubblewrap: str) -> bool:
    command = [bubblewrap, "--unshare-all", "--unshare-user", "--ro-bind", "/", "/"]
    command += ["--proc", "/proc", "--", bubblewrap, "--version"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def unavailable() -> str:
    """Return what this machine lacks, with the remedy, or nothing. It proves nothing."""
    needs = "Code that uses pytest, files or packages needs bubblewrap."
    if (bubblewrap := shutil.which("bwrap")) is None:
        return f"{needs} Run `apt install bubblewrap`."
    return "" if _can_make_namespaces(bubblewrap) else f"{needs} {BUBBLEWRAP_REMEDY}"
