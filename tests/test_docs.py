"""The manual, against the product."""

import re
import subprocess
import sys

import pytest

from evaluator.cli.main import build_parser
from leaderboard.configuration.table import with_current_tables
from leaderboard.configuration.variables import KNOWN
from tests.releases.interfaces import commands
from tests.support.files import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "examples" / "README.md", *PROJECT.glob("docs/*.md")]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(PROJECT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert linked == {page.name for page in PROJECT.glob("docs/*.md")}


def test_the_settings_described_are_the_settings_read():
    named = set(re.findall(r"\bLEADERBOARD_[A-Z_]*[A-Z]\b", MANUAL))
    named -= {"LEADERBOARD_PROVIDER_NAME_URL", "LEADERBOARD_PROVIDER_NAME_KEY"}
    named -= {"LEADERBOARD_PROVIDER_ANTHROPIC_KEY", "LEADERBOARD_PROVIDER_LOCAL_URL"}
    assert named == {name for name in KNOWN if name.startswith("LEADERBOARD_")}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(PROJECT)))
def test_the_tables_of_settings_are_current(page):
    assert with_current_tables(page.read_text()) == page.read_text()


def test_every_option_described_exists():
    options = {line.split()[-1] for line in commands()}
    assert set(re.findall(r"`(--[\w-]+)", MANUAL)) <= options | {"--parallel"}  # EvalPlus's.


def test_every_command_shown_can_be_parsed():
    pattern = r"^(?:\$ )?(?:humaneval|\.venv/bin/python -m evaluator) ([^#\n]+)"
    commands = re.findall(pattern, MANUAL.replace("\\\n", ""), re.MULTILINE)
    assert len(commands) > 5
    assert all(build_parser().parse_args(each.split()).run for each in commands)


@pytest.mark.parametrize(
    "code", re.findall(r"^```python\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE), ids=len
)
def test_the_python_examples_print_what_they_say(code):
    done = subprocess.run([sys.executable, "-c", code], cwd=PROJECT, capture_output=True, text=True)
    assert done.stdout.splitlines() == re.findall(r"  # (.*)", code), done.stderr
