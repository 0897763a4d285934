"""Finds the fields of an image occlusion note type. Their names and their order can be anything."""

from collections.abc import Iterator
from typing import NamedTuple

from core.rendering.syntax import Node, Replacement, Section, TemplateError, parse

CONTAINER_ID = "image-occlusion-container"


class OcclusionFields(NamedTuple):
    masks: int
    image: int


def occlusion_fields(field_names: list[str], question: str) -> OcclusionFields | None:
    """Return the positions of the two fields, by where the question's template shows them."""
    try:
        nodes = list(_flattened(parse(question)))
    except TemplateError:
        return None
    masks = image = None
    is_in_container = False
    for node in nodes:
        if isinstance(node, str):
            is_in_container = is_in_container or CONTAINER_ID in node
        elif isinstance(node, Replacement) and node.name in field_names:
            if "cloze" in node.filters:
                masks = field_names.index(node.name)
            elif is_in_container and image is None:
                image = field_names.index(node.name)
    return None if masks is None or image is None or masks == image else OcclusionFields(masks, image)


def _flattened(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from _flattened(node.children) if isinstance(node, Section) else [node]
