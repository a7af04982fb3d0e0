"""Form fields for what users write and others read."""

import unicodedata
from typing import Any

from django import forms


class NameField(forms.CharField):
    """One line, with none of the invisible characters that let one name pass for another."""

    def to_python(self, value: Any) -> str:
        text = " ".join((super().to_python(value) or "").split())
        kept = (
            character
            for character in text
            if unicodedata.category(character) not in ("Cc", "Cf", "Cs")
        )
        return "".join(kept).strip()


class NotesField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """Return the text without a browser's CR LF, or what JSON can hold and no database can."""
        text = (super().to_python(value) or "").replace("\r\n", "\n")
        return text.encode(errors="replace").decode()
