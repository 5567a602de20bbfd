"""Read a query. NOT binds first, then AND, then OR, and terms side by side are ANDed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise, product
from typing import TypeAlias

from engine.corpus.query import fields
from engine.corpus.query.fields import Field
from engine.corpus.query.scanning import OPERATORS, Nearness, Prefix, Suffix, Token, Word, nearness, scan
from engine.corpus.query.tree import (
    Filter,
    Identifier,
    Indexed,
    Operation,
    ParsedQuery,
    Proximity,
    Query,
    QueryError,
    Text,
    Thesaurus,
    WithSynonyms,
    joined,
)
from engine.corpus.query.words import WILDCARDS, patterns_of, words_of

LONGEST, DEEPEST = 20_000, 15
MOST_WAYS = 5000  # phrases or pairs that one wildcard or one NEAR may stand for
_PMID = re.compile(r"(\d{5,9})[,;]?")  # a shorter number is far more often a year or an amount
_LANGUAGE_CODES = {"japanese": "jpn", "romanian": "rum", "slovenian": "slv", "serbian": "srp"}
_EBSCO_FIELDS = {"TI": "title", "AB": "abstract", "KW": "keyword", "AU": "author", "MH": "mesh", "SU": "mesh"}
_Piece: TypeAlias = Token | WithSynonyms


def parse(query: str, thesaurus: Thesaurus | None = None) -> ParsedQuery:
    """Without a thesaurus, words stand for themselves alone."""
    if len(query) > LONGEST:
        raise QueryError(f"is longer than {LONGEST:,} characters")
    tokens = scan(query)
    if not any(isinstance(token, Word) for token in tokens):
        operator = next((token for token in tokens if token in OPERATORS), None)
        raise _lone(operator) if operator else QueryError("has no letters or digits to search for")
    is_ovid = any(map(_is_ovid, tokens)) or bool(re.search(r"[*?$)\"] adj \S", query))
    tokens = _with_phrases(_with_small_operators(tokens, is_ovid), is_ovid)
    parser = _Parser(list(_with_concepts(tokens, None if is_ovid else thesaurus)), thesaurus)
    return ParsedQuery(parser.whole(), tuple(dict.fromkeys(_notes(tokens))))


def _is_ovid(token: Token) -> bool:
    if isinstance(token, Nearness):
        return token.typed.lower().startswith("adj")
    return isinstance(token, Suffix) and token.ovid


def _is_bare(token: object) -> bool:
    return isinstance(token, Word) and not token.quoted


def _with_small_operators(tokens: list[Token], is_ovid: bool) -> list[Token]:
    """Databases take operators in any case, and EBSCO writes N3. In plain text these are words."""
    is_pasted = is_ovid or any(isinstance(token, Suffix | Nearness) for token in tokens)
    read, has_brackets = list(tokens), "(" in tokens
    for place, token in enumerate(tokens[1:-1], 1):
        before, after = read[place - 1], tokens[place + 1]
        follows_term = isinstance(before, Word | Suffix) or before == ")"
        precedes_term = isinstance(after, Word | Prefix) or after == "("
        if not (isinstance(token, Word) and not token.quoted and follows_term and precedes_term):
            continue
        operator, at_bracket = token.text.upper(), before == ")" or after == "("
        if operator in OPERATORS and (is_pasted or (at_bracket if operator == "NOT" else has_brackets)):
            read[place] = operator
        elif (is_ovid and token.text == "adj") or (re.fullmatch(r"N\d\d?", token.text) and at_bracket):
            read[place] = nearness(token.text)
    return read


def _with_phrases(tokens: list[Token], is_ovid: bool) -> list[Token]:
    """Bare words are one phrase before a tag, and everywhere in Ovid's syntax."""
    read: list[Token] = []
    for place, token in enumerate(tokens):
        read.append(token)
        after = tokens[place + 1] if place + 1 < len(tokens) else None
        if isinstance(token, Word) and read[-2:-1] == [Word("exp")] and token.quoted and is_ovid:
            read[-2:] = [token._replace(text=f"exp {token.text}")]
        elif _is_bare(token) and not _is_bare(after) and (is_ovid or isinstance(after, Suffix)):
            if token == Word("exp") and isinstance(after, Word):
                continue
            run: list[Word] = []
            while read and isinstance(last := read[-1], Word) and not last.quoted:
                run.insert(0, last)
                read.pop()
            doubt = next((word.doubt for word in run if word.doubt), "")
            read.append(Word(" ".join(word.text for word in run), quoted=True, doubt=doubt))
    return read


