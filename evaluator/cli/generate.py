"""`humaneval generate`."""

import argparse
import asyncio
import json
import os
import shlex
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path
from typing import Any

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL, Benchmark, humaneval_x
from evaluator.benchmarks.preparing import chosen_benchmark, made_ready
from evaluator.benchmarks.problem_file import from_prompts
from evaluator.cli.generate_again import try_again
from evaluator.cli.options import add_benchmark_options, positive_integer, share
from evaluator.cli.terminal import progress, say
from evaluator.errors import BadInput, CannotJudge, as_bad_input
from evaluator.languages.names import LANGUAGES
from evaluator.providers.addresses import is_exposed
from evaluator.providers.endpoint import Endpoint
from evaluator.providers.known import KnownProvider
from evaluator.providers.model_names import is_same_model
from evaluator.providers.prices import list_price
from evaluator.providers.prompts import TOKEN_LIMITS, Settings, usual_temperature
from evaluator.providers.run import Run, still_wanted
from evaluator.providers.samples_file import CUT_OFF_SUFFIX, SamplesFile, open_samples_file
from evaluator.providers.second_try import objection_to
from evaluator.providers.server import Server, server_from_environment
from evaluator.providers.wording import spending
from evaluator.sandbox.pool import usable_cores
from evaluator.sandbox.selftest import open_pool
from evaluator.text import counted, printable

_FAILURES_SHOWN, _MOST_AT_ONCE = 5, 256
_RESUME = "Run the same command again to go on."


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A well-known provider's key comes from its usual variable, such as OPENAI_API_KEY. "
        "Another server gets one only by --api-key-env. A run goes on from what --out holds."
    )
    add = parser.add_argument
    add("--base-url", metavar="URL", help="default: OPENAI_BASE_URL")
    add("--model", required=True, metavar="NAME")
    add("--out", "-o", required=True, metavar="SAMPLES.jsonl")
    add("--n", "-n", type=positive_integer, default=1, help="samples a problem (default: 1)")
    add(
        "--temperature",
        type=_temperature,
        metavar="T",
        help="default: 0, or 0.8 with --n; `default` sends none",
    )
    add("--top-p", type=share, metavar="P")
    add(
        "--max-tokens",
        type=positive_integer,
        metavar="N",
        help=f"default: as many as a reply needs, up to {TOKEN_LIMITS[-1]}",
    )
    add("--mode", choices=("chat", "completion"), default="chat", help="default: chat")
    add_benchmark_options(parser, HUMANEVAL.name)
    add("--source-language", choices=LANGUAGES, help="translate from it, on HumanEval-X")
    add("--prompts", metavar="FILE", help="the prompts that a site gives for a team's benchmark")
    add("--limit", type=positive_integer, metavar="N", help="only the first N problems")
    add("--concurrency", type=positive_integer, default=4, metavar="N", help="default: 4")
    add("--retries", type=int, choices=range(21), default=6, metavar="N", help="default: 6")
    add(
        "--timeout",
        type=positive_integer,
        default=600,
        metavar="SECONDS",
        help="of silence from the server (default: 600)",
    )
    add("--second-try", action="store_true", help="judge, and ask again with each failing test")
    add("--keep-empty", action="store_true", help="save an empty reply as the model's answer")
    add("--extra", type=_object, default={}, metavar="JSON", help="further fields of each request")
    add("--api-key-env", metavar="VARIABLE", help="the name of another variable that holds the key")
    add("--coder-base-url", metavar="URL", help="where gpt-4o is, for humaneval-v-v2t2c-4o")


def _temperature(text: str) -> float | str:
    if text == "default":
        return text
    with suppress(ValueError):
        if 0 <= float(text) <= 2:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is neither a number from 0 to 2 nor `default`")


