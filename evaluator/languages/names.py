"""The languages that problems are written in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    title: str
    # Of HumanEval-X's ids.
    prefix: str
    # Its tag in a Markdown code block.
    fence: str


LANGUAGES = {
    language.name: language
    for language in (
        Language("python", "Python", "Python", "python"),
        Language("cpp", "C++", "CPP", "cpp"),
        Language("go", "Go", "Go", "go"),
        Language("java", "Java", "Java", "java"),
        Language("js", "JavaScript", "JavaScript", "javascript"),
    )
}
