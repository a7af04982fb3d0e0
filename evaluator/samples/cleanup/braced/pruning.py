"""Which of a reply's top-level items its answer needs."""

import re

from evaluator.samples.cleanup.braced.syntax import Item

# They have no name that a caller would mention, and still change what the code means.
_ALWAYS = {
    "cpp": r"#|using\b|typedef\b|namespace\b|[^(]*\boperator\b|template\s*<>",
    "go": r"(?:var|const|type) *\(|func init\(|(?:var|const) \w+,",
    "java": r"(?:static\s*)?\{|(?:\w+ )?Solution\(",
    "js": r"(?:const|let|var) *[{\[]|[\w$]+\.prototype\.",
}
_DEMO = re.compile(r"main|Main|Test[A-Z]\w*")


def needed(items: list[Item], answer: Item, entry_point: str, steps: set[str]) -> list[Item]:
    """The answer and all that it uses, in their order. Imports are left to the caller."""
    others = [
        each for each in items if each is not answer and each.is_closed and not each.is_import
    ]
    kept = {id(answer)}
    words = set(answer.words)
    names: set[str] = set()
    is_growing = True
    while is_growing:
        is_growing = False
        for each in others:
            if id(each) not in kept and _is_needed(each, words, names, entry_point):
                kept.add(id(each))
                words |= each.words
                names |= {each.name} - {"", entry_point}
                is_growing = True
    for each in others:
        if id(each) not in kept and each.head.strip("; \n}") and "package" not in each.head[:7]:
            is_demo = _DEMO.fullmatch(each.name) or entry_point in each.words
            steps.add("demo" if is_demo else "unused")
    return [each for each in items if id(each) in kept]


def _is_needed(item: Item, words: set[str], names: set[str], entry_point: str) -> bool:
    if _DEMO.fullmatch(item.name):
        return False
    if re.match(_ALWAYS[item.language], item.head):
        return True
    if item.language == "js" and not item.has_body and entry_point in item.words:
        return False  # Such as `const result = f(1)`, whose name the answer also has for its own.
    if item.name:
        # The answer's name again is an overload or a prototype, except where neither exists.
        is_repeat = item.name == entry_point and item.language in ("go", "js")
        return bool(item.names & words) and not is_repeat
    is_set_up = item.language == "js" and not {entry_point, "console", "module"} & item.words
    return is_set_up and bool(names & item.words)
