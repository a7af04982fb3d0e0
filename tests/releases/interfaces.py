"""Everything by which a program can reach this version, one line each."""

import argparse

from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

from evaluator.cli.benchmark_choice import NAMES
from evaluator.cli.main import build_parser
from leaderboard.api.root import api
from leaderboard.celery import app
from leaderboard.configuration.variables import KNOWN


def every_route(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        yield from every_route(entry, route) if isinstance(entry, URLResolver) else [route]


def _options(command, parser):
    yield command
    for action in parser._actions:
        yield from (f"{command} {option}" for option in action.option_strings)
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _options(f"{command} {name}", inner)


def _site_commands():
    for name, owner in get_commands().items():
        if owner.startswith("leaderboard."):
            load_command_class(owner, name).add_arguments(parser := argparse.ArgumentParser())
            yield from _options(f"humaneval-leaderboard {name}", parser)


def _api():
    schema = api.get_openapi_schema()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            yield from (f"{route} takes {each['name']}" for each in operation["parameters"])
    for name, shape in schema["components"]["schemas"].items():
        yield from (f"field {name}.{field}" for field in shape.get("properties", ()))


def interfaces():
    app.loader.import_default_modules()
    return {
        *_options("humaneval", build_parser()),
        *_site_commands(),
        *_api(),
        *(f"page /{route}" for route in every_route() if not route.startswith(("admin/", "api/"))),
        *(f"benchmark {name}" for name in NAMES),
        *(f"setting {name}" for name in KNOWN),
        # A broker may hold messages across an upgrade.
        *(f"task {name}" for name in app.tasks if name.startswith("leaderboard.")),
    }
