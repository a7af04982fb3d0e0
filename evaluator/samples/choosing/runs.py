"""Which rows to take, of a file that holds several runs, models or data sets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from evaluator.benchmarks import Benchmark
from evaluator.files import names
from evaluator.samples.choosing import questions
from evaluator.samples.choosing.census import OWN, Group
from evaluator.samples.columns import Column, last_key, name_of
from evaluator.samples.findings import Findings
from evaluator.text import counted, first_few

ALL = "all"
# Fewer rows than this with an unknown kind of id are slips, and not another data set.
_MIN_DATA_SET_ROWS = 3
_MIN_PROBLEMS_FOR_A_PATTERN = 3
_RUN_FOLDER = (names.RUN_FOLDER,)
# Groups, by what they have in something that may tell runs apart.
_Parts = dict[str, list[Group]]


@dataclass
class _Run:
    values: tuple[str, ...]
    groups: list[Group]

    @property
    def name(self) -> str:
        return questions.choice_name(", ".join(dict.fromkeys(self.values)))

    @property
    def about(self) -> str:
        models, problems = _models_of(self.groups), _rows_by_problem(self.groups)
        who = counted(len(models), "model") if len(models) > 1 else "".join(models)
        size = f"{counted(problems.total(), 'row')} for {counted(len(problems), 'problem')}"
        return f"{questions.excerpt(who)}, {size}" if who and who not in self.name else size

    def is_called(self, text: str) -> bool:
        models = _models_of(self.groups)
        called = [*self.values, *models] if len(models) == 1 else [*self.values]
        called += [name.rpartition("/")[2] for name in called]
        return text.casefold() in map(str.casefold, called)


def select_run(groups: list[Group], findings: Findings, select: str, is_guess: bool) -> None:
    """Mark the groups that are left out. Raise Unclear where several runs remain."""
    benchmark = groups[0].layout.benchmark
    _leave_out_other_data_sets(groups)
    _leave_out_stray_files(groups)
    # The groups with faulty ids stay, so that each such row is reported wherever it stands.
    known = [group for group in groups if group.is_known and not group.left_out]
    if not is_guess and any(group.kind == OWN for group in known):
        others = [group for group in known if group.kind != OWN]
        _leave_out(others, f"rows that do not answer {benchmark.title}")
        known = [group for group in known if group.kind == OWN]
    if not known:
        return
    findings.selection = _choose(_runs_of(known, benchmark), select, benchmark)
    taken = [group for group in known if not group.left_out]
    models = _models_of(taken)
    if len(models) == 1:
        findings.learn(model=models[0])
    elif models:
        findings.note(f"The samples of {len(models):,} models or folders count as one's.")
    sections = list(dict.fromkeys(group.section for group in taken))
    if len(sections) > 1:
        quoted = [f'"{name or "the top level":.60}"' for name in sections]
        findings.note(f"The samples under {first_few(quoted, 3)} were read as one run.")


def _choose(runs: list[_Run], select: str, benchmark: Benchmark) -> str:
    """Leave out the runs that are not wanted, and return the name of the user's choice."""
    choices = {run.name: run.about for run in runs if run.name}
    choices[ALL] = "every row, as one model's samples"
    if not select:
        if len({sum(group.digest for group in run.groups) for run in runs}) > 1:
            raise questions.Unclear("select", f"The file holds {len(runs):,} runs.", choices)
        for run in runs[1:]:
            reason = f'rows that repeat the replies of "{runs[0].name}", under "{run.name}"'
            _leave_out(run.groups, reason)
        return ""
    meant = [run for run in runs if run.name == select]
    meant = meant or [run for run in runs if run.is_called(select)]
    if len(meant) == 1:
        for run in runs:
            if run is not meant[0]:
                _leave_out(run.groups, "rows of the file's other runs")
        return meant[0].name or select
    # The user may have chosen what needed no choosing, such as the file's only known data set.
    labels = {value for group in runs[0].groups for value in group.labels.values()}
    is_settled = len(runs) == 1 and select in {*labels, benchmark.language_title, benchmark.title}
    if select == ALL or is_settled:
        return select
    reason = f'The file has {"several runs" if meant else "no run"} called "{select:.60}".'
    raise questions.Unclear("select", reason, choices)


