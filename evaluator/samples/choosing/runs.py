"""Which rows to take, of a file that holds several runs, models or data sets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from evaluator.benchmarks import Benchmark
from evaluator.files import names
from evaluator.samples.choosing import questions
from evaluator.samples.choosing.census import OWN, Group, GroupKey
from evaluator.samples.choosing.layouts import Layout
from evaluator.text import counted

ALL = "all"
# Fewer rows than this with an unknown kind of id are slips, and not another data set.
_MIN_DATA_SET_ROWS = 3
_MIN_PROBLEMS_FOR_A_PATTERN = 3
# What a group has in a column, or as its section or kind, by which runs differ.
Divider = Callable[[Group], str]


@dataclass
class Selection:
    # Why each group that is not taken was left out.
    left_out: dict[GroupKey, str] = field(default_factory=dict)
    name: str = ""
    model: str = ""
    notes: list[str] = field(default_factory=list)

    def leave_out(self, groups: Iterable[Group], reason: str) -> None:
        self.left_out |= {group.key: reason for group in groups}


@dataclass
class _Run:
    values: tuple[str, ...]
    groups: list[Group]

    @property
    def name(self) -> str:
        return questions.choice_name(", ".join(dict.fromkeys(self.values)))

    @property
    def models(self) -> list[str]:
        """By the first column that names any."""
        for label in _label_names(self.groups):
            if _is_model(label) or label == names.RUN_FOLDER:
                return sorted({group.label(label) for group in self.groups} - {""})
        return []

    @property
    def about(self) -> str:
        models, problems = self.models, _rows_by_problem(self.groups)
        who = counted(len(models), "model") if len(models) > 1 else "".join(models)
        size = f"{counted(problems.total(), 'row')} for {counted(len(problems), 'problem')}"
        return f"{questions.excerpt(who)}, {size}" if who and who not in self.name else size

    def is_called(self, text: str) -> bool:
        called = [*self.values, *(self.models if len(self.models) == 1 else ())]
        called += [each.rpartition("/")[2] for each in called]
        return text.casefold() in {each.casefold() for each in called}


def select_run(
    groups: list[Group],
    layouts: dict[str, Layout],
    benchmark: Benchmark,
    select: str,
    *,
    is_guess: bool,
) -> Selection:
    """Raises Unclear where several runs remain."""
    selection = Selection()
    _leave_out_other_data_sets(groups, selection)
    _leave_out_stray_files(groups, layouts, selection)
    groups = [group for group in groups if group.key not in selection.left_out]
    kinds = {group.key.kind.name for group in groups if group.key.kind.is_known}
    if OWN in kinds and len(kinds) > 1 and not is_guess:
        others = [each for each in groups if each.key.kind.is_known and each.key.kind.name != OWN]
        selection.leave_out(others, f"rows that do not answer {benchmark.title}")
        groups = [group for group in groups if group.key not in selection.left_out]
    # A row with a faulty id is reported wherever it stands.
    if not (known := [group for group in groups if group.key.kind.is_known]):
        return selection
    runs = _runs_of(known, _dividers(known, benchmark))
    taken = _chosen(runs, select, benchmark, selection)
    for run in runs:
        if run not in taken and run.groups[0].key not in selection.left_out:
            selection.leave_out(run.groups, "rows of the file's other runs")
    whole = _Run((), [group for run in taken for group in run.groups])
    if len(whole.models) == 1:
        selection.model = whole.models[0]
    elif whole.models:
        selection.notes.append(
            f"The samples of {len(whole.models):,} models or folders count as one's."
        )
    sections = list(dict.fromkeys(group.key.section for group in whole.groups))
    if len(sections) > 1:
        listed = ", ".join(f'"{name or "the top level":.60}"' for name in sections[:3])
        more = f" and {len(sections) - 3:,} more" if len(sections) > 3 else ""
        selection.notes.append(f"The samples under {listed}{more} were read as one run.")
    return selection


def _chosen(
    runs: list[_Run], select: str, benchmark: Benchmark, selection: Selection
) -> list[_Run]:
    choices = {run.name: run.about for run in runs if run.name}
    choices[ALL] = "every row, as one model's samples"
    if select:
        meant = [run for run in runs if run.name == select]
        meant = meant or [run for run in runs if run.is_called(select)]
        if len(meant) == 1:
            selection.name = meant[0].name or select
            return meant
        if select == ALL or _names_what_was_settled(select, runs, benchmark):
            selection.name = select
            return runs
        reason = f'The file has {"several runs" if meant else "no run"} called "{select:.60}".'
        raise questions.Unclear("select", reason, choices)
    if len({sum(group.digest for group in run.groups) for run in runs}) > 1:
        raise questions.Unclear("select", f"The file holds {len(runs):,} runs.", choices)
    for run in runs[1:]:
        selection.leave_out(
            run.groups, f'rows that repeat the replies of "{runs[0].name}", under "{run.name}"'
        )
    return runs[:1]


def _names_what_was_settled(select: str, runs: list[_Run], benchmark: Benchmark) -> bool:
    """Whether the user chose what needed no choosing, such as the file's only known data set."""
    values = {value for run in runs for group in run.groups for _, value in group.key.labels}
    return len(runs) == 1 and select in {*values, benchmark.language_title, benchmark.title}


