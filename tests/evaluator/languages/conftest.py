from dataclasses import replace

import pytest

from evaluator.sandbox.jobs import Job
from tests.support.family import twice


@pytest.fixture
def judge(pool_for):
    def outcome(language, text, *, cleaned=False, **limits):
        problem = twice(language)
        code = problem.program_for(text, cleaned=cleaned).code
        job = Job(code, problem.suite, replace(problem.limits, **limits))
        return next(pool_for(language).run([job]))[1]

    return outcome
