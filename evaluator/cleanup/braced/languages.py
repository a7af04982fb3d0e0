"""What clean-up knows of each language. The patterns see code with its strings hidden."""

import re
from dataclasses import dataclass

Pattern = re.Pattern[str]


@dataclass(frozen=True)
class Rules:
    # What a fence may call it.
    labels: tuple[str, ...]
    # Comments, strings and the like. A group called `before` is context, and is not hidden.
    opaque: Pattern
    # How a top-level item can start. Any other line is prose.
    starts_item: Pattern
    # The name that an item declares, as the first group that matches.
    declares: Pattern
    # The names that a function declares for itself, as comma-separated groups.
    local_names: Pattern
    import_line: Pattern
    # Items with no name that a caller would mention, which still change what the code means.
    always_needed: Pattern
    needs_semicolons: bool = False
    has_overloads: bool = False
    # Whether a function can use what is declared below it with no prototype.
    sees_below: bool = True
    # Whether statements can stand outside any function.
    has_top_level_statements: bool = False
    # The class that the prompt opens, of which the function is a member.
    enclosing_class: str = ""
    # How to reach a function that the reply wrapped in a class: by its keyword, or "static".
    wrapped_calls: tuple[tuple[str, str], ...] = ()
    # From a way of writing that the harness cannot load, to one that it can.
    rewrites: tuple[tuple[Pattern, str], ...] = ()


def _pattern(*alternatives: str, flags: int = 0) -> Pattern:
    return re.compile("|".join(alternatives), flags)


