"""Keeps keys and passwords that stand in a team's code out of the prompts that providers get.

A secret shows by the name that holds it, as in `API_KEY = "..."`, or by its form, wherever it is.
"""

import ast
import contextlib
import io
import re
import tokenize
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any

from evaluator.benchmarks.project_tests import is_for_tests
from evaluator.cleanup.parsing import FILE_NAME, PARSE_ERRORS, parsed, with_empty_body

HIDDEN = "<hidden>"
# On a name in small letters with underscores. DB_PASSWORD holds one, and PASSWORD_ERROR does not.
_HOLDS_A_SECRET = re.compile(
    r"(?:^|_)(?:password|passwd|passphrase|secret|credential|apikey|auth|authorization|pepper"
    r"|[a-z]+_(?:pass|pwd?|salt)"
    r"|(?:api|secret|private|access|auth|signing|hmac|aes|encryption|client|service|account|master"
    r"|bearer|refresh|bot|jwt)_(?:key|token))s?(?:_(?:prod|production|live|dev|staging|\d+))?$"
)
# Such a name holds a secret only if its value looks like one.
_MAY_HOLD_A_SECRET = re.compile("token|key|secret|pass|credential|auth|salt|dsn|hook")
_HOLDS_A_CHECKSUM = re.compile("hash|sum|digest|sha|md5|commit|revision")
# Twelve or more letters and digits in a row, with two digits or more among them.
_LIKE_A_KEY = re.compile(r"(?<![A-Za-z\d])(?=(?:[A-Za-z]*\d){2})(?=\d*[A-Za-z])[A-Za-z\d]{12,}")
_LONG_HEX = re.compile(r"[\dA-Fa-f]{32,}")
# Each has the secret as its group.
_FORMS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"(-+BEGIN [A-Z\d ]*PRIVATE KEY.*?(?:-+END [A-Z\d ]+-+|\Z))",
        r"""://[^/\s:@'"]*:([^@\s'"/{%$<][^@\s'"/]*)@""",
        r"\b(?:Bearer|Basic|Token) +((?=[\w+/=.~-]*\d)[\w+/=.~-]{12,})",
        r"""(?i)(?:password|pwd|secret|api_?key|token) *[:=] *["']?"""
        r"""((?=[^\s;&'"]*\d)(?=[^\s;&'"]*[a-z])[^\s;&'"\\(){}]{6,})""",
    )
]
_WORD = re.compile(r"[\w+/=.~-]{12,}")
# In bits for a character. English words and paths stay below it.
_RANDOM_FROM = 4.2
# So many characters of a secret in a row are no accident.
_TELLING_PART = 8


def without_secrets(prompt: str, known: Collection[str] = ()) -> str:
    """Return the prompt with its own secrets, and those that are `known`, replaced by HIDDEN."""
    tree = parsed(with_empty_body(prompt) or "") or ast.Module([], [])
    values = {*known, *secrets_in(tree)}
    # The parser counts a line's columns in bytes.
    lines = prompt.encode(errors="replace").splitlines(keepends=True)
    for node in sorted(set(_named_secrets(tree)), key=_start_of, reverse=True):
        first, last = node.lineno - 1, node.end_lineno or node.lineno
        before, after = lines[first][: node.col_offset], lines[last - 1][node.end_col_offset :]
        lines[first:last] = [before + repr(HIDDEN).encode() + after]
    return _without_values(b"".join(lines).decode(), values)


def text_without_secrets(text: str, known: Collection[str]) -> str:
    """Hide secrets in an error's message, in which pytest may have shortened one or split it."""
    for secret in known:
        parts = {secret[at : at + _TELLING_PART] for at in range(len(secret) - _TELLING_PART + 1)}
        if parts:
            text = re.sub(
                rf"[^\s'\"]*?(?:{'|'.join(map(re.escape, parts))})[^\s'\"]*", HIDDEN, text
            )
    return _without(text, {*known, *_by_form(text)})


def secrets_in(tree: ast.AST) -> set[str]:
    """Return the values of the code's named secrets that could not also be ordinary words."""
    texts = map(_text_of, _named_secrets(tree))
    return {text for text in texts if len(text) >= 16 or re.search(r"(?=.{6}).*\d", text)}


def secrets_of_project(files: Mapping[str, bytes], environment: Mapping[str, str]) -> set[str]:
    """Return the secrets in a project's modules, and those among its variables.

    A test's made-up password is no secret unless it looks like a real key.
    """
    found = set()
    for path, content in files.items():
        with contextlib.suppress(*PARSE_ERRORS):
            own = secrets_in(ast.parse(content, FILE_NAME)) if path.endswith(".py") else set()
            found |= set(filter(_LIKE_A_KEY.search, own)) if is_for_tests(path) else own
    for name, value in environment.items():
        words = name.lower()
        may_hold_one = _MAY_HOLD_A_SECRET.search(words) or words.endswith(("_pat", "pw", "pwd"))
        is_secret = _HOLDS_A_SECRET.search(words) or (may_hold_one and not value.isalpha())
        found |= {value} if is_secret and len(value) >= 3 else set(_by_form(value))
    return found


