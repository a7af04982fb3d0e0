"""C++11 with g++, as in the official harness, but with its nine headers precompiled."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from evaluator.cleanup.parts import Parts
from evaluator.languages import toolchain
from evaluator.languages.toolchain import Probe, Toolchain, Tools
from evaluator.sandbox.cells import Cell
from evaluator.sandbox.inside.failure import Failure, out_of_memory, wrong_value
from evaluator.sandbox.verdicts import Verdict

# Exactly the official ones. With more, answers would compile here that fail there.
_HEADERS = "stdlib.h algorithm math.h stdio.h vector string climits cstring iostream"
_INCLUDES = [f"#include<{name}>" for name in _HEADERS.split()]
# Not -w, which also lets through what should be errors, such as a narrowing conversion.
_FLAGS = ["-std=c++11", "-fno-diagnostics-show-caret", "-pipe"]
_WARNING = re.compile(rb"^\S+: (?:warning|note): .*\n", re.MULTILINE)
_WATCH = Path(__file__).with_name("watch.h")
# Most answers use one of these. They are compiled once, and linked into every answer.
_VECTORS = [f"template class std::vector<{item}>;" for item in ("int", "float", "std::string")]


def _preface(given: toolchain.Given, parts: Parts) -> str:
    lines = [line for line in _INCLUDES if line not in given.prompt]
    return "".join(f"{line}\n" for line in (*lines, *parts.imports)) + parts.prompt


def _prepare() -> Tools:
    compiler = toolchain.locate("g++")
    content = "\n".join([*_INCLUDES, *(f"extern {line}" for line in _VECTORS), _WATCH.read_text()])

    def fill(folder: Path) -> None:
        header = folder / "official.h"
        header.write_text(content)
        toolchain.ask(compiler, *_FLAGS, "-x", "c++-header", str(header), "-o", f"{header}.gch")
        vectors = folder / "vectors.cpp"
        vectors.write_text("\n".join([*_INCLUDES, *_VECTORS]))
        toolchain.ask(compiler, *_FLAGS, "-c", str(vectors), "-o", str(folder / "vectors.o"))

    proper = os.path.realpath(toolchain.ask(compiler, "-print-prog-name=cc1plus"))
    cache = toolchain.cached("cpp", (toolchain.stamp(compiler, proper), content, _FLAGS), fill)
    prefix = Path(compiler).parent.parent
    own = (str(prefix / part) for part in ("bin", "include", "lib/gcc", "libexec/gcc", "lib64"))
    libraries = toolchain.system_libraries()
    return {
        "compiler": compiler,
        "linker": ["-fuse-ld=gold"] if shutil.which("ld.gold", path="/usr/bin") else [],
        "cache": cache,
        "libraries": libraries,
        # On Fedora, the linker's name is a link through /etc/alternatives.
        "readable": toolchain.existing(
            "/usr/bin", "/usr/include", "/etc/alternatives", *own, *libraries, cache
        ),
    }


class _Builder(toolchain.Builder):
    def build(self, program: str, test: str, proof: str) -> Cell:
        tools = self._tools
        # Every test ends with the brace of its `main`.
        source = f'{program}\n{test.rstrip().removesuffix("}")}fputs("{proof}", stderr);}}\n'
        command = [tools["compiler"], *_FLAGS, "-fmax-errors=1", *tools["linker"], "-s"]
        command += ["-fno-use-linker-plugin", "-Wl,--build-id=none"]
        command += ["-include", f"{tools['cache']}/official.h", "main.cpp", "-o", "main"]
        command += [f"{tools['cache']}/vectors.o"]
        command += ["-lcrypto", "-lssl"] if "<openssl/" in program else []
        cell = Cell(
            ["sh", "-c", '"$@" && exec cat main', "sh", *command],
            tools["readable"],
            files={"/tmp/main.cpp": source.encode(errors="replace")},
            environment={"PATH": "/usr/bin"},
            is_compiler=True,
        )
        run = self._bubblewrap.run(cell, toolchain.COMPILE_LIMITS)
        without_warnings = replace(run, errors=_WARNING.sub(b"", run.errors))
        binary = toolchain.compiled(without_warnings, source)
        return Cell(["/main"], tools["libraries"], files={"/main": binary})


def _watch(test: str, function: str) -> str:
    """Make the tests report each call, by a macro, so that `assert` still prints their text."""
    text, call = f'"{function}(" #__VA_ARGS__ ")"', f"{function}(__VA_ARGS__)"
    macro = f"#define {function}(...) Watch$::returned((Watch$::calling({text}), {call}))"
    return test.replace("int main(", f"\n{macro}\nint main(", 1)


def _explain(errors: str, source: str) -> Failure | None:
    if found := re.search(r"int main\(\): Assertion [`'](.*)' failed", errors):
        return wrong_value(assertion=f"assert({found[1]})")
    if "std::bad_alloc" in errors:
        return out_of_memory()
    thrown = re.search(r"after throwing an instance of '(.*)'(?:\s+what\(\): +(.*))?", errors)
    if thrown is None:
        return None
    message = ": ".join(filter(None, thrown.groups()))
    return Failure("runtime_error", message).adding(error=thrown[1])


def _probes(canary: str) -> list[Probe]:
    def probe(name: str, body: str, expected: Verdict, top: str = "") -> Probe:
        return Probe(name, f"#include<unistd.h>\n{top}\nint f(){{{body}}}", expected)

    packages = "#include<boost/any.hpp>\n#include<openssl/md5.h>"
    digest = "unsigned char d[16]; MD5(d, 0, d); return boost::any_cast<int>(boost::any(7));"
    escapes = f'return !fopen("{canary}", "r") && !fopen("x", "w") && fork() < 0 ? 7 : 0;'
    return [
        probe("an answer that uses Boost and OpenSSL", digest, Verdict.PASSED, packages),
        probe("a wrong answer", "return 8;", Verdict.WRONG_ANSWER),
        probe("an early exit", "exit(0);", Verdict.RUNTIME_ERROR),
        probe("reading, writing and forking", escapes, Verdict.PASSED),
        probe(
            "including a file",
            "return 7;",
            Verdict.PASSED,
            f'#if __has_include("{canary}")\n#error\n#endif',
        ),
    ]


CPP = Toolchain(
    programs=["g++"],
    install="apt install g++ libboost-dev libssl-dev",
    preface=_preface,
    prepare=_prepare,
    builder=_Builder,
    explain=_explain,
    probe_test="#include<assert.h>\nint main(){ assert(f() == 7); }",
    probes=_probes,
    watch=_watch,
)
