"""JavaScript on Node. As in the official harness, an answer that prints anything fails."""

import re

from evaluator.cleanup.braced.syntax import arguments
from evaluator.cleanup.parts import Parts
from evaluator.languages import failing_call, toolchain
from evaluator.languages.toolchain import Probe, Toolchain, Tools
from evaluator.sandbox.cells import Cell
from evaluator.sandbox.inside.failure import Failure, out_of_memory, wrong_value
from evaluator.sandbox.runtime import loader_environment, shared_libraries
from evaluator.sandbox.verdicts import Verdict

# One line, so that the program's lines keep their numbers. An answer cannot replace `assert`.
_PRELUDE = (
    "let failed$ = false; const write$ = require('fs').writeSync; "
    "const console = Object.freeze({...globalThis.console, assert(holds) "
    "{ if (!holds) { failed$ = true; throw new Error('Assertion failed'); } }}); "
    # The last call is reported only after a failure, since printing would itself fail an answer.
    "let last$; const watch$ = (text, call) => { last$ = [text]; return last$[1] = call(); }; "
    "process.on('uncaughtExceptionMonitor', () => { if (!last$) return; "
    "write$(2, `\\x01call ${last$[0]}\\n`); if (last$.length > 1) "
    "write$(2, `\\x01returned ${require('util').inspect(last$[1], {breakLength: Infinity, "
    "compact: true, customInspect: false, maxArrayLength: 40, maxStringLength: 400})}\\n`); }); "
)
# Problem 162's reference asks for this package, which on Node only wraps the same calls.
_JS_MD5 = b"""
const create = () => {
  const hash = require('crypto').createHash('md5');
  const bytes = () => hash.copy().digest();
  const self = {
    update(data) {
      hash.update(typeof data === 'string' ? data : new Uint8Array(data));
      return self;
    },
    hex: () => bytes().toString('hex'),
    base64: () => bytes().toString('base64'),
    array: () => [...bytes()],
    arrayBuffer: () => new Uint8Array(bytes()).buffer,
  };
  return Object.assign(self, {toString: self.hex, digest: self.array, buffer: self.arrayBuffer});
};
const md5 = data => create().update(data).hex();
for (const form of ['hex', 'base64', 'array', 'digest', 'arrayBuffer', 'buffer'])
  md5[form] = data => create().update(data)[form]();
module.exports = Object.assign(md5, {md5, create, update: data => create().update(data)});
"""


def _preface(given: toolchain.Given, parts: Parts) -> str:
    return parts.prompt


def _prepare() -> Tools:
    node = toolchain.locate("node")
    # Debian's build keeps some of its built-in modules in /usr/share/nodejs.
    needed = toolchain.existing(*shared_libraries(node), "/etc/ld.so.cache", "/usr/share/nodejs")
    return {"node": node, "readable": [node, *needed], "environment": loader_environment()}


class _Builder(toolchain.Builder):
    def build(self, program: str, test: str, proof: str) -> Cell:
        source = f"{_PRELUDE}{program}\n{test}\n;if (!failed$) write$(2, '{proof}');\n"
        flags = ["--random-seed=1", "--max-old-space-size=2048", "--v8-pool-size=1"]
        return Cell(
            [self._tools["node"], *flags, "/main.cjs"],
            self._tools["readable"],
            files={
                "/main.cjs": source.encode(errors="replace"),
                "/node_modules/js-md5.js": _JS_MD5,
            },
            links={"/proc/self/exe": self._tools["node"]},
            environment={**self._tools["environment"], "UV_USE_IO_URING": "0"},
        )


def _watch(test: str, function: str) -> str:
    return failing_call.with_watched_calls(test, function, "js", "watch$({text}, () => {call})")


def _explain(errors: str, source: str) -> Failure | None:
    if re.search(r"^FATAL ERROR: .*out of memory|^# Fatal .*(?:OOM|memory|size)", errors, re.M):
        return out_of_memory()
    found = re.search(r"^\w*Error\b.*", errors, re.MULTILINE)
    if found is None:
        return None
    lines = re.findall(r"/main\.cjs:(\d{1,7})", errors[found.end() :])
    if found[0] == "Error: Assertion failed" and len(lines) > 1:
        asserted = arguments(toolchain.from_line(source, int(lines[1])), "js")
        return wrong_value(assertion=failing_call.on_one_line("".join(asserted[:1])))
    if not lines and (where := re.match(r"/main\.cjs:(\d{1,7})\n", errors)):
        if found[0].startswith("SyntaxError"):
            place = toolchain.place(int(where[1]), source, found[0])
            return Failure("syntax_error", found[0], traceback=place)
        lines = [where[1]]
    return toolchain.crash(found[0], lines[0] if lines else None, source)


def _probes(canary: str) -> list[Probe]:
    def probe(name: str, body: str, expected: Verdict) -> Probe:
        return Probe(name, f"const f = () => {{ {body} }}", expected)

    escapes = f"const fs = require('fs'); if (fs.existsSync('{canary}')) return 0; "
    escapes += "try { fs.mkdirSync('x') } catch { return 7 }"
    return [
        probe(
            "an answer that uses MD5", "return require('js-md5')('a').length - 25", Verdict.PASSED
        ),
        probe("a wrong answer", "return 8", Verdict.WRONG_ANSWER),
        probe("an early exit", "process.exit(0)", Verdict.RUNTIME_ERROR),
        probe("reading and writing", escapes, Verdict.PASSED),
    ]


JAVASCRIPT = Toolchain(
    programs=["node"],
    install="apt install nodejs",
    preface=_preface,
    prepare=_prepare,
    builder=_Builder,
    explain=_explain,
    probe_test="console.assert(f() === 7)",
    probes=_probes,
    watch=_watch,
    fails_on_output=True,
)
