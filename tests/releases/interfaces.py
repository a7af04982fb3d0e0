"""Everything by which a program can reach this version, one line each."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

from evaluator.cli.benchmark_choice import NAMES
from evaluator.cli.main import build_parser
from evaluator.sandbox.verdicts import Verdict
from leaderboard.api.root import api
from leaderboard.celery import app
from leaderboard.configuration.variables import KNOWN
from tests.support.files import PROJECT, answers, jsonl

_FOR_MAINTAINERS = ("write_snapshot",)


def every_route(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        yield from every_route(entry, route) if isinstance(entry, URLResolver) else [route]


def _options(command, parser):
    yield command
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _options(f"{command} {name}", inner)
        elif action.help is not argparse.SUPPRESS:
            for option in action.option_strings:
                yield f"{command} {option}"
                yield from (f"{command} {option} {value}" for value in action.choices or ())


def commands():
    yield from _options("humaneval", build_parser())
    for name, owner in get_commands().items():
        if owner.startswith("leaderboard.") and name not in _FOR_MAINTAINERS:
            load_command_class(owner, name).add_arguments(parser := argparse.ArgumentParser())
            yield from _options(f"humaneval-leaderboard {name}", parser)


def _fields(shape, path, shapes):
    """By their place in the JSON, since no client sees the names of our classes."""
    if "$ref" in shape:
        shape = shapes[shape["$ref"].rpartition("/")[2]]
    yield from (f"{path} = {value!r}" for value in shape.get("enum", ()))
    for inner in (*shape.get("anyOf", ()), *shape.get("allOf", ()), shape.get("items")):
        yield from _fields(inner, path, shapes) if inner else ()
    for name, inner in shape.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _fields(inner, f"{path}.{name}", shapes)


def _api():
    schema = api.get_openapi_schema()
    shapes = schema["components"]["schemas"]
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            for each in operation["parameters"]:
                yield (parameter := f"{route} takes {each['name']}")
                yield from _fields(each["schema"], parameter, shapes)
            bodies = {"takes": operation.get("requestBody", {})} | operation["responses"]
            for role, body in bodies.items():
                for content in body.get("content", {}).values():
                    yield from _fields(content["schema"], f"{route} {role} body", shapes)


def _outputs():
    with tempfile.TemporaryDirectory() as scratch:
        samples, out = Path(scratch, "samples.jsonl"), Path(scratch, "out.jsonl")
        samples.write_bytes(jsonl(answers({0}, [0, 1])))
        for name, *arguments in (("score", samples, "--out", out), ("compare", samples, samples)):
            command = [sys.executable, "-m", "evaluator", name, *arguments, "--json"]
            report = json.loads(subprocess.check_output(command, cwd=PROJECT))
            yield from (f"humaneval {name} --json gives {key}" for key in report)
        for line in out.read_text().splitlines():
            yield from (f"humaneval score --out gives {key}" for key in json.loads(line))


def interfaces():
    app.loader.import_default_modules()
    pages = (route for route in every_route() if not route.startswith(("admin/", "api/")))
    return {
        *commands(),
        *_outputs(),
        *_api(),
        *(f"page /{re.sub('<.*?>', '*', route)}" for route in pages),
        *(f"benchmark {name}" for name in NAMES),
        *(f"verdict {verdict.value}" for verdict in Verdict),
        *(f"setting {name}" for name in KNOWN),
        # A broker may hold messages across an upgrade.
        *(f"task {name}" for name in app.tasks if name.startswith("leaderboard.")),
    }
