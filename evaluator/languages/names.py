"""The languages that problems are written in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    title: str
    # Of HumanEval-X's ids.
    prefix: str


LANGUAGES = {
    each.name: each
    for each in (
        Language("python", "Python", "Python"),
        Language("cpp", "C++", "CPP"),
        Language("go", "Go", "Go"),
        Language("java", "Java", "Java"),
        Language("js", "JavaScript", "JavaScript"),
    )
}
