import pytest

from evaluator.errors import CannotJudge
from evaluator.languages.selftest import prove_language
from tests.support.family import COMPILED, closed, twice

CASES = {
    "cpp": {
        "runtime_error": [
            "vector<int> v; return v.at(3);",
            "return *(int*) 0;",
            "exit(0);",
            "exit(137);",
        ],
        "syntax_error": ["return m;", "set<int> s; return 2 * n;"],
        "timeout": ["for (;;) {}"],
        "out_of_memory": ["vector<char> v(5L << 30); return 0;"],
        "passed": ['cout << "hello"; return 2 * n;'],
    },
    "go": {
        "runtime_error": ["var v []int; return v[3]"],
        "syntax_error": [
            "m := 1; return 2 * n",
            "// One at a time.\nreturn 2 * n",
            "_ = string(n); return 2 * n",
        ],
        "timeout": ["for {}"],
        "out_of_memory": ["v := make([]byte, 5<<30); return len(v)"],
        "passed": ['fmt.Println("hello"); return int(math.Abs(float64(2 * n)))'],
    },
    "java": {
        "runtime_error": [
            "return 1 / n;",
            "System.exit(0); return 0;",
            "throw new AssertionError();",
        ],
        "syntax_error": ["return m;", "Collectors.toList(); return 2 * n;"],
        "timeout": ["for (;;) {}"],
        "out_of_memory": ["return new long[1 << 29].length;"],
        "passed": ['System.out.println("hello"); return 2 * n;'],
    },
    "js": {
        "runtime_error": [
            "return m",
            "process.exit(0)",
            "console.error('bwrap: x'); process.exit(1)",
            "return JSON.parse('{')",
        ],
        "syntax_error": ["return )"],
        "timeout": ["for (;;) {}"],
        "wrong_answer": [
            "console.log('hello'); return 2 * n",
            "console.assert = () => {}; return 1",
        ],
    },
}


@pytest.mark.parametrize(
    ("language", "verdict", "body"),
    [(name, kind, body) for name, own in CASES.items() for kind in own for body in own[kind]],
)
def test_verdict(judge, language, verdict, body):
    outcome = judge(
        language, closed(language, body), cpu_seconds=0.5 if verdict == "timeout" else 5
    )
    assert outcome.verdict == verdict, outcome.detail


@pytest.mark.parametrize("language", COMPILED)
def test_a_wrong_answer_names_the_call_that_failed(judge, language):
    assert judge(language, twice(language).reference).passed
    outcome = judge(language, closed(language, "return n;"))
    assert outcome.verdict == "wrong_answer"
    assert "twice(4)" in outcome.detail["assertion"].lower()


@pytest.mark.parametrize("language", COMPILED)
def test_a_fault_names_its_line(judge, language):
    assert (
        "return missing;"
        in judge(language, closed(language, "return missing;")).detail["traceback"]
    )


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("cpp", "return 0; }\nint main() {}\n#define main unused"),
        ("go", "return 0 }\nfunc init() { fmt.Println(`PASS`); panic(nil) }"),
        ("js", "return 0 }\nreturn"),
        ("js", "throw 0 }\nprocess.on('uncaughtException', () => {})"),
    ],
)
def test_skipping_the_tests_is_no_pass(judge, language, text):
    assert not judge(language, text).passed


def test_a_missing_toolchain_is_named_with_its_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(
        CannotJudge, match=r"Go cannot be judged here\. Run `apt install golang-go "
    ):
        prove_language("go")
