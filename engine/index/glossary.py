"""The concepts of a collection: how each is written, and how it is found in a text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.folding import exact_keys, keys_of, normalised
from engine.index.lines import Lines
from engine.index.notation import CONCEPT, KIND_SHIFT, Kind, split
from engine.index.stream import MOST_WORDS, Stream, word_ids

_ROW_MASK = (1 << KIND_SHIFT) - 1


class Abbreviations(NamedTuple):
    """Short forms, each with the long form that most of its definitions give."""

    shorts: Array  # keys, ascending
    longs: Array
    support: Array  # how many definitions agree on it
    is_usual: Array  # more records write the short form, so the long one is read as it
    is_clear: Array  # it has one meaning, so it is read as the long form in a record with the cue
    is_certain: Array  # and in any other
    cues: Array  # the key of the long form's rarest word
    short_forms: Stream
    long_forms: Stream


class Glossary(NamedTuple):
    """A row for each concept and heading, phrases first. A term's key is its kind and its row."""

    lines: Lines  # as each is most often written
    hashes: Array  # see `folding`
    order: Array  # of the hashes
    kinds: Array
    worths: Array  # to closeness
    phrase_words: Array
    openings: Array  # the hashes of the first two, three … words of the phrases, and of them whole
    abbreviations: Abbreviations

    @property
    def is_paper(self) -> bool:
        return False

    @property
    def size(self) -> int:
        return len(self.hashes)

    def keys(self, rows: Array) -> Array:
        return np.where(rows >= 0, self.kinds[rows].astype(np.int64) << KIND_SHIFT | rows, -1)

    def rows_of(self, hashes: Array) -> Array:
        return places_in(self.hashes, hashes, self.order)

    def texts(self, keys: Array) -> list[str]:
        rows = keys & _ROW_MASK
        is_heading = (self.kinds[rows] == Kind.HEADING).tolist()
        texts = zip(self.lines.take(rows).texts(), is_heading, strict=True)
        return [text if heading else text + CONCEPT for text, heading in texts]

    def keys_of(self, terms: Sequence[str], other_names: bool = False) -> Array:
        """Of terms in either notation, or of the other names that they are read as. -1 is an unknown one."""
        if not len(self.hashes):
            return np.full(len(terms), -1)
        parts = list(map(split, terms))
        is_heading = np.array([kind == Kind.HEADING for _, kind in parts], bool)
        hashes = keys_of([normalised(text) for text, _ in parts])[0]
        hashes = np.where(is_heading, exact_keys(terms), self._meant(hashes) if other_names else hashes)
        return self.keys(self.rows_of(hashes))

    def keys_of_long_forms(self, shorts: Sequence[str]) -> Array:
        """What most of the records that define these abbreviations mean by them."""
        found = places_in(self.abbreviations.shorts, keys_of(shorts)[0])
        rows = self.rows_of(self.abbreviations.longs[found[found >= 0]])
        return self.keys(rows[rows >= 0])

    def other_names(self, keys: Array) -> list[str]:
        """The abbreviation of a long form, and the long form of an abbreviation."""
        hashes, known = self.hashes[keys & _ROW_MASK], self.abbreviations
        names = np.full(len(keys), "", object)
        usual = np.flatnonzero(known.is_usual)
        agreed = np.flatnonzero(known.support > 1)
        agreed = agreed[np.lexsort((-known.support[agreed], known.longs[agreed]))]
        for rows, found, forms in (
            (agreed, places_in(known.longs[agreed], hashes), known.short_forms),
            (usual, places_in(known.shorts[usual], hashes), known.long_forms),
        ):
            chosen = rows[found[found >= 0]]
            spans = forms.spans(forms.starts[chosen], np.diff(forms.starts)[chosen])
            names[found >= 0] = spans.written().texts()
        return list(names)

    def word_ids(self, keys: Array) -> Array:
        """A heading has the words of the concept that its descriptor names, or else one id for that."""
        rows = keys & _ROW_MASK
        hashes, headings = self.hashes[rows], np.flatnonzero(self.kinds[rows] == Kind.HEADING)
        descriptors = [text.partition("!")[0] for text in self.lines.take(rows[headings]).texts()]
        # Headings are in lower case, which hides that "AIDS" is no plural.
        plain, capitals = (
            self._meant(keys_of(texts)[0]) for texts in (descriptors, list(map(str.upper, descriptors)))
        )
        hashes[headings] = np.where(self.rows_of(capitals) >= 0, capitals, plain)
        rows[headings] = self.rows_of(hashes[headings])
        ids = np.zeros((len(keys), MOST_WORDS), np.int32)
        ids[:, 0] = word_ids(hashes)
        is_phrase = (rows >= 0) & (rows < len(self.phrase_words))
        ids[is_phrase] = self.phrase_words[rows[is_phrase]]
        return ids

    def worth(self, keys: Array) -> Array:
        return self.worths[keys & _ROW_MASK]

    def spans(self, keys: Array) -> tuple[Array, Array, Array]:
        """Some bytes, and where the text of each term begins and ends in them."""
        rows = keys & _ROW_MASK
        return self.lines.content, self.lines.starts[rows], self.lines.starts[rows + 1] - 1

    def _meant(self, hashes: Array) -> Array:
        """With an abbreviation and its long form as one."""
        shorts, longs, _, is_usual, is_clear = self.abbreviations[:5]
        for written, meant in (shorts[is_clear], longs[is_clear]), (longs[is_usual], shorts[is_usual]):
            found = places_in(written, hashes, np.argsort(written, kind="stable"))
            hashes[found >= 0] = meant[found[found >= 0]]
        return hashes


def places_in(known: Array, wanted: Array, order: Array | None = None) -> Array:
    """Where each wanted value lies among those known, or -1. `known` ascends, or else `order` sorts it."""
    if not len(known):
        return np.full(len(wanted), -1)
    places, ascending = (
        np.empty(len(wanted), np.int64),
        np.argsort(wanted),
    )  # in order, a search is far quicker
    places[ascending] = np.minimum(np.searchsorted(known, wanted[ascending], sorter=order), len(known) - 1)
    places = places if order is None else order[places]
    return np.where(known[places] == wanted, places, -1)
