"""Runs a project's whole suite once, to learn which tests pass and which functions each calls."""

from dataclasses import dataclass, field, replace

from evaluator.benchmarks.pytest_suites import PytestSetup
from evaluator.projects.studies import Report, Study
from evaluator.sandbox.jobs import Limits
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Verdict

# A slower test is stopped. It could not be used to judge an answer anyway.
LONGEST_TEST_SECONDS = 5
DOCTEST_OPTION = "--doctest-modules"
_WHOLE_SUITE_SECONDS, _MOST_CRASHES = 900, 10


@dataclass
class Survey:
    # By id, the surveyor's report of each test that passed.
    passed: dict[str, Report] = field(default_factory=dict)
    # By id, the `outcome`, and any error's `type` and `message`, of each that did not.
    unpassed: dict[str, Report] = field(default_factory=dict)
    # The same by path, for files that could not be loaded. A blank path means the whole suite.
    unloaded: dict[str, Report] = field(default_factory=dict)
    # By "path:name", the functions that were seen to call it.
    callers: dict[str, list[str]] = field(default_factory=dict)
    # How many of `passed` are examples in docstrings, which the project's settings do not run.
    extra_doctests: int = 0


def survey_of(setup: PytestSetup, memory_bytes: int, pool: Pool) -> Survey:
    limits = Limits(_WHOLE_SUITE_SECONDS, 2 * _WHOLE_SUITE_SECONDS, memory_bytes)
    survey = _run_suite(setup, limits, pool)
    with_examples = [
        path
        for path, content in setup.workspace.project.items()
        if path.endswith(".py") and b">>> " in content
    ]
    runs_them = any("doctest" in test and ".py::" in name for name, test in survey.passed.items())
    if with_examples and not runs_them and not setup.selected:
        options = (*setup.options, DOCTEST_OPTION)
        only_doctests = replace(setup, selected=tuple(with_examples), options=options)
        examples = _run_suite(only_doctests, limits, pool, only_doctests=True)
        survey.passed |= examples.passed
        survey.callers = examples.callers | survey.callers
        survey.extra_doctests = len(examples.passed)
    return survey


def _run_suite(
    setup: PytestSetup, limits: Limits, pool: Pool, *, only_doctests: bool = False
) -> Survey:
    """Run a share of the files on each worker. After a test that crashes, its share goes on."""
    survey, shares = Survey(), list(range(pool.workers))
    usual = {"kind": "survey", "shares": pool.workers, "cpu_seconds": LONGEST_TEST_SECONDS}
    for crashes_left in reversed(range(_MOST_CRASHES)):
        choices = {"done": [*survey.passed, *survey.unpassed], "only_doctests": only_doctests}
        studies = {
            share: Study(replace(setup, study=usual | choices | {"share": share}), limits)
            for share in shares
        }
        outcomes = pool.run_all([study.job for study in studies.values()])
        shares = []
        for (share, study), outcome in zip(studies.items(), outcomes, strict=True):
            unrun = _take_reports(study, survey)
            if not study.reports_of("to run") and not study.reports_of("broken"):
                survey.unloaded[""] = {"message": outcome.detail.get("message", "")}
            is_cut_short = not study.reports_of("end")
            if unrun and is_cut_short and crashes_left and outcome.verdict is not Verdict.TIMEOUT:
                survey.unpassed[unrun[0]] = {"outcome": "crashed"}
                shares.append(share)
            else:
                survey.unpassed |= {test: {"outcome": "not run"} for test in unrun}
    # By file, so that their order does not depend on the number of workers.
    survey.passed = dict(sorted(survey.passed.items(), key=lambda pair: pair[0].partition("::")[0]))
    return survey


def _take_reports(study: Study, survey: Survey) -> list[str]:
    """Add what one run found to the survey, and return the tests that it did not get through."""
    calls = {report["name"]: report for report in study.reports_of("calls")}
    for report in calls.values():
        for caller, function in report.pop("pairs"):
            survey.callers[function] = sorted({*survey.callers.get(function, ()), caller})
    ended = {report["name"]: report for report in study.reports_of("test")}
    for name, report in ended.items():
        if report["outcome"] == "passed" and name in calls:
            survey.passed[name] = calls[name]
        else:
            survey.unpassed[name] = report
    for report in study.reports_of("broken"):
        survey.unloaded[report["path"]] = report
    for report in study.reports_of("module skipped"):
        survey.unloaded[report["path"]] = report | {"outcome": "skipped"}
    wanted = (name for report in study.reports_of("to run") for name in report["names"])
    return [name for name in wanted if name not in ended]
