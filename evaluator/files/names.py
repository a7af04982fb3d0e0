"""What a column's name suggests. Content decides; a name only settles what content leaves open."""

import re
from functools import lru_cache

# Columns that a reader adds, for what a file says by its structure and not in a field.
KEY, POSITION, VALUE = "(key)", "(position)", "(value)"
FILE_NAME, FOLDER_NAME, FILE_CONTENT = "(file name)", "(folder name)", "(file content)"
RUN_FOLDER, MEMBER, WORDS_IN_ID = "(run folder)", "(archive member)", "(words in the id)"

# Room for a checkpoint's whole path.
_MAX_LABEL_LENGTH = 400
ID_COLUMNS = ("taskid", "problemid", "questionid", "qid", "id", "task", "problem", "docid")
RAW_REPLY, USUAL_ANSWER, LIKELY_ANSWER, VAGUE_ANSWER, NO_HINT = range(5)
_USUAL_NAMES = {
    RAW_REPLY: "responses resps response reply replies",
    USUAL_ANSWER: "completion solution generation completions solutions generations",
    LIKELY_ANSWER: "output outputs prediction predictions samples code sourcecodes filteredresps",
    VAGUE_ANSWER: "answer text content",
}
_RANKS = {name: rank for rank, names in _USUAL_NAMES.items() for name in names.split()}
ANSWER_NAMES = frozenset(_RANKS)
_ANSWER_WORDS = ANSWER_NAMES - {"samples"} | {"generated", "pred", "answers"}
_NOT_ANSWER_WORD = re.compile(
    r"(?:prompt|instruction|question|input|query|system|context|example|declaration|signature"
    r"|docstring|test|testcase|reference|ref|canonical|gold|truth|target|expected|buggy"
    r"|error|traceback|stdout|stderr|feedback|reasoning|thinking|thought|analysis|explanation)s?"
)
_ID_WORDS = {"id", "idx", "index", "number", "num", "no", "key", "qid"}
_PROBLEM_WORDS = {"task", "problem", "question", "item", "doc", "custom", "humaneval"}
_REPEAT_WORDS = {"sample", "completion", "generation", "seed", "run", "attempt", "trial", "epoch"}
_RETRY_WORDS = {"attempt", "try", "retry", "turn", "round", "iteration"}
_MODEL = re.compile(r"(?!.*(?:judge|grader))\w*(?:model|llm|engine|checkpoint)(?:name|id|used)?")
_DATA_SET = re.compile(r"\w*(?:dataset|benchmark|suite)(?:name)?")
_OUTCOME_WORDS = {"result", "status", "verdict", "passed", "correct", "error", "reason", "outcome"}
_OUTCOME_WORDS |= {"expect", "expected"}
_REPEAT_VALUE = re.compile(
    rf"(?:{'|'.join(_REPEAT_WORDS)}|rep|repeat|rollout|rs|s|r|n)?[\W_]*\d+|\d{{4}}-\d\d-\d\d[T ].*",
    re.IGNORECASE,
)


def plain(name: str) -> str:
    """Return the name's letters and digits, so that `Task ID` and `task_id` are one column."""
    return _parsed(name[:100])[0]


def _words(name: str) -> frozenset[str]:
    return _parsed(name[:100])[1]


@lru_cache(maxsize=1024)
def _parsed(name: str) -> tuple[str, frozenset[str]]:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return re.sub(r"[\W_]", "", name.casefold()), frozenset(map(str.lower, words))


def is_label(name: str, value: object) -> bool:
    """Whether a field's value is one short line or a number, as an id or a setting is."""
    if isinstance(value, str):
        return 0 < len(value) <= _MAX_LABEL_LENGTH and "\n" not in value.strip()
    if isinstance(value, bool):
        return value and is_retry(name)
    return isinstance(value, (int, float))


def answer_rank(name: str) -> int:
    """Rank a name from RAW_REPLY, the likeliest to be what the model wrote, to NO_HINT."""
    if name in (VALUE, FILE_CONTENT):
        return USUAL_ANSWER
    if plain(name) in _RANKS:
        return _RANKS[plain(name)]
    words = _words(name)
    if not words & (_ANSWER_WORDS | {"raw"}) or is_not_answer(name):
        return NO_HINT
    return RAW_REPLY if words & {"raw", "response", "reply"} else LIKELY_ANSWER


def is_not_answer(name: str) -> bool:
    """Whether it says that the column went into the model, or came from whatever judged it."""
    words = _words(name)
    if words & _ANSWER_WORDS:  # As in `target_output`, which may well be a target model's.
        words -= {"target", "feedback"}
    return any(map(_NOT_ANSWER_WORD.fullmatch, words))


def id_rank(name: str) -> int:
    """Return 2 if it says that it numbers the problems, 1 if it numbers something, or else 0."""
    words = _words(name)
    if plain(name) != "id" and plain(name) in ID_COLUMNS:
        return 2
    if name in (KEY, FILE_NAME, FOLDER_NAME):
        return 1
    if not words & _ID_WORDS or words & _REPEAT_WORDS:
        return 0
    return 2 if words & _PROBLEM_WORDS else 1


def is_model(name: str) -> bool:
    return bool(_MODEL.fullmatch(plain(name)))


def is_data_set(name: str) -> bool:
    return bool(_DATA_SET.fullmatch(plain(name)))


def is_outcome_or_repeat(name: str) -> bool:
    """Whether the column tells apart the samples of one run, and not one run from another."""
    words = _words(name)
    counts_repeats = words & (_REPEAT_WORDS - {"run"}) and words <= _REPEAT_WORDS | _ID_WORDS
    return bool(words & _OUTCOME_WORDS or counts_repeats)


def is_retry(name: str) -> bool:
    return not _words(name).isdisjoint(_RETRY_WORDS)


def count_in(value: object) -> int | None:
    """Return the small number in a value such as 2, "2.0", "try_2" or true."""
    text = str(value)[:30].lower()
    if text in ("false", "true"):
        return 1 if text == "true" else 0
    found = re.fullmatch(r"[a-z _-]{0,20}(\d{1,2})(?:\.0|/\d+)?", text)
    return int(found[1]) if found else None


def words_that_name_a_run(text: str) -> str:
    """Drop the words that count repeats: `llama3_sample_2` gives `llama3`."""
    words = re.findall(r"[^\W_]+", text)
    naming = (word for word in words if not only_counts_repeats(word))
    return "_".join(word for word in naming if word.lower() not in _REPEAT_WORDS)


def only_counts_repeats(value: str) -> bool:
    """Whether it is such as `3`, `run_3` or a time stamp."""
    return bool(_REPEAT_VALUE.fullmatch(value))
