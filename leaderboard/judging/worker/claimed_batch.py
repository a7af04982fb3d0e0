"""One claimed batch in a worker's hands: what is left to run, and what is not yet written."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from itertools import filterfalse

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.db.models.functions import Greatest
from django.utils import timezone

from evaluator.samples import sample
from evaluator.sandbox import verdicts
from evaluator.sandbox.verdicts import Outcome
from evaluator.scoring.results import Attempt
from leaderboard.benchmarks import registry
from leaderboard.judging import budget
from leaderboard.judging.models import Batch, Evaluation, Program, Verdict
from leaderboard.judging.samples import samples_between
from leaderboard.judging.worker import stored_tests
from leaderboard.submissions.models import Sample
from leaderboard.work.leases import Lease, LeaseLost

# Past either of these, the rest of the batch goes back to the queue and others get their turn.
_TURN_SECONDS = 3
_TURN_CHARACTERS = 2**20
_WRITE_SECONDS = 1
_GONE = "Its problem is not in this version of the benchmark, so it is not scored."


class ClaimedBatch:
    def __init__(self, lease: Lease[Batch], toolchains: Mapping[str, str] | None = None) -> None:
        """`toolchains` has, for each compiled language, a text that changes with its compiler."""
        self.lease = lease
        self.batch = batch = lease.row
        self._toolchains = toolchains or {}
        self._started = self._written_at = time.monotonic()
        self.owner_id = batch.evaluation.submission.owner_id
        # When each sample that has no outcome yet was handed out.
        self.running: dict[Attempt, float] = {}
        self._held_seconds = self._unwritten_cost = 0.0
        self._fault = ""
        self._programs: dict[str, Program] = {}
        self._unwritten: list[Verdict] = []
        self._to_run: deque[Attempt] = deque()

        benchmark = registry.at_version(
            batch.evaluation.benchmark_id, batch.evaluation.benchmark_version
        )
        self._problems = benchmark.problems if benchmark else {}
        self._hides_tests = bool(benchmark and benchmark.hides_tests)
        is_asked_again = batch.evaluation.is_main and batch.evaluation.submission.has_second_try
        self._withholds_detail = self._hides_tests and is_asked_again
        unjudged = self._unjudged()
        self._left = len(unjudged)
        attempts = self._prepare(unjudged)
        keys = {attempt: self._stored_key(attempt) for attempt in attempts}
        reuses = batch.evaluation.reuses_verdicts and not self._withholds_detail
        known = _known_outcomes(keys.values()) if reuses else {}
        for attempt, key in keys.items():
            if key in known:
                self._record(attempt, *known[key], None)
            else:
                self._to_run.append(attempt)
        self._started = time.monotonic()

    def end_turn_if_due(self) -> None:
        if time.monotonic() - self._started > _TURN_SECONDS:
            self._to_run.clear()

    def next_attempt(self, is_running: Callable[[Attempt], bool]) -> Attempt | None:
        """Return one whose code is not running. A copy stays, for the turn's end to hand back."""
        attempt = next(filterfalse(is_running, self._to_run), None)
        if attempt:
            self._to_run.remove(attempt)
            self.running[attempt] = time.monotonic()
        return attempt

    def finish(self, attempt: Attempt, outcome: Outcome) -> None:
        del self.running[attempt]
        self._held_seconds += outcome.wall_seconds
        self._unwritten_cost += budget.cost(outcome)
        if outcome.verdict is verdicts.Verdict.JUDGE_ERROR:
            self._fault = (
                "withheld" if self._hides_tests else outcome.detail.get("message", "unknown")
            )
        else:
            tests = stored_tests.as_record(outcome.tests, are_hidden=self._hides_tests)
            key = self._stored_key(attempt) if outcome.reusable else None
            self._record(attempt, outcome, tests, key)

    @property
    def is_over(self) -> bool:
        return not self._to_run and not self.running

    @property
    def is_due(self) -> bool:
        return self.is_over or time.monotonic() - self._written_at > _WRITE_SECONDS

    def write(self) -> bool:
        """Store the new verdicts, and end the lease after its turn. False if that was lost."""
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
        samples = samples_between(batch.evaluation, batch.start, batch.stop)
        return list(samples.filter(~Exists(verdict)).values_list("pk", "length"))

    def _prepare(self, unjudged: list[tuple[int, int]]) -> list[Attempt]:
        chosen, characters = [], 0
        for sample_id, length in unjudged:
            if characters < _TURN_CHARACTERS:
                chosen.append(sample_id)
                characters += length
        rows = Sample.objects.filter(pk__in=chosen).order_by("position")
        cleaned, attempts = self.batch.evaluation.cleaned, []
        columns = ("pk", "task_id", "text", "imports", "ending")
        for pk, task_id, text, imports, ending in rows.values_list(*columns):
            if (problem := self._problems.get(task_id)) is None:
                self._add(pk, Outcome(verdicts.Verdict.NO_CODE, {"message": _GONE}))
                continue
            stored = sample.Sample(task_id, text, {"finish_reason": ending}, imports)
            attempts.append(Attempt(pk, problem, stored, cleaned=cleaned))
        return attempts

    def _stored_key(self, attempt: Attempt) -> str | None:
        return attempt.key_with(self._toolchains.get(attempt.problem.language, ""))

    def _record(self, attempt: Attempt, outcome: Outcome, tests: object, key: str | None) -> None:
        program, digest = attempt.program, None
        if program.code is not None:
            digest = hashlib.sha256(program.code.encode(errors="surrogatepass")).hexdigest()
            self._programs[digest] = Program(digest, program.code, program.answer_start)
        is_wanted = self._withholds_detail and not self.batch.evaluation.is_rejudge
        withheld_detail = outcome.detail if is_wanted and not outcome.passed else None
        if self._hides_tests:
            # A sample can put a test's inputs in any text, and spell them in its time or memory.
            outcome = Outcome(outcome.verdict, {"limit": "sandbox"} if outcome.was_refused else {})
        self._add(
            attempt.position,
            outcome,
            cause=attempt.result(outcome).cause,
            program_id=digest,
            cleanup=" ".join(program.steps),
            tests=tests,
            reuse_key=key,
            withheld_detail=withheld_detail,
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


def _known_outcomes(keys: Iterable[str | None]) -> dict[str | None, tuple[Outcome, object]]:
    """Return the newest outcome for each key, since a rejudge may have corrected an earlier one."""
    rows = (
        Verdict.objects.filter(reuse_key__in=list(filter(None, keys)))
        .order_by("pk")
        .values_list("reuse_key", "kind", "detail", "cpu_seconds", "peak_memory_bytes", "tests")
    )
    return {
        key: (Outcome(verdicts.Verdict(kind), detail, cpu_seconds, peak_memory_bytes), tests)
        for key, kind, detail, cpu_seconds, peak_memory_bytes, tests in rows
    }