def _with_concepts(tokens: list[Token], thesaurus: Thesaurus | None) -> Iterator[_Piece]:
    def is_plain(place: int) -> bool:
        word = tokens[place]
        if not isinstance(word, Word) or word.quoted or (place and isinstance(tokens[place - 1], Prefix)):
            return False
        return not word.doubt and not set(word.text).intersection(WILDCARDS)

    for plain, places in groupby(range(len(tokens)), is_plain):
        run, done = [tokens[place] for place in places], 0
        if plain and thesaurus:
            words = [word.text for word in run if isinstance(word, Word)]
            for first, end, names in thesaurus.concepts(words):
                typed = " ".join(words[first:end])
                others = tuple(name for name in names if words_of(name) != words_of(typed))
                yield from run[done:first]
                yield WithSynonyms(typed, others)
                done = end
        yield from run[done:]


def _notes(tokens: list[Token]) -> Iterator[str]:
    for token, after in pairwise(tokens):
        code = token.text if isinstance(token, Word) and not token.quoted else ""
        if code in _EBSCO_FIELDS and (isinstance(after, Word) or after == "("):
            yield f"'{code}' was searched for as a word. For the field, write {_EBSCO_FIELDS[code]}:word."
    for token in tokens[1:]:
        if isinstance(token, Word) and not token.quoted:
            if token.text.upper() in ("OR", "NOT"):
                yield f"'{token.text}' was searched for as a word. The operator is {token.text.upper()}."
            elif re.fullmatch(r"[NW]\d\d?|adj|SAME|AROUND\(\d+\)", token.text):
                yield f"'{token.text}' was searched for as a word. For words near each other, write NEAR/3."
            elif re.fullmatch(r"-[^\W\d]{3,}", token.text):
                yield f"'{token.text}' was searched for as a word. To leave a word out, write NOT before it."


