import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.benchmarks import HUMANEVAL
from evaluator.samples.cleanup import clean
from evaluator.samples.sample import Sample
from tests.evaluator.test_verdicts import outcomes
from tests.support.files import cases

ADD = "def add(x, y):\n    return x + y\n"
WRONG = "def add(x, y):\n    return x - y\n"
PROMPT = HUMANEVAL.problems["HumanEval/53"].prompt


def fenced(code):
    return f"```python\n{code}```\n"


def cleaned(text):
    return clean(text, PROMPT, "add")


def verdict(pool, text, task_id="HumanEval/53"):
    return outcomes(pool, [Sample(task_id, text)], cleaned=True)[0].verdict


@pytest.mark.parametrize("case", cases("cleanup"))
def test_case(pool, case):
    assert verdict(pool, case["completion"], case["task_id"]) in case["expect"]


@pytest.mark.parametrize(
    "reply",
    [
        # Fences.
        f"~~~py\n{ADD}~~~",
        f"````python\n{ADD}````",
        f'```python title="add.py"\n{ADD}```',
        f"Here's one: ```python\n{ADD}``` and that's all.",
        f"```python\n{ADD.rstrip()}```",
        "```def add(x, y): return x + y```",
        "1. Write it:\n   ```python\n   def add(x, y):\n       return x + y\n   ```\n2. Done.",
        "> ```python\n> def add(x, y):\n>     return x + y\n> ```",
        f"[PYTHON]\n{ADD}[/PYTHON]\n[TESTS]\nassert add(1, 1) == 3\n[/TESTS]",
        f"<answer>\n{fenced(ADD)}</answer>",
        f"<code>{ADD}</code>",
        f"'''python\n{ADD}'''",
        f"```python\n```python\n{ADD}```",
        f"{ADD}```\nThat returns the sum.",
        "    return x + y\n```\nFor example:\n```python\nprint(add(1, 2))\n```",
        fenced(
            'def add(x, y):\n    """\n    ```python\n    add(1, 2)\n    ```\n    """\n    return x + y\n'
        ),
        "Just use `return x + y` there.",
        '{"code": "def add(x, y):\\n    return x + y"}',
        "def add(x, y):\\n    return x + y\\n",
        ADD.rstrip() + '" }"',
        # Several blocks.
        fenced(PROMPT) + "becomes\n" + fenced(ADD),
        fenced(ADD) + "Its header is\n" + fenced("def add(x, y):\n") + fenced("return 0\n"),
        fenced(ADD) + "Or:\n```python\ndef add(x, y):\n    return sum([x,",
        fenced("import operator\n")
        + fenced("def plus(a, b):\n    return operator.add(a, b)\n")
        + fenced("def add(x, y):\n    return plus(x, y)\n"),
        fenced(ADD) + "```\n>>> add(1, 2)\n3\n```",
        # Reasoning and tokens.
        f"<thinking>{fenced(WRONG)}</thinking>{ADD}",
        f"[THINK]{WRONG}[/THINK]{ADD}",
        f"Let's see, it's {WRONG}no.</think>{ADD}",
        f"<|channel|>analysis<|message|>{WRONG}<|end|><|start|>assistant<|channel|>final<|message|>{fenced(ADD)}<|return|>",
        f"<|im_start|>user\n{fenced(WRONG)}<|im_end|>\n<|im_start|>assistant\n{ADD}<|im_end|>",
        f"<s> {ADD}</s>{WRONG}",
        f"{fenced(ADD)}<|eot_id|>{fenced(WRONG)}",
        fenced("def add(x, y):\n    tags = ['</think>', '<|endoftext|>']\n    return x + y\n"),
        # Indentation.
        "return x + y",
        "     total = x + y\n    return total",
        "  total = x + y\n  return total",
        "\ttotal = x + y\n    return total",
        "import math\n    return math.floor(x + y)",
        "def plus(a, b):\n        return a + b\n    return plus(x, y)",
        "def plus(a, b):\n    return a + b\nreturn plus(x, y)",
        "if x:\n    return x + y\nelse:\n    return y\n\nprint(add(1, 2))",
        'text = """\n"""\nreturn x + y + len(text) - 1',
        "The body is:\n\n    return x + y\n\nThat's it.",
        "Like so:\n\n    def add(x, y):\n        return x + y\n\nDone.",
        " import math\n\ndef add(x, y):\n    return math.floor(x + y)",
        "Answer: " + ADD,
        PROMPT + "return x + y",
        "def add(a, b):\nreturn a + b",
        "def add(x, y):\n\xa0\xa0\xa0\xa0return x + y",
        "    def add(x, y):\n        return x + y\n    return add(x, y)",
        # What stays and what goes.
        f"from __future__ import annotations\n{ADD}",
        f"import pytest\nfrom solution import add\n{ADD}",
        f"{ADD}\ndef other(values: List[int]):\n    return values",
        f"{ADD}\ndef main():\n    add(input(), 1)\nmain()",
        f"{ADD}\nx = int(input())\nfor case in [1]:\n    print(add(case))",
        "def add(x, y):\n    return sum([x, y])\nsum = add(1, 2)",
        "T = {}\nfor n in range(2001):\n    T[n] = n\ndef add(x, y):\n    return T[x + y]",
        "T = []\ndef fill():\n    T.append(0)\nfill()\ndef add(x, y):\n    return x + y + T[0]",
        "def fill():\n    global Z\n    Z = 0\nfill()\ndef add(x, y):\n    return x + y + Z",
        "import sys\nsys.setrecursionlimit(9999)\ndef add(x, y):\n    return add(x - 1, y) + 1 if x > -999 else y + x",
        "from functools import *\n@cache\ndef add(x, y):\n    return x + y",
        "try:\n    from math import floor\nexcept ImportError:\n    floor = int\ndef add(x, y):\n    return floor(x + y)",
        "add = lambda x, y: x + y",
        "class Sum:\n    of = sum\ndef add(x, y):\n    return Sum.of([x, y])",
        f"{ADD}\ndef add(x, y):\n    pass",
        "    return x + y\n    This adds (the two",
        f"It's easy (really:\n{ADD}Isn't it?",
        "Some prose.\n" * 20_000 + ADD,
        "T = [\n" + "    0,\n" * 20_000 + "]\ndef add(x, y):\n    return x + y + T[-1]\n",
        "    total = x\n" + "    total += 0\n" * 5000 + "    return total + y\n",
    ],
    ids=lambda reply: reply[:50],
)
def test_the_answer_is_found(pool, reply):
    assert verdict(pool, reply) == "passed"
    text, _ = cleaned(reply)
    assert cleaned(text)[0] == text


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (fenced(ADD) + "Better:\n" + fenced(WRONG), "wrong_answer"),
        (fenced(ADD) + "Better:\n" + fenced("def add(x, y):\n    return x +* y\n"), "syntax_error"),
        ("    if x >= 0:\n        return x + y\n    return x +* y\n", "syntax_error"),
        ("def add(x, y):\n    total = x + y\nreturn total\n", "syntax_error"),
        ("def add(x, y):\n    return plus(x, y)\ndef plus(a, b):\n    return (a +", "syntax_error"),
        (fenced("def plus(x, y):\n    return x + y\n"), "wrong_answer"),
        (fenced("total = x + y\n"), "wrong_answer"),
        ("    pass", "wrong_answer"),
        (PROMPT, "no_code"),
        ("Sorry", "no_code"),
        ("    # I cannot.", "no_code"),
        (" I will return to this later.", "no_code"),
        ("```bash\npip install add\n```", "no_code"),
    ],
)
def test_logic_is_never_repaired(pool, reply, expected):
    assert verdict(pool, reply) == expected


