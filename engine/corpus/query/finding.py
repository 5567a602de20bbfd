"""The records that a query finds. Each distinct term is looked up once, however often it is repeated."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers, best_first
from engine.corpus.corpus import Corpus
from engine.corpus.query import filters
from engine.corpus.query.expressions import Expressions
from engine.corpus.query.fulltext import FullText, with_full_text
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
    WithSynonyms,
    leaves,
)
from engine.corpus.query.words import words_of
from engine.jobs import Job

# A synonym is mostly rarer than the typed word, which alone would rank its records first.
_SYNONYM_WORTH = 0.6
_FIELDS = ("title", "abstract", "keyword", "mesh", "author", "pmid", "doi")
_FEW = 0.1  # of the collection. Only so few hits are worth listing to SQLite, so that it scores no others


class Hits(NamedTuple):
    numbers: Numbers
    scores: Array  # BM25, or 0 if they are not ranked
    notes: tuple[str, ...]  # sentences: which synonyms were added, and what may not have been meant


def find(
    corpus: Corpus,
    reading: ParsedQuery,
    judged: filters.Judged = dict,
    *,
    ranked: bool = True,
    job: Job | None = None,
) -> Hits:
    """Best first. Ranking is most of the work when a query matches most records."""

    def search(index: FullText) -> Hits:
        finder = _Searcher(corpus, index, judged)
        numbers = corpus.numbers[finder.holds(reading.query)]
        if not len(numbers):
            finder.check_colons(reading.query)
        scores = finder.scores(reading.query, numbers) if ranked else np.zeros(len(numbers))
        order = best_first(scores)
        return Hits(numbers[order], scores[order], (*finder.added(reading.query), *reading.notes))

    return with_full_text(corpus, search, job)


def added_note(concept: WithSynonyms, is_used: Callable[[str], bool]) -> str:
    """Says which of a concept's other names were searched for. Those that find nothing are left out."""
    used = {tuple(words_of(name)): name for name in concept.others if is_used(name)}
    if not used:
        return ""
    return f"{concept.typed} also stands for: {', '.join(used.values())}. In quotes, it would not."


class _Searcher:
    """Its masks run over the live records."""

    def __init__(self, corpus: Corpus, index: FullText, judged: filters.Judged) -> None:
        self._corpus, self._index, self._judged = corpus, index, judged
        self._texts = corpus.texts[corpus.numbers]
        self._width = int(corpus.texts.max(initial=0)) + 1
        self._expression: Callable[[Text | Proximity | Indexed], str] = cache(Expressions(index).of)
        self._matching = cache(index.texts)
        self._filtered = cache(self._filter)

    def holds(self, query: Query) -> Array:
        match query:
            case Operation("NOT", (operand,)):
                return ~self.holds(operand)
            case Operation(operator, operands):
                mask, combine = (
                    self.holds(operands[0]),
                    np.logical_and if operator == "AND" else np.logical_or,
                )
                for operand in operands[1:]:
                    mask = combine(mask, self.holds(operand))
                return mask
            case WithSynonyms(typed, others):
                words = Operation("AND", tuple(map(Text, typed.split())))
                return self.holds(Operation("OR", (words, *map(Text, others))))
            case Identifier(name, otherwise):
                is_named = self._corpus.numbers == self._corpus.numbers_of([name])[0]
                return is_named | self.holds(otherwise) if otherwise else is_named
            case Filter():
                return self._filtered(query)
            case Text() | Proximity() | Indexed():
                texts = self._matching(self._expression(query))
                if isinstance(query, Text) and query.doubt and not len(texts):
                    raise QueryError(query.doubt)
                return self._by_record(texts, np.ones(len(texts), bool))
        raise AssertionError(query)

    def scores(self, query: Query, numbers: Numbers) -> Array:
        """BM25 is a sum over the terms that are asked for. A concept counts as the best of its names."""
        places = np.searchsorted(self._corpus.numbers, numbers)
        among = self._texts[places] if len(places) < _FEW * len(self._texts) else None

        @cache
        def score(expression: str) -> Array:
            if not (len(places) and len(self._matching(expression))):
                return np.zeros(len(places))
            return self._by_record(*self._index.scores(expression, among))[places]

        total = np.zeros(len(places))
        for part in dict.fromkeys(part for part, wanted in leaves(query) if wanted):
            if isinstance(part, WithSynonyms):
                typed = np.sum([score(self._expression(Text(word))) for word in part.typed.split()], axis=0)
                others = (_SYNONYM_WORTH * score(self._expression(Text(name))) for name in part.others)
                total += np.max([typed, *others], axis=0)
            elif isinstance(part, Identifier):
                total += self.holds(Identifier(part.name))[places]
            elif isinstance(part, Text | Proximity | Indexed):
                total += score(self._expression(part))
        return total

    def added(self, query: Query) -> Iterator[str]:
        concepts = dict.fromkeys(part for part, _ in leaves(query) if isinstance(part, WithSynonyms))
        return filter(
            None, (added_note(each, lambda name: bool(self.holds(Text(name)).any())) for each in concepts)
        )

    def check_colons(self, query: Query) -> None:
        """A field's name, a colon and a space may begin a pasted title. If none matches, it was a slip."""
        for part, _ in leaves(query):
            word = (
                part.text if isinstance(part, Text) else part.typed if isinstance(part, WithSynonyms) else ""
            )
            if word.endswith(":") and word[:-1].lower() in self._field_names():
                raise QueryError(f"has a space after {word} To search that field, leave the space out")

    def _field_names(self) -> list[str]:
        return list(
            dict.fromkeys([*_FIELDS, *map(str.lower, filters.column_names(self._corpus, self._judged))])
        )

    def _filter(self, wanted: Filter) -> Array:
        corpus = self._corpus
        if (numbers := filters.with_value(corpus, self._judged, wanted.column, wanted.value)) is not None:
            return np.isin(corpus.numbers, numbers)
        if wanted.otherwise and (mask := self.holds(wanted.otherwise)).any():
            return mask
        known = ", ".join(self._field_names())
        raise QueryError(
            f"names the field {wanted.column}, which these records do not have. They have {known}"
        )

    def _by_record(self, texts: Array, values: Array) -> Array:
        # The index may already hold the texts of a later import.
        by_text = np.zeros(max(self._width, texts.max(initial=0) + 1), values.dtype)
        by_text[texts] = values
        return by_text[self._texts]
