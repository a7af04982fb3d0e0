"""Keeps keys and passwords that stand in a team's code out of the prompts that providers get."""

import ast
import contextlib
import io
import re
import tokenize
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from evaluator.benchmarks.team_problems import parsed, with_empty_body

HIDDEN = "<hidden>"
# detect-secrets knows names such as api_key and password. These also hold much that is no secret.
_PERHAPS_SECRET_NAME = re.compile("token|key|credential|auth|pass|salt|dsn|hook", re.IGNORECASE)
_LIKE_A_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.:~!@#$%&-]{12,}")
_WORD = re.compile(r"[\w+/=.~-]{12,}")
_PRIVATE_KEY = re.compile(r"-+BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-+END [A-Z0-9 ]+-+|\Z)", re.DOTALL)
# In bits for a character. English words and paths stay below it.
_RANDOM_FROM = 4.2
# A shorter value without a digit may also be an ordinary word of a docstring.
_UNMISTAKABLE_LENGTH = 16


def without_secrets(prompt: str, known: Collection[str] = ()) -> str:
    """Hide its own secrets, and those that are `known`, in the prompt's strings and comments."""
    tree = parsed(with_empty_body(prompt) or "")
    values = {*known, *_by_form(prompt), *(secrets_in(tree) if tree else ())}
    if not values:
        return prompt
    lines = io.StringIO(prompt).readlines()
    tokens: list[tokenize.TokenInfo] = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # A prompt is unfinished code.
        tokens.extend(tokenize.generate_tokens(io.StringIO(prompt).readline))
    for token in reversed(tokens):
        is_text = tokenize.tok_name[token.type] in ("STRING", "FSTRING_MIDDLE", "COMMENT")
        if is_text and (hidden := _hide(token.string, values)) != token.string:
            (first, start), (last, end) = token.start, token.end
            lines[first - 1 : last] = [lines[first - 1][:start] + hidden + lines[last - 1][end:]]
    return "".join(lines)


def _hide(text: str, values: set[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        for spelling in (value, repr(value)[1:-1]):
            if len(value) >= _UNMISTAKABLE_LENGTH or (len(value) >= 6 and re.search(r"\d", value)):
                text = text.replace(spelling, HIDDEN)
            else:
                text = re.sub(rf"""(?<=["':]){re.escape(spelling)}(?=["'@])""", HIDDEN, text)
    return text


def secrets_in(tree: ast.AST) -> set[str]:
    """Return the values of the code's secrets, which show by their names or by their form."""
    found: set[str] = set()
    for node in ast.walk(tree):
        if text := _text_of(node):
            found.update(_by_form(text))
        for name, value in _named_values(node):
            texts = filter(None, map(_text_of, _literals_of(value)))
            found.update(text for text in texts if _is_secret_by_name(name, text))
    return found


def _text_of(node: ast.AST | None) -> str:
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, bytes):
        return repr(value)[2:-1]
    return value if isinstance(value, str) else ""


def _named_values(node: ast.AST) -> Iterator[tuple[str, ast.AST | None]]:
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


def _literals_of(value: ast.AST | None) -> Iterator[ast.AST]:
    """Yield what the value may be: itself, its items, or the last argument that makes it."""
    match value:
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.BoolOp(values=items):
            for item in items:
                yield from _literals_of(item)
        case ast.Call(func=function, args=[*_, last]):
            is_variables_name = _text_of(last).isupper()
            if not is_variables_name and ast.unparse(function) != "re.compile":
                yield last
        case ast.Constant():
            yield value


def _is_secret_by_name(name: str, text: str) -> bool:
    if text.casefold() in name.casefold():  # As in PASSWORD_FIELD = "password".
        return False
    if _PERHAPS_SECRET_NAME.search(name) and _LIKE_A_KEY.fullmatch(text):
        return True
    plain_name = re.sub(r"\W", "_", name[-100:])
    return any(_detectors()[0].analyze_string(f'{plain_name} = "x{len(text)}"'))


def _by_form(text: str) -> Iterator[str]:
    from detect_secrets.filters.heuristic import is_sequential_string

    _, randomness, of_providers = _detectors()
    yield from _PRIVATE_KEY.findall(text)
    for line in text.splitlines():
        # A detector may give only a part of a key, such as its prefix.
        parts = [part for detector in of_providers for part in detector.analyze_string(line[:2000])]
        for part in parts:
            yield from [word for word in _WORD.findall(line) if part in word] or [part]
    for word in filter(_LIKE_A_KEY.fullmatch, _WORD.findall(text)):
        is_random = randomness.calculate_shannon_entropy(word) > _RANDOM_FROM
        if is_random and not is_sequential_string(word) and "ABCDEFGH" not in word:
            yield word


@cache
def _detectors() -> tuple[Any, Any, list[Any]]:
    """Return detect-secrets' tests of a name, of randomness, and of each provider's form of key."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins import base, high_entropy_strings, ip_public, keyword, private_key

    not_wanted = (ip_public.IPPublicDetector, private_key.PrivateKeyDetector)
    kinds: list[Any] = list(get_mapping_from_secret_type_to_class().values())
    of_providers = [
        kind()
        for kind in kinds
        if issubclass(kind, base.RegexBasedDetector) and kind not in not_wanted
    ]
    return keyword.KeywordDetector(), high_entropy_strings.Base64HighEntropyString(), of_providers
