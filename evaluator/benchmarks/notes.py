"""What is known about the problems beyond their text: topics and errata."""

# Model-labelled: one main topic for each problem, chosen by a language model from its statement.
_TOPICS = {
    "Strings": """7 10 11 14 15 16 18 23 26 27 28 29 38 48 50 51 54 64 66 80 89 91 93 98 101 111
        112 117 118 134 140 143 153 154 158 161 162""",
    "Parsing and validation": """1 6 17 19 56 61 67 78 99 113 119 124 125 132 137 141 144 160""",
    "Number theory": """13 24 25 31 36 39 49 59 75 76 77 82 94 96 127 138 146 147 150""",
    "Maths": """2 4 21 32 41 45 46 53 55 60 62 63 71 83 92 100 102 106 115 123 130 139 157 159""",
    "Digits and bases": """44 65 79 84 97 103 104 107 108 131 155 156 163""",
    "Searching and sorting": """0 12 20 33 34 35 37 40 43 47 58 68 69 70 86 87 88 90 105 109 114 116
        120 126 129 135 136 145 148 149""",
    "Lists": """3 5 8 9 22 30 42 52 57 72 73 74 81 85 95 110 121 122 128 133 142 151 152""",
}
# By number, which HumanEval-X and HumanEvalNext share with HumanEval.
TOPICS = {int(number): topic for topic, listed in _TOPICS.items() for number in listed.split()}

_UNIMPORTED = (
    "Its tests use the package {} and do not import it. As submitted, an answer builds only if it "
    "mentions that package itself."
)
# The problems stay as they were published, so that scores compare.
ERRATA = {
    "HumanEval/32": ("The helper's docstring has xs[1] * x^2 where its code rightly uses xs[2]."),
    "HumanEval/47": (
        "The second example says that the median of [-10, 4, 6, 1000, 10, 20] is 15.0. It is 8.0, "
        "and the tests expect 8.0."
    ),
    "HumanEval/116": (
        "The examples show plain ascending order, such as [1, 2, 3, 4, 5]. The tests sort by the "
        "number of ones in binary, as the text says, and expect [1, 2, 4, 3, 5]."
    ),
    "HumanEval/148": (
        'The second example shows ("Venus"), which is a string. The tests expect ("Venus",).'
    ),
    "CPP/23": "Its tests call the C library's strlen, so any answer that compiles passes.",
    "JavaScript/112": "The reference returns a lone boolean where a pair is expected, and fails.",
    "JavaScript/155": "The reference counts no digit in 0, and fails.",
    **{f"Go/{number}": _UNIMPORTED.format("math") for number in (2, 4, 151)},
    "Go/44": _UNIMPORTED.format("strconv"),
    "Go/53": "As submitted, an answer cannot use the package math: it is never imported.",
    "Go/95": "The reference depends on a map's order, which Go shuffles, so it fails some runs.",
    "Go/162": "As submitted, crypto/md5 is always imported, so an answer must use it.",
}
TRANSLATION_ERRATA = {
    "Python/142": "The declaration ends with a stray quote, so no continuation of it parses.",
    "CPP/38": "The declaration holds part of a body, so the reference does not continue it.",
    **dict.fromkeys(
        (f"Go/{number}" for number in (10, 32, 38, 50)),
        "The declaration lacks a helper function that the reference or the tests call.",
    ),
}
NEXT_ERRATA = {
    "HumanEval/69": (
        "The reference makes a list of a billion slots. It needs 58 s and 7.5 GiB, and so fails "
        "within the limits that every answer has."
    ),
}
