"""Reads samples from a file in any format that we know, and accounts for all that is in it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from evaluator.benchmarks import HUMANEVAL, HUMANEVAL_NEXT, Benchmark
from evaluator.errors import BadInput
from evaluator.samples import columns, names, recognising, task_ids
from evaluator.samples.choosing.census import key_of
from evaluator.samples.choosing.layouts import Layout
from evaluator.samples.choosing.plan import Plan, make_plan
from evaluator.samples.choosing.questions import Unclear
from evaluator.samples.formats.json_documents import EXAMPLE
from evaluator.samples.formats.record import Context, Fault, Findings, Record, Row, Skip
from evaluator.samples.id_check import OTHER_PROBLEMS, IdCheck
from evaluator.samples.limits import FileLimits, OverLimit, limits_from_environment
from evaluator.samples.passes import MAX_FAULTS, Passes
from evaluator.samples.sample import Sample
from evaluator.samples.skips import Skips
from evaluator.samples.stated_usage import usage_in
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
            for taken in self._take(found, plan, id_check) if isinstance(found, Row) else [found]:
                if isinstance(taken, Skip):
                    skips.add(taken)
                elif isinstance(taken, Fault):
                    faults.append(f"{taken.place}: {taken.message}")
                elif (count := count + 1) > self._context.limits.samples:
                    raise self._context.limits.refusal("samples")
                elif not faults:
                    yield taken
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

    def _take(self, row: Row, plan: Plan, id_check: IdCheck) -> Sequence[Sample | Skip | Fault]:
        layout = plan.layouts[row.section]
        if not layout.has_samples:
            lack = "name no problem" if not layout.id_columns else "hold no answer"
            return [Skip(f'rows of "{row.section or "the top level":.60}", which {lack}')]
        if plan.selection.left_out:
            key = key_of(row, layout, self._context.benchmark)
            if reason := plan.selection.left_out.get(key):
                return [Skip(reason, row.place if layout.is_source_files else "")]
        if plan.tries and not plan.tries.includes(row, layout, self._context.benchmark):
            return [Skip("other tries at the same problems")]
        record, others = take(row, layout, self._context)
        return [*others, *(self._check(record, row, layout, id_check) if record else ())]

    def _check(
        self, record: Record, row: Row, layout: Layout, id_check: IdCheck
    ) -> Sequence[Sample | Skip | Fault]:
        benchmark, limits, fields = self._context.benchmark, self._context.limits, row.everything
        if not self._is_checked:
            prompts = _texts_at(fields, layout.prompt_columns)
            self._check_benchmark(record, prompts, str(fields.get(names.MEMBER, "")))
            statements = [*prompts, *_texts_at(fields, layout.entry_point_columns)]
            id_check.add(record.place, record.task_id, record.answers[0][0], statements)
        task_id = task_ids.resolve(record.task_id, benchmark)
        if task_id is None:
            return [self._unknown_id(record)]
        imports = benchmark.family == HUMANEVAL_NEXT.family and record.fields.get("imports")
        if not isinstance(imports := imports or "", str):
            return [Fault(record.place, '"imports" is not text. Give its lines as one string.')]
        for text in (imports + answer for answer, _ in record.answers):
            if 4 * len(text) > limits.sample_bytes < len(text.encode(errors="surrogatepass")):
                raise limits.refusal("sample_bytes", record.place)
        count = len(record.answers)
        self.samples_per_problem[task_id] += count
        # A row with several replies would otherwise repeat them all in each line of `--out`.
        kept = dict(record.fields)
        if count > 1:
            kept = {name: value for name, value in kept.items() if not isinstance(value, list)}
        usage, samples = self._with_usage and usage_in(record.fields), []
        for number, (text, finish_reason) in enumerate(record.answers):
            own = kept | {"finish_reason": finish_reason} if finish_reason else kept
            share = usage.share(number, count) if usage else None
            samples.append(Sample(task_id, text, own, imports, share))
        return samples

    def _check_benchmark(self, record: Record, prompts: list[str], member: str) -> None:
        benchmark = self._context.benchmark
        if prompts and "prompt" not in record.fields:
            record = replace(record, fields={**record.fields, "prompt": prompts[0]})
        if not (answered := recognising.answered_by(record, benchmark, member or self._name)):
            return
        if (benchmark.extends or benchmark).name in answered:
            self._is_in_doubt = False
        elif not self.samples_per_problem:
            raise recognising.mismatch(answered, benchmark)
        else:
            raise BadInput(
                f"{record.place}: this answers {recognising.title_of(answered[0])}, and those "
                f"before it {benchmark.title}. Give each benchmark a file of its own."
            )

    def _unknown_id(self, record: Record) -> Fault | Skip:
        teams = () if self.samples_per_problem else self._teams_own
        if theirs := [each.name for each in teams if str(record.task_id) in each.outline]:
            message = f"The file answers a team’s benchmark. Choose {' or '.join(theirs)}."
            raise recognising.OtherBenchmark(message, theirs, are_teams_own=True)
        known = list(self._context.benchmark.outline)
        message = f"unknown task_id {record.task_id!r:.60}. Use {known[0]} to {known[-1]}."
        if task_ids.bare_number(record.task_id) == len(known):
            message += " Are the problems numbered from 1?"
        elif self._is_in_doubt and not self.samples_per_problem:
            message += f" {OTHER_PROBLEMS}"
        if not self._context.benchmark.is_teams_own:
            return Fault(record.place, message)
        # A team's problem may have been left out or dropped since it was answered.
        self._unknown_ids = [*self._unknown_ids, f"{record.place}: {message}"][:MAX_FAULTS]
        return Skip(_NOT_IN_BENCHMARK, f"{record.task_id!s:.60}", len(record.answers))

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
