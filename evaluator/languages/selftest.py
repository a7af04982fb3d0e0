"""Proves a compiled language with good, bad and escaping samples. Only then can a pool run it."""

import shutil
import tempfile
from typing import Any

from evaluator.errors import CannotJudge
from evaluator.languages.compiled import TOOLCHAINS
from evaluator.languages.names import LANGUAGES
from evaluator.languages.toolchain import stamp
from evaluator.sandbox.cells import LISTENER_IS_TAKEN, LISTENER_REMEDY
from evaluator.sandbox.confinement import BUBBLEWRAP_REMEDY, Confinement, controller_command
from evaluator.sandbox.jobs import Job, Limits, Suite
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.selftest import expect
from evaluator.sandbox.syscalls import compile_cell_filters

_LIMITS = Limits(cpu_seconds=5, wall_seconds=25)


def missing_tools(language: str) -> str:
    """Return what to install, or nothing. This is quick, and proves nothing."""
    toolchain, title = TOOLCHAINS[language], LANGUAGES[language].title
    if not all(map(shutil.which, toolchain.programs)):
        return f"{title} cannot be judged here. Run `{toolchain.install}`."
    if not shutil.which("bwrap"):
        return f"{title} cannot be judged here. Run `apt install bubblewrap`."
    return ""


def still_holds(proof: Confinement) -> bool:
    """Whether its tools' folders are as they were when it was proven."""
    try:
        return bool(repr(stamp(*proof.setup["tools"]["readable"])) == proof.setup["stamp"])
    except OSError:
        return False


def prove_language(language: str) -> Confinement:
    """Return its confinement, or raise CannotJudge. A machine's first call fills a cache."""
    if remedy := missing_tools(language):
        raise CannotJudge(remedy)
    toolchain = TOOLCHAINS[language]
    try:
        setup: dict[str, Any] = {
            "language": language,
            "bubblewrap": shutil.which("bwrap"),
            "filters": compile_cell_filters(),
            "tools": toolchain.prepare(),
        }
        setup["stamp"] = repr(stamp(*setup["tools"]["readable"]))
        command = controller_command("evaluator.languages.examiner")
        confinement = Confinement("bubblewrap", command, setup, language=language)
        suite = Suite("self-test", lambda: {"test": toolchain.probe_test}, language=language)
        with tempfile.NamedTemporaryFile(prefix="canary-") as canary, Pool(confinement, 1) as pool:
            jobs = {
                Job(probe.program, suite, _LIMITS): (probe.name, probe.expected)
                for probe in toolchain.probes(canary.name)
            }
            expect(pool, jobs)
    except CannotJudge as error:
        remedies = {"bwrap": BUBBLEWRAP_REMEDY, LISTENER_IS_TAKEN: LISTENER_REMEDY}
        fitting = (remedy for sign, remedy in remedies.items() if sign in str(error))
        remedy = next(fitting, f"Run `{toolchain.install}`.")
        title = LANGUAGES[language].title
        raise CannotJudge(f"{title} cannot be judged here. {error} {remedy}") from error
    return confinement


def add_language(pool: Pool, language: str) -> None:
    if language not in pool.languages:
        pool.languages[language] = prove_language(language)
