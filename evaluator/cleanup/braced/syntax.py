"""Just enough syntax to split code into its top-level items. It never fails, whatever the text."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from evaluator.cleanup.braced.languages import RULES, Rules

_SPACE_AND_COMMENTS = re.compile(r"(?:\s++|//[^\n]*+|/\*.*?(?:\*/|\Z))*+", re.DOTALL)
_END_OF_LINE = re.compile(r"[ \t;]*+(?://[^\n]*+)?(?:\n|\Z)")
_GOES_ON = re.compile(r"\s{0,200}+(?:[{.?:;&|+]|(?:else|catch|finally|throws)\b|while ?\(.*\);)")
# After a closing brace, on its line: more of the same item, and not prose.
_TRAILS = re.compile(r"[ \t]*+(?:[;,.()\[{?:|&+]|= |(?:else|catch|finally|while)\b|\w+ ?[;=\[])")
_HEADS_NEXT_LINE = re.compile(r"template\s*<.*>|@\w+(?:\(.*\))?|[\w:<>, *&]+(?=\n\s*\w+\()")
_GOES_ON_AFTER_BRACE = re.compile(r"\s{0,200}+(?:;|\.\w+\(|(?:else|catch|finally)\b)")
_PROTOTYPE = re.compile(
    r"^[ \t]*+(?!return|else)[\w:<>,*& ]{1,80}[ *&](\w+)\([^;(){}]{0,200}\);", re.MULTILINE
)
_DECLARES_FUNCTION = re.compile(
    r"[^=]*[({]|[^=]*= *(?:async )?(?:function\b|(?:\([^)]*\)|\w+) *=>)"
)
_CALL = re.compile(r"\s*+\w+\(")
_DIRECTIVE = re.compile(r"(?:[^\n\\]|\\.)*+\n?", re.DOTALL)
# After this many lines that start as code and turn out to be prose, the rest is taken for prose.
_MAX_FALSE_STARTS = 40
# Likewise after this many items. No declaration runs over this many lines outside its brackets.
_MAX_ITEMS, _MAX_OUTER_LINES = 300, 40
_STATEMENT = re.compile(r"(?:if|for|while|switch|return|do|else|try|throw|new|assert|cout)\b")


def mask(code: str, language: str) -> str:
    """Return code of the same length, with comments blank and strings' contents hidden."""
    return RULES[language].opaque.sub(_hidden, code)


def _hidden(found: re.Match[str]) -> str:
    before = found.groupdict().get("before") or ""
    text = found[0][len(before) :]
    if text.startswith(("//", "/*")):
        return "\n".join(" " * len(line) for line in text.split("\n"))
    return before + '"' * len(text)


