"""What git ignores stays out of a problem file, and a secret's value out of every prompt."""

import json
import subprocess

import pytest

from evaluator.benchmarks import problem_file
from evaluator.benchmarks.secrets_in_code import secrets_of_project, without_secrets
from evaluator.cli.main import main
from evaluator.measures import memorisation
from evaluator.measures.answer import Answer
from evaluator.projects import folder
from evaluator.samples.sample import Sample
from evaluator.scoring import judge_samples
from tests.evaluator.test_answers_in_projects import SHOP, built_from, ready
from tests.support.marks import NEEDS_FULL_SANDBOX
from tests.support.model_server import model_server, says

FUNCTION = '\n\ndef f():\n    """Does it."""\n'


def write(top, files):
    for path, text in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)


def git(top, *arguments):
    subprocess.run(["git", "-C", top, *arguments], check=True, capture_output=True)


def packed(top):
    return set(folder.read(top).files)


@pytest.mark.slow
@NEEDS_FULL_SANDBOX
def test_the_shops_secrets_go_nowhere_and_its_function_can_still_be_answered(tmp_path, pool):
    content = built_from(SHOP["files"], tmp_path)
    assert [text for text in SHOP["ignored"] if text.encode() in content] == []
    benchmark = ready(content, pool)
    prompts = "".join(problem.prompt for problem in benchmark.problems.values())
    assert [text for text in SHOP["secrets"] if text in prompts] == []
    problem = benchmark.problems["shop.orders/headers"]
    assert "API_KEY = '<hidden>'" in problem.prompt
    replies = [problem.reference, f"```python\n{problem.prompt}{problem.reference}```"]
    judged = judge_samples([Sample(problem.task_id, text) for text in replies], benchmark, pool)
    assert [one.outcome.passed for one in judged] == [True, True]

    as_built_before = content.replace(b"<hidden>", f"sk-live-{SHOP['secrets'][0]}".encode())
    (path := tmp_path / "old.jsonl").write_bytes(as_built_before)
    with model_server(says("pass")) as (url, asked):
        options = [f"--problem-file={path}", f"--base-url={url}", f"--out={tmp_path / 'out'}"]
        assert main(["generate", "--model=m", *options]) == 0
    assert len(asked) == len(problem_file.read(content)[1])
    assert SHOP["secrets"][0] not in json.dumps([request.body for request in asked])


def test_what_git_ignores_is_left_out_by_every_kind_of_rule(tmp_path):
    kept = [
        "app/main.py",
        "app/keep.log",
        "app/forced/data.log",
        "app/_version.py",
        "app/conf/example.ini",
    ]
    left_out = ["app/a.log", "app/local/b.py", "app/sub/c.yaml", "app/own.txt", "app/conf/real.ini"]
    write(tmp_path, dict.fromkeys(kept + left_out, ""))
    rules = {
        ".gitignore": "\ufeff*.log\napp/conf/*\n!example.ini\n!keep.log\n"
        "local/\nforced/\n_version.py",
        "app/sub/.gitignore": "c.*",
    }
    write(tmp_path, rules)
    git(tmp_path, "init")
    write(tmp_path, {".git/info/exclude": "own.txt"})
    git(tmp_path, "add", "--force", "app/forced/data.log")
    assert packed(tmp_path) == set(kept)
    assert packed(tmp_path / "app") == {path.removeprefix("app/") for path in kept}


def test_a_copy_with_no_repository_of_its_own_follows_its_gitignore(tmp_path):
    write(tmp_path, {"copy/.gitignore": "b.py", "copy/a.py": "", "copy/b.py": ""})
    assert packed(tmp_path / "copy") == {"a.py"}
    write(tmp_path, {".gitignore": "*"})
    git(tmp_path, "init")
    assert packed(tmp_path / "copy") == {"a.py"}


