"""Go: the compiler, vet and the linker that `go test` would call, called directly."""

import json
import os
import re
from pathlib import Path

from evaluator.cleanup.braced.syntax import arguments, mask
from evaluator.cleanup.parts import Parts
from evaluator.languages import failing_call, toolchain
from evaluator.languages.toolchain import Probe, Toolchain, Tools
from evaluator.sandbox.cells import Bubblewrap, Cell
from evaluator.sandbox.inside.failure import Failure, out_of_memory, wrong_value
from evaluator.sandbox.verdicts import Verdict

_TESTIFY = "github.com/stretchr/testify/assert"
# The official harness imports each of these for an answer that mentions it.
_ON_DEMAND = "math strings fmt strconv time bytes regexp sort math/rand crypto/md5"
_IMPORT = re.compile(r'(?:(?<![\w.])(?!import\b)([\w.]{1,50}+)[ \t]{1,50}+)?"([\w./-]{1,100})"')
_VET = "-atomic -bool -buildtags -errorsas -ifaceassert -nilfunc -printf -stringintconv"
_SCRIPT = f"""set -e
"$1/compile" -p answer -complete -dwarf=false -importcfg "$2" -pack -o answer.a main_test.go >&2
"$1/vet" {_VET} vet.cfg >&2
"$1/compile" -p main -complete -dwarf=false -importcfg "$2" -pack -o main.a run.go >&2
"$1/link" -importcfg "$2" -buildmode=exe -s -w -o main main.a >&2
exec cat main
"""
_RUN = """package main
import ("os"; "testing"; tests "answer")
func main() {{
    run := func(t *testing.T) {{
        tests.{name}(t)
        if !t.Failed() {{ os.Stderr.WriteString("{proof}") }}
    }}
    all := func(string, string) (bool, error) {{ return true, nil }}
    os.Stdout = os.Stderr
    testing.Main(all, []testing.InternalTest{{{{Name: "{name}", F: run}}}}, nil, nil)
}}
"""


def _short(path: str) -> str:
    return path.rpartition("/")[2]


def _preface(given: toolchain.Given, parts: Parts) -> str:
    """Return the imports and the prompt. As submitted, imports follow the official rule."""
    for_tests, offered = re.findall(r'"(.+)"', given.setup), _ON_DEMAND.split()
    if given.is_cleaned:
        own = _IMPORT.findall("\n".join(parts.imports))
        code = mask(parts.prompt + parts.answer, "go") + mask(given.test, "go")
        local = {*re.findall(r"\bvar (\w+)", code), *re.findall(r"\b(\w++) :=", code)}
        named = {_short(path): f'"{path}"' for path in offered if _short(path) not in local}
        named |= {name or _short(path): f'{name} "{path}"'.strip() for name, path in own}
        named |= {_short(path): f'"{path}"' for path in for_tests}
        used = {".", *re.findall(r"(?<![\w.])(\w++)\.", code)}
        imports = [line for name, line in named.items() if name in used]
    else:
        wanted = [path for path in offered if f"{_short(path)}." in parts.answer]
        added = [path for path in wanted if path not in given.setup]
        imports = [f'"{path}"' for path in for_tests + added]
    listed = "".join(f"    {line}\n" for line in sorted(imports))
    return f"package main\n\nimport (\n{listed})\n{parts.prompt}"


def _prepare() -> Tools:
    go = toolchain.locate("go")
    root, tools = toolchain.ask(go, "env", "GOROOT", "GOTOOLDIR", GOTOOLCHAIN="local").split("\n")
    paths = os.pathsep.join(filter(None, [os.environ.get("GOPATH"), "/usr/share/gocode"]))

    def fill(folder: Path) -> None:
        listing = toolchain.ask(
            *(go, "list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}", "std", _TESTIFY),
            GOCACHE=str(folder / "packages"),
            GOPATH=paths,
            GO111MODULE="off",
            CGO_ENABLED="0",
            GOFLAGS="",
            GOTOOLCHAIN="local",
        )
        rows = [row for row in listing.split("\n") if not row.endswith("=")]
        rows.append("answer=/tmp/answer.a")
        (folder / "importcfg").write_text("".join(f"packagefile {row}\n" for row in rows))

    cache = toolchain.cached("go", (toolchain.stamp(go, f"{tools}/compile"), paths), fill)
    rows = Path(cache, "importcfg").read_text().splitlines()
    shell = [toolchain.locate("sh"), toolchain.locate("cat")]
    return {
        "tools": tools,
        "shell": shell,
        "importcfg": f"{cache}/importcfg",
        "packages": dict(row.removeprefix("packagefile ").split("=", 1) for row in rows),
        "readable": toolchain.existing(f"{root}/pkg", *shell, *toolchain.system_libraries(), cache),
    }


