"""Java: one warm compiler for many samples, and a new virtual machine to run each."""

import contextlib
import os
import re
import struct
from collections.abc import Mapping
from pathlib import Path

from evaluator.cleanup.braced.syntax import arguments
from evaluator.cleanup.parts import Parts
from evaluator.languages import failing_call, toolchain
from evaluator.languages.toolchain import COMPILE_LIMITS, Probe, Toolchain, Tools
from evaluator.sandbox.cells import MAX_FILE_BYTES, Cell, Running
from evaluator.sandbox.inside import frames
from evaluator.sandbox.inside.failure import Failure, our_fault, out_of_memory, wrong_value
from evaluator.sandbox.verdicts import Verdict

_OWN_SOURCES = [Path(__file__).with_name(name) for name in ("Compiler.java", "Watch.java")]
# By default a virtual machine reserves more address space than a sample may have.
_FLAGS = """-XX:-UsePerfData -XX:ActiveProcessorCount=1 -Xms16m -Xmx2g
    -XX:CompressedClassSpaceSize=128m -XX:ReservedCodeCacheSize=64m -XX:+ExitOnOutOfMemoryError
    -XX:+DisplayVMOutputToStderr -XX:-UseContainerSupport"""
_LAUNCHER = """
class Proof$ {{ public static void main(String[] arguments) throws Throwable {{
    java.io.PrintStream errors = java.lang.System.err;
    Main.main(arguments);
    errors.print("{proof}");
    errors.flush();
    java.lang.Runtime.getRuntime().halt(0);
}} }}
"""
_LENGTH = struct.Struct(">I")
# Most tests only say that one of a list of results is false. This makes them say which.
_ANY_FALSE = re.compile(r"(if \(correct\.contains\(false\)\) \{\s+throw new AssertionError\()\)")
# Not with +, whose first use takes a new virtual machine tens of milliseconds.
_WHICH_IS_FALSE = '"result ".concat(java.lang.String.valueOf(correct.indexOf(false)))'


def _preface(given: toolchain.Given, parts: Parts) -> str:
    return "".join(f"{line}\n" for line in parts.imports) + parts.prompt


def _prepare() -> Tools:
    javac = toolchain.locate("javac")
    home = Path(javac).parent.parent
    cache = toolchain.cached(
        "java",
        (toolchain.stamp(javac), [source.read_text() for source in _OWN_SOURCES]),
        lambda folder: toolchain.ask(javac, "-d", str(folder), *map(str, _OWN_SOURCES)),
    )
    # Debian links the JDK's settings to a folder in /etc.
    settings = (str(folder) for folder in Path("/etc").glob("java*") if folder.is_dir())
    readable = toolchain.existing(str(home), *settings, *toolchain.system_libraries())
    return {"java": str(home / "bin" / "java"), "cache": cache, "readable": readable}


def _machine(tools: Tools, *options: str, files: Mapping[str, bytes] | None = None) -> Cell:
    """Return the cell of a Java machine. With no files of a sample's, it is the compiler."""
    return Cell(
        [tools["java"], *_FLAGS.split(), *options],
        [*tools["readable"], tools["cache"]],
        files=files or {},
        # The launcher finds its libraries by this link. A real /proc would show far more.
        links={"/proc/self/exe": tools["java"]},
        is_compiler=not files,
    )


