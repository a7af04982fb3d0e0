"""CodeGeeX's HumanEval-X: five languages, each for generation and as a target of translation."""

import gzip
import hashlib
import json
import re
from dataclasses import replace
from functools import cache, partial

from evaluator.benchmarks import notes, shapes, sources
from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.humaneval import script_problem, with_enough_time
from evaluator.benchmarks.problem import Problem, Shape
from evaluator.cleanup.braced.reply import clean
from evaluator.cleanup.parts import Parts
from evaluator.languages.compiled import TOOLCHAINS
from evaluator.languages.names import LANGUAGES
from evaluator.languages.python import usual_imports
from evaluator.languages.toolchain import Given
from evaluator.sandbox.jobs import Limits, Suite

FAMILY = "humaneval-x"
LIMITS = Limits(cpu_seconds=5, wall_seconds=25)
_CHECKSUMS = {
    "python": "5752fb122efddb0e9b47c77907ae6ce9a15aac4dea14e44c46032c831e6b987a",
    "cpp": "dcf2e280a1e91bbc3c5f90edb41397e8a9ac1ccc9f5d2b70082f0b0fbfb6dbb0",
    "go": "09126ef64ac68f87296c5f3781186aedc5dec799b114d9df99d6de4a715a7830",
    "java": "276f36db2eb7aeb864f36a19a2f4e1bb2460fb6e22ff100f0b5bedabe3799967",
    "js": "fe5d467f2c1a027b3f6f18d3729aca01f6458c1de2e2d1292a019c5aa9bed424",
}
SOURCES = {
    language: sources.PinnedFile(
        repo="THUDM/CodeGeeX",
        commit="2838420b7b4492cf3d16bce5320e26e65960c9e2",
        path=f"codegeex/benchmark/humaneval-x/{language}/data/humaneval_{language}.jsonl.gz",
        sha256=checksum,
    )
    for language, checksum in _CHECKSUMS.items()
}
_SAMPLES_PER_BATCH = {"python": 100, "cpp": 10, "go": 8, "java": 10, "js": 20}
_HEADERS = {
    "python": r"^def (\w+)",
    "cpp": r"^\w[\w:<>,* ]*?[ >*](\w+) ?\([^;{}]*\)\s*\{",
    "go": r"^func (\w+)",
    "java": r"^ *public [\w<>, \[\]]+? (\w+) ?\(",
    "js": r"^const (\w+) = ",
}


def _with_usual_imports(parts: Parts) -> Parts:
    return replace(parts, prompt=usual_imports(parts.prompt + parts.answer) + parts.prompt)


def _python_as_submitted(problem: Problem, text: str) -> Parts:
    """End the answer at its first line with no indentation, as the official harness does."""
    body = re.split(r"^[^ \t\n](?=[^\S\n]*\S|(?<=\S))", text, maxsplit=1, flags=re.MULTILINE)[0]
    return _with_usual_imports(Parts(problem.prompt, body))


def _compiled(problem: Problem, text: str, *, cleaned: bool) -> Parts:
    parts = Parts(problem.prompt, text)
    if cleaned:
        parts = clean(text, problem.prompt, problem.entry_point, problem.language)
    given = Given(problem.prompt, problem.test, problem.setup, cleaned)
    return replace(parts, prompt=TOOLCHAINS[problem.language].preface(given, parts))


def _ask_to_translate(problem: Problem) -> str:
    title = LANGUAGES[problem.language].title
    return f"Finish this translation into {title}. {shapes.IN_ONE_BLOCK}\n\n{problem.shown}"


_PYTHON_FUNCTION = Shape(
    shapes.ask_to_complete,
    lambda problem, text: _with_usual_imports(shapes.clean_function(problem, text)),
    _python_as_submitted,
)
_COMPILED_FUNCTION = Shape(
    shapes.ask_to_complete, partial(_compiled, cleaned=True), partial(_compiled, cleaned=False)
)


def name_of(language: str, translates_from: str = "") -> str:
    return f"{FAMILY}-{language}" + (f"-from-{translates_from}" if translates_from else "")


@cache
def _rows(language: str) -> list[dict[str, str]]:
    title = f"HumanEval-X {LANGUAGES[language].title}"
    content = gzip.decompress(sources.fetch(SOURCES[language], title))
    return [json.loads(line) for line in content.splitlines()]


def problem_from(number: int, row: dict[str, str], language: str) -> Problem:
    task_id, prompt, test = row["task_id"], row["prompt"], row["test"]
    entry_point = re.findall(_HEADERS[language], row["declaration"], re.MULTILINE)[-1]
    if language == "python":
        script = test[: test.rindex("\ncheck(")]  # The examiner makes that call.
        helpers = usual_imports(prompt + test) + prompt
        problem = script_problem({**row, "entry_point": entry_point}, LIMITS, helpers, script)
        problem = replace(with_enough_time(problem, number), shape=_PYTHON_FUNCTION)
    else:
        key = hashlib.sha256(f"{language} {test}".encode()).hexdigest()
        problem = Problem(
            task_id,
            prompt.replace(row.get("import", ""), "", 1),
            entry_point,
            row["canonical_solution"],
            test,
            Suite(key, lambda: {"test": test, "entry_point": entry_point}, language=language),
            LIMITS,
            _COMPILED_FUNCTION,
            setup=row.get("test_setup", ""),
            instruction=prompt if row.get("import") else "",
            shares_process=True,
        )
    erratum = notes.ERRATA.get(task_id, "")
    return replace(problem, topic=notes.TOPICS[number], erratum=erratum)


def _load(language: str, origin: str) -> list[Problem]:
    problems = [problem_from(number, row, language) for number, row in enumerate(_rows(language))]
    if not origin:
        return problems
    return [
        replace(
            problem,
            prompt=row["declaration"],
            shape=replace(problem.shape, request=_ask_to_translate),
            instruction=(
                f"code translation\n{LANGUAGES[origin].title}:\n{source['declaration']}\n"
                f"{source['canonical_solution'].rstrip()}\n"
                f"{LANGUAGES[language].title}:\n{row['declaration']}"
            ),
            erratum=notes.TRANSLATION_ERRATA.get(problem.task_id, problem.erratum),
        )
        for problem, row, source in zip(problems, _rows(language), _rows(origin), strict=True)
    ]


def _benchmark(language: str, origin: str) -> Benchmark:
    target = LANGUAGES[language]
    track = f"{LANGUAGES[origin].title} to {target.title}" if origin else target.title
    return Benchmark(
        name_of(language, origin),
        f"HumanEval-X {track}",
        _CHECKSUMS[language][:12],
        partial(_load, language, origin),
        sources=tuple(SOURCES[name] for name in (language, origin) if name),
        task_ids=tuple(f"{target.prefix}/{number}" for number in range(164)),
        samples_per_batch=_SAMPLES_PER_BATCH[language],
        family=FAMILY,
        track=track,
        language=language,
        translates_from=origin,
        group="Translation" if origin else "Five languages",
        has_model_labelled_topics=True,
        about="HumanEval-X is HumanEval in five languages, by the CodeGeeX team (Apache-2.0).",
    )


HUMANEVAL_X = [
    _benchmark(language, origin)
    for origin in ("", *LANGUAGES)
    for language in LANGUAGES
    if language != origin
]
