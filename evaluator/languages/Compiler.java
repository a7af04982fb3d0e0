import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.zip.*;
import javax.tools.*;

/**
 * Compiles one Main.java after another, since starting javac costs far more than compiling does.
 * It never loads what it compiles. A request is a length and the source. A reply is a length,
 * then 1 and a jar, or 0 and the first error.
 */
public class Compiler {
    static final List<String> OPTIONS = List.of("-proc:none", "-Xlint:none", "-nowarn");

    public static void main(String[] arguments) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);
        files.setLocation(StandardLocation.CLASS_PATH, List.of(new File(System.getProperty("java.class.path"))));
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out));
        while (true) {
            String source = new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
            Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
            String error = compile(javac, inMemory(files, classes), source);
            if (classes.keySet().stream().anyMatch(name -> name.length() > 1000)) {
                error = "A class's name is too long for a file's.";
            }
            byte[] reply = error == null ? jar(classes) : error.getBytes(StandardCharsets.UTF_8);
            out.writeInt(reply.length + 1);
            out.writeBoolean(error == null);
            out.write(reply);
            out.flush();
        }
    }

    static String compile(JavaCompiler javac, JavaFileManager files, String source) {
        JavaFileObject main =
            new SimpleJavaFileObject(URI.create("string:///Main.java"), JavaFileObject.Kind.SOURCE) {
                public CharSequence getCharContent(boolean lenient) {
                    return source;
                }
            };
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        try {
            if (javac.getTask(Writer.nullWriter(), files, found, OPTIONS, null, List.of(main)).call()) {
                return null;
            }
        } catch (RuntimeException | StackOverflowError crash) {
            return "javac gave up: " + crash;
        }
        for (Diagnostic<?> each : found.getDiagnostics()) {
            if (each.getKind() == Diagnostic.Kind.ERROR) {
                String message = each.getMessage(Locale.ROOT).replaceAll("\\s+", " ");
                return "Main.java:" + each.getLineNumber() + ": error: " + message;
            }
        }
        return "javac gave up.";
    }

    static JavaFileManager inMemory(JavaFileManager files, Map<String, ByteArrayOutputStream> classes) {
        return new ForwardingJavaFileManager<JavaFileManager>(files) {
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:///class"), kind) {
                    public OutputStream openOutputStream() {
                        return classes.computeIfAbsent(name, unused -> new ByteArrayOutputStream());
                    }
                };
            }
        };
    }

    static byte[] jar(Map<String, ByteArrayOutputStream> classes) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, ByteArrayOutputStream> each : classes.entrySet()) {
                zip.putNextEntry(new ZipEntry(each.getKey().replace('.', '/') + ".class"));
                each.getValue().writeTo(zip);
            }
        }
        return bytes.toByteArray();
    }
}
