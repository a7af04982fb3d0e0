import java.util.*;

/**
 * Reports each call of the tests and its value, as failing_call.py reads them. The name has a $, so
 * that it cannot clash with an answer's. It joins no strings with +, whose first use is slow.
 */
class Watch$ {
    static final int LONGEST = 400;

    static Void calling(String text) {
        System.err.print("\001call ".concat(text).concat("\n"));
        return null;
    }

    // One for each primitive type, since boxing a value would change what == means.
    static boolean returned(Void unused, boolean value) { report(value); return value; }
    static byte returned(Void unused, byte value) { report(value); return value; }
    static char returned(Void unused, char value) { report(value); return value; }
    static short returned(Void unused, short value) { report(value); return value; }
    static int returned(Void unused, int value) { report(value); return value; }
    static long returned(Void unused, long value) { report(value); return value; }
    static float returned(Void unused, float value) { report(value); return value; }
    static double returned(Void unused, double value) { report(value); return value; }
    static <Value> Value returned(Void unused, Value value) { report(value); return value; }

    static void report(Object value) {
        StringBuilder line = new StringBuilder("\001returned ");
        try {
            show(value, line);
        } catch (RuntimeException unreadable) {
            line.append("...");
        }
        System.err.print(line.append('\n').toString());
    }

    static void show(Object value, StringBuilder line) {
        if (line.length() > LONGEST || value != null && !value.getClass().getName().startsWith("java.")) {
            line.append("...");
        } else if (value instanceof String) {
            String text = (String) value;
            line.append('"').append(text.substring(0, Math.min(text.length(), LONGEST)).replace("\n", "\\n"));
            line.append(text.length() > LONGEST ? "..." : "\"");
        } else if (value instanceof Optional && ((Optional<?>) value).isPresent()) {
            showEach(Collections.singleton(((Optional<?>) value).get()), line.append("Optional"));
        } else if (value instanceof Map) {
            showEach(((Map<?, ?>) value).entrySet(), line);
        } else if (value instanceof Map.Entry) {
            show(((Map.Entry<?, ?>) value).getKey(), line);
            show(((Map.Entry<?, ?>) value).getValue(), line.append('='));
        } else if (value instanceof Collection) {
            showEach((Collection<?>) value, line);
        } else {
            line.append(value);
        }
    }

    static void showEach(Collection<?> items, StringBuilder line) {
        String separator = "";
        line.append('[');
        for (Object item : items) {
            show(item, line.append(separator));
            if (line.length() > LONGEST) return;
            separator = ", ";
        }
        line.append(']');
    }
}
