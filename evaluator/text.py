"""Text for a person to read."""


def printable(text: str) -> str:
    """A file's text must not reach the terminal as control sequences."""
    return "".join(
        character if character.isprintable() else ascii(character)[1:-1] for character in text
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
