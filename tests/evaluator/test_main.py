import os
import subprocess
import sys

import pytest

from evaluator import __version__
from evaluator.cli.main import main
from tests.support.files import PROJECT


@pytest.mark.parametrize(
    ("arguments", "said"), [([], "judge a file"), (["--version"], __version__)]
)
def test_it_introduces_itself(arguments, said, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    assert said in capsys.readouterr().out


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_has_gone_gets_no_traceback(tmp_path, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "evaluator", "examples", tmp_path],
        cwd=PROJECT,
        env={**os.environ, "PYTHONUNBUFFERED": unbuffered},
        stdout=writer,
        stderr=subprocess.PIPE,
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_examples_are_copied_and_never_overwrite(tmp_path, capsys):
    copy = tmp_path / "new" / "team-samples.jsonl"
    assert [main(["examples", str(copy.parent)]) for _ in range(2)] == [0, 0]
    assert copy.read_bytes() == (PROJECT / "examples" / copy.name).read_bytes()
    copy.write_text("mine")
    assert (main(["examples", str(copy.parent)]), copy.read_text()) == (2, "mine")
    assert main(["examples", str(copy)]) == 2
    assert "cannot be written" in capsys.readouterr().err
