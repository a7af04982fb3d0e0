"""ruff's findings, complexity and length, of the code that the model wrote. None of it is run."""

import ast
import io
import json
import subprocess
import tempfile
import tokenize
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, TypedDict

from ruff.__main__ import find_ruff_bin

from evaluator.errors import CannotJudge
from evaluator.measures.answer import Answer, own_tree

FAMILIES = {
    "bugs": "Likely bugs",
    "error_handling": "Error handling",
    "security": "Security",
    "style": "Style",
}
# A rule belongs to the first family that has a prefix of it.
_RULES = {
    "error_handling": "E722 BLE001 B012 B025 B904 S110 S112 TRY002 TRY203",
    "style": "E7 F401 F541 F841 A001 A002 B007 C4 N802 N806 RET501 RET502 RET504 SIM",
    "security": "S",
    "bugs": "F B PLE",
}
# What the problems themselves ask for (a redefinition, MD5), or nearly every answer could be told.
_IGNORED = "F811,F403,F405,B905,S101,S311,S324"
_BRANCHES = (
    ast.If,
    ast.IfExp,
    ast.For,
    ast.While,
    ast.ExceptHandler,
    ast.comprehension,
    ast.match_case,
)
_AT_ONCE, _SECONDS, _MOST_FAILURES, _MOST_FINDINGS = 200, 5, 12, 100


@dataclass(frozen=True)
class Finding:
    line: int
    rule: str
    family: str
    message: str

    @property
    def family_title(self) -> str:
        return FAMILIES[self.family]


@dataclass(frozen=True)
class Analysis:
    findings: list[Finding]
    # One, plus one for each branch, loop and further condition.
    complexity: int
    # Of the code in a standard layout, without imports, comments and docstrings.
    lines: int


class Quality(TypedDict):
    samples: int
    findings_per_100_lines: float
    by_family: dict[str, float]
    commonest_rules: dict[str, int]
    mean_complexity: float
    mean_lines: float


def analyse(answers: Sequence[Answer]) -> list[Analysis | None]:
    """Analyse each answer. One that does not parse, or is too long, gets None."""
    sizes = {
        at: _size(tree)
        for at, answer in enumerate(answers)
        if (tree := own_tree(answer)) and tree.body
    }
    found: dict[int, list[Finding]] = {}
    waiting = [list(sizes)[at : at + _AT_ONCE] for at in range(0, len(sizes), _AT_ONCE)]
    failures = 0
    while waiting and failures < _MOST_FAILURES:
        batch = waiting.pop()
        if (reported := _ruff({at: answers[at].code for at in batch})) is None:
            failures += 1  # Halving finds the answer that ruff cannot take.
            waiting += [batch[::2], batch[1::2]] if len(batch) > 1 else []
            continue
        found |= {at: [] for at in batch}
        for row in reported:
            at, line = int(Path(row["filename"]).stem[1:]), row["location"]["row"]
            family = _family(row["code"] or "")
            if family and _is_own(answers[at], line) and len(found[at]) < _MOST_FINDINGS:
                found[at].append(Finding(line, row["code"], family, row["message"][:200]))
    return [Analysis(found[at], *sizes[at]) if at in found else None for at in range(len(answers))]


def measure(answers: Sequence[Answer]) -> Quality | None:
    analyses = [analysis for analysis in analyse(answers) if analysis]
    if not analyses:
        return None
    findings = [finding for analysis in analyses for finding in analysis.findings]
    hundreds = sum(analysis.lines for analysis in analyses) / 100
    families = Counter(finding.family for finding in findings)
    return {
        "samples": len(analyses),
        "findings_per_100_lines": round(len(findings) / hundreds, 2),
        "by_family": {name: round(families[name] / hundreds, 2) for name in FAMILIES},
        "commonest_rules": dict(
            Counter(sorted(finding.rule for finding in findings)).most_common(5)
        ),
        "mean_complexity": round(fmean(analysis.complexity for analysis in analyses), 2),
        "mean_lines": round(fmean(analysis.lines for analysis in analyses), 2),
    }


def _is_own(answer: Answer, line: int) -> bool:
    """Whether the finding is the model's. It is not to blame for the prompt that it repeats."""
    text = "".join(answer.code.split("\n", line)[line - 1 : line]).strip()
    given = map(str.strip, answer.problem.prompt.split("\n"))
    is_header = text.startswith(f"def {answer.problem.entry_point}(")
    return line > answer.given_lines and not is_header and text not in given


def _size(tree: ast.Module) -> tuple[int, int]:
    complexity = 1
    for node in ast.walk(tree):
        if isinstance(node, _BRANCHES):
            complexity += 1
        if isinstance(node, ast.BoolOp):
            complexity += len(node.values) - 1
        complexity += len(getattr(node, "ifs", ()))
    return complexity, sum(map(bool, ast.unparse(tree).split("\n")))


def _family(rule: str) -> str:
    return next((name for name, own in _RULES.items() if rule.startswith(tuple(own.split()))), "")


def _without_comments(code: str) -> str:
    """Remove the comments, by which an answer could silence ruff's findings."""
    lines = io.StringIO(code, newline=None).readlines()
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(iter(list(lines)).__next__):
            if token.type == tokenize.COMMENT:
                row, column = token.start
                lines[row - 1] = lines[row - 1][:column] + "\n"
    return "".join(lines)


def _ruff(programs: dict[int, str]) -> list[dict[str, Any]] | None:
    try:
        command = [find_ruff_bin(), "check", "--isolated", "--no-cache", "--ignore-noqa"]
    except FileNotFoundError as error:
        raise CannotJudge("ruff is missing. Run `pip install -r requirements.txt`.") from error
    command += ["--exit-zero", "--output-format=json", "--target-version=py311"]
    command += [f"--select={','.join(' '.join(_RULES.values()).split())}", f"--ignore={_IGNORED}"]
    with tempfile.TemporaryDirectory(prefix="quality-") as folder:
        for at, code in programs.items():
            Path(folder, f"a{at}.py").write_bytes(_without_comments(code).encode(errors="replace"))
        try:
            done = subprocess.run(
                [*command, *(f"a{at}.py" for at in programs)],
                cwd=folder,
                env={"RAYON_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=True,
            )
            rows: list[dict[str, Any]] = json.loads(done.stdout)
        except (subprocess.SubprocessError, ValueError):
            return None
    return rows
