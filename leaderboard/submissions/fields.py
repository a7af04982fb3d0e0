from typing import TYPE_CHECKING, Any

from django.db import models

if TYPE_CHECKING:
    _Field = models.Field[str, str]
else:
    _Field = models.Field


class ExactTextField(_Field):
    """Text kept as bytes. A model's reply may hold NUL or a lone surrogate; a text column can't."""

    def get_internal_type(self) -> str:
        return "BinaryField"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        if value is None:
            return None
        return connection.Database.Binary(value.encode(errors="surrogatepass"))

    def from_db_value(self, value: Any, expression: object, connection: object) -> str | None:
        return None if value is None else bytes(value).decode(errors="surrogatepass")
