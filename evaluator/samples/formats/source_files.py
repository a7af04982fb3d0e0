"""An archive's files: one source file for each sample, or the members of an Inspect log."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from evaluator.samples import task_ids
from evaluator.samples.archives import Archive
from evaluator.samples.formats import inspect_logs
from evaluator.samples.formats.json_stream import JsonStream
from evaluator.samples.formats.record import Context, Fault, Record
from evaluator.samples.streams import Text, decoded

# Only the first of these that an archive has is read, so that logs beside the code are not.
SUFFIXES = (".py", ".cpp", ".go", ".java", ".js", ".txt", ".md")
_NAMED = re.compile(
    r"(?:human[_ -]?eval(?:\+|[_-]?plus)?|python|cpp|go|java|javascript)[_ -]?\d+", re.I
)
_NUMBERED = re.compile(r"((?:task|problem)?[_ -]?\d+)(?:[_. -].*)?", re.I)
_FEW = 20
_TEST_FILE = re.compile(r"^tests?[_-]|[_.-]tests?$", re.I)


def _task_id_in(path: PurePosixPath, context: Context) -> tuple[str, PurePosixPath] | None:
    """The problem as the path writes it, and the folder that holds the run."""
    stem, parent = path.stem, path.parent
    if _TEST_FILE.search(stem):
        return None
    if task_ids.resolve(stem, context.benchmark) and not _NUMBERED.fullmatch(stem):
        return stem, parent
    if named := _NAMED.search(stem):
        return named[0], parent
    is_problems_folder = task_ids.resolve(parent.name, context.benchmark)
    if is_problems_folder or (task_ids.x_language(parent.name) and parent.parent.name):
        return parent.name, parent.parent
    numbered = _NUMBERED.fullmatch(stem)
    return (numbered[1], parent) if numbered else None


def sample_files(archive: Archive, context: Context, *, beside_data: bool) -> dict[str, str]:
    """From the name of each file that is a sample to its problem."""
    for suffix in SUFFIXES:
        files, runs, others = {}, Counter[str](), []
        for name in archive.names:
            if name.lower().endswith(suffix):
                if found := _task_id_in(PurePosixPath(name.replace("\\", "/")), context):
                    files[name] = found[0]
                    runs[str(found[1])] += 1
                else:
                    others.append(name)
        # A few numbered files beside a data file are its scripts and logs, such as 01_generate.py.
        if files and not (beside_data and len(files) < _FEW and not any(map(_NAMED.search, files))):
            _describe(archive, runs, others, context)
            return files
    return {}


def _describe(archive: Archive, runs: Counter[str], others: list[str], context: Context) -> None:
    findings = context.findings
    findings.format = f"{archive.kind} of source files"
    if others:
        findings.note(f"Files left out as not samples: {len(others):,}, such as {others[0]:.80}.")
    if len(runs) > 1:
        findings.note(f"The samples come from {len(runs):,} folders, and count as one model's.")
    elif not re.fullmatch(
        r"human_?eval|samples?|results?|outputs?", name := PurePosixPath(*runs).name, re.I
    ):
        findings.learn(model=name)


def read_sources(archive: Archive, files: dict[str, str], context: Context) -> Iterator[Record]:
    # Twice the limit, since UTF-16 doubles a file's size.
    most = 2 * context.limits.sample_bytes + 2
    for name, file in archive.open_each(set(files)):
        place, content = f"{name:.120}", file.read(most + 1)
        if len(content) > most:
            raise context.limits.refusal("sample_bytes", place)
        text = decoded(content, place)
        yield Record(place, files[name], [text], {"file": name})


def is_inspect_log(archive: Archive) -> bool:
    return "_journal/start.json" in archive.names or {"header.json", "summaries.json"} <= {
        *archive.names
    }


def read_inspect_log(archive: Archive, context: Context) -> Iterator[Record | Fault]:
    headers = {"header.json", "_journal/start.json"}
    wanted = {name for name in archive.names if name in headers or name.startswith("samples/")}
    for name, file in archive.open_each(wanted):
        document = JsonStream(Text(file, context.limits), context.limits).value()
        if name in headers:
            inspect_logs.learn(document, context)
        else:
            yield inspect_logs.read_sample(document, f"{name:.120}", context)
