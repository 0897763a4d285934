"""Renders the OpenAPI schema as the API reference page."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

Json = dict[str, Any]
_MAX_DEPTH = 1


class Field(NamedTuple):
    name: str
    type: str
    required: bool
    description: str


def reference_page(request: HttpRequest) -> HttpResponse:
    return render(request, "api.html", {"groups": _operations_by_tag()})


@cache
def _operations_by_tag() -> dict[str, list[Json]]:
    schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    reader, groups = _SchemaReader(schema["components"]["schemas"]), defaultdict(list)
    for path, operations in sorted(schema["paths"].items()):
        for method, operation in operations.items():
            status, reply = next(iter(operation["responses"].items()))
            query = [each for each in operation.get("parameters", []) if each["in"] == "query"]
            tables = {
                "Query": [reader.field(p["name"], p | p["schema"], p.get("required", False)) for p in query],
                "Body": reader.content(operation.get("requestBody", {}), marks_required=True),
                f"Reply, {status}": reader.content(reply, marks_required=False),
            }
            groups[operation["tags"][0]].append(
                {
                    "method": method.upper(),
                    "path": path,
                    "description": operation.get("description", ""),
                    "opens": method == "get" and "{" not in path,
                    "tables": {title: fields for title, fields in tables.items() if fields},
                }
            )
    return dict(groups)


class _SchemaReader:
    def __init__(self, components: Json) -> None:
        self._components = components

    def content(self, message: Json, *, marks_required: bool) -> list[Field]:
        schema: Json = next((each["schema"] for each in message.get("content", {}).values()), {})
        return [
            field._replace(required=field.required and marks_required)
            for field in self._fields(schema, "", 0)
        ]

    def field(self, name: str, schema: Json, required: bool) -> Field:
        return Field(name, self._type(schema), required, schema.get("description", "").partition("* `")[0])

    def _fields(self, schema: Json, prefix: str, depth: int) -> Iterator[Field]:
        schema = self._resolved(schema)
        schema = self._resolved(schema.get("items", schema))
        for name, member in schema.get("properties", {}).items():
            yield self.field(prefix + name, member, name in schema.get("required", ()))
            if depth < _MAX_DEPTH:
                yield from self._fields(member, f"{prefix}{name}.", depth + 1)

    def _type(self, schema: Json) -> str:
        schema = self._resolved(schema)
        if "items" in schema:
            return f"list of {self._type(schema['items'])}"
        options = [*map(str, schema.get("enum", ())), *map(self._type, schema.get("oneOf", ()))]
        return " | ".join(options) or str(schema.get("format") or schema.get("type", "any"))

    def _resolved(self, schema: Json) -> Json:
        schema = schema.get("allOf", [schema])[0]
        resolved: Json = self._components[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        return resolved
