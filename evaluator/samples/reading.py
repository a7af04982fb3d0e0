"""Reads samples from a file in any format that we know, and accounts for all that is in it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from evaluator.benchmarks import HUMANEVAL, HUMANEVAL_NEXT, Benchmark
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.files.limits import FileLimits, OverLimit, limits_from_environment
from evaluator.providers.stated_usage import usage_in
from evaluator.samples import columns, recognising, task_ids
from evaluator.samples.choosing.layouts import Layout
from evaluator.samples.choosing.plan import Plan, make_plan
from evaluator.samples.choosing.questions import Unclear
from evaluator.samples.formats.json_documents import EXAMPLE
from evaluator.samples.formats.record import Context, Fault, Findings, Row, Skip
from evaluator.samples.id_check import OTHER_PROBLEMS, IdCheck
from evaluator.samples.passes import MAX_FAULTS, Passes
from evaluator.samples.sample import Sample
from evaluator.samples.skips import Skips
from evaluator.samples.taking import take
from evaluator.samples.work import WorkMeter

_EVALPLUS_NAME = re.compile(r"(.+?)_[a-z]+_temp_(\d+\.\d+)")
# After its faults are known, this many more rows are looked at for a cause that they share.
_ROWS_FOR_A_CAUSE = 2000
_NOT_IN_BENCHMARK = "answers to problems that this version of the benchmark does not have"


class Reading:
    """The samples of a file or folder. It raises BadInput, perhaps after yielding good samples.

    That is an OtherBenchmark where the file answers another. `is_guess`: nobody chose this one.
    Where the file can be read in two ways, `findings.question` says which of `field`, `id_field`
    and `select` would settle it.
    """

    def __init__(
        self,
        source: IO[bytes] | Path,
        benchmark: Benchmark,
        *,
        name: str = "",
        field: str = "",
        id_field: str = "",
        select: str = "",
        limits: FileLimits | None = None,
        is_guess: bool = False,
        teams_own: Sequence[Benchmark] = (),
        with_usage: bool = False,
    ) -> None:
        self.findings = Findings()
        self.samples_per_problem: Counter[str] = Counter()
        limits = limits or limits_from_environment()
        self._context = Context(benchmark, limits, field, self.findings, WorkMeter(limits))
        self._passes = Passes(source, self._context)
        self._name, self._id_field, self._select = name, id_field, select
        self._teams_own, self._is_guess = teams_own, is_guess
        self._is_in_doubt = is_guess and benchmark is HUMANEVAL
        self._plan: Plan | None = None
        self._is_checked = False
        self._with_usage = with_usage
        self._unknown_ids: list[str] = []

    def __iter__(self) -> Iterator[Sample]:
        """The columns are chosen the first time, and the same serve any later time."""
        self.samples_per_problem = Counter()
        try:
            self._plan = self._plan or self._make_plan()
            yield from self._samples(self._plan)
        except (recognising.OtherBenchmark, Unclear):
            raise
        except BadInput as error:
            storable = (fault.encode(errors="backslashreplace").decode() for fault in error.faults)
            raise BadInput([fault.replace("\0", " ") for fault in storable]) from None

    def _make_plan(self) -> Plan:
        context = self._context
        context.meter.start()
        try:
            return make_plan(
                self._passes.rows, context, self._id_field, self._select, is_guess=self._is_guess
            )
        except BadInput as error:
            if faults := self._passes.faults:
                raise BadInput(faults + error.faults * isinstance(error, OverLimit)) from None
            if isinstance(error, Unclear):
                self.findings.question = error.question
            raise
        finally:
            context.meter.stop()

    def _samples(self, plan: Plan) -> Iterator[Sample]:
        skips, id_check = Skips(), IdCheck(self._context.benchmark)
        faults: list[str] = []
        count = 0
        for found in self._passes.everything():
            if isinstance(found, Skip):
                skips.add(found)
            elif isinstance(found, Fault):
                faults.append(str(found))
            elif skip := plan.skip_for(found, self._context.benchmark):
                skips.add(skip)
            else:
                try:
                    samples = self._samples_in(found, plan.layouts[found.section], skips, id_check)
                except Fault as fault:
                    samples, faults = [], [*faults, str(fault)]
                if (count := count + len(samples)) > self._context.limits.samples:
                    raise self._context.limits.refusal("samples")
                yield from samples if not faults else ()
            if len(faults) > _ROWS_FOR_A_CAUSE:
                break
        # Unknown ids are a fault after all if none is known, or if they seem to count from 1.
        first = task_ids.resolve(0, self._context.benchmark)
        if not self.samples_per_problem or (first and first not in self.samples_per_problem):
            faults += self._unknown_ids
        if cause := id_check.refusal():
            raise BadInput([cause, *faults[:3]])
        if faults:
            raise BadInput(faults[:MAX_FAULTS])
        if not self._is_checked:
            self._conclude(plan, skips, id_check)
        self._is_checked = True

    def _samples_in(
        self, row: Row, layout: Layout, skips: Skips, id_check: IdCheck
    ) -> list[Sample]:
        """Raises Fault."""
        benchmark, limits, fields = self._context.benchmark, self._context.limits, row.everything
        if not (answers := take(row, layout, self._context, skips)):
            return []
        written = layout.id_in(fields)
        if not self._is_checked:
            prompts = _texts_at(fields, layout.prompt_columns)
            self._check_benchmark(row, written, prompts)
            statements = [*prompts, *_texts_at(fields, layout.entry_point_columns)]
            id_check.add(row.place, written, answers[0][0], statements)
        if (task_id := task_ids.resolve(written, benchmark)) is None:
            fault = Fault(row.place, self._why_unknown(written))
            if not benchmark.is_teams_own:
                raise fault
            # A team's problem may have been left out or dropped since it was answered.
            self._unknown_ids = [*self._unknown_ids, str(fault)][:MAX_FAULTS]
            skips.add(Skip(_NOT_IN_BENCHMARK, f"{written!s:.60}", len(answers)))
            return []
        imports = benchmark.family == HUMANEVAL_NEXT.family and row.fields.get("imports")
        if not isinstance(imports := imports or "", str):
            raise Fault(row.place, '"imports" is not text. Give its lines as one string.')
        self.samples_per_problem[task_id] += len(answers)
        # A row with several replies would otherwise repeat them all in each line of `--out`.
        kept = dict(row.fields)
        if len(answers) > 1:
            kept = {name: value for name, value in kept.items() if not isinstance(value, list)}
        usage, samples = self._with_usage and usage_in(row.fields), []
        for number, (text, finish_reason) in enumerate(answers):
            if len((imports + text).encode(errors="surrogatepass")) > limits.sample_bytes:
                raise limits.refusal("sample_bytes", row.place)
            own = kept | {"finish_reason": finish_reason} if finish_reason else kept
            share = usage.share(number, len(answers)) if usage else None
            samples.append(Sample(task_id, text, own, imports, share))
        return samples

    def _check_benchmark(self, row: Row, written: object, prompts: list[str]) -> None:
        benchmark, file_name = self._context.benchmark, row.around.get(names.MEMBER, self._name)
        if not (answered := recognising.answered_by(row, written, prompts, benchmark, file_name)):
            return
        if (benchmark.extends or benchmark).name in answered:
            self._is_in_doubt = False
        elif not self.samples_per_problem:
            raise recognising.mismatch(answered, benchmark)
        else:
            raise BadInput(
                f"{row.place}: this answers {recognising.title_of(answered[0])}, and those "
                f"before it {benchmark.title}. Give each benchmark a file of its own."
            )

    def _why_unknown(self, written: object) -> str:
        """Raises OtherBenchmark if the id is one of a team's benchmark."""
        teams = () if self.samples_per_problem else self._teams_own
        if theirs := [each.name for each in teams if str(written) in each.outline]:
            message = f"The file answers a team’s benchmark. Choose {' or '.join(theirs)}."
            raise recognising.OtherBenchmark(message, theirs, are_teams_own=True)
        known = list(self._context.benchmark.outline)
        message = f"unknown task_id {written!r:.60}. Use {known[0]} to {known[-1]}."
        if task_ids.bare_number(written) == len(known):
            return f"{message} Are the problems numbered from 1?"
        is_in_doubt = self._is_in_doubt and not self.samples_per_problem
        return f"{message} {OTHER_PROBLEMS}" if is_in_doubt else message

    def _conclude(self, plan: Plan, skips: Skips, id_check: IdCheck) -> None:
        findings = self.findings
        if not self.samples_per_problem:
            advice = skips.notes() or [f"Each line should look like {EXAMPLE}."]
            raise BadInput(" ".join(["The file holds no samples.", *advice]))
        findings.skipped, findings.selection = skips.counts(), plan.selection.name
        for note in filter(None, (*plan.selection.notes, *skips.notes(), id_check.note())):
            findings.note(note)
        if self._is_in_doubt and (doubt := recognising.doubt_about(self.samples_per_problem)):
            findings.note(doubt)
        findings.learn(model=plan.selection.model)
        if named := _EVALPLUS_NAME.match(Path(self._name[-200:]).name):
            findings.learn(named[1].replace("--", "/"), named[2])


def _texts_at(fields: Mapping[str, Any], wanted: list[columns.Column]) -> list[str]:
    return [text for each in wanted for text in columns.replies_at(fields, each).texts[:1] if text]
