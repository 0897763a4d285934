"""What an OpenAPI schema lets a client rely on, as statements that begin with a path and a method."""


def broken_promises(old, new):
    """What the old schema offered and the new one does not, and what only the new one requires."""
    before, now = set(_statements(old)), set(_statements(new))
    demands = {each for each in now - before if each[-1] == "required" and each[:-2] in before}
    return sorted({each for each in before - now if each[-1] != "required"} | demands)


def _statements(schema):
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            yield (place := (path, method))
            for parameter in operation.get("parameters", []):
                yield from _shape(schema, parameter["schema"], (*place, parameter["name"]))
                if parameter.get("required"):
                    yield (*place, parameter["name"], "required")
            for name, body in {"request": operation.get("requestBody", {}), **operation["responses"]}.items():
                yield (*place, name)
                for media_type, content in body.get("content", {}).items():
                    yield from _shape(schema, content["schema"], (*place, name, media_type))


def _shape(schema, shape, place):
    """By structure, so that components may be renamed."""
    yield place
    if "$ref" in shape:
        shape = schema["components"]["schemas"][shape["$ref"].rpartition("/")[2]]
    if "type" in shape:
        yield (*place, f"type {shape['type']}")
    yield from ((*place, f"value {value}") for value in shape.get("enum", []))
    if place[2] == "request":
        yield from ((*place, name, "required") for name in shape.get("required", []))
    for name, part in shape.get("properties", {}).items():
        yield from _shape(schema, part, (*place, name))
    for name in ("items", "additionalProperties"):
        if isinstance(shape.get(name), dict):
            yield from _shape(schema, shape[name], (*place, name))
    for part in [*shape.get("allOf", []), *shape.get("oneOf", []), *shape.get("anyOf", [])]:
        yield from _shape(schema, part, place)
