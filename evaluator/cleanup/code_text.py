"""Quick tests of whether a text is code, and of the words in it."""

import re
from functools import lru_cache

DOCUMENTATION = re.compile(r'""".*?(?:"""|\Z)|\'\'\'(?!py).*?(?:\'\'\'|\Z)|/\*.*?(?:\*/|\Z)', re.S)
_CODE = re.compile(
    r"(?:^|[:;{`]|final)[ \t]*+(?:return|yield)\b(?! (?:the|an?|it) \w)"
    r"|^[ \t]++(?:for|while|if) .{1,200}[:{]$|\) ?=> ?[^\s{]|= lambda\b",
    re.MULTILINE,
)
_TYPE_WORD = re.compile(r"(?:int|float|str|bool|double|long|any|List|vector|String)\d*")
WORD = re.compile(r"\w+")
_NAME_AND_PARAMETERS = re.compile(r"\b(\w++)(?=(?: = )? ?\(([^)]{0,5000})\))")
_CLIP_START, _CLIP_END = 3000, 5000


def clipped(text: str) -> str:
    """Return the start and the end of a long text, where a prompt and a reply's code are."""
    if len(text) > _CLIP_START + _CLIP_END:
        text = f"{text[:_CLIP_START]}\n{text[-_CLIP_END:]}"
    if "\n" not in text.strip():
        text = text.replace("\\n", "\n").replace('\\"', '"').replace("Ċ", "\n").replace("Ġ", " ")
    return text.replace("\r", "")


def has_code(text: str) -> bool:
    """Whether it has a function's working part. A header and documentation are not enough."""
    if "Traceback (most recent" in text[:200]:
        return False
    return bool(_CODE.search(DOCUMENTATION.sub("", text)))


def words_in(text: str) -> set[str]:
    return set(WORD.findall(text))


@lru_cache(maxsize=1024)
def parameters_in(prompt: str, entry_point: str) -> frozenset[str]:
    found = _NAME_AND_PARAMETERS.findall(DOCUMENTATION.sub("", prompt))
    headers = [parameters for name, parameters in found if name == entry_point]
    words = WORD.findall(headers[-1]) if headers and entry_point else []
    return frozenset(word for word in words if not _TYPE_WORD.fullmatch(word))