def _runs_of(groups: list[Group], dividers: list[Divider]) -> list[_Run]:
    found: dict[tuple[str, ...], list[Group]] = defaultdict(list)
    for group in groups:
        found[tuple(divider(group) or "none" for divider in dividers)].append(group)
    return [_Run(values, members) for values, members in found.items()]


def _dividers(groups: list[Group], benchmark: Benchmark) -> list[Divider]:
    """What tells the runs apart. Each is added only if it divides them further."""
    own_title = benchmark.language_title if benchmark.track else benchmark.title
    found: list[Divider] = []

    def add(divider: Divider, test: Callable[[list[list[Group]]], bool]) -> None:
        splits = (
            [part.groups for part in _runs_of(run.groups, [divider])]
            for run in _runs_of(groups, found)
        )
        if any(len(parts) > 1 and test(parts) for parts in splits):
            found.append(divider)

    def label(name: str) -> Divider:
        return lambda group: group.label(name)

    labels = _label_names(groups)
    add(lambda group: group.key.kind.name or own_title, bool)
    add(label(names.RUN_FOLDER), _share_problems)
    add(lambda group: group.key.section, _share_problems)
    for name in labels:
        if names.is_data_set(name.rpartition(".")[2]):
            # Data sets called "humaneval" and "humaneval_second_half" may be one run.
            is_all_ours = all("humaneval" in names.plain(group.label(name)) for group in groups)
            add(label(name), _share_problems if is_all_ours else bool)
        elif name == "filter":  # lm-evaluation-harness writes each row again for every filter.
            add(label(name), _share_problems)
    for name in sorted(labels, key=lambda name: not _is_model(name)):
        add(label(name), _are_whole_runs)
    is_divided = bool(found)
    for name in filter(_is_model, labels):
        # Within one policy's run, a router may have chosen a model for each problem.
        # A failed request names no model, and is no other model's.
        def differ(parts: list[list[Group]], name: str = name) -> bool:
            named = [part for part in parts if part[0].label(name)]
            return len(named) > 1 and (not is_divided or _share_problems(named))

        add(label(name), differ)
    return found


def _share_problems(parts: list[list[Group]]) -> bool:
    problems = [_rows_by_problem(part) for part in parts]
    return sum(map(len, problems)) > len(set[str]().union(*problems))


def _are_whole_runs(parts: list[list[Group]]) -> bool:
    """Whether the parts answer the same problems, each equally often.

    That tells a column of runs from one of verdicts, whose parts are uneven.
    """
    problems = [_rows_by_problem(part) for part in parts]
    in_all = len(set[str]().union(*problems))
    if in_all < _MIN_PROBLEMS_FOR_A_PATTERN or not _share_problems(parts):
        return False
    usual_counts = [Counter(each.values()).most_common(1)[0][1] for each in problems]
    is_even = all(usual == len(each) for usual, each in zip(usual_counts, problems, strict=True))
    whole_runs = sum(usual >= 0.9 * in_all for usual in usual_counts)
    is_labelled = all(part[0].key.labels for part in parts)
    return whole_runs > 1 or (whole_runs == 1 and is_even and is_labelled and in_all > 20)


def _leave_out_other_data_sets(groups: list[Group], selection: Selection) -> None:
    by_data_set: dict[str, list[Group]] = defaultdict(list)
    by_prefix: dict[str, list[Group]] = defaultdict(list)
    if not any(group.key.kind.is_known for group in groups):
        return
    for group in groups:
        for name, value in group.key.labels:
            if names.is_data_set(name.rpartition(".")[2]):
                by_data_set[value].append(group)
        by_data_set[group.key.section].append(group)
        if group.key.kind.name != OWN:
            by_prefix[group.key.kind.name].append(group)
    for name, members in (*by_data_set.items(), *by_prefix.items()):
        is_foreign = not any(each.key.kind.is_known for each in members)
        if is_foreign and _rows_by_problem(members).total() >= _MIN_DATA_SET_ROWS:
            selection.leave_out(members, f'rows of another data set, "{name:.60}"')


def _leave_out_stray_files(
    groups: list[Group], layouts: dict[str, Layout], selection: Selection
) -> None:
    """Source files beside the run: its prompts, tests or logs, or a few of its answers again."""
    by_section: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        by_section[group.key.section].append(group)
    sound = [
        name for name in by_section if (found := layouts[name].answers) and found.holds_answers
    ]
    answered = {problem for name in sound for problem in _rows_by_problem(by_section[name])}
    in_data = {
        problem
        for name in sound
        if not layouts[name].is_source_files
        for problem in _rows_by_problem(by_section[name])
    }
    for name, members in by_section.items():
        problems = _rows_by_problem(members).keys()
        if not layouts[name].is_source_files:
            continue
        if name not in sound and 2 * len(problems & answered) > len(problems):
            selection.leave_out(members, f'files like "{name:.60}", which hold no answers')
        elif problems <= in_data and 4 * len(problems) <= len(in_data):
            selection.leave_out(members, "source files beside the run's data file")


def _rows_by_problem(groups: Iterable[Group]) -> Counter[str]:
    found: Counter[str] = Counter()
    for group in groups:
        found.update(group.rows_by_problem)
    return found


def _label_names(groups: list[Group]) -> list[str]:
    labels = dict.fromkeys(name for group in groups for name, _ in group.key.labels)
    return sorted(labels, key=lambda name: (name == names.RUN_FOLDER, name.count(".")))


def _is_model(label: str) -> bool:
    return names.is_model(label.rpartition(".")[2])
