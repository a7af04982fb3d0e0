import subprocess
import sys
import zipfile

from tests.support.files import PROJECT


def test_the_wheel_carries_the_site_and_both_commands(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
        scripts = wheel.read(next(name for name in names if name.endswith("entry_points.txt")))
    for folder in ("templates", "static", "examples"):
        files = [path for path in (PROJECT / folder).rglob("*") if path.is_file()]
        assert {f"leaderboard/{path.relative_to(PROJECT)}" for path in files} <= names
    assert b"humaneval = " in scripts
    assert b"humaneval-leaderboard = " in scripts


def test_make_names_the_package_that_a_python_without_venv_needs(tmp_path):
    (tmp_path / "ensurepip.py").write_text("raise ImportError")
    (tmp_path / "requirements.txt").touch()
    command = ["make", "-f", PROJECT / "Makefile", "install", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "apt install python3-venv" in done.stderr
    assert not (tmp_path / ".venv").exists()
