"""Small problems of our own in each of HumanEval-X's forms, and a Parquet file in HumanEval-V's."""

import io
import json

import pyarrow
import pyarrow.parquet

from evaluator.benchmarks import humaneval_x
from tests.support.files import reference_data

COMPILED = ["cpp", "go", "java", "js"]
_ROWS = {
    "cpp": {
        "prompt": "/* Doubles n. */\n#include<vector>\nusing namespace std;\n"
        "int one(){\n    return 1;\n}\nint twice(int n){\n",
        "canonical_solution": "    return 2 * n;\n}\n",
        "test": "#undef NDEBUG\n#include<assert.h>\nint main(){\n"
        "    assert (twice(0) == 0);\n    assert (twice(4) == 8);\n}\n",
    },
    "go": {
        "prompt": "func One() int {\n    return 1\n}\n// Doubles n.\nfunc Twice(n int) int {\n",
        "canonical_solution": "    return 2 * n\n}\n",
        "test_setup": 'package main\n\nimport (\n    "testing"\n'
        '    "github.com/stretchr/testify/assert"\n)\n',
        "test": "func TestTwice(t *testing.T) {\n    assert := assert.New(t)\n"
        "    assert.Equal(0, Twice(0))\n    assert.Equal(8, Twice(4))\n}\n",
    },
    "java": {
        "prompt": "import java.util.*;\n\nclass Solution {\n    public int one() {\n"
        "        return 1;\n    }\n    /** Doubles n. */\n    public int twice(int n) {\n",
        "canonical_solution": "        return 2 * n;\n    }\n}",
        "test": "public class Main {\n    public static void main(String[] args) {\n"
        "        Solution s = new Solution();\n        List<Boolean> correct = Arrays.asList(\n"
        "            s.twice(0) == 0,\n            s.twice(4) == 8\n        );\n"
        "        if (correct.contains(false)) {\n            throw new AssertionError();\n"
        "        }\n    }\n}",
    },
    "js": {
        "prompt": "const one = () => {\n  return 1\n}\n/* Doubles n. */\nconst twice = (n) => {\n",
        "canonical_solution": "  return 2 * n\n}\n",
        "test": "const testTwice = () => {\n  console.assert(twice(0) === 0)\n"
        "  console.assert(twice(4) === 8)\n}\n\ntestTwice()\n",
    },
}
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010806000000"
    "1f15c4890000000d49444154789c63f8ffff3f0005fe02fea7d6a4b40000000049454e44ae426082"
)


def twice(language):
    row = _ROWS[language]
    return humaneval_x.problem_from(
        0, {**row, "task_id": "Own/0", "declaration": row["prompt"]}, language
    )


def closed(language, body):
    return f"{body}\n}}" + "\n}" * (language == "java")


def own_v_tasks():
    script = "def test():\n    if solution({}) != 3:\n        assert False, 'not 3'\n\ntest()"
    box = "class Box:\n    size = 3\n\n"
    return [
        {
            "qid": qid,
            "function_signature": (head := f'{top}def solution(x):\n    """See the diagram."""\n'),
            "ground_truth_solution": f"{head}    return {result}\n",
            "test_script": script.format(argument),
            "task_type": kind,
            "diagram": PNG,
        }
        for qid, top, argument, result, kind in (
            ("q1", "", "[1, 2]", "sum(x)", "Aggregation"),
            ("q2-2", box, "Box()", "x.size", "Direct Calculation"),
        )
    ]


def real_v_tasks():
    folder = reference_data("humaneval-v")
    rows = map(json.loads, (folder / "tasks_10.jsonl").read_text().splitlines())
    return [row | {"diagram": (folder / row["diagram"]).read_bytes()} for row in rows]


def parquet(tasks):
    """With the official columns. Hugging Face stores an image as its bytes and a path."""
    rows = [
        {"ground_truth_diagram_description": "A picture.", "capability_aspects": None}
        | task
        | ({"diagram": {"bytes": task["diagram"], "path": None}} if "diagram" in task else {})
        for task in tasks
    ]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()
