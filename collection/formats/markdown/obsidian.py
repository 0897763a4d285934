"""Reads the syntax of the Spaced Repetition plugin for Obsidian, with the plugin's default settings."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from collection.formats.markdown.masking import COMMENT, HIDDEN, Document
from collection.formats.markdown.plugin_schedules import read_schedules
from collection.formats.markdown.records import MarkdownNote, Problem, Shape, marked_deletion

_TAG = re.compile(r"(?<!\S)#(flashcards(?:/[^\s#,;:.!?()\[\]\x01\x02]+)?)(?![\w/-])", re.I)
_TAGS_ALONE = re.compile(r"[ \t]*+(?:#[^\s#]++[ \t]*+)++")
_OPENING_TAGS = re.compile(r"[ \t]*+(?:[-*+][ \t]++)?((?:#[^\s#]++[ \t]++)*+)")
_FRONT_MATTER_TAGS = re.compile(r"^tags?:.*(?:\n[ \t-].*)*", re.M | re.I)
_LINE = re.compile(r"^.*$", re.M)
_SCHEDULE = re.compile(r"<!--SR:[^<>]*-->")
_SCHEDULE_CALLOUT = re.compile(r"[ \t]*>[ \t]*\[!sr\|card-metadata\].*")
_COMMENTS_ALONE = re.compile(rf"[ \t>]*+{COMMENT}[ \t{COMMENT}]*+")
_DELETION = re.compile(r"(?<!=)==(?![\s=])((?:(?!==).)++)(?<!\s)==")
_ANKI_DELETION = re.compile(r"\{\{c\d{1,3}::(?:(?!\}\}|\{\{c).)*+\}\}")
_NOT_SHOWN = re.compile(rf"^{COMMENT}+\n|{COMMENT}+|{_TAG.pattern}", re.I | re.M)
_BLOCK_ID = re.compile(r"(?<=\s)\^[A-Za-z0-9-]+\Z")
_QUESTION_MARKS = {"?": Shape.ONE_WAY, "??": Shape.BOTH_WAYS}
_LACKS_SIDE = "Cards left out because their question or answer is missing"


class _Span(NamedTuple):
    start: int
    end: int


class _Found(NamedTuple):
    span: _Span
    note: MarkdownNote


def has_plugin_marks(document: Document) -> bool:
    """Return whether the file has something that only the plugin's files have."""
    has_tag = _TAG.search(document.masked) or _front_matter_deck(document)
    return bool(has_tag or "<!--SR:" in document.text or re.search(r".\n\?\??[ \t]*\n.", document.masked))


def read_obsidian(document: Document) -> Iterator[MarkdownNote | Problem]:
    return _Reader(document).read()


def _front_matter_deck(document: Document) -> str:
    # The tags are not read as YAML, in which an unquoted "#flashcards" would be a comment.
    tags = " ".join(_FRONT_MATTER_TAGS.findall(document.front_matter))
    found = _TAG.search(" ".join(f"#{word}" for word in re.findall(r"[^\s,\[\]\"'#]+", tags)))
    return found[1] if found else ""


