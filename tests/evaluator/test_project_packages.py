"""Which packages a project's tests get, from wherever the project names them."""

import pytest

from evaluator.errors import BadInput
from evaluator.projects import requirements
from evaluator.projects.declarations import declarations_in
from evaluator.sandbox.full import packages
from evaluator.sandbox.full.installer import CannotInstall

ABOUT = '[project]\nname = "my-shop"\nversion = "1"\n'
CASES = {
    "its own extras": (
        {
            "pyproject.toml": f'{ABOUT}[project.optional-dependencies]\ncli = ["click"]\n'
            'test = ["My_Shop[cli]", "pytest", "pytest-cov"]\ndocs = ["furo"]'
        },
        ["click"],
    ),
    "groups": (
        {
            "pyproject.toml": f'{ABOUT}[dependency-groups]\nbase = ["six"]\n'
            'tests = [{include-group = "base"}, "coverage", "pytest-mock==1"]'
        },
        ["pytest-mock", "six"],
    ),
    "only what is imported, of a group for developers": (
        {
            "pyproject.toml": f'{ABOUT}[dependency-groups]\ndev = ["PyYAML~=6.0", "sphinx", "sh"]',
            "tests/test_a.py": "import pytest\nyaml = pytest.importorskip('yaml')\nimport shutil",
        },
        ["PyYAML~=6.0"],
    ),
    "files that include others": (
        {
            "pyproject.toml": ABOUT,
            "requirements/tests.txt": "-r base.txt\n# note\nsix==1.16 \\\n  --hash=sha256:0\n-e .",
            "requirements/base.txt": "-r tests.txt\nidna  # via a\nold; python_version < '3'",
        },
        ["idna", "six==1.16"],
    ),
    "an application's file, saved by PowerShell": (
        {"requirements.txt": "psycopg2-binary\r\nruff\r\n".encode("utf-16")},
        ["psycopg2-binary"],
    ),
    "Poetry": (
        {
            "pyproject.toml": '[tool.poetry]\nname = "a"\n[tool.poetry.dependencies]\n'
            'python = "^3.9"\nidna = "^3.4"\nsix = {version = "1.16", optional = true}\n'
            'odd = "^0.45b0"\nold = {version = "^0.6", python = "<3.7"}\n'
            '[tool.poetry.group.test.dependencies]\nrich = {version = "*", extras = ["jupyter"]}'
        },
        ["idna==3.*,>=3.4", "odd", "rich[jupyter]"],
    ),
    "tox": (
        {
            "tox.ini": "[testenv]\ndeps =\n  pytest\n  six\n  py311: ipython\n  old: django<3\n"
            "[testenv:docs]\ndeps = furo",
            "a.py": "import IPython",
        },
        ["ipython", "six"],
    ),
}


def chosen_for(files):
    contents = {path: text.encode() if type(text) is str else text for path, text in files.items()}
    return requirements.needed_by_tests(declarations_in(contents, "folder"), contents)


@pytest.mark.parametrize("case", CASES)
def test_they_are_found(case):
    files, expected = CASES[case]
    assert list(chosen_for(files).requirements) == expected


@pytest.mark.parametrize(
    "setting",
    [
        '[tool.setuptools.packages.find]\nwhere = ["python"]',
        '[tool.setuptools]\npackage-dir = {"" = "python"}',
        '[tool.poetry]\npackages = [{include = "shop", from = "python"}]',
        '[tool.hatch.build.targets.wheel]\npackages = ["python/shop"]',
    ],
)
def test_the_folder_of_its_code_is_found(setting):
    assert declarations_in({"pyproject.toml": setting.encode()}, "a").source_folder == "python"


@pytest.mark.parametrize(
    "line",
    [
        "own @ git+https://example.org/own.git",
        "git+https://example.org/team/own",
        "git+ssh://git@example.org/team/own.git@release/2",
        "-e git+https://example.org/team/other.git#egg=own",
    ],
)
def test_one_from_an_address_is_named_and_never_fetched(line):
    chosen = chosen_for({"requirements.txt": line})
    assert chosen.requirements == ()
    assert "address" in chosen.left_out["own"]


@pytest.fixture
def index(monkeypatch):
    """pip's part: `old` has a wheel only in a newer version, and `source-only` has none."""

    def install(wanted):
        for name in {"old==1", "source-only"} & set(wanted):
            raise CannotInstall("no wheel", name)

    monkeypatch.setattr(packages, "install", install)


def test_one_that_cannot_be_had_is_unpinned_or_left_out(index):
    chosen = chosen_for({"requirements.txt": "old==1\nsource-only\nsix==1.16"})
    requirements.install(chosen, (), print)
    assert chosen.requirements == ("old", "six==1.16")
    assert chosen.unpinned == ["old"]
    assert list(chosen.left_out) == ["source-only"]


def test_one_that_the_user_names_is_never_replaced(index):
    with pytest.raises(BadInput, match="no wheel"):
        requirements.install(chosen_for({"requirements.txt": "old"}), ["old==1"], print)


def test_one_from_an_address_is_no_longer_left_out_once_the_user_names_it(index):
    chosen = chosen_for({"requirements.txt": "git+https://example.org/team/own"})
    requirements.install(chosen, ["own"], print)
    assert (chosen.requirements, chosen.left_out) == (("own",), {})