def _runs_of(groups: list[Group], benchmark: Benchmark) -> list[_Run]:
    """Divide the groups by each thing in turn that tells runs apart."""
    own_title = benchmark.language_title if benchmark.track else benchmark.title
    runs = [_Run((), groups)]

    def divide(value_of: Callable[[Group], str], are_runs: Callable[[_Parts], bool]) -> None:
        splits = [_grouped(run.groups, value_of) for run in runs]
        if any(len(parts) > 1 and are_runs(parts) for parts in splits):
            runs[:] = [
                _Run((*run.values, value or "none"), part)
                for run, parts in zip(runs, splits, strict=True)
                for value, part in parts.items()
            ]

    def by(column: Column) -> Callable[[Group], str]:
        return lambda group: group.label(column)

    labels = _labels_of(groups)
    divide(lambda group: group.kind or own_title, bool)
    divide(by(_RUN_FOLDER), _share_problems)
    divide(lambda group: group.section, _share_problems)
    for column in labels:
        if names.is_data_set(last_key(column)):
            # Data sets called "humaneval" and "humaneval_second_half" may be one run.
            is_ours = all("humaneval" in names.plain(group.label(column)) for group in groups)
            divide(by(column), _share_problems if is_ours else bool)
        elif column == ("filter",):  # lm-evaluation-harness writes each row again for every filter.
            divide(by(column), _share_problems)
    for column in sorted(labels, key=lambda column: not _is_model(column)):
        divide(by(column), _are_whole_runs)
    is_divided = len(runs) > 1

    def are_other_models(parts: _Parts) -> bool:
        # A failed request names no model. Within one policy's run, a router may choose models.
        named = {model: part for model, part in parts.items() if model}
        return len(named) > 1 and (not is_divided or _share_problems(named))

    for column in filter(_is_model, labels):
        divide(by(column), are_other_models)
    return sorted(runs, key=lambda run: groups.index(run.groups[0]))


def _share_problems(parts: _Parts) -> bool:
    problems = [_rows_by_problem(part) for part in parts.values()]
    return sum(map(len, problems)) > len(set[str]().union(*problems))


def _are_whole_runs(parts: _Parts) -> bool:
    """Whether the parts answer the same problems, each equally often, as verdicts' would not."""
    problems = [_rows_by_problem(part) for part in parts.values()]
    in_all = len(set[str]().union(*problems))
    if in_all < _MIN_PROBLEMS_FOR_A_PATTERN or not _share_problems(parts):
        return False
    # For each part, how many of its problems have each number of rows.
    spreads = [Counter(counts.values()) for counts in problems]
    whole_runs = sum(max(spread.values()) >= 0.9 * in_all for spread in spreads)
    is_even = all(len(spread) == 1 for spread in spreads)
    is_labelled = all(part[0].labels for part in parts.values())
    return whole_runs > 1 or (whole_runs == 1 and is_even and is_labelled and in_all > 20)


def _leave_out_other_data_sets(groups: list[Group]) -> None:
    if not any(group.is_known for group in groups):
        return
    data_sets = _grouped(groups, lambda group: group.section)
    for group in groups:
        for column, value in group.labels.items():
            if names.is_data_set(last_key(column)):
                data_sets[value].append(group)
    kinds = _grouped((group for group in groups if group.kind != OWN), lambda group: group.kind)
    for name, members in (*data_sets.items(), *kinds.items()):
        is_foreign = not any(group.is_known for group in members)
        if is_foreign and _rows_by_problem(members).total() >= _MIN_DATA_SET_ROWS:
            _leave_out(members, f'rows of another data set, "{name:.60}"')


def _leave_out_stray_files(groups: list[Group]) -> None:
    """Leave out source files beside the run: prompts, tests, logs, or a few answers again."""
    sound = [group for group in groups if group.layout.has_code and not group.layout.refusal]
    sound_sections, answered = {group.section for group in sound}, _rows_by_problem(sound).keys()
    in_data = _rows_by_problem(group for group in sound if not group.layout.is_source_files).keys()
    sources = (group for group in groups if group.layout.is_source_files)
    for name, members in _grouped(sources, lambda group: group.section).items():
        problems = _rows_by_problem(members).keys()
        if name not in sound_sections and 2 * len(problems & answered) > len(problems):
            _leave_out(members, f'files like "{name:.60}", which hold no answers')
        elif problems <= in_data and 4 * len(problems) <= len(in_data):
            _leave_out(members, "source files beside the run's data file")


def _leave_out(groups: list[Group], reason: str) -> None:
    for group in groups:
        group.left_out = reason


def _grouped(groups: Iterable[Group], value_of: Callable[[Group], str]) -> _Parts:
    parts: _Parts = defaultdict(list)
    for group in groups:
        parts[value_of(group)].append(group)
    return parts


def _rows_by_problem(groups: Iterable[Group]) -> Counter[str]:
    found: Counter[str] = Counter()
    for group in groups:
        found.update(group.rows_by_problem)
    return found


def _models_of(groups: list[Group]) -> list[str]:
    """Return the models in the first column that names any."""
    for column in _labels_of(groups):
        if _is_model(column) or column == _RUN_FOLDER:
            return sorted({group.label(column) for group in groups} - {""})
    return []


def _labels_of(groups: list[Group]) -> list[Column]:
    """Return the groups' label columns, the outermost first."""
    found = dict.fromkeys(column for group in groups for column in group.labels)
    return sorted(found, key=lambda column: (column == _RUN_FOLDER, name_of(column).count(".")))


def _is_model(column: Column) -> bool:
    return names.is_model(last_key(column))
