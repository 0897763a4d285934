import re
from collections.abc import Mapping

# The groups are the tag's opening with any filters, the field name, and the closing. The name matches white
# space only if more of the name follows, which keeps the matching time linear.
_TAG = re.compile(r"(\{\{\s*+(?:[#^/]\s*+|(?:[^{}:]*+:)++)?)((?:\s*+[^{}:\s])*+)(\s*+\}\})")


def field_names_in(template: str) -> set[str]:
    return {tag[2] for tag in _TAG.finditer(template)}


def rename_fields_in(template: str, new_names: Mapping[str, str]) -> str:
    """Replace old field names by new ones in a template. Each tag is renamed once, so names may swap."""
    return _TAG.sub(lambda tag: tag[1] + new_names.get(tag[2], tag[2]) + tag[3], template)
