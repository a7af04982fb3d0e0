"""The project away from its checkout, as a wheel or installed from git."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from evaluator import __version__
from tests.support.api import Api
from tests.support.files import PROJECT
from tests.support.site import Site
from tests.support.visitor import Visitor

pytestmark = pytest.mark.embedded


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, cwd=PROJECT)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_file_that_the_site_needs(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    places = {"evaluator": "", "leaderboard": "", "examples": "evaluator/"}
    places |= dict.fromkeys(("templates", "static"), "leaderboard/")
    assert packed == {
        f"{prefix}{path.relative_to(PROJECT)}"
        for folder, prefix in places.items()
        for path in (PROJECT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.mark.install
@pytest.mark.parametrize("origin", ["wheel", "git"])
@pytest.mark.parametrize("python", os.environ.get("INSTALL_PYTHONS", sys.executable).split())
def test_installed_it_does_the_main_job(python, origin, wheel, tmp_path):
    """From git it is the last commit that is installed, and not the working tree."""
    run(python, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env" / "bin"
    run(programs / "pip", "install", wheel if origin == "wheel" else f"git+{PROJECT.as_uri()}")
    (home := tmp_path / "user").mkdir()
    bare = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LEADERBOARD_OFFLINE": "1"}

    def humaneval(*arguments):
        return run(programs / "humaneval", *arguments, env=bare, cwd=home)

    assert humaneval("--version") == f"{__version__}\n"
    humaneval("examples")
    example = home / "examples" / "granite-4.0-350m.jsonl"
    report = json.loads(humaneval("score", example, "--json", "--all-measures"))
    assert (report["verdicts"]["passed"], report["quality"]["samples"] > 150) == (54, True)

    site = Site(tmp_path, command=[programs / "humaneval-leaderboard"])
    site.environment = bare
    with site:
        assert f"Its data is in {home}/.local/share/humaneval-leaderboard." in site.output
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', site.get("/charts/"))
        assert {asset.rpartition(".")[2] for asset in assets if site.get(asset)} == {
            "css",
            "js",
            "svg",
        }
        assert site.get("/upload/example.jsonl") == example.read_text()
        visitor = Visitor(site.url)
        visitor.sign_up("ada")
        api = Api(site.url, visitor.make_token())
        status = api.wait_until_done(api.submit(example.read_bytes()))
        assert status["scores"][0]["pass_at_k"] == report["pass_at_k"]
        api.wait_for(status["id"], lambda later: later["quality"])
    assert "Traceback" not in site.output


def test_make_names_the_package_that_a_python_without_venv_needs(tmp_path):
    (tmp_path / "ensurepip.py").write_text("raise ImportError")
    (tmp_path / "requirements.txt").touch()
    command = ["make", "-f", PROJECT / "Makefile", "install", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "apt install python3-venv" in done.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.install
def test_installed_as_the_readme_says_it_shares_the_checkouts_site(tmp_path):
    assert "pip install -e ." in (PROJECT / "README.md").read_text()
    run(sys.executable, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env" / "bin"
    run(programs / "pip", "install", "--no-deps", "-e", PROJECT)
    script = "from evaluator.home import data_folder; print(data_folder())"
    assert run(programs / "python", "-c", script, env={}, cwd=tmp_path) == f"{PROJECT}/.data\n"
