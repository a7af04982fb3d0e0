"""Which problem and run a file answers, by its path in a folder or an archive."""

import re

from evaluator.benchmarks import Benchmark
from evaluator.files import names
from evaluator.files.rows import PathReading
from evaluator.samples import task_ids

_NAMED = re.compile(
    r"(?:human[_ -]?eval(?:\+|[_-]?plus)?|python|cpp|go|java|javascript)[_ -]?\d+", re.I
)
_NUMBERED = re.compile(r"((?:task|problem)?[_ -]?\d+)(?:[_. -].*)?", re.I)
_GENERAL_FOLDER = re.compile(r"human_?eval|samples?|results?|outputs?|.*#", re.I)
_TEST_FILE = re.compile(r"^tests?(?:[_-]|$)|[_.-]tests?$", re.I)
_MODEL_NAME = re.compile(r"[a-z]{3,}\d[a-z]?|\d{1,3}b", re.I)


def read_path(name: str, benchmark: Benchmark) -> PathReading | None:
    """Return None for a file that is no problem's answer."""
    *folders, file_name = name.replace("\\", "/").split("/")
    stem, _, suffix = file_name.rpartition(".")
    parent = folders[-1] if folders else ""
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
        if task_ids.is_number(parent) and not says_task:
            ids[names.FOLDER_NAME] = folders.pop()
    if not ids or _TEST_FILE.search(stem):
        return None
    folders = [
        re.sub(r"\d.*", "#", folder) if names.only_counts_repeats(folder) else folder
        for folder in folders
    ]
    pattern = "/".join([*folders, f"*{_without_counts(rest)}.{suffix.lower()}"])
    names_run = folders and not _GENERAL_FOLDER.fullmatch(folders[-1])
    return PathReading(ids, is_explicit, pattern, folders[-1] if names_run else "")


def _without_counts(text: str) -> str:
    """Drop the digits of `sample3`, but not those of `llama3` or `7b`."""
    kept = []
    for word in re.findall(r"[^\W_]+", text):
        is_model = _MODEL_NAME.fullmatch(word) and not names.only_counts_repeats(word)
        kept.append(word if is_model else re.sub(r"\d", "", word))
    return "_".join(filter(None, kept))
