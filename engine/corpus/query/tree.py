"""What a query is once it has been read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

from engine.errors import ThematicError


class QueryError(ThematicError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The query {cause}.")


@dataclass(frozen=True)
class Text:
    """Words that stand together. `*` is any letters, `?` is one or none, and `#` is exactly one."""

    text: str
    fields: tuple[str, ...] = ()  # none means any
    doubt: str = field(default="", compare=False)  # what is wrong with the query if no record has this text


@dataclass(frozen=True)
class Proximity:
    """One text of each group, in any order, with at most `gap` other words among them."""

    groups: tuple[tuple[str, ...], ...]
    gap: int
    fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class WithSynonyms:
    """Typed words that a vocabulary knows. A record may have the words, or any other name."""

    typed: str
    others: tuple[str, ...]


@dataclass(frozen=True)
class Indexed:
    """Records that are indexed under any of these MeSH headings. The heading "" stands for any."""

    headings: tuple[str, ...]
    qualifier: str = ""
    major: bool = False


@dataclass(frozen=True)
class Filter:
    column: str
    value: str
    otherwise: Text | None = None  # what was typed, for when there is no such column: `Nd:YAG`


@dataclass(frozen=True)
class Identifier:
    name: str  # an id, or "pmid:" or "doi:" and a value
    otherwise: Text | None = None  # a bare number may just as well be a word


@dataclass(frozen=True)
class Operation:
    operator: str  # "AND", "OR", or "NOT", which has one operand
    operands: tuple["Query", ...]


Query: TypeAlias = Text | Proximity | WithSynonyms | Indexed | Filter | Identifier | Operation


class ParsedQuery(NamedTuple):
    query: Query
    notes: tuple[str, ...]  # sentences on what may not have been meant


class Thesaurus(Protocol):
    def concepts(self, words: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
        """The spans of these words that name a concept, in order, each with the concept's names."""

    def heading(self, text: str) -> str | None:
        """The MeSH heading that the whole text names."""

    def narrower(self, heading: str) -> Sequence[str]:
        """The headings below one."""


def joined(operator: str, operands: Sequence[Query]) -> Query:
    distinct = tuple(dict.fromkeys(operands))
    return distinct[0] if len(distinct) == 1 else Operation(operator, distinct)


def leaves(query: Query, *, wanted: bool = True) -> Iterator[tuple[Query, bool]]:
    """Each part that is no operation, and whether it is asked for rather than ruled out."""
    if not isinstance(query, Operation):
        yield query, wanted
        return
    for operand in query.operands:
        yield from leaves(operand, wanted=wanted != (query.operator == "NOT"))
