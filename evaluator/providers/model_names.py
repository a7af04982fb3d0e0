"""Whether the model that a server says it served is the one that was asked for."""

import re

# What servers add to a name without meaning another model: a tag, a route or a file's suffix.
_DECORATION = re.compile(r"(?::(?:latest|free|nitro|floor)|-latest|\.gguf)$")
# A date or a serial number, as in gpt-4o-2024-08-06, gpt-4-0613 and gemini-2.0-flash-001.
_RELEASE = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8}|\d\d-\d\d|\d{3,4})$")


def is_same_model(one: str, other: str) -> bool:
    """Whether they name one model. A name with no release stands for any release of it."""
    (name, release), (other_name, other_release) = _name_and_release(one), _name_and_release(other)
    return name == other_name and (release == other_release or not (release and other_release))


def _name_and_release(model: str) -> tuple[str, str]:
    name = _DECORATION.sub("", model.casefold().rpartition("/")[2])
    # Anthropic's claude-sonnet-4-0 is its claude-sonnet-4.
    name = re.sub(r"[._@: ]", "-", name).removesuffix("-0")
    if found := _RELEASE.search(name):
        return name[: found.start()].removesuffix("-0"), found[1].replace("-", "")
    return name, ""