def _start_of(node: ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _without_values(code: str, values: set[str]) -> str:
    """Hide those values, and whatever has a secret's form, in the code's strings and comments."""
    lines, tokens = io.StringIO(code).readlines(), list[tokenize.TokenInfo]()
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # A prompt is unfinished code.
        tokens.extend(tokenize.generate_tokens(io.StringIO(code).readline))
    for token in reversed(tokens):
        if tokenize.tok_name[token.type] not in ("STRING", "FSTRING_MIDDLE", "COMMENT"):
            continue
        text = _without(token.string, {*values, *_by_form(token.string.rstrip("'\""))})
        (first, start), (last, end) = token.start, token.end
        lines[first - 1 : last] = [lines[first - 1][:start] + text + lines[last - 1][end:]]
    return "".join(lines)


def _without(text: str, values: set[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(value)}(?![A-Za-z])", HIDDEN, text)
    return text


def _named_secrets(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        for name, value in _named_values(node):
            words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name[-100:]).strip("_").lower()
            yield from (part for part in _literals_in(value) if _is_secret(words, part))


def _is_secret(name: str, literal: ast.expr) -> bool:
    text = _text_of(literal)
    if _HOLDS_A_SECRET.search(name):
        # Not an empty default, a mask, a scheme, or a label as in {"password": "Password"}.
        is_label = text.strip().lower() in f"{name} bearer basic"
        return len(re.findall(r"\w", text)) >= 3 and not is_label
    if _MAY_HOLD_A_SECRET.search(name) and _LIKE_A_KEY.search(text):
        return True
    return bool(_LONG_HEX.fullmatch(text)) and not _HOLDS_A_CHECKSUM.search(name)


def _text_of(node: ast.AST | None) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_text_of, node.values))
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, bytes):
        return repr(value)[2:-1]
    is_long_number = type(value) is int and 10**5 < value < 10**40
    return str(value) if isinstance(value, str) or is_long_number else ""


def _named_values(node: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    match node:
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
            yield ast.unparse(target), node.value
        case ast.keyword(arg=str(name)):
            yield name, node.value
        case ast.Dict():
            yield from zip(map(_text_of, node.keys), node.values, strict=True)
        case ast.Call(args=[ast.Constant(value=str(name)), default]):  # As in os.getenv.
            yield name, default
        case ast.arguments():
            positional = reversed([*node.posonlyargs, *node.args])
            yield from zip((one.arg for one in positional), reversed(node.defaults), strict=False)
            yield from zip((one.arg for one in node.kwonlyargs), node.kw_defaults, strict=True)


def _literals_in(value: ast.expr | None) -> Iterator[ast.expr]:
    """Yield the literals of which a value is made, and not those that only say where to find it."""
    parts: list[ast.expr] = []
    match value:
        case ast.Constant() | ast.JoinedStr():
            yield value
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            parts = items
        case ast.BoolOp(values=items) | ast.Dict(values=items):
            parts = items
        case ast.BinOp(left=one, right=other) | ast.IfExp(body=one, orelse=other):
            parts = [one, other]
        case ast.Call(func=ast.Attribute(value=text, attr="encode" | "strip" | "format")):
            parts = [text]  # As in "...".encode().
        case ast.Call(func=function, args=arguments, keywords=keywords):
            called = ast.unparse(function).lower()
            looks_up = re.search("get|env|config|pop|open|read|path|compile|input|code$", called)
            parts = arguments[1:] if looks_up else arguments
            parts = [*parts, *(keyword.value for keyword in keywords if keyword.arg == "default")]
    for part in parts:
        yield from _literals_in(part)


def _by_form(text: str) -> Iterator[str]:
    for form in _FORMS:
        yield from form.findall(text)
    words = _WORD.findall(text)
    for detector in _detectors_of_providers_keys() if words else ():
        # A detector may give only a part of a key, such as its prefix.
        for part in detector.analyze_string(text[:5000]):
            yield from [word for word in words if part in word] or [part]
    for word in filter(_LIKE_A_KEY.search, words):
        is_alphabet = len(word) >= 32 and len(set(word)) == len(word)
        if not is_alphabet and _entropy_detector().calculate_shannon_entropy(word) > _RANDOM_FROM:
            yield word


@cache
def _entropy_detector() -> Any:
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    return Base64HighEntropyString()


@cache
def _detectors_of_providers_keys() -> list[Any]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    kinds: dict[str, Any] = get_mapping_from_secret_type_to_class()
    return [
        kind()
        for name, kind in kinds.items()
        if issubclass(kind, RegexBasedDetector)
        and not name.startswith(("Public IP", "Private Key"))
    ]