def _object(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        found = json.loads(text)
        own = {"model", "messages", "prompt", "n", "stream", "temperature", "max_tokens"}
        if isinstance(found, dict) and not found.keys() & own:
            return found
    raise argparse.ArgumentTypeError(
        "give a JSON object of fields that have no option of their own"
    )


def run(options: argparse.Namespace) -> int:
    if not (address := options.base_url or os.environ.get("OPENAI_BASE_URL")):
        raise BadInput("Name the server with --base-url, such as http://localhost:11434/v1.")
    server = server_from_environment(address, options.api_key_env)
    chosen = _benchmark(options)
    benchmark = chosen.answered
    settings = _settings(options, benchmark, server.provider)
    endpoint = coder = _endpoint(server, settings.model, options)
    if settings.coder_model and options.coder_base_url:
        coder_server = server_from_environment(options.coder_base_url, None)
        coder = _endpoint(coder_server, settings.coder_model, options)
    elif settings.coder_model:
        endpoint.price = None  # It serves two models, whose prices differ.
    if any(server.key and is_exposed(server.url) for server in (endpoint.server, coder.server)):
        say("warning: the address is not https, so the key can be read on the way.")
    if benchmark.is_teams_own:
        host = coder.server.url.host
        tests = " and the tests that fail" if options.second_try else ""
        say(f"note: the prompts, with any of your code in them{tests}, go to {host}.")
    with ExitStack() as stack:
        if options.second_try:  # Before anything is paid for, in case this machine cannot judge.
            pool = stack.enter_context(open_pool(usable_cores()))
            chosen = made_ready(chosen, pool, None, say)
        # Only a team's prompts change under the same ids.
        changeable = benchmark.problems.values() if benchmark.is_teams_own else ()
        prompts = {problem.task_id: problem.shown for problem in changeable}
        file = stack.enter_context(
            open_samples_file(
                options.out, settings, prompts, may_drop_temperature=endpoint.may_drop_temperature
            )
        )
        work = Run(benchmark, settings, endpoint, coder, file, options.keep_empty, lambda: None)
        _ask(options, work, file)
        _report(options, work, file)
        if options.second_try:
            again = _endpoint(server, settings.model, options)  # The first one is closed.
            failures = try_again(work, file, options.out, chosen, pool, again, _at_once(options))
            _require_no_failures(failures)
    next_step = ["score", options.out]
    if options.prompts:
        next_step = ["submit", options.out, "--benchmark", "NAME"]
    elif options.problem_file:
        next_step += ["--problem-file", options.problem_file]
    elif benchmark.extends:  # Its rows alone would be taken for the benchmark that it extends.
        next_step += ["--benchmark", benchmark.name]
    print(printable(f"Next: humaneval {shlex.join(next_step)}"))
    return 0


def _at_once(options: argparse.Namespace) -> int:
    return int(min(options.concurrency, _MOST_AT_ONCE))


def _ask(options: argparse.Namespace, work: Run, file: SamplesFile) -> None:
    if file.served_as:
        work.endpoint.served_as[work.settings.model] = file.served_as
    if file.outdated_lines:
        say(
            f"note: {len(file.outdated_lines):,} of the replies were cut off by a lower token "
            "limit, came from a fallback model, or answer a prompt that has changed. "
            f"They are moved to {options.out}{CUT_OFF_SUFFIX}, and asked for again."
        )
    problems = list(work.benchmark.problems.values())[: options.limit]
    wanted = still_wanted(problems, options.n, file.counts)
    if file.counts:
        say(f"Going on from {counted(file.counts.total(), 'sample')}; {len(wanted):,} to go.")
    try:
        with progress(len(wanted), "Generating", in_logs=True) as work.advance:
            asyncio.run(work.answer(wanted, _at_once(options)))
    except (KeyboardInterrupt, CannotJudge):
        say(f"{counted(file.counts.total(), 'sample')} saved. {_RESUME}")
        raise


def _endpoint(server: Server, model: str, options: argparse.Namespace) -> Endpoint:
    endpoint = Endpoint(
        server,
        timeout=options.timeout,
        retries=options.retries,
        on_long_wait=lambda seconds: say(f"note: waiting {seconds:.0f} s, as the server asks."),
    )
    # A temperature that the user chose is never dropped, since the score would pass for its.
    endpoint.may_drop_temperature = options.temperature is None
    endpoint.is_token_limit_chosen = options.max_tokens is not None
    if server.provider:
        endpoint.price = list_price(server.provider.priced_as, model, date.today())
    return endpoint


def _benchmark(options: argparse.Namespace) -> Benchmark:
    if options.prompts:
        with as_bad_input(f"{options.prompts} cannot be read"):
            return from_prompts(Path(options.prompts).read_bytes())
    benchmark = chosen_benchmark(options.benchmark, options.problem_file) or HUMANEVAL
    if options.source_language:
        name = humaneval_x.name_of(benchmark.language, options.source_language)
        if benchmark.family != humaneval_x.FAMILY or name not in BENCHMARKS:
            raise BadInput(
                "--source-language needs a --benchmark of HumanEval-X in another language."
            )
        return BENCHMARKS[name]
    if benchmark.uses_descriptions and not all(
        problem.diagram_description or problem.shape.description_request
        for problem in benchmark.problems.values()
    ):
        raise BadInput("GT-T2C needs each diagram's description, which this file lacks.")
    return benchmark


def _settings(
    options: argparse.Namespace, benchmark: Benchmark, provider: KnownProvider | None
) -> Settings:
    temperature = options.temperature
    if temperature is None:
        temperature = usual_temperature(options.model, options.n)
    elif temperature == "default":
        temperature = None
    if options.mode == "completion" and benchmark.has_diagrams:
        raise BadInput("HumanEval-V needs --mode chat, which can carry a diagram.")
    if options.second_try and options.prompts:
        raise BadInput("A second try needs the tests, which --prompts lacks. Use --problem-file.")
    if options.second_try and (objection := objection_to(benchmark, options.mode, options.n)):
        raise BadInput(objection)
    if provider and (objection := provider.objection(temperature, options.extra)):
        raise BadInput(objection)
    if temperature == 0 and options.n > 1:
        say("warning: at a temperature of 0, a problem's samples will be much the same.")
    return Settings(
        options.model,
        benchmark.name,
        options.mode,
        temperature,
        options.top_p,
        options.max_tokens or TOKEN_LIMITS[-1],
        options.extra,
        benchmark.coder_model,
    )


def _report(options: argparse.Namespace, work: Run, file: SamplesFile) -> None:
    if not work.coder.takes_temperature:
        say("note: the model refuses a temperature, so none was sent.")
    if file.served_as and not is_same_model(options.model, file.served_as):
        say(f"note: the server answers as {file.served_as}, so the rows name that model.")
    for reason, count in work.endpoint.patience.retried.items():
        say(f"note: retried {counted(count, 'time')} after {reason}.")
    if file.cut_off:
        say(f"warning: the token limit cut off {file.cut_off:,} of the replies. They are kept.")
    print(printable(f"{options.out} has {counted(file.counts.total(), 'sample')}."))
    if file.counts and (took := spending(file.usage)):
        print(f"They took {took}.")
    _require_no_failures(work.failures)
    if file.has_two_models:
        raise CannotJudge(f"Its first replies came from a fallback model. {_RESUME}")


def _require_no_failures(failures: list[tuple[str, str]]) -> None:
    for task_id, reason in failures[:_FAILURES_SHOWN]:
        say(f"{task_id}: {reason}")
    if failures:
        requests = counted(len(failures), "request")
        raise CannotJudge(f"{requests} failed, with nothing saved. {_RESUME}")
