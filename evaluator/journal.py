"""What a long job has found so far, in a file from which it goes on after it was stopped."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from evaluator.errors import as_bad_input


class Journal:
    """Values by key. A key must change with whatever its value depends on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._values: dict[str, Any] = {}
        with as_bad_input(f"{path} cannot be written"):
            path.touch(mode=0o600)
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A blank line, or one that a kill tore.
                    key, value = json.loads(line)
                    self._values[key] = value

    def get(self, key: str) -> Any:
        return self._values.get(key)

    def items(self) -> list[tuple[str, Any]]:
        return list(self._values.items())

    def put(self, key: str, value: Any) -> None:
        self._values[key] = value
        with as_bad_input(f"{self.path} cannot be written"), self.path.open("a") as file:
            file.write("\n" + json.dumps([key, value]))
