// Reports each call of the tests and its value, as failing_call.py reads them. It is precompiled.
// The name has a $, so that it cannot clash with an answer's.
struct Watch$ {
    // Characters that may still be printed of this value.
    int room = 400;

    void put(const char* text) { room -= fprintf(stderr, "%s", text); }

    // Of the overloads that fit a value, one that takes an int is chosen before one with a long.
    template <class Value> void show(const Value&, long) { put("..."); }

    template <class Value, class = typename std::enable_if<std::is_arithmetic<Value>::value>::type>
    void show(Value value, int) {
        if (std::is_same<Value, bool>::value) put(value ? "true" : "false");
        else if (std::is_same<Value, char>::value && value >= 32) room -= fprintf(stderr, "'%c'", (int) value);
        else if (std::is_integral<Value>::value) room -= fprintf(stderr, "%.0Lf", (long double) value);
        else room -= fprintf(stderr, "%.*g", sizeof value > 4 ? 15 : 7, (double) value);
    }

    template <class Traits> void show(const std::basic_string<char, Traits>& value, int) {
        put("\"");
        for (const char* at = value.data(); at < value.data() + value.size() && room > 0; at++)
            room -= fprintf(stderr, *at < 32 ? "\\x%02x" : "%c", (unsigned char) *at);
        put(room > 0 ? "\"" : "...");
    }

    template <class Key, class Value> void show(const std::pair<Key, Value>& pair, int) {
        put("{"), show(pair.first, 0), put(", "), show(pair.second, 0), put("}");
    }

    template <class Items, class = typename Items::const_iterator>
    void show(const Items& items, int) {
        const char* separator = "";
        put("{");
        for (const auto& item : items) {
            if (room <= 0) return put("...");
            put(separator), show(item, 0), separator = ", ";
        }
        put("}");
    }

    static void calling(const char* text) { fprintf(stderr, "\001call %.400s\n", text); }

    template <class Value> static Value&& returned(Value&& value) {
        fputs("\001returned ", stderr), Watch$().show(value, 0), fputs("\n", stderr);
        return static_cast<Value&&>(value);
    }
};
