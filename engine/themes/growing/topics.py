"""Which of a seed's terms name its subject, and which documents are on that subject.

Each chance is a logistic regression. Its weights are the numbers in the sum, and
docs/growing.md says what they were fitted to.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first, row_of_each
from engine.index.index import Index
from engine.index.notation import ALONE, IN_TITLE, Kind
from engine.themes.grammar import word_classes
from engine.themes.growing.concepts import are_methods
from engine.themes.growing.likeness import PROMINENT, WORTH_TO_WORDS, rows_of, space_of
from engine.themes.growing.subjects import Subject, nearest
from engine.themes.growing.vectors import Vector
from engine.themes.lexicon import lexicon_of

DWELLING = 3  # uses
_NEAR, _NEAREST = 100, 30  # documents, among which a term's use is looked at
_MOST_TOPICS, _STRESSED_TERMS, _CONTENDERS = 10, 40, 20
_USUAL_SIZE = 12  # records that stress a subject. Far fewer share it by chance, and far more are a field
_FITTED_ON = 10_000  # records. Fewer are mostly one search, in which a subject need not be as rare
_TYPED_USES = 4  # what the heaviest terms of a text are taken to have
_UNTITLED, _USES_FOR_ALL = 0.7, 8  # how far a document can be about a term that its title lacks
# A document with a topic in its title has this chance, times this power of the topic's, however unlike it is.
_BY_TOPIC, _SURENESS = 0.7, 2
_CLOSEST_DWELLERS, _MANY_DWELLERS = 5, 20
_FAINT = 0.03  # a closeness that says nothing. It keeps logarithms finite


class Stated(NamedTuple):
    """How a seed uses each of its terms. Of several documents, each is the mean."""

    terms: Array
    is_held: Array
    in_title: Array
    is_prominent: Array
    uses: Array  # their logarithm
    is_alone: Array

    @classmethod
    def in_documents(cls, index: Index, docs: Array) -> "Stated":
        _, terms, counts, marks = rows_of(index, docs)
        terms, places = np.unique(terms, return_inverse=True)
        each = None, marks & IN_TITLE > 0, marks & PROMINENT > 0, np.log(counts.clip(1)), marks & ALONE > 0
        return cls(terms, *(np.bincount(places, values, len(terms)) / len(docs) for values in each))

    @classmethod
    def in_text(cls, index: Index, seed: Subject) -> "Stated":
        """A text has no title, so the terms that it repeats most stand for one."""
        terms, ones = seed.vector.terms, np.ones(len(seed.vector.terms))
        uses = seed.vector.values / index.rarity[terms].clip(1e-9)
        shares = (uses / np.percentile(uses, 90)).clip(max=1) ** 3 if len(uses) else uses
        return cls(terms, ones, shares, shares, shares * np.log(_TYPED_USES), ones)


class Topics:
    """`terms` are the likeliest to name the subject, best first, and `chances` says how likely."""

    def __init__(
        self,
        index: Index,
        stated: Stated,
        seeds: Array,
        related: Array,
        barred: Array,
        known: Callable[[str], float],
    ) -> None:
        """`known` gives the log-odds that a vocabulary adds to a name."""
        self._index, self._related, self._barred = index, related, barred
        self._near, self._held = nearest(related, _NEAR), space_of(index).family(stated.terms)
        is_usable = ~barred[stated.terms] & (index.kinds[stated.terms] != Kind.HEADING)
        stated = Stated._make(each[is_usable] for each in stated)

        odds = _by_use(index, stated, np.append(seeds, self._near))
        chosen = best_first(odds, _MOST_TOPICS)
        terms = stated.terms[chosen]
        is_method, (is_noun, *_) = are_methods(index, terms), word_classes(index, terms)
        chances = _chance(
            odds[chosen] + 0.76 * is_noun - 2.09 * is_method + list(map(known, index.written(terms)))
        )
        order = best_first(chances)
        self.terms, self.chances, self.is_method = terms[order], chances[order], is_method[order]

        # Relatedness counts all that a record says. This closeness counts only what the seed stresses.
        weights = index.rarity[stated.terms] * (index.stress[stated.terms] + 0.05) * np.exp(0.6 * stated.uses)
        weights *= (stated.is_held + 1.5 * stated.is_prominent) * self._may_be_subject(stated.terms)
        weights[chosen] *= (1 + chances) * ~is_method
        stressed = Vector(stated.terms, weights).top(_STRESSED_TERMS)
        self._closeness = space_of(index).closeness(stressed, WORTH_TO_WORDS)

    def as_theme(self, place: int, dwellers: Array) -> float:
        """The chance that a theme of these documents, which dwell on the topic at `place`, is the subject."""
        chance, closest = self.chances[place], np.sort(self._closeness[dwellers])[-_CLOSEST_DWELLERS:]
        return _chance(
            2.60
            + 0.38 * np.log(chance / (1 - chance))
            - 2.35 * (self.chances[0] - chance)
            + 1.00 * np.log(closest.mean() + _FAINT)
            + 0.56 * (self._index.kinds[self.terms[place]] == Kind.PHRASE)
            - 0.30 * np.log(min(len(dwellers), _MANY_DWELLERS))
        ).item()

    def on_subject(self, docs: Array) -> Array:
        """The chance that each of these documents is on the seed's subject."""
        index, (starts, terms, counts, marks) = self._index, rows_of(self._index, docs)
        rows, in_title = row_of_each(starts), marks & IN_TITLE > 0
        places = _places_in(index, self.terms, terms)
        dwelling = np.where(marks & PROMINENT > 0, 1, counts / _USES_FOR_ALL).clip(max=_UNTITLED)
        is_topic, best_topic = places >= 0, np.zeros(len(docs))
        of_topics = (self.chances * ~self.is_method)[places[is_topic]]
        np.maximum.at(best_topic, rows[is_topic], of_topics * np.where(in_title, 1, dwelling)[is_topic])

        rows, terms = rows[in_title], terms[in_title]
        weights = index.rarity[terms] * index.titled[terms] * self._may_be_subject(terms)
        in_seed = np.bincount(rows, weights * np.isin(terms, self._held), len(docs))
        title_in_seed = in_seed / (np.bincount(rows, weights, len(docs)) + 1)
        chances = _chance(
            0.77
            + 1.15 * best_topic
            + 2.19 * title_in_seed
            + 1.16 * np.log(self._closeness[docs] + _FAINT)
            + 1.60 * np.log(self._related[docs] + _FAINT)
            - 0.93 * np.log(self._related[self._near[-1:]].sum() + _FAINT)
        )
        return np.maximum(chances, _BY_TOPIC * best_topic**_SURENESS)

    def contenders(self) -> tuple[Array, Array]:
        """The documents that are likeliest to be on the subject, best first, and their chances."""
        docs = np.union1d(self._near[:_CONTENDERS], nearest(self._closeness * self._related, _CONTENDERS))
        chances = self.on_subject(docs)
        order = best_first(chances)
        return docs[order], chances[order]

    def _may_be_subject(self, terms: Array) -> Array:
        return ~self._barred[terms] & ~lexicon_of(self._index).is_method[terms]


