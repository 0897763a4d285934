"""Parses and renders cloze deletions such as `{{c1::text::hint}}`.

Deletions can be nested, and `{{c1,2::text}}` belongs to several cards.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from core.rendering import occlusion
from core.rendering.markup import escape_attribute, strip_tags_in_maths

MAX_NESTING = 10
MAX_NUMBER = 500

_OPEN = r"\{\{c(?P<numbers>\d{1,5}(?:,\d{0,5})*)::"
# Image occlusion gives the number 0 to labels that appear on every card.
_ANY_NUMBERS = re.compile(r"\{\{c(?!0::image-occlusion:)(\d[\d,]*+)::", re.ASCII)
# A colon or brace that is written as a character reference is text, and does not start or end anything.
ESCAPED_MARK = re.compile(r"&(?:#0*(?:58|123|125)|#[xX]0*(?:3[aA]|7[bBdD])|colon|[lr](?:brace|cub));")
_PLAIN_TOKEN = re.compile(_OPEN + r"|\}\}", re.ASCII)
_MATHS_TOKEN = re.compile(
    _OPEN + r"|(?P<begin>\\[(\[]|\[(?:\$\$?|latex)\])|(?P<end>\\[)\]]|\[/(?:\$\$?|latex)\])|\\[\\{]|[{}]",
    re.ASCII,
)


@dataclass
class Deletion:
    numbers: list[int]
    children: list["str | Deletion"] = field(default_factory=list)
    hint: str | None = None

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    @property
    def prompt(self) -> str:
        return "..." if self.hint is None else self.hint


def numbers_in(text: str) -> set[int]:
    """Return the cloze numbers in the text that generate a card, which are those from 1 to `MAX_NUMBER`."""
    found = {number for deletion in _deletions(_parse(text)) for number in deletion.numbers}
    return {number for number in found if 1 <= number <= MAX_NUMBER}


def write_deletion(numbers: str, markup: str, hint: str = "") -> str:
    """Write a deletion. Colons and braces that would end it too early become character references."""

    def inside(text: str) -> str:
        text = re.sub(r":(?=:|\Z)", "&#58;", text)
        return text.replace("{", "&#123;").replace("}", "&#125;") if "}}" in f"{text}}}" else text

    return "{{c" + "::".join([numbers, inside(markup), *([inside(hint)] if hint else [])]) + "}}"


def without_marks(markup: str) -> str:
    """Return HTML that looks the same, and in which nothing begins a deletion."""
    return markup.replace("{{c", "{&#123;c")


def renumbered(text: str, new_numbers: Mapping[int, int]) -> str:
    def opening(found: re.Match[str]) -> str:
        numbers = (new_numbers.get(int(each), int(each)) for each in found["numbers"].split(",") if each)
        return "{{c" + ",".join(map(str, numbers)) + "::"

    return re.sub(_OPEN, opening, text, flags=re.ASCII)


def texts_by_number(text: str) -> dict[int, str]:
    """Return what the card of each number hides, in the order of the text."""
    texts: dict[int, str] = {}
    for each in _deletions(_parse(text)):
        for number in each.numbers:
            texts[number] = f"{texts.get(number, '')} {each.text}".strip()
    return texts


def number_problem(texts: Iterable[str]) -> str | None:
    """Return a message about the first deletion whose number generates no card, or None if there is none."""
    lists = (numbers for text in texts for numbers in _ANY_NUMBERS.findall(text))
    for number in (number for numbers in lists for number in numbers.split(",") if number):
        if len(number) > 5 or not 1 <= int(number) <= MAX_NUMBER:
            return f"Cloze numbers go from 1 to {MAX_NUMBER}, so c{number[:12]} makes no card."
    return None


def revealed(text: str) -> str:
    """Return the text with each deletion replaced by its content. Masks of pictures are left out."""
    parts = (node if isinstance(node, str) else node.text for node in _parse(text))
    return "".join(part for part in parts if not part.startswith(occlusion.PREFIX))


def render(text: str, number: int, *, question: bool) -> str:
    nodes = _parse(text)
    if not any(number in deletion.numbers for deletion in _deletions(nodes)):
        return ""
    return strip_tags_in_maths(_render(nodes, number, question))


def active_deletions_text(text: str, number: int, *, question: bool) -> str:
    """Return the text for the `cloze-only` filter: the prompts or the answers of the deletions with this
    number.
    """
    active = [deletion for deletion in _deletions(_parse(text)) if number in deletion.numbers]
    return ", ".join(deletion.prompt if question else deletion.text for deletion in active)


def text_to_type(text: str, number: int) -> str:
    answers = [deletion.text for deletion in _deletions(_parse(text)) if number in deletion.numbers]
    return answers[0] if len(set(answers)) == 1 else ", ".join(answers)


def _render(nodes: list[str | Deletion], number: int, question: bool) -> str:
    return "".join(
        node if isinstance(node, str) else _render_deletion(node, number, question) for node in nodes
    )


def _render_deletion(deletion: Deletion, number: int, question: bool) -> str:
    active = number in deletion.numbers
    ordinal = ",".join(map(str, deletion.numbers))
    if deletion.text.startswith(occlusion.PREFIX):
        return occlusion.mask(deletion.text, ordinal, active=active, question=question)
    inside = _render(deletion.children, number, question)
    if active and question:
        hidden = escape_attribute(inside)
        return (
            f'<span class="cloze" data-cloze="{hidden}" data-ordinal="{ordinal}">[{deletion.prompt}]</span>'
        )
    return f'<span class="{"cloze" if active else "cloze-inactive"}" data-ordinal="{ordinal}">{inside}</span>'


def _deletions(nodes: list[str | Deletion]) -> Iterator[Deletion]:
    for node in nodes:
        if isinstance(node, Deletion):
            yield node
            yield from _deletions(node.children)


def _parse(text: str) -> list[str | Deletion]:
    stack = [Deletion([])]
    consumed = too_deep = 0
    for start, end, numbers in _delimiters(text):
        _add_text(stack[-1], text[consumed:start], may_hold_hint=len(stack) > 1)
        consumed = end
        if numbers and len(stack) <= MAX_NESTING:
            stack.append(Deletion(sorted({int(number) for number in numbers.split(",") if number})))
        elif numbers or too_deep or len(stack) == 1:
            too_deep = max(0, too_deep + (1 if numbers else -1))
            stack[-1].children.append(text[start:end])
        else:
            closed = stack.pop()
            stack[-1].children.append(closed)
    # An unclosed deletion is shown as it was typed, so that the author can see the mistake.
    for unclosed in stack[1:]:
        hint = "" if unclosed.hint is None else f"::{unclosed.hint}"
        stack[0].children += ["{{c" + ",".join(map(str, unclosed.numbers)) + "::", *unclosed.children, hint]
    return [*stack[0].children, text[consumed:]]


def _add_text(deletion: Deletion, text: str, *, may_hold_hint: bool) -> None:
    if may_hold_hint and "::" in text and not text.startswith(occlusion.PREFIX):
        text, deletion.hint = text.split("::", 1)
    deletion.children.append(text)


# A delimiter opens or closes a deletion. The tuple holds its start and end offsets, and then the cloze
# numbers if it is an opening delimiter.
_Delimiter = tuple[int, int, str | None]


def _delimiters(text: str) -> list[_Delimiter]:
    plain = [(*found.span(), found["numbers"]) for found in _PLAIN_TOKEN.finditer(text)]
    if not plain or ("\\" not in text and "[/" not in text):
        return plain
    return _maths_aware_delimiters(text) or plain


def _maths_aware_delimiters(text: str) -> list[_Delimiter] | None:
    r"""Find the delimiters while matching the braces inside formulas.

    In a formula, `}` first closes an open `{`, so the `}}` in `\sqrt{2}}` does not end the deletion. Return
    None if this interpretation leaves a deletion unclosed.
    """
    delimiters: list[_Delimiter] = []
    open_groups: list[int] = []  # For each open deletion, this holds the number of unclosed braces.
    in_maths, consumed = False, 0
    for found in _MATHS_TOKEN.finditer(text):
        if found["numbers"]:
            delimiters.append((*found.span(), found["numbers"]))
            open_groups.append(0)
        elif found["begin"] or found["end"]:
            in_maths = bool(found["begin"])
            open_groups[-1:] = [0] if open_groups else []
        elif not open_groups or found.start() < consumed:
            continue
        elif found[0] == "{" and in_maths:
            open_groups[-1] += 1
        elif found[0] == "}" and open_groups[-1]:
            open_groups[-1] -= 1
        elif text.startswith("}}", found.start()):
            escaped = in_maths and text[found.start() - 1] == "\\" and text.startswith("}}}", found.start())
            if not escaped:
                consumed = found.start() + 2
                delimiters.append((found.start(), consumed, None))
                open_groups.pop()
    return None if open_groups else delimiters
