"""Decides which cards a note generates, and renders their questions and answers."""

import html
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from core.rendering import cloze
from core.rendering.filters import apply_filters
from core.rendering.latex import add_latex_images
from core.rendering.layout import Layout, Template
from core.rendering.length_limit import LengthLimit
from core.rendering.markup import is_blank
from core.rendering.players import add_players
from core.rendering.references import encode_media_urls
from core.rendering.syntax import Node, Replacement, Section, TemplateError, parse, walk
from core.rendering.typed_answers import add_typed_answers
from core.vocabulary import NoteKind

_CLOZE_CONDITION = re.compile(r"c\d+")


@dataclass(frozen=True)
class CardDetails:
    """The card's values for the special fields, such as {{Tags}}, {{Deck}} and {{CardFlag}}."""

    ord: int = 0
    tags: str = ""
    deck: str = ""
    flag: int = 0
    card_id: int = 0


@dataclass(frozen=True)
class RenderedCard:
    question: str
    answer: str
    problem: str | None = None


def card_ordinals(layout: Layout, values: Sequence[str], tags: str = "") -> list[int]:
    """Return the ordinals of the cards that the note generates, which may be none.

    A cloze note generates a card for each cloze number. A normal note generates a card for each template
    whose question shows a non-empty field.
    """
    if layout.kind != NoteKind.NORMAL:
        return sorted({number - 1 for value in values for number in cloze.numbers_in(value)})
    fields = {"Tags": tags, "Type": "x", "Deck": "x", "Subdeck": "x", "Card": "x", "CardFlag": "x"}
    non_empty = _non_empty_names(fields | dict(zip(layout.field_names, values, strict=False)))
    ordinals = []
    for ord, template in enumerate(layout.templates):
        try:
            if _shows_a_field(parse(template.question), non_empty):
                ordinals.append(ord)
        except TemplateError:
            continue
    return ordinals


def render_card(layout: Layout, values: Sequence[str], details: CardDetails) -> RenderedCard:
    """Render both sides as HTML. If the card cannot be rendered, both sides show the reason."""
    try:
        if (template := layout.template_for(details.ord)) is None:
            raise TemplateError("Its note type has no template for it.")
        return _render(layout, template, values, details)
    except TemplateError as error:
        message = f'<p class="card-problem">This card cannot be shown. {html.escape(str(error))}</p>'
        return RenderedCard(message, message, problem=str(error))


def template_problem(layout: Layout, template: Template) -> str | None:
    """Return the reason why no note could generate a card from the template, or None if it is valid."""
    fields = _special_fields(layout, template, CardDetails()) | dict.fromkeys(layout.field_names, "")
    try:
        question, answer = parse(template.question), parse(template.answer)
        _check_names([*question, *answer], fields)
    except TemplateError as error:
        return str(error)
    if not any(isinstance(node, Replacement) and node.name in fields for node in walk(question)):
        return "Its front must show a field, such as {{" + layout.field_names[0] + "}}."
    return None


def _render(layout: Layout, template: Template, values: Sequence[str], details: CardDetails) -> RenderedCard:
    number = details.ord + 1
    fields = _special_fields(layout, template, details) | dict(zip(layout.field_names, values, strict=False))
    fields.setdefault(f"c{number}", "1")
    non_empty = _non_empty_names(fields)

    def side(source: str, front: str, *, question: bool) -> str:
        nodes = parse(source)
        _check_names(nodes, fields)
        return _SideRenderer(fields, non_empty, front, number, question).render(nodes)

    def finish(markup: str, *, question: bool) -> str:
        markup = add_latex_images(add_players(markup, autoplay=True), svg=layout.latex_svg)
        return encode_media_urls(add_typed_answers(markup, fields, number=number, question=question))

    front = side(template.question, "", question=True)
    if layout.kind != NoteKind.NORMAL:
        if details.ord not in card_ordinals(layout, values):
            raise TemplateError(
                cloze.number_problem(values) or f"Its note has no gap (cloze) with the number {number}."
            )
    elif not _shows_a_field(parse(template.question), non_empty):
        raise TemplateError("The fields on its front are empty.")
    back = side(template.answer, add_players(front, autoplay=False), question=False)
    return RenderedCard(finish(front, question=True), finish(back, question=False))


def _special_fields(layout: Layout, template: Template, details: CardDetails) -> dict[str, str]:
    texts = {
        "Tags": details.tags,
        "Type": layout.name,
        "Deck": details.deck,
        "Subdeck": details.deck.rpartition("::")[2],
        "Card": template.name,
        "CardFlag": f"flag{details.flag}",
        "CardID": str(details.card_id),
    }
    return {name: text.replace("<", "&lt;") for name, text in texts.items()}


def _non_empty_names(fields: Mapping[str, str]) -> set[str]:
    return {name for name, value in fields.items() if not is_blank(value)}


def _check_names(nodes: list[Node], fields: Mapping[str, str]) -> None:
    for node in walk(nodes):
        if isinstance(node, Section):
            exempt = _CLOZE_CONDITION.fullmatch(node.name) is not None
        else:
            exempt = node.name == "FrontSide" or (not node.name and bool(node.filters))
        if not exempt and node.name not in fields:
            raise TemplateError(f"Its template names a field “{node.name}” that the note does not have.")


def _shows_a_field(nodes: list[Node], non_empty: Set[str]) -> bool:
    return any(
        node.name in non_empty
        if isinstance(node, Replacement)
        else (node.name in non_empty) != node.inverted and _shows_a_field(node.children, non_empty)
        for node in nodes
        if not isinstance(node, str)
    )


@dataclass
class _SideRenderer:
    """Replaces the tags of a parsed template with a note's field values, for one side of a card."""

    fields: Mapping[str, str]
    non_empty: Set[str]
    front: str
    number: int
    question: bool
    filter_input_limit: LengthLimit = field(default_factory=LengthLimit)
    output_limit: LengthLimit = field(default_factory=LengthLimit)

    def render(self, nodes: list[Node]) -> str:
        return "".join(node if isinstance(node, str) else self._tag(node) for node in nodes)

    def _tag(self, node: Replacement | Section) -> str:
        if isinstance(node, Section):
            return self.render(node.children) if (node.name in self.non_empty) != node.inverted else ""
        if node.name == "FrontSide" and node.name not in self.fields:
            text = self.front
        else:
            value = self.fields.get(node.name, "")
            text = apply_filters(
                node, value, self.filter_input_limit, number=self.number, question=self.question
            )
        return self.output_limit.count(text)
