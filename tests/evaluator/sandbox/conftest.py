import ast

import pytest

from evaluator.benchmarks.pytest_suites import script_for_pytest
from evaluator.errors import CannotJudge
from evaluator.sandbox.confinement import CONFINEMENTS
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.jobs import Job, Limits, Suite, script_tests, tests_for_pytest
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.selftest import prove

RETURNS_7 = "def check(f):\n    assert f() == 7"


# For what only HumanEval's own sandbox forbids, or does in its own way. See test_full.py.
tight_only = pytest.mark.parametrize("sandbox", CONFINEMENTS, indirect=True)
full_only = pytest.mark.parametrize("sandbox", ["full"], indirect=True)
_BARE = Workspace()


@pytest.fixture(scope="package", params=[*CONFINEMENTS, "full"])
def sandbox(request):
    """Every test that uses it runs under each confinement, and in the full sandbox."""
    try:
        if request.param == "full":
            proven = Pool(_BARE.confinement(), workers=1)
        else:
            proven = prove(CONFINEMENTS[request.param](), workers=1)
    except CannotJudge as error:
        pytest.skip(f"{request.param} does not work here: {error}")
    proven.is_full = request.param == "full"
    with proven:
        yield proven


def job_for(body, tests=RETURNS_7, cpu=3, wall=15, *, full=False, memory_mb=4096):
    program = "def f(*arguments, **keywords):\n" + "".join(
        f"    {line}\n" for line in body.split("\n")
    )
    suite = Suite(tests, lambda: script_tests("f", tests))
    if full:
        script = script_for_pytest(tests, ast.parse(tests), "f")
        suite = Suite(tests, lambda: tests_for_pytest("f", script))
    return Job(program, suite, Limits(cpu, wall, memory_mb * 2**20))


@pytest.fixture
def run(sandbox):
    """Judges a function body. By default it passes by returning 7."""

    def judge(*arguments, **keywords):
        [(_, outcome)] = sandbox.run([job_for(*arguments, **keywords, full=sandbox.is_full)])
        return outcome

    return judge
