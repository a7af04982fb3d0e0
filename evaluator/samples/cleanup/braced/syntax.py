"""Just enough syntax to split code into its top-level items. It never fails, whatever the text."""

import re
from dataclasses import dataclass
from functools import cached_property

# A string that is never closed takes the rest with it, or each quote in it would be tried anew.
_COMMON = r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|"""
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
_REGEX = (
    r"(?:(?<=[(,=:!&|?\[])|(?<=return))[ ]?/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,200}\]){1,300}+/"
)
_OPAQUE = {
    "cpp": re.compile(r'R"\(.*?(?:\)"|\Z)|' + _COMMON + _CHARACTER, re.DOTALL),
    "go": re.compile(_COMMON + _CHARACTER + r"|`[^`]{0,4000}+`", re.DOTALL),
    "java": re.compile(r'""".*?(?:"""|\Z)|' + _COMMON + _CHARACTER, re.DOTALL),
    "js": re.compile(_COMMON + r"'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?|" + _REGEX, re.DOTALL),
}
_BRACKET_OR_LINE = re.compile(r"[(){}\[\]\n]")
_GOES_ON = re.compile(r"\s{0,200}+(?:[{.?:;&|+]|(?:else|catch|finally)\b)")
_STATEMENT = re.compile(r"(?:if|for|while|switch|return|do|else|try|throw|new|assert|cout)\b")
_TYPED = re.compile(
    r"(?:[^=(){};]{0,200}?\b(?:class|struct|enum|interface|record) +(\w+)[^=();]{0,200}\{"
    r"|[^=(){};]{1,300}?[\s*&>\]](\w++)\s*+[(=;\[{])"
)
_DEFINES = {
    "cpp": _TYPED,
    "java": _TYPED,
    "go": re.compile(r"func \(\w* ?\*?(\w+)[^)]{0,80}\) ?\w|(?:func|type|var|const) +(\w+)"),
    "js": re.compile(
        r"(?:async )?(?:function[ *]+|class )([\w$]+)|(?:const|let|var) +([\w$]+)|([\w$]+) *=(?!=)"
    ),
}
_IMPORTS = {"cpp": r"# *include\b", "go": r"import\b", "java": r"import\b", "js": r"(?!)"}


def mask(code: str, language: str) -> str:
    """The same length, with comments blank and strings' contents hidden."""

    def hidden(found: re.Match[str]) -> str:
        text = found[0]
        if text.startswith(("//", "/*")):
            return "\n".join(" " * len(line) for line in text.split("\n"))
        return '"' * len(text)

    return _OPAQUE[language].sub(hidden, code)


@dataclass(frozen=True)
class Item:
    """A definition, an import or a statement, with the comments above it."""

    text: str
    masked: str
    language: str
    is_closed: bool = True

    @cached_property
    def head(self) -> str:
        """Its start, without annotations."""
        return re.sub(r"^(?:@\w+(?:\([^)]*\))?\s+)+", "", self.masked.lstrip()[:600])

    @cached_property
    def name(self) -> str:
        found = None if _STATEMENT.match(self.head) else _DEFINES[self.language].match(self.head)
        return next(filter(None, found.groups()), "") if found and not self.is_import else ""

    @cached_property
    def names(self) -> set[str]:
        """With the others of a declaration such as `int a = 1, b = 2`."""
        return {self.name, *re.findall(r", *\*?([\w$]+) *=(?![=>])", self.head.partition("{")[0])}

    @property
    def is_import(self) -> bool:
        return bool(re.match(_IMPORTS[self.language], self.head))

    @property
    def has_body(self) -> bool:
        return "{" in self.masked or "=>" in self.masked

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of strings too, since a JavaScript template can call a function."""
        return frozenset(re.findall(r"[\w$]+", self.text if "${" in self.text else self.masked))


def split_items(code: str, language: str) -> list[Item]:
    """Each ends with a line. A stray closing bracket ends an item too."""
    masked, items = mask(code, language), []
    start = depth = line_start = 0
    is_directive = has_code = False
    for found in _BRACKET_OR_LINE.finditer(masked):
        if found[0] != "\n":
            depth = depth + 1 if found[0] in "({[" else max(depth - 1, 0)
            continue
        line, line_start = masked[line_start : found.start()].strip(), found.end()
        is_directive = is_directive if has_code else line.startswith("#")
        has_code = has_code or bool(line)
        if depth or not line:
            continue
        if is_directive:
            ends = not line.endswith("\\")
        else:
            is_optional = language in ("go", "js") and not line.endswith((*",=+-*/&|?:.", "=>"))
            ends = line[-1] == ";" or (
                (line[-1] == "}" or is_optional) and not _GOES_ON.match(masked, found.end())
            )
        if ends:
            items.append(Item(code[start:line_start], masked[start:line_start], language))
            start, has_code = line_start, False
    if masked[start:].strip():
        items.append(Item(code[start:] + "\n", masked[start:] + "\n", language, depth == 0))
    return items


def closing(masked: str, depth: int = 1) -> tuple[int | None, int]:
    """Just past the brace that closes what is open. If none does, how many stay open."""
    for found in re.finditer("[{}]", masked):
        depth += 1 if found[0] == "{" else -1
        if depth == 0:
            return found.end(), 0
    return None, depth


def arguments(code: str, language: str) -> list[str]:
    """Those of the first call in the code."""
    code = code[:50_000]
    found, depth, start = [], 0, 0
    for mark in re.finditer(r"[(){}\[\],]", mask(code, language)):
        if depth == 1 and mark[0] in ",)":
            found.append(code[start : mark.start()].strip())
        depth += (mark[0] in "({[") - (mark[0] in ")}]")
        if depth == 1 and mark[0] in ",(":
            start = mark.end()
        if depth <= 0:
            break
    return found
