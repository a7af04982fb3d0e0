"""What a manual shows a program: its examples, and the routes, options and settings it names."""

import argparse
import re
import shlex

from django.core.management import get_commands, load_command_class

from evaluator.cli.main import build_parser

# How a manual starts the command line, the site's commands, and a call of the API.
_PROGRAMS = {
    "humaneval": "humaneval",
    "humaneval-leaderboard": "manage.py",
    "/opt/leaderboard/bin/humaneval": "humaneval",
    "/opt/leaderboard/bin/humaneval-leaderboard": "manage.py",
    "manage.py": "manage.py",
    "curl": "curl",
}
_OF_OTHER_PROGRAMS = {"--parallel"}


def read(project):
    """Return the README and the docs of a checkout as one text."""
    pages = [project / "README.md", *sorted(project.glob("docs/*.md"))]
    return "\n".join(page.read_text() for page in pages)


def shown_in(manual):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    sessions = [text for language, text in blocks if language in ("sh", "console")]
    return {
        "python": [text for language, text in blocks if language == "python"],
        "sessions": [text for text in sessions if commands_in(text)],
        "routes": sorted(set(_routes_in(manual))),
        "options": sorted(set(re.findall(r"`(--[\w-]+)", manual)) - _OF_OTHER_PROGRAMS),
        "settings": sorted(set(re.findall(r"^\| `(LEADERBOARD_\w+)` \|", manual, re.MULTILINE))),
    }


def _routes_in(manual):
    for method, paths in re.findall(r"`(GET|POST|PATCH|DELETE) (/[^`]*`(?:, `/[^`]*`)*)", manual):
        first, *others = re.findall(r"/[^`]*", paths)
        # After "POST /runs/ID/cancel", a "/resume" stands for only the end of an address.
        start = first.rpartition("/")[0] if method == "POST" else ""
        for path in (first, *(start + other for other in others)):
            yield f"{method} {path.removeprefix('/api/v1')}"


def commands_in(session):
    """Return each of the product's commands in a block as its variables, program and arguments."""
    lines = session.replace("\\\n", "").splitlines()
    if lines[0].startswith("$ "):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    found = []
    for command in re.split(r"\n| &&? ?", "\n".join(lines)):
        words = [word for word in shlex.split(command, comments=True) if word != ".venv/bin/python"]
        variables = {}
        while words and re.match(r"[A-Z_]+=", words[0]):
            name, _, value = words.pop(0).partition("=")
            variables[name] = value
        if words and words[0] in _PROGRAMS:
            found.append((variables, _PROGRAMS[words[0]], words[1:]))
    return found


def parse(program, arguments):
    """Fail unless today's command takes these arguments."""
    if program == "humaneval":
        build_parser().parse_args(arguments)
    elif program == "manage.py":
        _site_parsers()[arguments[0]].parse_args(arguments[1:])


def options_today():
    parsers, options = [build_parser(), *_site_parsers().values()], set()
    for parser in parsers:
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                parsers += action.choices.values()
            elif action.help is not argparse.SUPPRESS:
                options |= {name for name in action.option_strings if name.startswith("--")}
    return options


def _site_parsers():
    parsers = {}
    for name, app in get_commands().items():
        if app == "leaderboard.serving":
            parsers[name] = argparse.ArgumentParser()
            load_command_class(app, name).add_arguments(parsers[name])
    return parsers


def printed_by(code):
    """Return the lines that a Python example's comments say it prints."""
    return re.findall(r"  # (.*)", code)