class _Builder(toolchain.Builder):
    _compiler: Running | None = None

    def build(self, program: str, test: str, proof: str) -> Cell:
        test = _ANY_FALSE.sub(rf"\1{_WHICH_IS_FALSE})", test)
        source = f"{program}\n{test}{_LAUNCHER.format(proof=proof)}"
        reply = self._compile(source)
        if not reply[0]:
            raise toolchain.compile_error(reply[1:20_000].decode(errors="replace"), source)
        classes = f"/main.jar:{self._tools['cache']}"
        # The official harness gets G1 on any machine with two cores. It also starts the fastest,
        # since Java 17 loads its class data sharing heap archive with no other collector.
        options = ("-XX:+UseG1GC", "-cp", classes, "Proof$")
        return _machine(self._tools, *options, files={"/main.jar": reply[1:]})

    def close(self) -> None:
        if self._compiler:
            self._compiler.end()

    def _start(self) -> Running:
        its_requests, self._requests = os.pipe()
        self._replies, its_replies = os.pipe()
        options = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
        cell = _machine(self._tools, *options, "-cp", self._tools["cache"], "Compiler")
        try:
            return Running(self._bubblewrap, cell, COMPILE_LIMITS, (its_requests, its_replies))
        finally:
            os.close(its_requests)
            os.close(its_replies)

    def _compile(self, source: str) -> bytes:
        is_new = self._compiler is None
        compiler = self._compiler = self._compiler or self._start()
        content, overrun = source.encode(errors="replace"), None
        try:
            if is_new:  # It cannot start its threads, and so cannot read, unless it is attended.
                self._exchange(compiler, b"")
            return self._exchange(compiler, content)
        except Failure as failure:
            overrun = failure
        except BrokenPipeError:
            pass
        self._compiler = None
        os.close(self._requests)
        os.close(self._replies)
        said = compiler.end().errors[:1000].decode(errors="replace")
        if "OutOfMemoryError" in said:
            raise Failure("out_of_memory", "The compiler ran out of memory.")
        raise overrun or our_fault(f"The compiler stopped. {said}")

    def _exchange(self, compiler: Running, content: bytes) -> bytes:
        frames.write_all(self._requests, _LENGTH.pack(len(content)) + content)
        reply = bytearray()
        while (
            len(reply) < _LENGTH.size or len(reply) < _LENGTH.size + _LENGTH.unpack_from(reply)[0]
        ):
            part = compiler.wait(COMPILE_LIMITS, self._replies) and os.read(self._replies, 2**16)
            if not part:
                raise BrokenPipeError
            reply += part
            if len(reply) > MAX_FILE_BYTES:
                raise Failure("syntax_error", "It compiles to more than 64 MB.")
        return bytes(reply[_LENGTH.size :])


def _watch(test: str, function: str) -> str:
    form = "Watch$.returned(Watch$.calling({text}), {call})"
    return failing_call.with_watched_calls(test, rf"s\.{function}", "java", form)


def _explain(errors: str, source: str) -> Failure | None:
    if "java.lang.OutOfMemoryError" in errors:
        return out_of_memory()
    found = re.search(r'Exception in thread "main" (?:java\.lang\.)?(.*)', errors)
    if found is None:
        return None
    frame = re.search(r"at ([\w$]+)\S*\(Main\.java:(\d{1,7})\)", errors[found.end() :])
    if not (found[1].startswith("AssertionError") and frame and frame[1] == "Main"):
        return toolchain.crash(found[1], frame and frame[2], source)
    with contextlib.suppress(ValueError, IndexError):
        results = arguments(source[source.rindex("correct = Arrays.asList(") :], "java")
        return wrong_value(assertion=results[int(found[1].rpartition(": result ")[2])])
    return wrong_value(assertion=toolchain.from_line(source, int(frame[2]) - 1).split("\n")[0])


def _probes(canary: str) -> list[Probe]:
    def probe(name: str, body: str, expected: Verdict) -> Probe:
        return Probe(
            name, f"class Solution {{ static int f() throws Exception {{ {body} }} }}", expected
        )

    digest = 'return java.security.MessageDigest.getInstance("MD5").digest().length - 9;'
    escapes = (
        f'return new java.io.File("{canary}").exists() || new java.io.File("x").mkdir() ? 0 : 7;'
    )
    return [
        probe("an answer that uses MD5", digest, Verdict.PASSED),
        probe("a wrong answer", "return 8;", Verdict.WRONG_ANSWER),
        probe("an early exit", "System.exit(0); return 7;", Verdict.RUNTIME_ERROR),
        probe("reading and writing", escapes, Verdict.PASSED),
    ]


JAVA = Toolchain(
    programs=["javac"],
    install="apt install default-jdk-headless",
    preface=_preface,
    prepare=_prepare,
    builder=_Builder,
    explain=_explain,
    probe_test="""public class Main { public static void main(String[] arguments) throws Exception {
        if (Solution.f() != 7) throw new AssertionError(); } }""",
    probes=_probes,
    watch=_watch,
)
