"""HumanEvalNext's public half. Its ids are HumanEval's, but its prompts and tests are not."""

import hashlib
import json
from dataclasses import replace

from evaluator.benchmarks import notes, sources
from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.humaneval import HUMANEVAL, LIMITS, script_problem
from evaluator.benchmarks.problem import Problem
from evaluator.sandbox.jobs import Limits

SOURCE = sources.PinnedFile(
    repo="AISE-TUDelft/AI4SE-benchmarks",
    commit="837a43f16713c309a23b218f4c70add6267124fc",
    path="HumanEvalNext/HumanEvalNext.json",
    sha256="4cab82d95e57dc7b858a2f866d376cccb822041d413a9be4cc8e130c48795f5a",
)
_TITLE = "HumanEvalNext"
# Its reference, like most answers, computes the 39th Fibonacci number by plain recursion, which
# takes nearly 30 s on a slow core.
_LIMITS = {"HumanEval/55": Limits(cpu_seconds=60, wall_seconds=300)}
# Of each prompt, so that answers to these problems are recognised before the data is fetched.
_FINGERPRINTS = """
    5f2a47fd 00c38af5 0d6b6c6e 002cda2d 13b06503 c04a832c 7ef07d47 fbd103ae d211a5bd cafc38de
    43d25ae5 ffb31a14 9d9a573b 61165bf9 5fa9042c d579c4d5 21031d40 15fd4ec6 50fd7776 794173eb
    75d086b4 1edd3278 d2a315cf 9defa219 30c29b37 ada37ab7 09882bd1 685cdf72 0ecfe28d ac2d997b
    0631d915 f6affc3a 55980d49 2c49b0ab 91cc64b2 9f5e9059 4705d45f 25c52585 cbb0950c 93271863
    6d7da55d d4c8a529 688c6a90 ef9d8725 96181572 1b665bf6 2dadac50 d17879f0 c646f1b5 877f7aee
    d387d6b0 e9621e49 19af1398 c563a762 08c0710e cac089b8 de8cb393 03f8d385 7f7e6a45 0a867dbd
    4f653d26 bff405b0 9eb85398 1933be7d 309cb4f7 ee516da2 cadccbce 48d44949 395c63eb 03519f85
    82990665 a2416c61 01008d6a 1aa2fe91 b5d4b06a cf5e8443 0fcae3df e24a4a99 1334bbb5 9a3f6e3e
    9284bb2d 3c26522d
"""


def fingerprint(prompt: str) -> str:
    return hashlib.sha256("".join(prompt.split()).encode(errors="replace")).hexdigest()[:8]


def is_its_prompt(prompt: str) -> bool:
    return fingerprint(prompt) in _FINGERPRINTS


def _load() -> list[Problem]:
    return [
        replace(
            script_problem(row, _LIMITS.get(row["task_id"], LIMITS)),
            topic=notes.TOPICS[number],
            erratum=notes.NEXT_ERRATA.get(row["task_id"], ""),
        )
        for number, row in enumerate(json.loads(sources.fetch(SOURCE, _TITLE)))
    ]


HUMANEVAL_NEXT = Benchmark(
    "humaneval-next",
    f"{_TITLE} (82 public)",
    SOURCE.sha256[:12],
    _load,
    sources=(SOURCE,),
    task_ids=tuple(f"HumanEval/{number}" for number in range(82)),
    family="humaneval-next",
    has_model_labelled_topics=True,
    revises=HUMANEVAL,
    about=(
        "These are the 82 public problems of HumanEvalNext’s 164. They are the easier half, so the "
        "scores do not compare with published ones. © 2025 AISE, TU Delft, under the MIT NON-AI "
        "licence, which forbids using them to train or improve a model."
    ),
)
