"""Text for a person to read."""


def printable(text: str) -> str:
    """A file's text must not reach the terminal as control sequences."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