# A string that is never closed takes the rest with it, or each quote in it would be tried anew.
_COMMENT_OR_STRING = r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?"""
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
_REGEX_BODY = r"/(?![/*])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,80}+\]){1,300}+/"
# A slash divides after a value. Anywhere else, and before `.test(`, it opens a regular expression.
_REGEX = (
    r"(?P<before>(?:[*%(,=:!&|?\[{};<>~^]|(?<![+-])[+-]|\b(?:return|typeof|case|else|in|of))"
    rf"\s{{0,80}}+){_REGEX_BODY}|{_REGEX_BODY}(?=[a-z]{{0,6}}\.(?:test|exec)\()"
)
_MODIFIER = (
    r"(?:public|private|protected|static|final|abstract|synchronized|const|constexpr|inline|extern"
    r"|unsigned|signed|long|short|struct|typename|volatile|<[\w, ]{1,40}>)"
)
_TYPE = r"[\w:.]{1,80}+(?: ?<[^;(){}=\n]{0,200}>(?:::\w+)?)?(?: ?\[\])*+(?: const)?"
# A translation into another language looks like a typed declaration, but for its first word.
_STARTS_TYPED = (
    r"(?!(?:fn|fun|func|function|def|let|var|val) )"
    rf"(?:{_MODIFIER}\s+){{0,6}}{_TYPE}(?:[\s*&]{{1,20}}|(?<=>))"
    r"(?:operator\b|[\w:]++\s*[(=;\[{,])"
)
_STARTS_TYPE = rf"(?:{_MODIFIER} ){{0,4}}(?:class|struct|enum|union|interface|record|namespace)\b"
_DECLARES_TYPED = _pattern(
    r"[^=(){};]{0,200}?\b(?:class|struct|enum|interface|record) +(\w+)[^=();]{0,200}\{",
    r"[^=(){};]{1,300}?[\s*&>\]](\w++)\s*+[(=;\[{]",
)
_TYPED_LOCAL = _pattern(r"(?<=[\w>\]*&])(?<!return)(?<!else) [*&]?(\w++) ?(?:[;:,)]|=(?!=))")
_NOTHING = _pattern("(?!)")

RULES = {
    "cpp": Rules(
        labels=("cpp", "c++", "c"),
        opaque=_pattern(r'R"\(.*?(?:\)"|\Z)', _COMMENT_OR_STRING, _CHARACTER, flags=re.DOTALL),
        starts_item=_pattern(
            r"# *(?:include *[<\"][^\n]*[>\"]|(?:define|pragma|ifn?def|undef) |if |else$|endif)",
            r"template\s*<|using |typedef ",
            _STARTS_TYPE,
            _STARTS_TYPED,
            flags=re.MULTILINE,
        ),
        declares=_DECLARES_TYPED,
        local_names=_TYPED_LOCAL,
        import_line=_pattern(r"# *include\b"),
        always_needed=_pattern(r"#|using\b|typedef\b|namespace\b|[^(]*\boperator\b|template\s*<>"),
        needs_semicolons=True,
        has_overloads=True,
        sees_below=False,
        wrapped_calls=(("class", "{}()."), ("struct", "{}().")),
    ),
    "go": Rules(
        labels=("go", "golang"),
        opaque=_pattern(_COMMENT_OR_STRING, _CHARACTER, r"`[^`]{0,4000}+`", flags=re.DOTALL),
        starts_item=_pattern(
            r"func (?:\w+[(\[]|\()|(?:type|var|const) *(?:\(|\w+[ ,\[])|package \w+$",
            r'import *(?:\(|(?:[\w.]+ )?")',
            flags=re.MULTILINE,
        ),
        declares=_pattern(
            r"func \(\w* ?\*?(\w+)[^)]{0,80}\) ?\w", r"(?:func|type|var|const) +(\w+)"
        ),
        local_names=_pattern(
            r"\b(\w++(?:, *\w++){0,9}) *:=",
            r"\bvar (\w++(?:, *\w++){0,9})",
            r"[(,] ?(\w++) [\w\[*]",
        ),
        import_line=_pattern(r"import\b"),
        always_needed=_pattern(r"(?:var|const|type) *\(|func init\(|(?:var|const) \w+,"),
    ),
    "java": Rules(
        labels=("java",),
        opaque=_pattern(r'""".*?(?:"""|\Z)', _COMMENT_OR_STRING, _CHARACTER, flags=re.DOTALL),
        starts_item=_pattern(
            r"(?:import|package) [\w.* ]+;|@[A-Z]|(?:static\s*)?\{|Solution\(",
            _STARTS_TYPE,
            _STARTS_TYPED,
        ),
        declares=_DECLARES_TYPED,
        local_names=_TYPED_LOCAL,
        import_line=_pattern(r"import\b"),
        always_needed=_pattern(r"(?:static\s*)?\{|(?:\w+ )?Solution\("),
        needs_semicolons=True,
        has_overloads=True,
        enclosing_class="Solution",
    ),
    "js": Rules(
        labels=("js", "javascript"),
        opaque=_pattern(
            _COMMENT_OR_STRING,
            r"'(?:[^'\\\n]|\\.)*+'?",
            r"`(?:[^`\\]|\\.)*+`?",
            _REGEX,
            flags=re.DOTALL,
        ),
        starts_item=_pattern(
            r"(?:const|let|var) *(?:[{\[]|[\w$]+ *(?:[=,;]|$))",
            r"(?:async )?function\b[ *]*[\w$]* *\(",
            r"class [\w$]+(?: extends [\w$.]+)?\s*\{|(?:if|for|while) ?\(|try *\{",
            r"[\w$]++(?:\.[\w$]++|\[[^\]\n]{0,80}\])*+(?:\(| *[-+*]?=(?!=))",
            r"\[[^\]\n]{0,200}\]\.\w+\(|\((?:function\b|\(\) *=>)",
            flags=re.MULTILINE,
        ),
        declares=_pattern(
            r"(?:async )?(?:function[ *]+|class )([\w$]+)",
            r"(?:const|let|var) +([\w$]+)",
            r"([\w$]+) *=(?!=)",
        ),
        local_names=_pattern(
            r"\b(?:const|let|var) *[\[{]? *([\w$]++(?:, *[\w$]++){0,9})",
            r"\(([\w$, ]{1,200}+)\) *=>",
            r"(?<![\w$])([\w$]++) *=>",
        ),
        import_line=_NOTHING,
        always_needed=_pattern(r"(?:const|let|var) *[{\[]|[\w$]+\.prototype\."),
        has_top_level_statements=True,
        wrapped_calls=(("static", "{}."), ("class", "new {}()."), ("const", "{}.")),
        rewrites=(
            (re.compile(r"^export (?:default )?(?=function|const|let|class|async)", re.M), ""),
            (
                re.compile(
                    r"^import (?:\* as )?([\w$]{1,50}|\{[\w$, ]{1,200}\})"
                    r""" from (['"][\w:/-]{1,50}['"])""",
                    re.M,
                ),
                r"const \1 = require(\2)",
            ),
        ),
    ),
}
