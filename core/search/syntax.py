"""Parses a search into a tree of terms combined with AND, OR and NOT."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from core.basics.errors import InvalidInput

MAX_LENGTH, MAX_TERMS, MAX_NESTING = 100_000, 300, 20
_QUOTES = '"“”'  # Phone keyboards insert curly quotes.
_PLAIN = rf"(?:\\.|[^\s(){_QUOTES}\\])"
_QUOTED = rf"[{_QUOTES}](?P<quoted>(?:\\.|[^{_QUOTES}\\])*+)[{_QUOTES}]"
_TOKEN = re.compile(rf"(?P<mark>[()]|-(?=\S))|(?P<key>{_PLAIN}++(?<=:))?{_QUOTED}|(?P<bare>{_PLAIN}++)", re.S)
_KEYED = re.compile(r"((?:\\.|[^:\\])*+):(.*)", re.S)
_SPACE = re.compile(r"\s*")


class SearchError(InvalidInput):
    def __init__(self, problem: str, start: int, end: int) -> None:
        super().__init__("q", f"{problem} (at character {start + 1})", start=start, end=end)


@dataclass(frozen=True)
class Term:
    # The key is the text before the colon. Both the key and the value keep their backslash escapes.
    key: str | None
    value: str
    start: int
    end: int

    def error(self, problem: str) -> SearchError:
        return SearchError(problem, self.start, self.end)


@dataclass(frozen=True)
class Not:
    operand: "Node"


@dataclass(frozen=True)
class AllOf:
    operands: list["Node"]


@dataclass(frozen=True)
class AnyOf:
    operands: list["Node"]


Node = Term | Not | AllOf | AnyOf


class _Token(NamedTuple):
    kind: str  # The kind is "(", ")", "-", "and", "or", "term" or "end".
    text: str
    start: int
    end: int

    def error(self, problem: str) -> SearchError:
        return SearchError(problem, self.start, self.end)


def parse(search: str) -> Node | None:
    """Return the syntax tree of a search, or None for an empty search, which matches every card."""
    if len(search) > MAX_LENGTH:
        raise SearchError(f"A search can have {MAX_LENGTH:,} characters at most", MAX_LENGTH, len(search))
    parser = _Parser(_tokens(search))
    if parser.next.kind == "end":
        return None
    node = parser.alternatives(0)
    if parser.next.kind != "end":
        raise parser.next.error("This closing bracket has no opening bracket")
    return node


def _tokens(search: str) -> list[_Token]:
    tokens: list[_Token] = []
    position = 0
    while (gap := _SPACE.match(search, position)) and (position := gap.end()) < len(search):
        if not (found := _TOKEN.match(search, position)):
            problem = (
                "Nothing follows this backslash" if search[position] == "\\" else "This quote is not closed"
            )
            raise SearchError(problem, position, position + 1)
        word = (found["bare"] or "").lower()
        kind = found["mark"] or (word if word in ("and", "or") else "term")
        text = found["bare"] or (found["key"] or "") + (found["quoted"] or "")
        tokens.append(_Token(kind, text, *found.span()))
        if len(tokens) > 3 * MAX_TERMS or sum(token.kind == "term" for token in tokens) > MAX_TERMS:
            raise tokens[-1].error(f"A search can have {MAX_TERMS} terms at most")
        position = found.end()
    return [*tokens, _Token("end", "", len(search), len(search))]


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens, self._position = tokens, 0

    @property
    def next(self) -> _Token:
        return self._tokens[self._position]

    def _skip(self, kind: str) -> bool:
        found = self.next.kind == kind
        self._position += found
        return found

    def alternatives(self, depth: int) -> Node:
        operands = [self._sequence(depth)]
        while self._skip("or"):
            operands.append(self._sequence(depth))
        return AnyOf(operands)

    def _sequence(self, depth: int) -> Node:
        operands = [self._operand(depth)]
        while self._skip("and") or self.next.kind not in ("or", ")", "end"):
            operands.append(self._operand(depth))
        return AllOf(operands)

    def _operand(self, depth: int) -> Node:
        token = self.next
        if depth > MAX_NESTING:
            raise token.error(f"A search can be nested {MAX_NESTING} levels deep at most")
        if self._skip("-"):
            return Not(self._operand(depth + 1))
        if self._skip("("):
            node = self.alternatives(depth + 1)
            if not self._skip(")"):
                raise token.error("This bracket is not closed")
            return node
        if self._skip("term"):
            return _term(token)
        if token.kind in ("and", "or"):
            raise token.error(
                f"“{token.text}” needs something to search for on each side. To find the word, "
                f'write "{token.text}"'
            )
        if self._position == 0:
            raise token.error("This closing bracket has no opening bracket")
        raise self._tokens[self._position - 1].error("Something to search for must follow this")


def _term(token: _Token) -> Term:
    if not token.text:
        raise token.error("These quotes are empty")
    keyed = _KEYED.fullmatch(token.text)
    if keyed and not keyed[1]:
        raise token.error("A colon needs a word before it, as in tag:verbs. To find a colon, write \\:")
    key, value = keyed.groups() if keyed else (None, token.text)
    return Term(key, value or "", token.start, token.end)
