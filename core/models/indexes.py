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


class FirstField(models.Func):
    """The start of the first field in a note's `folded_text`, which is short enough to be indexed.

    The SQL has no parameters, because SQLite would not recognise the indexed expression with them.
    """

    LENGTH = 100
    template, output_field = f"left(split_part(%(expressions)s, chr(31), 2), {LENGTH})", models.TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        start = f"substr(%(expressions)s, 2, {self.LENGTH})"
        template = f"substr({start}, 1, instr({start} || char(31), char(31)) - 1)"
        return self.as_sql(compiler, connection, template=template, **context)
