"""The concepts of a seed that the collection has a theme's worth of, and the documents on each."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from engine.arrays import Array, best_first
from engine.index.index import Index
from engine.themes.growing.concepts import holders, named_by, with_forms
from engine.themes.growing.likeness import PROMINENT
from engine.themes.growing.subjects import Subject, nearest
from engine.themes.growing.topics import DWELLING, Stated, Topics
from engine.themes.growing.typed import QUESTION, Typed

FEWEST = 3  # documents besides the seeds. Fewer are no theme
_TERMS_FOR_A_USE = 20  # of a shorter text, for each use that it needs to dwell on a term
_ENOUGH_DWELLERS = 5  # of a typed concept. With fewer, a mention will do
_LIKELY, _AS_NAME = 0.45, 0.2  # a topic's chance, to anchor the first theme or only to name it
_ALTERNATIVE = 0.2  # of the best topic's chance, that another needs to be offered
_SUBJECT = 0.55  # the chance that the first theme must have of being the seed's subject
# The chance of being on the subject that a document needs: with the anchor, without it, and as a neighbour.
_WITH_ANCHOR, _WITHOUT_ANCHOR, _AS_NEIGHBOUR = 0.35, 0.8, 0.5
# A small collection is mostly one search, where a close record is on the subject even without the anchor.
_ONE_SEARCH = 2000, 8000  # records, between which the chance that it needs rises from a neighbour's
_MOST_NEIGHBOURS = 5
_SPREAD = 0.1  # of chance, below the third likeliest document, within which others join it
# A broad anchor has subjects of its own. Between these many documents, the share of the closest ones'
# relatedness that a member needs rises from the first figure to the second.
_BROAD, _AS_CLOSE = (15, 150), (0.4, 0.75)
_TOO_BROAD = 50  # documents
_AS_FAR = 1.5  # times their number: how far down the ranking an answer with a question's words may lie
_MOSTLY = 0.7


class Knowledge(Protocol):
    """What a vocabulary knows of a name."""

    def names(self, text: str) -> list[str]: ...
    def subjecthood(self, text: str) -> float: ...


class Anchor(NamedTuple):
    terms: Array  # what the theme is named for
    docs: Array  # those on it, closest first, without the seeds


class Anchors:
    def __init__(
        self, index: Index, seed: Subject, seeds: Array, related: Array, barred: Array, knowledge: Knowledge
    ) -> None:
        """`barred` marks the terms that cannot be a subject."""
        self._index, self._seed, self._seeds = index, seed, seeds
        self._related, self._barred, self._knowledge = related, barred, knowledge

    def __iter__(self) -> Iterator[Anchor]:
        """Best first. Nothing comes if the seed has too few relatives for a theme."""
        if self._typed:
            yield from filter(None, [self._of_typed(self._typed)])
            return
        if first := self._of_several() if len(self._seeds) >= FEWEST else self._first():
            yield first
            yield from self.alternatives()

    def alternatives(self) -> Iterator[Anchor]:
        """Each topic of the seed that enough documents dwell on, with study designs last."""
        topics = self._topics
        others = topics.terms[(topics.chances >= _ALTERNATIVE * topics.chances[:1]) & ~topics.is_method]
        for term in (*others, *topics.terms[topics.is_method]):
            if len(docs := self._dwellers(term[None])) >= FEWEST:
                yield Anchor(term[None], self._closest(docs))

    def with_all(self, concepts: Sequence[Array]) -> Anchor | None:
        typed = Typed(self._index, concepts, self._related, 1)
        docs = typed.documents(FEWEST)
        return Anchor(typed.names_in(docs), self._in_order(docs)) if len(docs) >= FEWEST else None

    def neighbours(self) -> tuple[Array, bool]:
        """Those that are on the seed's subject, or else the likeliest; and whether they are."""
        if self._typed:
            docs = self._in_order(self._typed.documents(FEWEST))[:_MOST_NEIGHBOURS]
            return (docs, True) if len(docs) else (nearest(self._related, 1), False)
        docs, chances = self._contenders
        count = min(int((chances >= _AS_NEIGHBOUR).sum()), _MOST_NEIGHBOURS)
        return docs[: count or 1], count > 0

    @cached_property
    def _topics(self) -> Topics:
        index, seeds = self._index, self._seeds
        stated = Stated.in_documents(index, seeds) if len(seeds) else Stated.in_text(index, self._seed)
        return Topics(index, stated, seeds, self._related, self._barred, self._knowledge.subjecthood)

    @cached_property
    def _contenders(self) -> tuple[Array, Array]:
        return self._topics.contenders()

    def _first(self) -> Anchor | None:
        """The likeliest topic that enough documents are on. One that too few have gives way to a broader."""
        topics, (contenders, chances) = self._topics, self._contenders
        sure = contenders[
            chances >= np.interp(len(self._index), _ONE_SEARCH, (_AS_NEIGHBOUR, _WITHOUT_ANCHOR))
        ]
        places = np.flatnonzero((topics.chances >= _LIKELY) & ~topics.is_method).tolist()
        dwellers = ((place, self._dwellers(topics.terms[place, None])) for place in places)
        rated = [(topics.as_theme(place, docs), place) for place, docs in dwellers if len(docs) >= FEWEST]
        for term in (topics.terms[place] for chance, place in sorted(rated)[::-1] if chance >= _SUBJECT):
            terms, docs = self._narrowed(term, self._dwellers(self._concept(term)))
            docs = self._closest(docs)
            docs = docs[topics.on_subject(docs) >= _WITH_ANCHOR]
            if len(docs) >= FEWEST:
                return Anchor(terms, self._in_order(np.union1d(docs, sure)))
        return self._of_neighbours()

    def _of_several(self) -> Anchor:
        """A person has said that the seeds belong together, so they are a theme even if no other joins."""
        topics, (contenders, chances) = self._topics, self._contenders
        terms = topics.terms[~topics.is_method & (topics.chances >= _AS_NAME)][:1]
        if not len(terms):
            return Anchor(terms, self._closest(nearest(self._related, 2 * _BROAD[1])))
        docs = self._closest(self._dwellers(self._concept(terms[0])))
        return Anchor(terms, self._in_order(np.union1d(docs, contenders[chances >= _WITHOUT_ANCHOR])))

    def _of_neighbours(self) -> Anchor | None:
        """Enough documents may be on a subject that no one term surely names."""
        topics, (docs, chances) = self._topics, self._contenders
        if np.count_nonzero(chances >= _AS_NEIGHBOUR) < FEWEST:
            return None
        docs = docs[chances >= max(_AS_NEIGHBOUR, min(chances[FEWEST - 1], _WITHOUT_ANCHOR) - _SPREAD)]
        terms = topics.terms[~topics.is_method & (topics.chances >= _AS_NAME)]
        shares = np.array([holders(self._index, term[None])[docs].mean() for term in terms])
        return Anchor(terms[shares >= _MOSTLY][:1], self._in_order(docs))

    def _narrowed(self, term: int, dwellers: Array) -> Anchor:
        """A broad topic together with another, if enough documents are on both."""
        topics = self._topics
        if len(dwellers) > _TOO_BROAD:
            words, own = self._index.words[topics.terms], self._index.words[term]
            is_apart = ~np.isin(words, own[own != 0]).any(axis=1)
            for other in topics.terms[is_apart & (topics.chances >= _LIKELY) & ~topics.is_method]:
                second = self._dwellers(other[None])
                docs = np.intersect1d(dwellers, second)
                # One that is broader still, or that mostly goes with the first, narrows nothing.
                if FEWEST <= len(docs) < _MOSTLY * len(second) and len(second) < len(dwellers):
                    return Anchor(np.array([term, other]), docs)
        return Anchor(np.array([term]), dwellers)

    def _with_all_closer(self, anchor: Anchor) -> Anchor:
        """The answers to a question need not share any one of its words."""
        closest = nearest(self._related, round(_AS_FAR * len(anchor.docs)))
        is_member = np.isin(closest, anchor.docs) | (np.arange(len(closest)) < len(anchor.docs))
        return anchor._replace(docs=closest[is_member])

    @cached_property
    def _typed(self) -> Typed | None:
        """What was pinned or, with no seed records, asked for."""
        index, seed = self._index, self._seed
        if seed.pinned:
            return Typed(index, seed.pinned, self._related, 0)
        if seed.asked and not len(self._seeds):
            return Typed.asked(index, seed, self._related)
        return None

    def _of_typed(self, typed: Typed) -> Anchor | None:
        docs = typed.documents(FEWEST)
        if len(docs) < FEWEST:
            return None
        names, dwellers = typed.names_in(docs), np.intersect1d(docs, self._dwellers(typed.weightiest))
        is_dwelt_on = len(dwellers) >= _ENOUGH_DWELLERS
        docs = dwellers if is_dwelt_on else docs
        if self._seed.pinned or (is_dwelt_on and len(self._seed.asked) == 1):
            return Anchor(names, self._in_order(docs))
        anchor = Anchor(names, self._closest(docs))
        return self._with_all_closer(anchor) if len(self._seed.asked) >= QUESTION else anchor

    def _concept(self, term: int) -> Array:
        """A term in all its forms and names."""
        index, own = self._index, np.array([term])
        names = named_by(index, self._knowledge.names(index.written(own)[0]))
        return np.union1d(with_forms(index, own), names[~self._barred[names]])

    def _closest(self, docs: Array) -> Array:
        """Those that are nearly as related as the closest of them, in order."""
        docs = self._in_order(docs)
        if len(docs) <= FEWEST:
            return docs
        leads = self._related[docs] - self._related.mean()
        least = np.interp(np.log(len(docs)), np.log(_BROAD), _AS_CLOSE) * leads[:FEWEST].mean()
        return docs[: max(np.count_nonzero(leads >= least), FEWEST)]

    def _in_order(self, docs: Array) -> Array:
        return docs[best_first(self._related[docs])]

    def _uses_needed(self, docs: Array) -> Array:
        """To dwell on a term. A short text has no room to repeat itself."""
        starts = self._index.doc_starts
        return (1 + (starts[docs + 1] - starts[docs]) // _TERMS_FOR_A_USE).clip(max=DWELLING)

    def _dwellers(self, concept: Array) -> Array:
        _, docs, counts, marks = self._index.postings(concept)
        docs = docs.astype(np.int64)
        docs = docs[(marks & PROMINENT > 0) | (counts >= self._uses_needed(docs))]
        docs = np.unique(docs) if len(concept) > 1 else docs
        return docs[self._related[docs] > 0]
