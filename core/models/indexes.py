from typing import Any

from django.db import models


class TextCopyIndex(models.Index):
    """Its last field is a long text, which SQLite then scans without reading the rest of each row.

    Elsewhere that field is left out: PostgreSQL refuses long index entries.
    """

    def create_sql(self, model: Any, schema_editor: Any, using: str = "", **options: Any) -> Any:
        fields = self.fields if schema_editor.connection.vendor == "sqlite" else self.fields[:-1]
        return models.Index(fields=fields, name=self.name).create_sql(model, schema_editor, using, **options)