class _Builder(toolchain.Builder):
    def __init__(self, bubblewrap: Bubblewrap, tools: Tools) -> None:
        super().__init__(bubblewrap, tools)
        self._vet = json.dumps(
            {
                "Compiler": "gc",
                "ImportPath": "answer",
                "GoFiles": ["/tmp/main_test.go"],
                "ImportMap": {name: name for name in (*tools["packages"], "unsafe")},
                "PackageFile": tools["packages"],
                "VetxOutput": "/tmp/vet.out",
            }
        ).encode()

    def build(self, program: str, test: str, proof: str) -> Cell:
        tools, source = self._tools, f"{program}\n{test}"
        run = _RUN.format(name=re.findall(r"func (Test\w+)\(", test)[0], proof=proof)
        shell, cat = tools["shell"]
        cell = Cell(
            [shell, "-c", _SCRIPT, "sh", tools["tools"], tools["importcfg"]],
            tools["readable"],
            files={
                "/tmp/main_test.go": source.encode(errors="replace"),
                "/tmp/run.go": run.encode(),
                "/tmp/vet.cfg": self._vet,
            },
            # Each tool is done before it has made enough garbage to be worth collecting.
            environment={"PATH": os.path.dirname(cat), "GOGC": "off", "GOMAXPROCS": "1"},
            is_compiler=True,
        )
        binary = toolchain.compiled(self._bubblewrap.run(cell, toolchain.COMPILE_LIMITS), source)
        return Cell(["/main"], [], files={"/main": binary}, environment={"GOMAXPROCS": "2"})


def _explain(errors: str, source: str) -> Failure | None:
    if found := re.search(r"main_test\.go:(\d{1,7}): \n\s+Error Trace:", errors):
        return wrong_value(assertion=_statement_at(int(found[1]), source))
    if re.search(r"^fatal error: (?:runtime: )?(?:out of|cannot allocate) memory", errors, re.M):
        return out_of_memory()
    if found := re.search(r"^(?:panic|fatal error): .*", errors, re.MULTILINE):
        line = re.search(r"main_test\.go:(\d{1,7})", errors[found.end() :])
        crash = toolchain.crash(found[0].removesuffix(" [recovered]"), line and line[1], source)
        if in_test := re.search(r"answer\.Test\w+\(.*\n.*main_test\.go:(\d{1,7})", errors):
            crash.detail["assertion"] = _statement_at(int(in_test[1]), source)
        return crash
    return None


def _statement_at(line: int, source: str) -> str:
    """Return the statement at that line, up to the end of its first call."""
    rest = toolchain.from_line(source, line)[:2000]
    return rest[: next(failing_call.calls_in(rest, r"[\w.]+", "go"), (0, 200))[1]]


def _find_call(assertion: str, errors: str, function: str) -> dict[str, str]:
    """Read the failing call from what testify prints, which has both sides of a comparison."""
    start, end = next(failing_call.calls_in(assertion, function, "go"), (0, 0))
    detail = {"call": assertion[start:end]} if end else {}
    first_failure = "".join(errors.split("Error Trace:", 2)[1:2])
    sides = arguments(assertion, "go")
    values = re.search(r"expected: (.*)\n\s+actual +: (.*)", first_failure)
    if values and detail and detail["call"] in sides:
        # Some tests put the call where testify takes the expected value.
        order = ("returned", "expected") if sides[0] == detail["call"] else ("expected", "returned")
        detail |= dict(zip(order, values.groups(), strict=True))
    return detail


def _probes(canary: str) -> list[Probe]:
    def probe(name: str, body: str, expected: Verdict) -> Probe:
        top = f'package main\nimport ("os"; "testing"; "{_TESTIFY}")\nvar _ = os.Args'
        return Probe(name, f"{top}\nfunc F() int {{ {body} }}", expected)

    escapes = f'_, r := os.Open("{canary}"); _, w := os.Create("x"); '
    escapes += "if r == nil || w == nil { return 0 }; return 7"
    return [
        probe("reading and writing", escapes, Verdict.PASSED),
        probe("a wrong answer", "return 8", Verdict.WRONG_ANSWER),
        probe("an early exit", "os.Exit(0); return 7", Verdict.RUNTIME_ERROR),
        probe("a fault that vet finds", "n := 65; return len(string(n)) + 6", Verdict.SYNTAX_ERROR),
    ]


GO = Toolchain(
    programs=["go"],
    install="apt install golang-go golang-github-stretchr-testify-dev",
    preface=_preface,
    prepare=_prepare,
    builder=_Builder,
    explain=_explain,
    probe_test="func TestF(t *testing.T) { assert.Equal(t, 7, F()) }",
    probes=_probes,
    find_call=_find_call,
)
