"""Counts a whole file's rows by what could tell one run from another."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from evaluator.benchmarks import HUMANEVAL, Benchmark
from evaluator.files import names
from evaluator.languages.names import LANGUAGES
from evaluator.samples import columns, task_ids
from evaluator.samples.choosing.layouts import Layout, run_in_id
from evaluator.samples.formats.record import Row

OWN = ""


class Kind(NamedTuple):
    """Whose ids a row has."""

    # OWN for the benchmark that is being read. Otherwise as in "C++", or an unknown id's prefix.
    name: str
    is_known: bool


class GroupKey(NamedTuple):
    section: str
    kind: Kind
    labels: tuple[tuple[str, str], ...]


@dataclass
class Group:
    """Rows that nothing tells apart but their problems."""

    key: GroupKey
    rows_by_problem: Counter[str] = field(default_factory=Counter)
    # Equal for groups that hold the same answers to the same problems.
    digest: int = 0

    @property
    def row_count(self) -> int:
        return self.rows_by_problem.total()

    def label(self, name: str) -> str:
        return dict(self.key.labels).get(name, "")


def key_of(row: Row, layout: Layout, benchmark: Benchmark) -> GroupKey:
    fields = row.everything
    written = layout.id_in(fields)
    suffix = str(row.fields["file"]).rpartition(".")[2] if layout.is_source_files else ""
    kind = _kind_of(written if columns.is_scalar(written) else None, suffix, benchmark)
    labels = layout.labels_in(fields)
    if layout.has_runs_in_ids:
        labels += ((names.WORDS_IN_ID, run_in_id(written)),)
    return GroupKey(row.section, kind, labels)


@lru_cache(maxsize=4096)
def _kind_of(written: object, suffix: str, benchmark: Benchmark) -> Kind:
    language = task_ids.x_language(written) or (suffix if suffix in LANGUAGES else None)
    is_in_own_language = language in (None, benchmark.language, benchmark.translates_from)
    if task_ids.resolve(written, benchmark) and is_in_own_language:
        return Kind(OWN, True)
    if not benchmark.is_teams_own:
        if language:
            return Kind(LANGUAGES[language].title if language in LANGUAGES else "Rust", True)
        if task_ids.is_v_id(written):
            return Kind("HumanEval-V", True)
        if task_ids.resolve(written, HUMANEVAL):
            return Kind(HUMANEVAL.title, True)
    prefix = re.sub(r"[\W_]*\d+$", "", written) if isinstance(written, str) else ""
    is_own_prefix = task_ids.resolve(f"{prefix}/0", benchmark) or not prefix
    return Kind(OWN if is_own_prefix else prefix, False)


def groups_of(rows: Iterable[tuple[Row, Layout]], benchmark: Benchmark) -> list[Group]:
    groups: dict[GroupKey, Group] = {}
    for row, layout in rows:
        key, fields = key_of(row, layout, benchmark), row.everything
        group = groups.get(key) or groups.setdefault(key, Group(key))
        written = layout.id_in(fields)
        problem = task_ids.resolve(written, benchmark) or f"{written!s:.100}"
        group.rows_by_problem[problem] += 1
        if layout.answers:
            texts = columns.replies_at(fields, layout.answers.columns[0]).texts
            group.digest += hash((problem, *texts))
        else:
            group.digest += hash(row.place)
    return list(groups.values())
