"""A run in the sandbox that brings back reports about a project, and not only a verdict."""

from typing import Any

from evaluator.benchmarks.pytest_suites import PytestSetup
from evaluator.sandbox.inside import wire
from evaluator.sandbox.jobs import Job, Limits

Report = dict[str, Any]


class Study:
    def __init__(self, setup: PytestSetup, limits: Limits, program: str = "") -> None:
        self.job = Job(program, setup.suite(self._keep), limits)
        self._reports: list[Report] = []

    def reports_of(self, event: str) -> list[Report]:
        return [report for report in self._reports if report["event"] == event]

    def _keep(self, reports: bytes) -> None:
        self._reports = wire.decode(reports)
