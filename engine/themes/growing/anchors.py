"""The concepts of a seed that the collection has a theme's worth of, and the documents on each."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first, row_of_each
from engine.index.index import Index
from engine.index.notation import IN_TITLE, KEYWORD, Kind
from engine.themes.grammar import word_classes
from engine.themes.growing.concepts import are_methods, holders, with_forms
from engine.themes.growing.likeness import PROMINENT, rows_of
from engine.themes.growing.subjects import Subject, nearest
from engine.themes.lexicon import lexicon_of

FEWEST = 3  # documents besides the seeds. Fewer are no theme
_DWELLING, _TERMS_FOR_A_USE = 3, 20  # uses; terms of a shorter text for each that is needed
_ENOUGH_DWELLERS = 5  # of a typed concept. With fewer, a mention will do
_MOST_CANDIDATES, _WEIGHED, _CLOSEST = 40, 6, 8  # terms rated; those that the prior weighs; documents
_IN_TITLE, _AS_KEYWORD, _IN_TEXT = 1.0, 0.85, 0.57  # how surely a seed is about a term that it dwells on
_ADJECTIVE = 0.65  # of a noun's merit
_CHANCE = 1.5  # documents. So many may be close by chance
_STRESS_POWER, _USUAL_STRESS = 0.35, 0.4
# The least merit of the first anchor: if few of the nearest neighbours dwell on it, and if most do.
_SUBJECT, _AGREED_SUBJECT, _ASKED = 0.17, 0.08, 5
_OTHER_SUBJECT, _OTHER_IN_TITLES = 0.12, 0.05  # an alternative's merit, and its share of records' titles
# Shares of the relatedness of the closest documents, that one needs with the anchor and without it.
_WITH_ANCHOR, _WITHOUT_ANCHOR = 0.55, 0.97
# A broad anchor has subjects of its own, so from this many documents on, the share rises to the next.
_BROAD, _WITH_BROAD_ANCHOR = (15, 300), 0.75
_TOO_BROAD, _AS_SECOND = 60, 0.4  # documents; of the broad anchor's merit, that a second one needs
_MOSTLY = 0.7
_NARROWNESS = 0.1  # the power of its documents by which a broader anchor is passed over
_USUAL_LEAD = 0.4  # of a record's closest relatives. A few typed words have less, so theirs is raised to this
_MOST_OF_TEXT = 0.55  # of a typed text's weight. A concept with so much of it is what was asked for
_FOR_TITLE, _CONTENDERS = 1.5, 20  # what a neighbour gains by dwelling on all of the seed's title
_AS_NEIGHBOUR, _AS_NEIGHBOUR_OF_TEXT, _MOST_NEIGHBOURS = 0.8, 0.5, 5


class Anchor(NamedTuple):
    terms: Array  # what the theme is named for
    docs: Array  # those on it, closest first, without the seeds


class Anchors:
    def __init__(self, index: Index, related: Array, barred: Array, prior: Callable[[str], float]) -> None:
        """`barred` marks the terms that cannot be a subject, and `prior` weighs the others by their names."""
        self._prior = prior
        self._index, self._related, self._barred = index, related, barred
        self._lead = related - related.mean() * (related > 0)

    def of_seed(self, seed: Subject, seeds: Array) -> Iterator[Anchor]:
        """Best first. Nothing comes if the seed has too few relatives for a theme."""
        if seed.pinned or (seed.asked and not len(seeds)):
            least = 0 if seed.pinned else 1 if seed.is_quoted else _MOST_OF_TEXT
            asked = self._typed(seed.pinned or seed.asked, least, is_pinned=bool(seed.pinned))
            if asked or seed.pinned or len(seed.asked) <= 2:
                yield from filter(None, [asked])
                return
        terms, merits = self._rated(*(self._of_documents(seeds) if len(seeds) else self._of_text(seed)))
        is_method = are_methods(self._index, terms)
        subjects = np.flatnonzero(~is_method)
        if not (len(subjects) and self._will_do(terms[subjects[0]], merits[subjects[0]])):
            if len(seeds) >= FEWEST:  # a person has said that these belong together
                yield self._around(terms[:0], nearest(self._related, _BROAD[1]), _WITH_BROAD_ANCHOR)
            return
        yield from filter(None, [self._narrowed(terms[subjects], merits[subjects], seeds)])
        for place in (*subjects, *np.flatnonzero(is_method)):
            is_titled = self._index.titled[terms[place]] >= _OTHER_IN_TITLES
            if place == subjects[0] or (merits[place] >= _OTHER_SUBJECT and is_titled):
                term = terms[place, None]
                docs = self._dwellers(with_forms(self._index, term) if place == subjects[0] else term)
                least = np.interp(np.log(len(docs)), np.log(_BROAD), (_WITH_ANCHOR, _WITH_BROAD_ANCHOR))
                anchor = self._around(term, docs, least, others=place == subjects[0])
                yield self._with_all_closer(anchor) if seed.asked and place == subjects[0] else anchor

    def with_all(self, concepts: Sequence[Array]) -> Anchor | None:
        masks = [holders(self._index, concept) for concept in concepts]
        docs = np.flatnonzero(np.logical_and.reduce([self._related > 0, *masks]))
        names = np.array(list(map(self._name, concepts)))
        return self._around(names, docs, 0, others=False) if len(docs) >= FEWEST else None

    def neighbours(self, seeds: Array) -> Array:
        """Those that are nearly as close as the closest. One that dwells on the seeds' titles is closer."""
        index, docs = self._index, nearest(self._related, _CONTENDERS)
        _, terms, _, marks = rows_of(index, seeds)
        stated = np.unique(terms[(marks & PROMINENT > 0) & ~self._barred[terms]])
        stated = stated[~lexicon_of(index).is_method[stated]]
        starts, terms, counts, marks = rows_of(index, docs)
        weights = index.rarity[terms] * index.stress[terms] * np.isin(terms, stated)
        weights *= np.where(marks & PROMINENT > 0, 1, counts.clip(max=_DWELLING) / (_DWELLING + 1))
        whole = (index.rarity[stated] * index.stress[stated]).sum() + 1e-9
        leads = self._lead[docs] * (
            1 + _FOR_TITLE * np.bincount(row_of_each(starts), weights, len(docs)) / whole
        )
        best = best_first(leads, _MOST_NEIGHBOURS)
        least = _AS_NEIGHBOUR if len(seeds) else _AS_NEIGHBOUR_OF_TEXT
        return docs[best[leads[best] >= least * leads[best[:2]].mean()]] if len(docs) else docs

    def _with_all_closer(self, anchor: Anchor) -> Anchor:
        """The answers to a question need not share any one of its words."""
        docs = np.union1d(anchor.docs, nearest(self._related, len(anchor.docs)))
        return anchor._replace(docs=docs[best_first(self._lead[docs])])

    def _narrowed(self, terms: Array, merits: Array, seeds: Array) -> Anchor | None:
        """A broad first term together with another of the seed's title, if enough documents have both."""
        index, broad = self._index, self._dwellers(terms[:1])
        if len(broad) < _TOO_BROAD or len(seeds) >= FEWEST:
            return None
        _, held, _, marks = rows_of(index, seeds)
        words = index.words[terms]
        is_apart = ~np.isin(words, words[0][words[0] != 0]).any(axis=1)
        is_second = is_apart & np.isin(terms, held[marks & IN_TITLE > 0]) & (merits >= _AS_SECOND * merits[0])
        for term in terms[is_second]:
            second = self._dwellers(term[None])
            docs = np.intersect1d(broad, second)
            # One that is broader still, or that mostly goes with the first, narrows nothing.
            if FEWEST < len(docs) < _MOSTLY * len(second) and len(second) < len(broad):
                return self._around(np.array([terms[0], term]), docs, _WITH_ANCHOR, others=False)
        return None

    def _will_do(self, term: int, merit: float) -> bool:
        """A weak anchor must be borne out by the seed's nearest neighbours."""
        agreement = np.isin(nearest(self._related, _ASKED), self._dwellers(np.array([term]))).sum() / _ASKED
        return merit >= np.interp(agreement, (0.2, 0.8), (_SUBJECT, _AGREED_SUBJECT))

    def _typed(self, concepts: tuple[Array, ...], least: float, *, is_pinned: bool) -> Anchor | None:
        """The documents with all of the concepts or, if they are too few, with the rarest that
        have at least this share of the weight.
        """
        index, is_left = self._index, self._related > 0
        masks = [holders(index, concept) & is_left for concept in concepts]
        counts = np.array([mask.sum() for mask in masks])
        rarities = np.log((1 + len(index)) / (1 + counts)) + 1
        order = best_first(rarities)
        for count in range(len(concepts), 0, -1):
            kept = np.sort(order[:count])
            if count < len(concepts) and rarities[kept].sum() < least * rarities.sum():
                return None
            docs = np.flatnonzero(np.logical_and.reduce([masks[place] for place in kept]))
            if len(docs) >= FEWEST:
                dwellers = np.intersect1d(docs, self._dwellers(concepts[order[0]]))
                docs = dwellers if len(dwellers) >= _ENOUGH_DWELLERS else docs
                names = np.array([self._name(concepts[place]) for place in kept])
                is_all = len(kept) == len(concepts) and not is_pinned
                return self._around(names, docs, 0 if is_all else _WITH_ANCHOR / 2, others=not is_pinned)
        return None

    def _name(self, concept: Array) -> int:
        is_text = self._index.kinds[concept] != Kind.HEADING
        return int(concept[np.lexsort((-self._index.frequency[concept], ~is_text))[0]])

    def _around(self, terms: Array, docs: Array, least: float, *, others: bool = True) -> Anchor:
        """A document in other words is taken too, if it is nearly the closest of all."""
        lead = self._lead
        docs = docs[best_first(lead[docs])]
        top = lead[docs[:FEWEST]].mean()
        docs = docs[(lead[docs] >= least * top) | (np.arange(len(docs)) < FEWEST) | (least == 0)]
        if others:
            docs = np.union1d(docs, np.flatnonzero(lead >= max(_WITHOUT_ANCHOR * lead.max(), 1e-9)))
        return Anchor(terms, docs[best_first(lead[docs])])

    def _of_documents(self, seeds: Array) -> tuple[Array, Array]:
        """The terms that the seeds dwell on, and how surely they are about each."""
        starts, terms, counts, marks = rows_of(self._index, seeds)
        where = np.select([marks & IN_TITLE > 0, marks & KEYWORD > 0], [_IN_TITLE, _AS_KEYWORD], _IN_TEXT)
        dwells = (marks & PROMINENT > 0) | (counts >= np.repeat(self._uses_needed(seeds), np.diff(starts)))
        sureness = where * dwells * (0.7 + 0.1 * counts.clip(max=_DWELLING))
        if not (marks & IN_TITLE).any():
            sureness /= _IN_TEXT
        terms, places = np.unique(terms, return_inverse=True)
        return terms, np.sqrt(np.bincount(places, sureness**2, len(terms)) / len(seeds))

    def _of_text(self, seed: Subject) -> tuple[Array, Array]:
        uses = seed.vector.values / self._index.rarity[seed.vector.terms].clip(1e-9)
        if not (len(uses) and self._lead.max() > 0):
            return seed.vector.terms, np.zeros(len(uses))
        raised = max(_USUAL_LEAD / self._lead.max(), 1) if seed.asked else 1
        return seed.vector.terms, (uses / np.percentile(uses, 90)).clip(max=1) * raised

    def _rated(self, terms: Array, sureness: Array) -> tuple[Array, Array]:
        """A term is a good anchor if the documents that dwell on it are close to the seed."""
        index = self._index
        sureness = sureness * ~self._barred[terms] * (index.kinds[terms] != Kind.HEADING)
        chosen = best_first(
            sureness * index.idf[terms], min(_MOST_CANDIDATES, int(np.count_nonzero(sureness)))
        )
        terms, merits = terms[chosen], sureness[chosen]
        # An adjective, or a word that mostly lies in a phrase, names no subject.
        is_noun, _, is_no_name = word_classes(index, terms)
        merits *= np.where(is_noun, (0.65 + index.closed[terms]).clip(max=1), _ADJECTIVE) * ~is_no_name
        merits *= (0.5 + index.alone[terms]).clip(max=1)
        for place, term in enumerate(terms):
            leads = self._lead[self._dwellers(term[None])]
            if (count := len(leads)) < FEWEST:
                merits[place] = 0
                continue
            closest = np.partition(leads, -_CLOSEST)[-_CLOSEST:] if count > _CLOSEST else leads
            stress = (float(index.stress[term]) * count + 2 * _USUAL_STRESS) / (count + 2)
            merits[place] *= (
                (leads.mean() + closest.mean()) / 2 * count / (count + _CHANCE) * stress**_STRESS_POWER
            )
            merits[place] *= min(_BROAD[0] / count, 1) ** _NARROWNESS
        hopeful = best_first(merits, _WEIGHED)
        merits[hopeful] *= list(map(self._prior, index.written(terms[hopeful])))
        if merits.any():  # a longer phrase that holds the best term, and is nearly as good, takes its place
            words = index.words[terms]
            best = words[merits.argmax()]
            holds = np.array([np.isin(best[best != 0], row).all() for row in words])
            lengths = np.count_nonzero(words, axis=1) * (holds & (merits >= _MOSTLY * merits.max()))
            merits[np.lexsort((-merits, -lengths))[0]] = np.nextafter(merits.max(), np.inf)
        order = best_first(merits)
        return terms[order], merits[order]

    def _uses_needed(self, docs: Array) -> Array:
        """To dwell on a term. A short text has no room to repeat itself."""
        starts = self._index.doc_starts
        return (1 + (starts[docs + 1] - starts[docs]) // _TERMS_FOR_A_USE).clip(max=_DWELLING)

    def _dwellers(self, concept: Array) -> Array:
        _, docs, counts, marks = self._index.postings(concept)
        docs = docs.astype(np.int64)
        docs = docs[(marks & PROMINENT > 0) | (counts >= self._uses_needed(docs))]
        docs = np.unique(docs) if len(concept) > 1 else docs
        return docs[self._related[docs] > 0]
