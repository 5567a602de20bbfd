"""What kind of wording each term is: plain, a label, a method, or one that the project ignores."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary, proxy

import numpy as np

from engine.arrays import Array, offsets
from engine.index.glossary import places_in
from engine.index.index import Index
from engine.index.notation import CONCEPT, HAS_ABSTRACT, IN_TITLE, NOTICE, SUFFIXES, Kind
from engine.settings import Settings
from engine.themes import wording

_ENOUGH_ABSTRACTS = 0.3  # of the records, for a term's absence from them to mean something
_FEWEST_LABELLED = 5
_UNSPOKEN = 0.15  # abstracts that use a label, for each of its titles that may be expected to have one
_OF_NOTICES = 0.6  # of a label's titles

_lexicons: WeakKeyDictionary[Index, "Lexicon"] = WeakKeyDictionary()


def lexicon_of(index: Index) -> "Lexicon":
    if index not in _lexicons:
        _lexicons[index] = Lexicon(proxy(index))
    return _lexicons[index]


def barred_terms(index: Index, settings: Settings) -> Array:
    """A new mask of the terms that no theme may use."""
    barred = index.boilerplate & (not settings.boilerplate)
    if not index.is_paper:
        barred |= lexicon_of(index).is_plain | lexicon_of(index).is_label
    if settings.ignored:
        barred |= lexicon_of(index).holding(settings.ignored)
    return barred


class Lexicon:
    """Each mask has a place for every term."""

    def __init__(self, index: Index) -> None:
        self._index, self.words = index, index.words

    @cached_property
    def word_counts(self) -> Array:
        return np.count_nonzero(self.words, axis=1)

    @cached_property
    def is_method(self) -> Array:
        methods = self._find(wording.METHODS.split(","))
        rows = self._made_of(np.append(self._plain_words, self.words[methods]))
        is_method = np.zeros(len(self.words), bool)
        is_method[rows] = _holding(self.words[rows], self.words[methods])
        return is_method

    @cached_property
    def is_plain(self) -> Array:
        is_plain = np.zeros(len(self.words), bool)
        is_plain[self._made_of(self._plain_words)] = True
        return is_plain & ~self.is_method

    @cached_property
    def is_label(self) -> Array:
        """What heads letters, errata and the parts of a series: titles have it, and abstracts do not."""
        index, is_label = self._index, np.zeros(len(self.words), bool)
        abstracts = np.count_nonzero(index.traits & HAS_ABSTRACT) / max(len(index), 1)
        if index.is_paper or abstracts < _ENOUGH_ABSTRACTS:
            return is_label
        terms = np.flatnonzero(
            (index.titled >= 0.5) & (index.frequency >= _FEWEST_LABELLED) & (index.kinds != Kind.HEADING)
        )
        starts, docs, counts, marks = index.postings(terms)
        in_title, traits = marks & IN_TITLE > 0, index.traits[docs]
        in_abstract = (traits & HAS_ABSTRACT > 0) & (counts > in_title)
        titles, spoken, notices = (
            np.diff(offsets(each)[starts])
            for each in (in_title, in_abstract, in_title & (traits & NOTICE > 0))
        )
        is_label[terms] = (spoken < _UNSPOKEN * abstracts * titles) | (notices > _OF_NOTICES * titles) & (
            spoken < titles / 2
        )
        return is_label

    @cached_property
    def notice_terms(self) -> Array:
        """Those that say what kind of notice a record is, and not what it is about."""
        named = _holding(self.words, self.words[self._find(wording.NOTICES.split())]) & self.is_plain
        return np.flatnonzero(named | self.is_label)

    def single_words(self, terms: Array) -> Array:
        """A row for each term: the term that each of its words is alone, or -1."""
        singles = np.flatnonzero(self._index.kinds == Kind.WORD)
        ids = self.words[singles, 0]
        found = places_in(ids, self.words[terms].ravel(), np.argsort(ids, kind="stable"))
        return np.where(found >= 0, np.append(singles, -1)[found], -1).reshape(-1, self.words.shape[1])

    def is_ambiguous(self, terms: Array) -> Array:
        """Which of these terms are everyday words of many senses, or symbols of two letters."""
        is_symbol = [len(text) <= 2 and text.isascii() for text in self._index.written(terms)]
        return np.isin(terms, self._find(wording.AMBIGUOUS.split())) | np.array(is_symbol, bool)

    def is_bare_symbol(self, terms: Array) -> Array:
        """Which of these terms are three capitals with no agreed long form, as "PEG" may be."""
        is_bare = np.array(
            [len(text) == 3 and text.isalpha() and text.isupper() for text in self._index.written(terms)],
            bool,
        )
        is_bare[is_bare] = [not long for long in self._index.abbreviations(terms[is_bare])]
        return is_bare

    def has_filler(self, terms: Array) -> Array:
        """Which of these terms begin or end with a word that adds nothing."""
        fillers = self.words[self._find(wording.FILLERS.split()), 0]
        ends = self.words[terms, 0], self.words[terms, self.word_counts[terms] - 1]
        return np.isin(ends[0], fillers) | np.isin(ends[1], fillers)

    def holding(self, texts: Sequence[str]) -> Array:
        """The terms that are one of these words or phrases, or have it in them."""
        wanted, holding = self.words[self._find(texts)], np.zeros(len(self.words), bool)
        if len(wanted):
            rows = np.flatnonzero(np.isin(self.words, wanted[:, 0]).any(axis=1))
            holding[rows] = _holding(self.words[rows], wanted)
        return holding

    @cached_property
    def _plain_words(self) -> Array:
        return self.words[
            self._find([*wording.PLAIN.split(), *wording.NOTICES.split(), *wording.NUMBERED])
        ].ravel()

    def _made_of(self, ids: Array) -> Array:
        """The terms that have no other words."""
        ids, rows = np.append(ids, 0), np.arange(len(self.words))
        for column in self.words.T:
            rows = rows[np.isin(column[rows], ids)]
        return rows

    def _find(self, texts: Iterable[str]) -> Array:
        texts = [text.strip() for text in texts]
        if self._index.is_paper:
            pairs = (text.lower().replace("-", " ") for text in texts)
            terms = [text + SUFFIXES[Kind.PHRASE if " " in text else Kind.WORD] for text in pairs]
        else:
            terms = [text + CONCEPT for text in texts]
        found = self._index.find_all([*terms, *(f"{text.lower()}!" for text in texts)])
        return found[found >= 0]


def _holding(words: Array, wanted: Array) -> Array:
    """Which rows of words have all the words of some wanted row."""
    holding = np.zeros(len(words), bool)
    for ids in np.unique(wanted, axis=0):
        rows = np.flatnonzero((words == ids[0]).any(axis=1))
        for word in ids[1:][ids[1:] != 0]:
            rows = rows[(words[rows] == word).any(axis=1)]
        holding[rows] = True
    return holding