@pytest.mark.parametrize(
    ("code", "secret"),
    [
        ('API_KEY: str = Field(default="made-up")', "made-up"),
        ('API_KEYS = {"prod": "é", "dev": "made-up"}', "made-up"),
        ('SECRET_KEY = ("made-" "up" + "tiger").encode() if LIVE else f"tiger{1}"', "tiger"),
        ('AUTH = ("ann", "tiger")', "tiger"),
        ('HMAC_KEY = bytes.fromhex("00AA11")', "00AA11"),
        ("smtpPass = 84629175", "84629175"),
        ('ALL = ["Bearer 9f8a7b6c5d4e3f", "redis://:tiger9@cache", "host=a password=tiger9"]', "9"),
        ('# API_KEY = "sk-live-abc123"', "abc123"),
        ('OURS = "0f1e2d3c4b5a69788796a5b4c3d2e1f0"', "0f1e"),
        ('DB_PASSWORD: str = "hunter"', "hunter"),
        ('KEY = os.getenv("API_KEY", "made-up")', "made-up"),
        ('HEADERS = {"X-Auth-Token": "a1b2c3d4e5f6a7"}', "a1b2c3d4e5f6a7"),
        ('URL = "postgres://shop:tiger@db.example.org/shop"', "tiger"),
        ('STRIPE = b"sk-live-madeUpKey4f8Zq1Lr7TnB2xWc"', "madeUpKey"),
        ('OURS = "AKIA" "MADEUPMADEUPMADE"\nX = "AKIAMADEUPMADEUPMADE"', "AKIAMADEUP"),
        (
            'class A:\n    def __init__(self, secret="tiger"):\n        self.password = "tiger"',
            "tiger",
        ),
        ('def g():\n    """Send ghp_' + "madeUp" * 6 + ' with it."""', "madeUp"),
        (r'PEM = "-----BEGIN EC PRIVATE KEY-----\nmadeUp\n-----END EC PRIVATE KEY-----"', "madeUp"),
    ],
)
def test_a_secrets_value_is_hidden(code, secret):
    hidden = without_secrets(code + FUNCTION)
    assert secret not in hidden
    assert hidden.endswith(FUNCTION)
    assert without_secrets(hidden) == hidden


@pytest.mark.parametrize(
    "code",
    [
        'PASSWORD_FIELD = "password"',
        'PASSWORD_ERROR = "Password is too short"',
        'PASSWORD_LEVELS = ("weak", "strong")',
        'API_KEY_HEADER = "X-Api-Key"',
        'KEY_ALGORITHM = "pbkdf2_sha256"',
        'SORT_KEYS = ["address_line1", "city"]',
        'CHARSET = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"',
        'URL = "postgres://{user}:{password}@{host}"',
        'password = settings["database"].get("word")',
        'TOKEN_TYPE = "bearer"',
        'API_KEY = os.getenv("SHOP_KEY")',
        'DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"',
        'HOME = "https://example.org/docs/v2/getting-started.html"',
        'SECRET_PATTERN = re.compile(r"^\\w+$")',
    ],
)
def test_ordinary_constants_stay(code):
    assert without_secrets(code + FUNCTION) == code + FUNCTION


BASKET = {
    "basket.py": """class Basket:
    def __init__(self, prices):
        self.prices = prices

    @property
    def total(self):
        \"\"\"The sum of the prices above zero, with a tenth off from 100.\"\"\"
        total = sum(price for price in self.prices if price > 0 and price == int(price))
        if total >= 100:
            return total - total // 10
        return total
""",
    "test_basket.py": """from basket import Basket
def test_total():
    assert [Basket(prices).total for prices in ([1, -5, 2], [100], [99])] == [3, 90, 99]
""",
}


@pytest.mark.slow
@NEEDS_FULL_SANDBOX
def test_a_methods_reference_is_known_in_any_form_of_reply(tmp_path, pool):
    benchmark = ready(built_from(BASKET, tmp_path), pool)
    [problem] = benchmark.problems.values()
    replies = [
        problem.reference,
        f"```python\n{problem.prompt}{problem.reference}```",
        f"Here:\n```python\n    def total(self):\n{problem.reference}```",
    ]
    judged = judge_samples([Sample(problem.task_id, text) for text in replies], benchmark, pool)
    answers = [Answer(problem, one.program.code, one.program.answer_start, True) for one in judged]
    assert memorisation.measure(answers)["reference_share"] == 1


def test_a_projects_secrets_include_its_variables_and_modules_that_only_sound_like_tests():
    files = {"app/latest.py": b"DB_PASSWORD = 'Tr0ub4dor'", "tests/a.py": b"password = 'made-up1'"}
    variables = {"DB_PWD": "horse-battery", "GITHUB_PAT": "a-b-c-d", "AUTH_MODE": "default"}
    assert secrets_of_project(files, variables) == {"Tr0ub4dor", "horse-battery", "a-b-c-d"}
