from typing import Any

from django.db import models


class TextCopyIndex(models.Index):
    """An index whose last field is a long text.

    SQLite can then search the text without reading whole rows. Other databases index only the preceding
    fields, because PostgreSQL rejects long index entries.
    """

    def create_sql(self, model: Any, schema_editor: Any, using: str = "", **options: Any) -> Any:
        fields = self.fields if schema_editor.connection.vendor == "sqlite" else self.fields[:-1]
        return models.Index(fields=fields, name=self.name).create_sql(model, schema_editor, using, **options)
