"""Imports inside the sandbox, where the folders on `sys.path` cannot even be listed."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location


class OfferedModules:
    def __init__(self, files: dict[str, str]) -> None:
        self._files = files

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        file = self._files.get(name)
        return spec_from_file_location(name, file) if file else None


def offer_only(files: dict[str, str]) -> None:
    sys.path.clear()
    sys.meta_path.append(OfferedModules(files))
    for name in list(sys.modules):
        if name.partition(".")[0] in ("msgpack", __package__):
            del sys.modules[name]
