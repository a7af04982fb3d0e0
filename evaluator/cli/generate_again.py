"""`generate --second-try`: judges the replies, asks again for those that fail, and judges those."""

import asyncio
from dataclasses import replace

from evaluator.benchmarks import Benchmark
from evaluator.cli.terminal import progress
from evaluator.errors import BadInput
from evaluator.providers.endpoint import Endpoint
from evaluator.providers.prompts import SECOND_TRY
from evaluator.providers.run import Run, still_wanted
from evaluator.providers.samples_file import SamplesFile, open_samples_file
from evaluator.providers.wording import spending
from evaluator.sandbox.pool import Pool
from evaluator.statistics.wording import percent
from evaluator.text import counted, printable
from evaluator.trials.judging import SECOND_TRY_SUFFIX, first_replies, results_of, to_ask_again


def try_again(
    first: Run,
    file: SamplesFile,
    out: str,
    judged_on: Benchmark,
    pool: Pool,
    endpoint: Endpoint,
    concurrency: int,
) -> list[tuple[str, str]]:
    """Print both scores. Return the problems whose second request failed, each with the reason."""
    with progress(file.counts.total(), "Judging") as advance:
        results = results_of(file.rows(), judged_on, pool, advance=advance)
    if not results:
        raise BadInput(f"{out} answers only problems that were left out for their faults.")
    settings, path = replace(first.settings, mode=SECOND_TRY), out + SECOND_TRY_SUFFIX
    replies = first_replies(results, first.benchmark)
    endpoint.served_as = first.endpoint.served_as
    with open_samples_file(
        path, settings, replies, may_drop_temperature=endpoint.may_drop_temperature
    ) as second:
        wanted = still_wanted(to_ask_again(results, first.benchmark), 1, second.counts)
        with progress(len(wanted), "Asking again", in_logs=True) as advance:
            work = Run(
                first.benchmark, settings, endpoint, endpoint, second, first.keep_empty, advance
            )
            asyncio.run(work.answer(wanted, concurrency))
        second_results = results_of(second.rows(), judged_on, pool)
    took = spending(second.usage) if second.counts else ""
    size = printable(f"{path} has {counted(second.counts.total(), 'sample')}.")
    print(f"{size} They took {took}." if took else size)
    solved = {task_id for task_id, result in results.items() if result.passed}
    print(f"  pass@1              {percent(len(solved) / len(results)):>6}%")
    if not work.failures:
        solved |= results.keys() & {task for task, again in second_results.items() if again.passed}
        print(f"  after a second try  {percent(len(solved) / len(results)):>6}%")
    return work.failures