def _by_use(index: Index, stated: Stated, near: Array) -> Array:
    """Log-odds, from how the seed, the documents `near` it and the whole collection use each term."""
    terms, (starts, held, counts, marks) = stated.terms, rows_of(index, near)
    places = _places_in(index, terms, held)
    places, ranks, counts, marks = (
        each[places >= 0] for each in (places, row_of_each(starts), counts, marks)
    )
    is_prominent, frequency = marks & PROMINENT > 0, index.frequency[terms].astype(float)

    def tally(values: Array | None = None) -> Array:
        return np.bincount(places, values, len(terms))

    # The seed's own use is taken out of each share, and a rare term's is drawn towards the usual.
    stressed = (frequency * index.stress[terms]).clip(1)
    in_titles = (frequency * index.titled[terms] - stated.in_title + 0.4) / (frequency + 1)
    holders_near = (tally() - 0.7).clip(0) / frequency
    dwellers = tally((ranks <= _NEAREST) & (is_prominent | (counts >= DWELLING)))
    dwellers_nearest = (dwellers - stated.is_prominent).clip(0) / stressed
    agreement = np.sqrt(tally(is_prominent * (ranks > 0) / (ranks + 2)))
    return (
        -11.91
        + 1.38 * stated.is_prominent
        + 0.73 * stated.in_title
        + 0.51 * stated.uses
        + 0.68 * stated.is_alone
        + 1.85 * holders_near
        + 0.85 * dwellers_nearest
        + 1.05 * agreement
        + 2.39 * in_titles
        + 0.54 * np.log(max(len(index), _FITTED_ON) / (frequency + 1))
        + 0.73 * index.alone[terms]
        + 0.74 * index.opened[terms]
        - 0.20 * np.log(stressed / _USUAL_SIZE) ** 2
    )


def _places_in(index: Index, known: Array, terms: Array) -> Array:
    """Where each of the `terms` lies among those `known`, or -1."""
    places = np.full(len(index.keys), -1, np.int32)
    places[known] = np.arange(len(known))
    return places[terms]


def _chance(odds: Array) -> Array:
    return 1 / (1 + np.exp(-odds))
