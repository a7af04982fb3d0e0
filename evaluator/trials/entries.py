"""One model's work on one benchmark: its files of replies, what they lack, and their results."""

import json
import random
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from evaluator.benchmarks import Benchmark, Problem
from evaluator.home import write_atomically
from evaluator.journal import Journal
from evaluator.providers.endpoint import Endpoint
from evaluator.providers.faults import Advice
from evaluator.providers.meter import Meter
from evaluator.providers.prices import Price
from evaluator.providers.prompts import SECOND_TRY, TOKEN_LIMITS, Settings, usual_temperature
from evaluator.providers.run import Run, still_wanted
from evaluator.providers.samples_file import SamplesFile, open_samples_file
from evaluator.providers.server import Server
from evaluator.sandbox.pool import Pool
from evaluator.scoring.results import Result
from evaluator.trials.judging import SECOND_TRY_SUFFIX, first_replies, results_of, to_ask_again

_SILENCE_SECONDS, _RETRIES = 600, 6
_ADVICE = Advice(
    not_found="Check the model's name.",
    temperature="",
    token_limit="Raise --max-tokens.",
    empty_reply="",
    no_key="Set LEADERBOARD_PROVIDER_NAME_KEY.",
)


@dataclass(frozen=True)
class Model:
    # As the user wrote it: PROVIDER/NAME.
    label: str
    server: Server
    price: Price | None
    is_price_given: bool
    # None if a reply may take what it needs.
    max_tokens: int | None

    @property
    def name(self) -> str:
        return self.label.partition("/")[2]

    @property
    def folder_name(self) -> str:
        return quote(self.label.replace("/", "--"), safe="")


@dataclass(frozen=True)
class Source:
    # The name of its files in the trial's folder.
    name: str
    benchmark: Benchmark


class Entry:
    def __init__(self, model: Model, source: Source, folder: Path, files: ExitStack) -> None:
        """`files` keeps its files open, and so locked against another trial."""
        self.model, self.source, self._files = model, source, files
        # One with further tests, such as HumanEval+, is answered as the one that it extends.
        self._asked = source.benchmark.answered
        own_file = Path(model.folder_name, f"{source.name}.jsonl")
        self._path, self._results_path = (
            folder / "answers" / own_file,
            folder / "results" / own_file,
        )
        self._path.parent.mkdir(parents=True, exist_ok=True)
        temperature = usual_temperature(model.name, 1)
        limit = model.max_tokens or TOKEN_LIMITS[-1]
        self._settings = Settings(
            model.name, self._asked.name, "chat", temperature, None, limit, {}
        )
        self._second_settings = replace(self._settings, mode=SECOND_TRY)
        # Shuffled, so that a trial which stops early has tried every module.
        problems = [self._asked.problems[task_id] for task_id in source.benchmark.problems]
        self._problems = random.Random(0).sample(problems, len(problems))
        prompts = {problem.task_id: problem.shown for problem in problems}
        self._first = self._open("", self._settings, prompts)
        self._second: SamplesFile | None = None
        self.results: dict[str, Result] = {}
        self.second_results: dict[str, Result] = {}
        # A task_id, and why the provider gave no reply to it.
        self.failures: list[tuple[str, str]] = []

    @property
    def reply_count(self) -> int:
        return self._first.counts.total() + (self._second.counts.total() if self._second else 0)

    @property
    def mean_reply_tokens(self) -> int:
        """0 until it has a reply whose tokens are known."""
        return (self._first.usage.output_tokens or 0) // (self._first.counts.total() or 1)

    @property
    def outdated_count(self) -> int:
        """How many of its earlier replies answer a prompt that has changed, or were cut off."""
        return len(self._first.outdated_lines)

    def wanted(self, *, second_tries: bool) -> list[Problem]:
        """Return what is still to be asked. Second tries are known once the first are judged."""
        if not second_tries:
            return still_wanted(self._problems, 1, self._first.counts)
        assert self._second
        return still_wanted(to_ask_again(self.results, self._asked), 1, self._second.counts)

    async def ask(
        self, meter: Meter, concurrency: int, advance: Callable[[], object], *, second_tries: bool
    ) -> None:
        wanted, file, settings = self.wanted(second_tries=second_tries), self._first, self._settings
        if second_tries and self._second:
            file, settings = self._second, self._second_settings
        endpoint = Endpoint(
            self.model.server,
            timeout=_SILENCE_SECONDS,
            retries=_RETRIES,
            meter=meter,
            advice=_ADVICE,
        )
        endpoint.price, endpoint.may_drop_temperature = self.model.price, True
        endpoint.is_token_limit_chosen = self.model.max_tokens is not None
        if self._first.served_as:
            endpoint.served_as[settings.model] = self._first.served_as
        run = Run(
            self._asked,
            settings,
            endpoint,
            endpoint,
            file,
            keep_empty=True,
            advance=advance,
            failures=self.failures,
            stops_if_mostly_reasoning=True,
        )
        await run.answer(wanted, concurrency)

    def judge(
        self, pool: Pool, journal: Journal, advance: Callable[[], object], *, second_tries: bool
    ) -> None:
        """Judge its replies, and write the first tries' results as `score --out` would."""
        benchmark = self.source.benchmark
        self.results = results_of(self._first.rows(), benchmark, pool, journal, advance)
        if second_tries:
            rows_again = self._reopen_second_file().rows()
            self.second_results = results_of(rows_again, benchmark, pool, journal, advance)
        rows = (result.row | {"judged_on": benchmark.name} for result in self.results.values())
        content = "".join(json.dumps(row) + "\n" for row in rows).encode()
        write_atomically(self._results_path, content)

    def _reopen_second_file(self) -> SamplesFile:
        """Open it anew, since what its rows must answer depends on the first tries so far."""
        if self._second:
            self._second.close()
        replies = first_replies(self.results, self._asked)
        self._second = self._open(SECOND_TRY_SUFFIX, self._second_settings, replies)
        return self._second

    def _open(self, suffix: str, settings: Settings, prompts: dict[str, str]) -> SamplesFile:
        path = f"{self._path}{suffix}"
        return self._files.enter_context(
            open_samples_file(path, settings, prompts, may_drop_temperature=True)
        )


def by_model(entries: list[Entry]) -> dict[str, list[Entry]]:
    """Group them by their model's label."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.model.label, []).append(entry)
    return groups
