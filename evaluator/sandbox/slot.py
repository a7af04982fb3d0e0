"""The host's end of one warm process and its examiner. It takes one job at a time."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from evaluator.errors import CannotJudge
from evaluator.sandbox.confinement import Confinement
from evaluator.sandbox.inside import frames, wire
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.runtime import loader_environment
from evaluator.sandbox.verdicts import Detail, Outcome, Verdict, judge_error

_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "LC_ALL": "C.UTF-8"}
# The loader then links every function once, and not again in each sample's fork.
_ENVIRONMENT |= {"LD_BIND_NOW": "1"}
_MAX_SUITE_BYTES = 24 * 2**20
_MAX_REPLY_BYTES = 64 * 2**20
_START_SECONDS = 60
# The examiner keeps the real limits. This multiple of the wall limit only catches a hung slot.
_PATIENCE = 10


class Slot:
    def __init__(self, confinement: Confinement, core: int | None = None) -> None:
        self.core, self.confinement = core, confinement
        self.job: Job | None = None
        self.ready = self.closed = False
        self.since = time.monotonic()
        self._job_id = b""
        self._suites: set[str] = set()
        self._suite_bytes = 0
        its_requests, self._requests = os.pipe()
        self.replies, its_replies = os.pipe()
        self._reader = frames.FrameReader(self.replies, _MAX_REPLY_BYTES)
        try:
            self._process = subprocess.Popen(
                [*confinement.command, str(its_requests), str(its_replies)],
                env=_ENVIRONMENT | loader_environment(),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=(its_requests, its_replies),
                start_new_session=True,
            )
        except OSError as error:
            os.close(self._requests)
            os.close(self.replies)
            raise CannotJudge(f"The sandbox did not start: {error}.") from error
        finally:
            os.close(its_requests)
            os.close(its_replies)
        with contextlib.suppress(OSError):
            # Should memory run out, the kernel kills a sample rather than the site or its database.
            Path(f"/proc/{self._process.pid}/oom_score_adj").write_text("1000")
        self._send(frames.pack(frames.SETUP, wire.encode({**confinement.setup, "core": core})))

    @property
    def idle(self) -> bool:
        return self.ready and self.job is None

    def start(self, job: Job, *, can_move: bool = False) -> None:
        """Start a job. With `can_move`, a refusal stops it, to be run in the full sandbox."""
        message = b"" if job.suite.key in self._suites else self._introduce(job)
        limits = {
            "cpu_seconds": job.limits.cpu_seconds,
            "wall_seconds": job.limits.wall_seconds,
            "memory_bytes": job.limits.memory_bytes,
        }
        self.job, self.since = job, time.monotonic()
        self._job_id = os.urandom(16)
        request = wire.encode([self._job_id, job.suite.key, job.program, limits, can_move])
        self._send(message + frames.pack(frames.JOB, request))

    def read(self) -> Outcome | None:
        """Call when `replies` is readable. Returns the job's outcome once there is one."""
        if not self._reader.fill():
            return self._explain_end()
        frame = self._reader.take()
        if frame is None:
            return None
        kind, content = frame
        if kind == frames.READY:
            self.ready = True
            return None
        if kind == frames.FAULT:
            self.close()
            reason = content.decode(errors="replace")
            if not self.ready:  # It has no job to fail, and another slot would fare no better.
                raise CannotJudge(f"The sandbox did not start: {reason.rstrip('.')}.")
            return judge_error(f"The examiner failed: {reason}")
        report = wire.decode(content)
        if report.pop("job_id") != self._job_id:
            self.close()
            return judge_error("The sandbox answered for another job.")
        if (prepared := report.pop("prepared", None)) and self.job:
            self.job.suite.keep(prepared)
        self.job = None
        report["verdict"] = Verdict(report["verdict"])
        return Outcome(**report, wall_seconds=time.monotonic() - self.since)

    def is_hung(self, now: float) -> bool:
        if self.job:
            return now - self.since > _PATIENCE * self.job.limits.wall_seconds + _START_SECONDS
        return not self.ready and now - self.since > _START_SECONDS

    def close(self) -> str:
        """End every process of the slot. Return what it wrote while starting."""
        if self.closed:
            return ""
        self.closed = True
        os.close(self._requests)  # The warm process sees this, and kills and reaps its children.
        os.close(self.replies)
        try:
            errors = self._process.communicate(timeout=5)[1]
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            errors = self._process.communicate()[1]
        return errors.decode(errors="replace").strip()

    def abandon(self) -> None:
        """In a forked child, drop the copies of the pipes, and leave the slot to the parent."""
        if self.closed:
            return
        self.closed = True
        os.close(self._requests)
        os.close(self.replies)
        self._process.returncode = 0  # It is not this process's child to wait for.

    def _introduce(self, job: Job) -> bytes:
        message = frames.pack(frames.SUITE, wire.encode([job.suite.key, job.suite.define()]))
        if self._suite_bytes + len(message) > _MAX_SUITE_BYTES:
            self._suites.clear()
            self._suite_bytes = 0
            message = frames.pack(frames.FORGET) + message
        self._suites.add(job.suite.key)
        self._suite_bytes += len(message)
        return message

    def _send(self, data: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # `read` will find it dead, and say why.
            frames.write_all(self._requests, data)

    def _explain_end(self) -> Outcome:
        errors = self.close()
        if not self.ready or errors:
            reason = errors.splitlines()[-1] if errors else f"status {self._process.returncode}"
            raise CannotJudge(f"The sandbox did not start: {reason.rstrip('.')}.")
        if self._process.returncode == frames.EXAMINER_OVERRAN:
            detail: Detail = {"message": "Checking its answer took too long."}
            return Outcome(Verdict.TIMEOUT, detail, wall_seconds=time.monotonic() - self.since)
        return judge_error("The sandbox ended unexpectedly.")