def _without_deletions(line: str) -> str:
    """Hide the deletions that follow a space or start the line, so that their colons do not divide a card."""
    return _DELETION.sub(
        lambda found: found[0] if line[found.start() - 1 : found.start()].strip() else HIDDEN * len(found[0]),
        line,
    )


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document, self._text = document, document.text
        # Anki's own deletions are kept as they are, and their colons do not divide a card.
        self._masked = _ANKI_DELETION.sub(lambda found: HIDDEN * len(found[0]), document.masked)
        self._anki_deletions = [found.start() for found in _ANKI_DELETION.finditer(document.masked)]
        self._problems: list[Problem] = []
        self._own_tags: set[int] = set()  # The tags at these positions name the deck of one card alone.

    def read(self) -> Iterator[MarkdownNote | Problem]:
        found = [each for block in self._blocks() for each in self._cards_in(block)]
        self._add_decks(found)
        self._add_schedules(found)
        yield from (each.note for each in found)
        yield from self._problems

    def _blocks(self) -> Iterator[list[_Span]]:
        """Yield each run of lines that has no empty line. Lines with only comments are left out."""
        block: list[_Span] = []
        for line in _LINE.finditer(self._masked, self._document.start):
            if not line[0].strip() or (_TAGS_ALONE.fullmatch(line[0]) and _TAG.search(line[0])):
                yield block
                block = []
            elif _SCHEDULE.search(self._text, *line.span()) and COMMENT in line[0]:
                # A schedule ends its card, even if the next card follows at once.
                yield block if _COMMENTS_ALONE.fullmatch(line[0]) else [*block, _Span(*line.span())]
                block = []
            elif not (_COMMENTS_ALONE.fullmatch(line[0]) or _SCHEDULE_CALLOUT.fullmatch(line[0])):
                block.append(_Span(*line.span()))
        yield block

    def _cards_in(self, block: list[_Span]) -> Iterator[_Found]:
        texts = [self._masked[slice(*line)].strip() for line in block]
        mark = next((index for index, text in enumerate(texts) if text in _QUESTION_MARKS), None)
        run: list[_Span] = []
        for index, line in enumerate(block[:mark]):
            # The line above a question mark is that card's front, even if it has two colons.
            if "::" in _without_deletions(texts[index]) and index + 1 != mark:
                yield from self._cloze_card(run)
                yield from self._inline_card(line)
                run = []
            else:
                run.append(line)
        if mark is None:
            yield from self._cloze_card(run)
        elif run and block[mark + 1 :]:
            front, back = _Span(run[0].start, run[-1].end), _Span(block[mark + 1].start, block[-1].end)
            yield from self._card(_QUESTION_MARKS[texts[mark]], front, back)
        else:
            self._report(block[mark].start, _LACKS_SIDE)

    def _inline_card(self, line: _Span) -> Iterator[_Found]:
        masked = _without_deletions(self._masked[slice(*line)])
        separator, shape = (":::", Shape.BOTH_WAYS) if ":::" in masked else ("::", Shape.ONE_WAY)
        middle = line.start + masked.index(separator)
        bullet = re.match(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?", masked)
        start = min(middle, line.start + (bullet.end() if bullet else 0))
        return self._card(shape, _Span(start, middle), _Span(middle + len(separator), line.end))

    def _card(self, shape: Shape, front: _Span, back: _Span) -> Iterator[_Found]:
        deck = self._own_deck(front)
        note = MarkdownNote(
            self._document.line_at(front.start), shape, self._side(front), self._side(back), deck
        )
        if note.front and note.back:
            yield _Found(_Span(front.start, back.end), note)
        else:
            self._report(front.start, _LACKS_SIDE)

    def _cloze_card(self, lines: list[_Span]) -> Iterator[_Found]:
        if not lines:
            return
        span = _Span(lines[0].start, lines[-1].end)
        has_anki_syntax = bisect(self._anki_deletions, span.start - 1) < bisect(
            self._anki_deletions, span.end
        )
        deletions = [] if has_anki_syntax else list(_DELETION.finditer(self._masked, *span))
        if deletions or has_anki_syntax:
            deck, text = self._own_deck(span), self._side(span, self._marked(deletions))
            yield _Found(span, MarkdownNote(self._document.line_at(span.start), Shape.CLOZE, text, deck=deck))

    def _marked(self, deletions: list[re.Match[str]]) -> dict[_Span, str]:
        """Return the text that takes the place of each deletion."""
        parts = {_Span(*found.span()): self._parts(found) for found in deletions}
        labels = {span: each[0] for span, each in parts.items() if len(each) > 1}
        if numbered := {
            span: int(label) for span, label in labels.items() if re.fullmatch(r"\d{1,9}", label)
        }:
            ranks = {number: rank for rank, number in enumerate(sorted(set(numbered.values())), 1)}
            numbers = {span: str(ranks[number]) for span, number in numbered.items()}
        elif len(labels) > 1 and all(re.fullmatch("[ash]+", label) for label in labels.values()):
            # Each letter says what one card does with the text: ask for it, show it or hide it.
            numbers = {
                span: ",".join(str(card) for card, letter in enumerate(label, 1) if letter == "a")
                for span, label in labels.items()
            }
            if any("h" in label for label in labels.values()):
                self._report(deletions[0].start(), "Cloze cards that show a text which the plugin would hide")
        else:
            return {
                span: marked_deletion(str(n), *each[:2]) for n, (span, each) in enumerate(parts.items(), 1)
            }
        return {
            span: marked_deletion(each, *parts[span][1:3]) if each else parts[span][1]
            for span, each in numbers.items()
        }

    def _parts(self, deletion: re.Match[str]) -> list[str]:
        parts, start = [], deletion.start(1)
        for masked in deletion[1].split(";;", 2):
            parts.append(self._text[start : start + len(masked)])
            start += len(masked) + 2
        return parts

    def _own_deck(self, front: _Span) -> str:
        opening = _OPENING_TAGS.match(self._masked, *front)
        tags = list(_TAG.finditer(self._masked, *opening.span(1))) if opening else []
        self._own_tags.update(tag.start() for tag in tags)
        return tags[0][1].replace("/", "::") if tags else ""

    def _side(self, span: _Span, replacements: dict[_Span, str] | None = None) -> str:
        """Return the Markdown of a span, without comments, deck tags and a block id."""
        removed = _NOT_SHOWN.finditer(self._masked, *span)
        pieces, end = [], span.start
        for part, new in sorted(
            ({_Span(*found.span()): "" for found in removed} | (replacements or {})).items()
        ):
            if part.start >= end:
                pieces += [self._text[end : part.start], new]
                end = part.end
        return _BLOCK_ID.sub("", "".join([*pieces, self._text[end : span.end]]).strip()).strip()

    def _add_decks(self, found: list[_Found]) -> None:
        """A tag holds until the next one. Of several on a line the first counts, and it also holds above."""
        tags = {0: (0, deck)} if (deck := _front_matter_deck(self._document)) else {}
        for tag in _TAG.finditer(self._masked):
            if tag.start() not in self._own_tags:
                tags.setdefault(self._document.line_at(tag.start()), (tag.start(), tag[1]))
        starts, decks = [start for start, _ in tags.values()], [deck for _, deck in tags.values()]
        for span, note in found if tags else ():
            note.deck = note.deck or decks[max(0, bisect(starts, span.end - 1) - 1)].replace("/", "::")

    def _add_schedules(self, found: list[_Found]) -> None:
        starts = [each.span.start for each in found]
        for comment in _SCHEDULE.finditer(self._text, self._document.start):
            if self._masked[comment.start()] != COMMENT or not (index := bisect(starts, comment.start())):
                continue
            span, note = found[index - 1]
            between = self._masked[span.end : min(comment.start(), span.end + 200)]
            if note.schedules or _SCHEDULE_CALLOUT.sub("", between).strip(f" \t\n>{COMMENT}"):
                continue
            try:
                note.schedules = read_schedules(comment[0])
            except ValueError:
                self._report(
                    comment.start(), "Cards that start as new, because their schedule cannot be read"
                )

    def _report(self, position: int, cause: str) -> None:
        self._problems.append(Problem(self._document.line_at(position), cause))
