"""Where things are in a cell. It imports nothing, so that the host can use it too."""

# The folder that tests run in, and the project of which it may be a copy.
WORK, PROJECT = "/tmp/work", "/project"
ANSWER_FILE, TESTS_FILE = "solution.py", "test_solution.py"
# Those in which pytest looks for its settings.
SETTINGS_FILES = ("pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