class _Parser:
    def __init__(self, pieces: list[_Piece], thesaurus: Thesaurus | None) -> None:
        self._left, self._thesaurus = pieces[::-1], thesaurus

    @property
    def _next(self) -> _Piece | None:
        return self._left[-1] if self._left else None

    def whole(self) -> Query:
        query = self._any(0)
        if self._left:
            raise QueryError("closes a bracket that it never opened. Put it in quotes if it is text")
        return query

    def _any(self, depth: int) -> Query:
        operands = [self._all(depth)]
        while self._next == "OR":
            self._pass_operator("OR")
            operands.append(self._all(depth))
        return joined("OR", operands)

    def _all(self, depth: int) -> Query:
        operands, is_list = [self._near(depth)], True
        while self._next not in (None, "OR", ")"):
            if self._next == "AND":
                self._pass_operator("AND")
                is_list = False
            operands.append(self._near(depth))
        # No record has two PMIDs, so several side by side are a list.
        is_list = is_list and all(isinstance(each, Identifier) for each in operands)
        return joined("OR" if is_list else "AND", operands)

    def _near(self, depth: int) -> Query:
        query = self._one(depth)
        while isinstance(operator := self._next, Nearness):
            self._pass_operator(operator.typed)
            query = _near(query, operator, self._one(depth))
        return query

    def _one(self, depth: int) -> Query:
        if depth > DEEPEST:
            raise QueryError(f"nests more than {DEEPEST} deep")
        if self._next == "NOT":
            self._pass_operator("NOT")
            return Operation("NOT", (self._near(depth + 1),))
        query = self._term(depth)
        while isinstance(suffix := self._next, Suffix):
            self._left.pop()
            query = self._within(query, suffix.field)
        return query

    def _term(self, depth: int) -> Query:
        match piece := self._left.pop() if self._left else ")":
            case WithSynonyms():
                return piece
            case Word(text, quoted, doubt):
                pmid = None if quoted else _PMID.fullmatch(text)
                return Identifier(f"pmid:{pmid[1]}", Text(text)) if pmid else Text(text, doubt=doubt)
            case Prefix(name):
                return self._named(name, self._one(depth + 1))
            case "(":
                inside = self._any(depth + 1)
                if not self._left:
                    raise QueryError("opens a bracket that it never closes. Put it in quotes if it is text")
                self._left.pop()
                return inside
            case Suffix():
                raise QueryError("has a field's tag with no words before it")
            case ")":
                raise QueryError("has a bracket or a field with no words to go with it")
        raise _lone(piece.typed if isinstance(piece, Nearness) else piece)

    def _pass_operator(self, operator: str) -> None:
        self._left.pop()
        if self._next in (None, ")"):
            raise _lone(operator)

    def _named(self, name: str, query: Query) -> Query:
        """Any name that is no field's may be that of a column, which only the collection knows."""
        named = self._within(query, fields.named(name) or Field(column=name))
        if isinstance(named, Filter) and not fields.named(name):
            return replace(named, otherwise=Text(f"{name} {named.value}"))
        return named

    def _within(self, query: Query, field: Field) -> Query:
        """The innermost field holds. A field also turns synonyms off, as it does in PubMed."""
        match query:
            case Operation(operator, operands):
                return Operation(operator, tuple(self._within(each, field) for each in operands))
            case WithSynonyms(typed):
                return self._within(joined("AND", list(map(Text, typed.split()))), field)
            case Identifier(otherwise=Text() as text):
                return self._within(text, field)
            case Proximity(fields=()) if not (field.column or field.heading):
                return replace(query, fields=field.texts)
            case Text(fields=()):
                return self._text_within(query, field)
        return query

    def _text_within(self, text: Text, field: Field) -> Query:
        if field.heading:
            return self._heading(text.text, field)
        if field.column == "qualifier":
            return Indexed(("",), text.text)
        if field.column in ("pmid", "doi", "id"):
            return Identifier(text.text if field.column == "id" else f"{field.column}:{text.text}")
        if field.column == "language":  # MEDLINE has codes, where PubMed takes names
            code = _LANGUAGE_CODES.get(text.text.lower(), text.text[:3])
            return joined("OR", [Filter(field.column, text.text), Filter(field.column, code)])
        if field.column:
            return Filter(field.column, text.text)
        if field.gap is not None and len(words := patterns_of(text.text)) > 1:
            return Proximity(tuple((word,) for word in words), field.gap, field.texts)
        return replace(text, fields=field.texts)

    def _heading(self, typed: str, field: Field) -> Query:
        """PubMed's `"Asthma/drug therapy"[mh]`, or Ovid's `exp *Asthma/`."""
        name, _, qualifier = typed.removeprefix("exp ").partition("/")
        explode, major = field.explode or typed.startswith("exp "), field.major or name.startswith("*")
        name = name.removeprefix("*")
        heading = self._thesaurus and "*" not in name and self._thesaurus.heading(name)
        if not (heading and self._thesaurus):
            # A heading of another year or database may still be one that the records have.
            return Indexed((name,), qualifier, major) if qualifier or major else Text(name, ("mesh",))
        below = self._thesaurus.narrower(heading) if explode else ()
        return Indexed(tuple(dict.fromkeys((heading, name, *below))), qualifier, major)


def _near(left: Query, operator: Nearness, right: Query) -> Query:
    before, after = _choices(left, operator), _choices(right, operator)
    if len(before) * len(after) > MOST_WAYS:
        raise QueryError(f"joins more than {MOST_WAYS:,} pairs of terms by {operator.typed}")
    scopes = {text.fields for text in (*before, *after)} - {()}
    if len(scopes) > 1:
        raise QueryError(f"has different fields on the two sides of {operator.typed}")
    scope = next(iter(scopes), ())
    if not operator.ordered:
        return Proximity(
            tuple(tuple(text.text for text in side) for side in (before, after)), operator.gap, scope
        )
    if operator.gap:
        raise QueryError(
            f"has {operator.typed}, but words that stand apart are found in any order: use NEAR/3"
        )
    return joined("OR", [Text(f"{a.text} {b.text}", scope) for a, b in product(before, after)])


def _choices(query: Query, operator: Nearness) -> list[Text]:
    match query:
        case Text():
            return [query]
        case WithSynonyms(typed):
            return [Text(typed)]
        case Identifier(otherwise=Text() as text):
            return [text]
        case Operation("OR", operands):
            return [text for each in operands for text in _choices(each, operator)]
    raise QueryError(f"has {operator.typed} beside something other than words, phrases, or an OR of them")


def _lone(operator: object) -> QueryError:
    return QueryError(f'lacks a word beside {operator}. To search for the word itself, write "{operator}"')
