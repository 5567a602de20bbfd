"""The query language of every search: words, "phrases", prefix*, field:word, AND, OR, NOT and brackets."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from engine.errors import ThematicError

LONGEST, DEEPEST = 20_000, 15
FIELDS = ("title", "abstract", "keyword", "mesh", "author")
# PubMed's tags, which people paste. Its other tags are refused, since as text they would match nothing.
_TAGS = {
    "title": "ti|title",
    "abstract": "ab|abstract",
    "tiab": "tiab|title/abstract",
    "mesh": "(?:mh|mesh|mesh terms|majr|mesh major topic)(?::noexp)?",
    "keyword": "ot|other term",
    "author": "au|author",
    "": "tw|text word|all|all fields",
}
_OTHER_TAGS = "dp|pdat|date - publication|pt|publication type|ta|journal|la|language|sh|sb|filter|pmid|uid"
_OPERATORS = ("AND", "OR", "NOT")
# An unclosed quote runs to the end, so that a query can be searched while it is typed.
_FIELD = rf"(?i:({'|'.join(FIELDS)}|tiab)):"
_TAGGED = re.compile(
    rf"""("[^"]*"\*?|(?<![^\s(])[^\s()"]+) ?\[({"|".join([*_TAGS.values(), _OTHER_TAGS])})\]""", re.IGNORECASE
)
_PIECE = re.compile(
    rf'(?:{_FIELD})?"(?P<phrase>[^"]*)"?(?P<star>\*?)'
    rf'|(?:(?!{_FIELD}")[^\s"])+'
)
_TIGHT_OPERATOR = re.compile(r"(?:^|(?<=[()]))(AND|OR|NOT)(?:$|(?=[()]))")


class Text(NamedTuple):
    """Words that must stand together, as typed: a quoted phrase, or `IL-2`."""

    text: str
    prefix: bool = False  # the last word may go on
    field: str = ""  # one of FIELDS, from `title:word`


class Operation(NamedTuple):
    operator: str  # "AND", "OR", or "NOT", which has one operand
    operands: tuple["Query", ...]


Query: TypeAlias = Text | Operation


class QueryError(ThematicError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The query {cause}.")


def parse(query: str) -> Query:
    """NOT binds first, then AND, then OR. Operators are in capitals, and words side by side are ANDed."""
    if len(query) > LONGEST:
        raise QueryError(f"is longer than {LONGEST:,} characters")
    tokens = list(_tokens(_TAGGED.sub(_untagged, re.sub("[“”„]", '"', query))))[::-1]
    if not any(isinstance(token, Text) for token in tokens):
        operator = next((token for token in tokens if token in _OPERATORS), None)
        raise _lone(operator) if operator else QueryError("has no letters or digits to search for")
    tree = _any(tokens, 0)
    if tokens:
        raise QueryError("closes a bracket that it never opened. Put it in quotes if it is text")
    return tree


def _untagged(tagged: re.Match[str]) -> str:
    for field, tags in _TAGS.items():
        if re.fullmatch(tags, tagged[2].lower()):
            return f"{field}:{tagged[1]}" if field else tagged[1]
    raise QueryError(
        f"has the tag [{tagged[2]}], which only PubMed knows. Filter by year, journal or type instead"
    )


def _tokens(query: str) -> Iterator[Text | str]:
    for piece in _PIECE.finditer(query):
        if piece["phrase"] is not None:
            yield from _text(piece["phrase"] + piece["star"], piece[1] or "")
            continue
        for chunk in _TIGHT_OPERATOR.split(piece[0]):
            # Brackets that pair up within a word are part of it: benzo(a)pyrene.
            unpaired = chunk.count("(") - chunk.count(")")
            yield from "(" * unpaired
            yield from [chunk] if chunk in _OPERATORS else _text(chunk)
            yield from ")" * -unpaired


def _text(typed: str, field: str | None = None) -> Iterator[Text | str]:
    bare = typed.strip("() ")
    if field is None and (named := re.match(_FIELD + "(.+)", bare)):
        field, bare = named.groups()
    if any(map(str.isalnum, bare)):
        text = Text(bare.rstrip("*"), bare.endswith("*"), (field or "").lower())
        if text.field == "tiab":
            yield from ("(", text._replace(field="title"), "OR", text._replace(field="abstract"), ")")
        else:
            yield text


def _any(tokens: list[Text | str], depth: int) -> Query:
    operands = [_all(tokens, depth)]
    while tokens[-1:] == ["OR"]:
        _take_operator(tokens)
        operands.append(_all(tokens, depth))
    return _joined("OR", operands)


def _all(tokens: list[Text | str], depth: int) -> Query:
    operands = [_one(tokens, depth)]
    while tokens and tokens[-1] not in ("OR", ")"):
        if tokens[-1] == "AND":
            _take_operator(tokens)
        operands.append(_one(tokens, depth))
    return _joined("AND", operands)


def _one(tokens: list[Text | str], depth: int) -> Query:
    if depth > DEEPEST:
        raise QueryError(f"nests more than {DEEPEST} deep")
    if tokens[-1:] == ["NOT"]:
        _take_operator(tokens)
        return Operation("NOT", (_one(tokens, depth + 1),))
    token = tokens.pop() if tokens else ")"
    if isinstance(token, Text):
        return token
    if token != "(":
        raise _lone(token) if token in _OPERATORS else QueryError("has a bracket with no words to go with it")
    inside = _any(tokens, depth + 1)
    if not tokens:
        raise QueryError("opens a bracket that it never closes. Put it in quotes if it is text")
    tokens.pop()
    return inside


def _take_operator(tokens: list[Text | str]) -> None:
    operator = tokens.pop()
    if not tokens or tokens[-1] == ")":
        raise _lone(operator)


def _lone(operator: object) -> QueryError:
    return QueryError(f'lacks a word beside {operator}. To search for the word itself, write "{operator}"')


def _joined(operator: str, operands: list[Query]) -> Query:
    return operands[0] if len(operands) == 1 else Operation(operator, tuple(operands))
