"""One claimed batch in a worker's hands: what is left to run, and what is not yet written."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.db.models.functions import Greatest
from django.utils import timezone

from evaluator.benchmarks import Problem
from evaluator.languages import build_program
from evaluator.sandbox import verdicts
from evaluator.sandbox.verdicts import Outcome
from evaluator.scoring.causes import cause_of
from evaluator.scoring.judge import reuse_key
from leaderboard.benchmarks import registry
from leaderboard.judging import budget
from leaderboard.judging.models import Batch, Evaluation, Program, Verdict
from leaderboard.judging.worker import stored_tests
from leaderboard.submissions.models import Sample
from leaderboard.work.leases import Lease, LeaseLost

# Past either of these, the rest of the batch goes back to the queue and others get their turn.
_TURN_SECONDS = 3
_TURN_CHARACTERS = 2**20
_WRITE_SECONDS = 1
_GONE = "Its problem is not in this version of the benchmark, so it is not scored."


@dataclass(frozen=True)
class Item:
    sample_id: int
    problem: Problem
    code: str | None
    steps: tuple[str, ...]
    answer_start: int
    reuse_key: str | None
    # The reply as it came, and how it ended. They can show the cause of a failure.
    text: str
    ending: str

    @cached_property
    def run_key(self) -> str | None:
        """By which one pool knows a program that it is running."""
        return None if self.code is None else reuse_key(self.problem, self.code)


class ClaimedBatch:
    def __init__(self, lease: Lease[Batch], toolchains: Mapping[str, str] | None = None) -> None:
        """`toolchains` has, for each compiled language, a text that changes with its compiler."""
        self.lease = lease
        self.batch = batch = lease.row
        self._toolchains = toolchains or {}
        self._started = self._written_at = time.monotonic()
        self.owner_id = batch.evaluation.submission.owner_id
        # When each sample that has no outcome yet was handed out.
        self.running: dict[int, float] = {}
        self._held_seconds = self._unwritten_cost = 0.0
        self._fault = ""
        self._programs: dict[str, Program] = {}
        self._unwritten: list[Verdict] = []
        self._to_run: deque[Item] = deque()

        benchmark = registry.at_version(
            batch.evaluation.benchmark_id, batch.evaluation.benchmark_version
        )
        self._problems = benchmark.problems if benchmark else {}
        self._hides_tests = bool(benchmark and benchmark.hides_tests)
        unjudged = self._unjudged()
        self._left = len(unjudged)
        items = self._prepare(unjudged)
        keys = [item.reuse_key for item in items if item.reuse_key]
        known = _known_outcomes(keys) if batch.evaluation.reuses_verdicts else {}
        for item in items:
            if item.reuse_key in known:
                self._record(item, *known[item.reuse_key], None)
            else:
                self._to_run.append(item)
        self._started = time.monotonic()

    def end_turn_if_due(self) -> None:
        if time.monotonic() - self._started > _TURN_SECONDS:
            self._to_run.clear()

    def next_item(
        self, is_running: Callable[[str | None], bool] = lambda key: False
    ) -> Item | None:
        """A copy of a running program stays here, where the end of the turn can hand it back."""
        for index, item in enumerate(self._to_run):
            if not is_running(item.run_key):
                del self._to_run[index]
                self.running[item.sample_id] = time.monotonic()
                return item
        return None

    def finish(self, item: Item, outcome: Outcome) -> None:
        del self.running[item.sample_id]
        self._held_seconds += outcome.wall_seconds
        self._unwritten_cost += budget.cost(outcome)
        if outcome.verdict is verdicts.Verdict.JUDGE_ERROR:
            self._fault = (
                "withheld" if self._hides_tests else outcome.detail.get("message", "unknown")
            )
        else:
            tests = stored_tests.as_record(outcome.tests, are_hidden=self._hides_tests)
            self._record(item, outcome, tests, item.reuse_key if outcome.reusable else None)

    @property
    def is_over(self) -> bool:
        return not self._to_run and not self.running

    @property
    def is_due(self) -> bool:
        return self.is_over or time.monotonic() - self._written_at > _WRITE_SECONDS

    def write(self) -> bool:
        """Stores the new verdicts, and ends the lease after its turn. False if that was lost."""
        self._written_at = time.monotonic()
        try:
            self._write()
        except LeaseLost:
            return False
        self._programs, self._unwritten, self._unwritten_cost = {}, [], 0
        return True

    @transaction.atomic
    def _write(self) -> None:
        # The longer it has held sandboxes, the longer others go first.
        seconds = self._held_seconds + sum(self._written_at - at for at in self.running.values())
        Evaluation.objects.filter(pk=self.batch.evaluation_id).update(
            judged=F("judged") + len(self._unwritten),
            spent_seconds=F("spent_seconds") + self._unwritten_cost,
            turn_at=Greatest("turn_at", timezone.now() + timedelta(seconds=seconds)),
        )
        if self._unwritten:
            self.lease.record_progress()
        else:
            self.lease.write()
        # In one order, or two workers storing the same programs could deadlock.
        programs = [self._programs[digest] for digest in sorted(self._programs)]
        Program.objects.bulk_create(programs, ignore_conflicts=True)
        Verdict.objects.bulk_create(self._unwritten)
        if not self._left:
            Batch.objects.filter(pk=self.batch.pk).delete()
        elif self.is_over and self._fault:
            self.lease.retry(self._fault)
        elif self.is_over:
            self.lease.release()

    def _unjudged(self) -> list[tuple[int, int]]:
        batch = self.batch
        verdict = Verdict.objects.filter(evaluation=batch.evaluation_id, sample=OuterRef("pk"))
        samples = Sample.objects.filter(
            ~Exists(verdict),
            upload=batch.evaluation.submission.upload_id,
            position__gte=batch.start,
            position__lt=batch.stop,
        )
        return list(samples.order_by("position").values_list("pk", "length"))

    def _prepare(self, unjudged: list[tuple[int, int]]) -> list[Item]:
        chosen, characters = [], 0
        for sample_id, length in unjudged:
            if characters < _TURN_CHARACTERS:
                chosen.append(sample_id)
                characters += length
        rows = Sample.objects.filter(pk__in=chosen).order_by("position")
        cleaned, items = self.batch.evaluation.cleaned, []
        columns = ("pk", "task_id", "text", "imports", "ending")
        for pk, task_id, text, imports, ending in rows.values_list(*columns):
            if (problem := self._problems.get(task_id)) is None:
                self._add(pk, Outcome(verdicts.Verdict.NO_CODE, {"message": _GONE}))
                continue
            problem = problem.for_mode(cleaned=cleaned)
            program = build_program(problem, text, cleaned=cleaned, imports=imports)
            toolchain = self._toolchains.get(problem.language, "")
            key = None if program.code is None else reuse_key(problem, program.code, toolchain)
            code, steps, answer_start = program.code, program.steps, program.answer_start
            items.append(Item(pk, problem, code, steps, answer_start, key, text, ending))
        return items

    def _record(self, item: Item, outcome: Outcome, tests: object, key: str | None) -> None:
        digest = None
        if item.code is not None:
            digest = hashlib.sha256(item.code.encode(errors="surrogatepass")).hexdigest()
            self._programs[digest] = Program(digest, item.code, item.answer_start)
        if self._hides_tests:
            # A sample can put a test's inputs in any text, and spell them in its time or memory.
            outcome = Outcome(outcome.verdict, {"limit": "sandbox"} if outcome.was_refused else {})
        cause = cause_of(
            outcome.verdict,
            outcome.detail,
            text=item.text,
            steps=item.steps,
            finish_reason=item.ending,
            entry_point=item.problem.entry_point,
        )
        self._add(
            item.sample_id,
            outcome,
            cause=cause,
            program_id=digest,
            cleanup=" ".join(item.steps),
            tests=tests,
            reuse_key=key,
        )

    def _add(self, sample_id: int, outcome: Outcome, **fields: object) -> None:
        self._left -= 1
        self._unwritten.append(
            Verdict(
                **fields,
                evaluation_id=self.batch.evaluation_id,
                sample_id=sample_id,
                kind=outcome.verdict.value,
                detail=outcome.detail,
                cpu_seconds=outcome.cpu_seconds,
                peak_memory_bytes=outcome.peak_memory_bytes,
            )
        )


def _known_outcomes(keys: list[str]) -> dict[str | None, tuple[Outcome, object]]:
    """The newest of each, with its tests, since a rejudge may have corrected an earlier one."""
    rows = (
        Verdict.objects.filter(reuse_key__in=keys)
        .order_by("pk")
        .values_list("reuse_key", "kind", "detail", "cpu_seconds", "peak_memory_bytes", "tests")
    )
    return {
        key: (Outcome(verdicts.Verdict(kind), detail, cpu_seconds, peak_memory_bytes), tests)
        for key, kind, detail, cpu_seconds, peak_memory_bytes, tests in rows
    }
