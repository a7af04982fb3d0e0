"""A project's tests as examples in a prompt, each with the fixtures and helpers that it needs."""

import ast
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from evaluator.benchmarks.project_tests import definition_at, shown_alone
from evaluator.projects.functions import Module, name_of, names_in
from evaluator.projects.survey import Survey

_LONGEST_TEST, _LONGEST_HELPER = 4000, 900
# By its place in the project, the text of a test, a fixture or a helper.
Pieces = dict[str, str]


class Examples:
    def __init__(
        self, files: Mapping[str, bytes], modules: dict[str, Module], survey: Survey
    ) -> None:
        self._files, self._modules, self._tests = files, modules, survey.passed
        self.pieces_of = cache(self._find_pieces)
        self._with_helpers = cache(self._find_with_helpers)

    def _find_pieces(self, test_id: str) -> Pieces:
        """Return what shows the test, or nothing if it cannot be shown."""
        test = self._tests[test_id]
        if "doctest" in test:
            return {} if test["doctest"] == "…" else {test_id: test["doctest"].rstrip()}
        own = self._with_helpers(test["source"])
        if not own or len(own[test["source"]]) > _LONGEST_TEST:
            return {}
        pieces: Pieces = {}
        for fixture in map(self._with_helpers, test["fixtures"]):
            pieces |= {
                place: text for place, text in fixture.items() if len(text) <= _LONGEST_HELPER
            }
        return pieces | own | ({test_id: test["parameters"]} if test["parameters"] else {})

    def _find_with_helpers(self, place: str) -> Pieces:
        """Return a function, after the short definitions from its file and class that it names."""
        path, _, name = place.partition(":")
        names = name.split(".")
        if (definition := definition_at(self._files, path, names)) is None:
            return {}
        text, pieces = shown_alone(definition), {}
        used = names_in(ast.parse(text))
        module, owner = self._modules[path], definition_at(self._files, path, names[:-1])
        # In any other module, what it names may be the very function that is asked for.
        neighbours = module.tree.body if module.is_for_tests else []
        for prefix, statements in (("", neighbours), (f"{names[0]}.", getattr(owner, "body", []))):
            for helper in (found for found in statements if name_of(found) in used - {names[-1]}):
                shown = shown_alone(helper)
                # Which fixture of a name a test gets is for pytest to say.
                if len(shown) <= _LONGEST_HELPER and not shown.startswith("@pytest.fixture"):
                    pieces[f"{path}:{prefix}{name_of(helper)}"] = shown
        return pieces | {place: text}

    def shown(self, test_ids: list[str]) -> list[str]:
        """Return the helpers, and then each test with the cases of it that are shown."""
        pieces: Pieces = {}
        cases: dict[str, list[str]] = defaultdict(list)
        for test_id in test_ids:
            test, own = self._tests[test_id], dict(self.pieces_of(test_id))
            parameters = own.pop(test_id) if test.get("parameters") else ""
            cases[test.get("source", test_id)] += [parameters] if parameters else []
            pieces |= own
        helpers = [text for place, text in pieces.items() if place not in cases]
        tests = [
            "".join(f"# With {case}\n" for case in dict.fromkeys(cases[place])) + pieces[place]
            for place in cases
        ]
        return helpers + tests
