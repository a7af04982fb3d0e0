import pytest

from evaluator.errors import CannotJudge
from evaluator.sandbox.confinement import CONFINEMENTS
from evaluator.sandbox.jobs import Job, Limits, Suite, script_tests
from evaluator.sandbox.selftest import prove

RETURNS_7 = "def check(f):\n    assert f() == 7"


@pytest.fixture(scope="package", params=CONFINEMENTS)
def sandbox(request):
    """Every test that uses it runs under each confinement."""
    try:
        proven = prove(CONFINEMENTS[request.param](), workers=1)
    except CannotJudge as error:
        pytest.skip(f"{request.param} does not work here: {error}")
    with proven:
        yield proven


def job_for(body, tests=RETURNS_7, cpu=3, wall=15):
    program = "def f(*arguments, **keywords):\n" + "".join(
        f"    {line}\n" for line in body.split("\n")
    )
    return Job(program, Suite(tests, lambda: script_tests("f", tests)), Limits(cpu, wall))


@pytest.fixture
def run(sandbox):
    """Judges a function body. By default it passes by returning 7."""

    def judge(*arguments, **keywords):
        [(_, outcome)] = sandbox.run([job_for(*arguments, **keywords)])
        return outcome

    return judge
