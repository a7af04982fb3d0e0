"""Reads samples from a file in any format that we know, and accounts for all that is in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from evaluator.benchmarks import HUMANEVAL, HUMANEVAL_NEXT, MBPP, MBPP_PLUS, Benchmark
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.files.limits import FileLimits, OverLimit, limits_from_environment
from evaluator.files.opening import MAX_FAULTS, Passes, RowSource
from evaluator.files.rows import EXAMPLE_ROW, Clues, Context, Fault, Row, Skip
from evaluator.providers.stated_usage import usage_in
from evaluator.samples import columns, paths, recognising, replies, task_ids
from evaluator.samples.choosing.layouts import Layout
from evaluator.samples.choosing.plan import Plan, layouts_of
from evaluator.samples.choosing.questions import Unclear
from evaluator.samples.findings import Findings, Skips
from evaluator.samples.id_check import IdCheck
from evaluator.samples.sample import Sample
from evaluator.samples.taking import take
from evaluator.text import first_few

_EVALPLUS_NAME = re.compile(r"(.+?)_[a-z]+_temp_(\d+\.\d+)")
# After its faults are known, this many more rows are looked at for a cause that they share.
_ROWS_FOR_A_CAUSE = 2000
_NOT_IN_BENCHMARK = "answers to problems that this version of the benchmark does not have"


class Reading:
    """The samples of a file or folder. It raises BadInput, perhaps after yielding good samples.

    That is an OtherBenchmark where the file answers another. `is_guess`: nobody chose this one.
    Where the file can be read in two ways, `findings.question` says which of `field`, `id_field`
    and `select` would settle it. `has_problem_flag`: a message may advise --problem-file.
    """

    def __init__(
        self,
        source: RowSource,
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
        has_problem_flag: bool = False,
    ) -> None:
        self.findings = Findings()
        self.samples_per_problem: Counter[str] = Counter()
        self._benchmark, self._is_guess, self._teams_own = benchmark, is_guess, teams_own
        self._name, self._with_usage = name, with_usage
        self._limits = limits or limits_from_environment()
        self._passes = Passes(source, Context(self._limits, _clues_for(benchmark)))
        self._field, self._id_field, self._select = field, id_field, select
        flag = ", or name their --problem-file" if has_problem_flag else ""
        self._other_problems = f"For other problems, choose their benchmark{flag}."
        self._is_in_doubt = is_guess and benchmark is HUMANEVAL
        self._plan: Plan | None = None
        self._is_checked = False
        self._unknown_ids: list[str] = []
        self._bare_numbers: set[int | None] = set()

    def __iter__(self) -> Iterator[Sample]:
        """Yield the samples. The columns are chosen, and the ids checked, only the first time."""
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
        try:
            with self._passes.context.meter.running():
                layouts = layouts_of(self._passes, self._benchmark, self._field, self._id_field)
                return Plan(self._passes, layouts, self.findings, self._select, self._is_guess)
        except BadInput as error:
            if self._passes.faults:
                limit = error.faults if isinstance(error, OverLimit) else []
                raise BadInput(self._passes.faults + limit) from None
            if not isinstance(error, OverLimit):
                self._check_first_row_for_mbpp()
            if isinstance(error, Unclear):
                self.findings.question = error.question
            raise
        finally:
            self.findings.format = self._passes.context.format

    def _check_first_row_for_mbpp(self) -> None:
        """Raise OtherBenchmark if no columns were found because the file answers MBPP."""
        for row in islice(self._passes.rows(), 1):
            is_mbpp = recognising.is_from_plain_mbpp(row) and not self._benchmark.is_teams_own
            if is_mbpp and self._benchmark.answered is not MBPP:
                raise recognising.mismatch([MBPP_PLUS.name], self._benchmark)

    def _samples(self, plan: Plan) -> Iterator[Sample]:
        skips, id_check = Skips(), IdCheck(self._benchmark, self._other_problems)
        faults: list[str] = []
        count = 0
        for found in self._passes.everything():
            if isinstance(found, Skip):
                skips.add(found)
            elif isinstance(found, Fault):
                faults.append(str(found))
            elif skip := plan.skip_for(found):
                skips.add(skip)
            else:
                try:
                    samples = self._samples_in(found, plan.layouts[found.section], skips, id_check)
                except Fault as fault:
                    samples, faults = [], [*faults, str(fault)]
                count += len(samples)
                if count > self._limits.samples:
                    raise self._limits.refusal("samples")
                if not faults:
                    yield from samples
            if len(faults) > _ROWS_FOR_A_CAUSE:
                break
        # Unknown ids are a fault after all if none is known, or if they seem to count from 1.
        first = task_ids.resolve(0, self._benchmark)
        if not self.samples_per_problem or (first and first not in self.samples_per_problem):
            faults += self._unknown_ids
        if cause := id_check.refusal() or self._why_numbered_by_position():
            raise BadInput([cause, *faults[:3]])
        if faults:
            raise BadInput(faults[:MAX_FAULTS])
        if not self._is_checked:
            self._conclude(skips, id_check)
        self._is_checked = True

    def _samples_in(
        self, row: Row, layout: Layout, skips: Skips, id_check: IdCheck
    ) -> list[Sample]:
        """Return a sample for each answer in the row. Raise Fault."""
        written = layout.id_in(row)
        answers = take(row, written, layout, self.findings, skips)
        if not answers:
            return []
        task_id = task_ids.resolve(written, self._benchmark)
        left_out = None if task_id else task_ids.in_whole_set(written, self._benchmark)
        if not self._is_checked:
            if self._benchmark.taken_from:
                self._bare_numbers.add(task_ids.bare_number(written))
            prompts = columns.first_texts(row.everything, layout.prompt_columns)
            entry_points = columns.first_texts(row.everything, layout.entry_point_columns)
            self._check_benchmark(row, written, prompts)
            if not left_out:
                id_check.add(row.place, written, [*prompts, *entry_points, answers[0][0]])
        if left_out:
            reason = f"answers to problems that are not among the {len(self._benchmark.outline):,}"
            skips.add(Skip(f"{reason} of {self._benchmark.title}", left_out, len(answers)))
            return []
        if task_id is None:
            fault = Fault(row.place, self._why_unknown(written))
            if not self._benchmark.is_teams_own:
                raise fault
            # A team's problem may have been left out or dropped since it was answered.
            self._unknown_ids = [*self._unknown_ids, str(fault)][:MAX_FAULTS]
            skips.add(Skip(_NOT_IN_BENCHMARK, f"{written!s:.60}", len(answers)))
            return []
        takes_imports = self._benchmark.family == HUMANEVAL_NEXT.family
        imports = (row.fields.get("imports") or "") if takes_imports else ""
        if not isinstance(imports, str):
            raise Fault(row.place, '"imports" is not text. Give its lines as one string.')
        self.samples_per_problem[task_id] += len(answers)
        kept = dict(row.fields)
        if len(answers) > 1:  # Each line of `--out` would otherwise repeat all of the replies.
            kept = {name: value for name, value in kept.items() if not isinstance(value, list)}
        usage = usage_in(row.fields) if self._with_usage else None
        samples = []
        for number, (text, finish_reason) in enumerate(answers):
            if len((imports + text).encode(errors="surrogatepass")) > self._limits.sample_bytes:
                raise self._limits.refusal("sample_bytes", row.place)
            fields = kept | {"finish_reason": finish_reason} if finish_reason else kept
            share = usage.share(number, len(answers)) if usage else None
            samples.append(Sample(task_id, text, fields, imports, share))
        return samples

    def _check_benchmark(self, row: Row, written: object, prompts: list[str]) -> None:
        benchmark, file_name = self._benchmark, row.around.get(names.MEMBER, self._name)
        answered = recognising.answered_by(row, written, prompts, benchmark, file_name)
        if benchmark.answered.name in answered:
            self._is_in_doubt = False
        elif answered and not self.samples_per_problem:
            raise recognising.mismatch(recognising.best_fitting(answered, self._ids()), benchmark)
        elif answered:
            raise BadInput(
                f"{row.place}: this answers {recognising.title_of(answered[0])}, and those "
                f"before it {benchmark.title}. Give each benchmark a file of its own."
            )

    def _why_numbered_by_position(self) -> str:
        """Return a refusal if the ids only count a benchmark's problems, whose own have gaps."""
        benchmark, numbers = self._benchmark.answered, self._bare_numbers
        sizes = {len(benchmark.outline), len(benchmark.outline) + len(benchmark.left_out)}
        has_gaps = benchmark.taken_from and len(numbers) in sizes - {len(benchmark.taken_from)}
        is_a_count = any(numbers == set(range(first, first + len(numbers))) for first in (0, 1))
        if not (has_gaps and is_a_count):
            return ""
        return (
            f"The ids count the rows, but the problems of {benchmark.title} have other numbers. "
            f"Give each row its own id, such as {benchmark.task_ids[0]}."
        )

    def _ids(self) -> Iterator[object]:
        """Yield every row's id, in a pass of its own."""
        assert self._plan
        for row in self._passes.rows():
            yield self._plan.layouts[row.section].id_in(row)

    def _why_unknown(self, written: object) -> str:
        """Explain an unknown id. Raise OtherBenchmark if it is one of a team's benchmark."""
        teams = () if self.samples_per_problem else self._teams_own
        if theirs := [team.name for team in teams if str(written) in team.outline]:
            reason = "The file answers a team’s benchmark."
            remedy = f"Choose {' or '.join(theirs)}."
            raise recognising.OtherBenchmark(reason, remedy, theirs, are_teams_own=True)
        known = list(self._benchmark.outline)
        message = f"unknown task_id {written!r:.60}. Use {_in_brief(known)}."
        if task_ids.bare_number(written) == len(known):
            return f"{message} Are the problems numbered from 1?"
        is_in_doubt = self._is_in_doubt and not self.samples_per_problem
        return f"{message} {self._other_problems}" if is_in_doubt else message

    def _conclude(self, skips: Skips, id_check: IdCheck) -> None:
        findings = self.findings
        if not self.samples_per_problem:
            advice = skips.notes() or [f"Each line should look like {EXAMPLE_ROW}."]
            raise BadInput(" ".join(["The file holds no samples.", *advice]))
        findings.skipped = skips.counts
        findings.note(*skips.notes(), id_check.note())
        if self._is_in_doubt:
            findings.note(recognising.doubt_about(self.samples_per_problem))
        if named := _EVALPLUS_NAME.match(Path(self._name[-200:]).name):
            findings.learn(named[1].replace("--", "/"), named[2])


def _in_brief(known: list[str]) -> str:
    """Return the ids as a range if they are numbered with no gap, and otherwise the first few."""
    prefix = known[0].rstrip("0123456789")
    if first := known[0].removeprefix(prefix):
        in_a_row = [f"{prefix}{int(first) + place}" for place in range(len(known))]
        if known == in_a_row and len(known) > 1:
            return f"{known[0]} to {known[-1]}"
    return f"one of {first_few(known, 3)}"


def _clues_for(benchmark: Benchmark) -> Clues:
    return Clues(
        is_id=lambda value: task_ids.is_explicit(value, benchmark),
        is_number=task_ids.is_number,
        holds_code=columns.holds_code,
        model_turns=replies.model_turns,
        read_path=lambda name: paths.read_path(name, benchmark),
        problem_count=len(benchmark.outline),
    )