@dataclass(frozen=True)
class Item:
    """A definition, an import or a statement, with the comments above it. Or lines of prose."""

    text: str
    masked: str
    language: str
    is_closed: bool = True
    is_prose: bool = False

    @property
    def rules(self) -> Rules:
        return RULES[self.language]

    @cached_property
    def head(self) -> str:
        """Its start, without annotations."""
        return re.sub(r"^(?:@\w+(?:\([^)]*\))?\s+)+", "", self.masked.lstrip()[:600])

    @cached_property
    def name(self) -> str:
        if self.is_prose or self.is_import or _STATEMENT.match(self.head):
            return ""
        found = self.rules.declares.match(self.head)
        return next(filter(None, found.groups()), "") if found else ""

    @cached_property
    def names(self) -> set[str]:
        """With the others of a declaration such as `int a = 1, b = 2`."""
        return {self.name, *re.findall(r", *\*?([\w$]+) *=(?![=>])", self.head.partition("{")[0])}

    @property
    def is_import(self) -> bool:
        return not self.is_prose and bool(self.rules.import_line.match(self.head))

    @property
    def has_body(self) -> bool:
        return "{" in self.masked or "=>" in self.masked

    @property
    def is_function(self) -> bool:
        """Or a type: anything but a variable."""
        return bool(_DECLARES_FUNCTION.match(self.head))

    @property
    def is_stray_brace(self) -> bool:
        return self.head.startswith("}") and not self.is_prose

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of strings too, since a JavaScript template can call a function."""
        return frozenset(re.findall(r"[\w$]+", self.text if "${" in self.text else self.masked))

    @cached_property
    def local_names(self) -> set[str]:
        declarations = self.rules.local_names.finditer(self.masked)
        lists = (names for found in declarations for names in found.groups() if names)
        return {name.strip() for names in lists for name in names.split(",")}

    @cached_property
    def prototypes(self) -> set[str]:
        """The functions that it declares inside itself, to be defined later."""
        return set(_PROTOTYPE.findall(self.masked))

    @cached_property
    def parameters(self) -> list[str]:
        after_name = self.masked[self.masked.find(self.name) :]
        return [argument for argument in arguments(after_name, self.language) if argument]


def split_items(code: str, language: str) -> list[Item]:
    """Joined again, they give the code back, but for blanks and comments at its end.

    Each item is scanned afresh, so a quote or a bracket in prose does no harm to the next.
    """
    items: list[Item] = []
    start = prose_start = false_starts = 0
    while (head := _past_comments(code, start)) < len(code):
        if len(items) >= _MAX_ITEMS:
            start = len(code)
            break
        end, is_closed = _end_of_item(code, head, language)
        if end is None:
            if RULES[language].starts_item.match(code, head):
                false_starts += 1
            next_line = code.find("\n", head) + 1 if false_starts < _MAX_FALSE_STARTS else 0
            start = next_line or len(code)
            continue
        if prose_start < start:
            items.append(Item(code[prose_start:start], "", language, is_prose=True))
        text = code[start:end] + ("" if code[end - 1] == "\n" else "\n")
        items.append(Item(text, mask(text, language), language, is_closed))
        start = prose_start = end
    if prose_start < start:
        items.append(Item(code[prose_start:start], "", language, is_prose=True))
    return items


def _past_comments(code: str, start: int) -> int:
    found = _SPACE_AND_COMMENTS.match(code, start)
    return found.end() if found else start


@cache
def _tokens(language: str) -> re.Pattern[str]:
    return re.compile(rf"{RULES[language].opaque.pattern}|(?P<mark>[(){{}}\[\]\n;])", re.DOTALL)


def _end_of_item(code: str, head: int, language: str) -> tuple[int | None, bool]:
    """Return where the item at `head` ends, or None for prose, and whether it is closed."""
    rules = RULES[language]
    if code[head] == "}":
        return _through_line_end(code, head + 1), True
    if not rules.starts_item.match(code, head):
        return None, True
    if code[head] == "#":
        directive = _DIRECTIVE.match(code, head)
        return (directive.end() if directive else len(code)), True
    depth, line_start, outer_lines = 0, head, 0
    for found in _tokens(language).finditer(code, head):
        mark = found["mark"] or (found.groupdict().get("before") or "").strip()
        if mark in ("(", "{", "["):
            depth += 1
        elif mark in (")", "}", "]"):
            depth -= 1
            if depth < 0:
                return None, True
            if not depth and mark == "}" and _is_followed_by_other_text(code, found.start() + 1):
                return found.start() + 1, True
        elif mark == ";" and not depth:
            return _through_line_end(code, found.start() + 1), True
        elif mark == "\n":
            line = "" if depth else mask(code[line_start : found.start()], language).strip()
            if line and not _goes_on(line, code, line_start, found.end(), rules):
                is_item = line.endswith("}") or not rules.needs_semicolons
                return (found.end() if is_item and not line.endswith(":") else None), True
            line_start = found.end()
            if line:
                outer_lines += 1
            if outer_lines > _MAX_OUTER_LINES:
                return None, True
    last = mask(code[line_start:], language).strip()
    if not depth and rules.needs_semicolons and not last.endswith("}"):
        return None, True
    return len(code), not depth


def _through_line_end(code: str, position: int) -> int:
    found = _END_OF_LINE.match(code, position)
    return found.end() if found else position


def _is_followed_by_other_text(code: str, position: int) -> bool:
    """Whether prose follows on the same line, as in `} This function adds them.`"""
    return not (_END_OF_LINE.match(code, position) or _TRAILS.match(code, position))


def _goes_on(line: str, code: str, line_start: int, next_line: int, rules: Rules) -> bool:
    if line.endswith((*",=+-*/&|?", "=>")):
        return True
    if line.endswith("}"):
        return bool(_GOES_ON_AFTER_BRACE.match(code, next_line))
    if line.endswith("."):
        return bool(_CALL.match(code, next_line))
    heading = _HEADS_NEXT_LINE.match(code, _past_comments(code, line_start))
    is_heading = rules.needs_semicolons and heading and heading.end() >= next_line - 2
    is_loop_header = re.match(r"(?:if|for|while) ?\(.*\)$", line)
    return bool(is_heading or is_loop_header or _GOES_ON.match(code, next_line))


def closing(masked: str, depth: int = 1) -> tuple[int | None, int]:
    """Find the place just past the brace that closes what is open, or how many stay open."""
    for found in re.finditer("[{}]", masked):
        depth += 1 if found[0] == "{" else -1
        if depth == 0:
            return found.end(), 0
    return None, depth


def arguments(code: str, language: str) -> list[str]:
    """Return the arguments of the first call in the code."""
    code = code[:50_000]
    found, depth, start = [], 0, 0
    for mark in re.finditer(r"[(){}\[\],]", mask(code, language)):
        if depth == 1 and mark[0] in ",)":
            found.append(code[start : mark.start()].strip())
        if mark[0] != ",":
            depth += 1 if mark[0] in "({[" else -1
        if depth == 1 and mark[0] in ",(":
            start = mark.end()
        if depth <= 0:
            break
    return found
