"""An archive's files: one source file for each sample, or the members of an Inspect log."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from evaluator.files import names
from evaluator.samples import task_ids
from evaluator.samples.archives import Archive
from evaluator.samples.formats import inspect_logs
from evaluator.samples.formats.json_stream import JsonStream
from evaluator.samples.formats.record import Context, Fault, Row
from evaluator.samples.streams import Text, decoded

_CODE_SUFFIXES, _TEXT_SUFFIXES = (".py", ".cpp", ".go", ".java", ".js"), (".txt", ".md")
SUFFIXES = (*_CODE_SUFFIXES, *_TEXT_SUFFIXES)
_NAMED = re.compile(
    r"(?:human[_ -]?eval(?:\+|[_-]?plus)?|python|cpp|go|java|javascript)[_ -]?\d+", re.I
)
_NUMBERED = re.compile(r"((?:task|problem)?[_ -]?\d+)(?:[_. -].*)?", re.I)
_GENERAL_FOLDER = re.compile(r"human_?eval|samples?|results?|outputs?|.*#|", re.I)
_TEST_FILE = re.compile(r"^tests?(?:[_-]|$)|[_.-]tests?$", re.I)
_MODEL_NAME = re.compile(r"[a-z]{3,}\d[a-z]?|\d{1,3}b", re.I)
_FEW = 20
_NAMES_PER_CHECK = 20_000


@dataclass(frozen=True)
class PathReading:
    """What a file's path says."""

    # What could be its problem's id, by the part of the path that gives it.
    ids: dict[str, str]
    is_explicit: bool
    # The path with the numbers taken out, which is the same for all the files of one run.
    pattern: str
    folder: str


def read_path(name: str, context: Context) -> PathReading | None:
    *folders, file_name = name.replace("\\", "/").split("/")
    stem, _, suffix = file_name.rpartition(".")
    parent, benchmark = folders[-1] if folders else "", context.benchmark
    if _TEST_FILE.search(stem):
        return None
    named, numbered = _NAMED.search(stem), _NUMBERED.fullmatch(stem)
    # A top folder called `python3` is not problem 3 of HumanEval-X.
    is_runs_folder = len(folders) == 1 and not task_ids.resolve(parent, benchmark)
    is_explicit = True
    if named or task_ids.is_explicit(stem, benchmark):
        written = named[0] if named and stem not in benchmark.outline else stem
        ids, rest = {names.FILE_NAME: written}, stem.replace(written, "")
    elif benchmark.is_teams_own and f"{parent}/{stem}" in benchmark.outline:
        ids, rest = {names.FILE_NAME: f"{parent}/{stem}"}, ""
    elif task_ids.is_explicit(parent, benchmark) and not is_runs_folder:
        ids, rest = {names.FOLDER_NAME: folders.pop()}, stem
    else:
        is_explicit, ids, rest = False, {}, stem
        if numbered:
            ids[names.FILE_NAME], rest = numbered[1], stem.removeprefix(numbered[1])
        # In `1/task_22.py` the folder numbers the run. In `22/1.py` the answers must tell.
        says_task = numbered and numbered[1][0].isalpha()
        if task_ids.bare_number(parent) is not None and not says_task:
            ids[names.FOLDER_NAME] = folders.pop()
        if not ids:
            return None
    folders = [
        re.sub(r"\d.*", "#", each) if names.only_counts_repeats(each) else each for each in folders
    ]
    label = _without_counts(rest)
    pattern = "/".join([*folders, f"*{label}.{suffix.lower()}"])
    return PathReading(ids, is_explicit, pattern, folders[-1] if folders else "")


def _without_counts(text: str) -> str:
    """`sample3` gives `sample`, but `llama3` and `7b` stay as they are."""
    words = re.findall(r"[^\W_]+", text)
    kept = (
        word if _MODEL_NAME.fullmatch(word) and not names.only_counts_repeats(word) else letters
        for word in words
        if (letters := re.sub(r"\d", "", word))
    )
    return "_".join(kept)


def sample_files(archive: Archive, context: Context, *, beside_data: bool) -> dict[str, str]:
    """From the name of each file that is a sample to its problem, as far as its path tells."""
    found: dict[str, PathReading] = {}
    for count, name in enumerate(archive.names, start=1):
        if name.lower().endswith(SUFFIXES) and (reading := read_path(name, context)):
            found[name] = reading
            context.meter.allow_for_sample()
        if count % _NAMES_PER_CHECK == 0:
            context.meter.check()
    # Beside files that are named after problems, a merely numbered one is such as 01_generate.py.
    explicit = {name: reading for name, reading in found.items() if reading.is_explicit}
    if 2 * len(explicit) > len(found):
        found = explicit
    elif beside_data and not explicit and len(found) < _FEW:
        found = {}
    # A text beside a source file of the same name is its log, or the reply that it came from.
    code = {name.rpartition(".")[0] for name in found if name.lower().endswith(_CODE_SUFFIXES)}
    return {
        name: next(iter(reading.ids.values()))
        for name, reading in found.items()
        if name.lower().endswith(_CODE_SUFFIXES) or name.rpartition(".")[0] not in code
    }


def read_sources(archive: Archive, files: dict[str, str], context: Context) -> Iterator[Row]:
    # Twice the limit, since UTF-16 doubles a file's size.
    most = 2 * context.limits.sample_bytes + 2
    for name, file in archive.open_each(set(files)):
        place, content = f"{name:.120}", file.read(most + 1)
        if len(content) > most:
            raise context.limits.refusal("sample_bytes", place)
        context.meter.count_bytes(len(content))
        reading = read_path(name, context)
        assert reading
        around = {**reading.ids, names.FILE_CONTENT: decoded(content, place)}
        if not _GENERAL_FOLDER.fullmatch(reading.folder):
            around[names.RUN_FOLDER] = reading.folder
        yield Row(place, {"file": name}, around, reading.pattern)


def is_inspect_log(archive: Archive) -> bool:
    return "_journal/start.json" in archive.names or {"header.json", "summaries.json"} <= {
        *archive.names
    }


def read_inspect_log(archive: Archive, context: Context) -> Iterator[Row | Fault]:
    headers = {"header.json", "_journal/start.json"}
    wanted = {name for name in archive.names if name in headers or name.startswith("samples/")}
    for name, file in archive.open_each(wanted):
        document = JsonStream(Text(file, context.limits, context.meter), context.limits).value()
        if name in headers:
            inspect_logs.learn(document, context)
        else:
            yield inspect_logs.read_sample(document, f"{name:.120}", context)