def test_code_that_needs_nothing_is_untouched():
    for problem in HUMANEVAL.problems.values():
        assert clean(problem.reference, problem.prompt, problem.entry_point) == (
            problem.reference,
            (),
        )


def test_steps_are_recorded():
    reply = "<think>Hm.</think>" + fenced(ADD + "print(add(1, 2))\n") + "<|im_end|>"
    assert cleaned(reply) == (ADD, ("tokens", "reasoning", "fence", "demo"))


pieces = st.sampled_from(
    [
        *(
            ADD,
            WRONG,
            PROMPT,
            "```",
            "```python\n",
            "\n",
            "\r\n",
            "    ",
            "\t",
            " ",
            "'",
            '"',
            '"""',
        ),
        *("(", ")", "}", "#", ":", "\\", "\\n", "@", "`", "\0", "\ud800", "<think>", "</think>"),
        *("<|endoftext|>", "<code>", "return x", "x = 1\n", "import math\n", "if x:\n", "else:\n"),
        *("def add(", "def g():\n", "print(add(1, 2))\n", "Some prose. "),
    ]
)


@settings(max_examples=1500)
@given(
    st.lists(pieces, max_size=14).map("".join) | st.binary().map(lambda raw: raw.decode("latin-1"))
)
def test_cleaning_never_crashes_and_is_idempotent(reply):
    text, _ = cleaned(reply)
    assert cleaned(text)[0] == text
