from dataclasses import dataclass

from core.vocabulary import NoteKind


@dataclass(frozen=True)
class Template:
    name: str
    question: str
    answer: str


@dataclass(frozen=True)
class Layout:
    """The parts of a note type that are needed to render its cards."""

    name: str
    kind: NoteKind
    field_names: list[str]
    templates: list[Template]
    latex_svg: bool = False

    def template_for(self, ord: int) -> Template | None:
        index = ord if self.kind == NoteKind.NORMAL else 0
        return self.templates[index] if index < len(self.templates) else None

    def card_name(self, ord: int) -> str:
        if self.kind != NoteKind.NORMAL:
            return f"Cloze {ord + 1}"
        return self.templates[ord].name if ord < len(self.templates) else f"Card {ord + 1}"
