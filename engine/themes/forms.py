"""The ways in which records write one subject: "pregnancy" and "pregnant", "liver" and "hepatic"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets, row_of_each
from engine.index.index import Index
from engine.index.notation import CONCEPT, Kind
from engine.themes.emphasis import Uses, Wordings
from engine.themes.endings import relatives
from engine.themes.habits import company_of
from engine.themes.lexicon import lexicon_of
from engine.themes.pool import Pool

_SHORTEST = 3  # letters. A shorter abbreviation stands for too many things
_ALONE, _OPENS = 0.8, 0.6  # of its records: "CSF" is also the end of "G-CSF"
_KIN_SHARE, _KIN_LIFT = 0.2, 3  # of one form's records that have the other, and that over chance
_DERIVED_SHARE = 0.6  # the same for a derivative, which more often means something else

# Two names for one subject lead each other's tables. They meet in abstracts, but seldom in a title.
TABLE = 30  # terms
_IN_EACH_OTHERS, _FEWEST_TITLES = (0.3, 0.17), 10  # shares of the records with one in the title
_IN_ONE_TITLE = 0.27
_PARTNERS = 0.5  # if each is in more of the other's records, they are two things that go together
_NAMED = 0.58  # of the records with either in the title, that must have the one that names the theme


class _Closeness(NamedTuple):
    cosine: float  # of the two sets of records that mention them
    shared: int  # terms of their tables


# More is asked of two nouns, which may be neighbours such as "glucose" and "insulin".
_OF_AN_ADJECTIVE, _OF_NOUNS = _Closeness(0.28, 5), _Closeness(0.43, 13)


def kin(index: Index, uses: Uses, names: Array, others: Array) -> Iterator[tuple[int, int, bool]]:
    """A name, another of these terms that is a form of it, and whether that is only a derivative."""
    first, second, is_derived = np.array(list(_spelt_alike(index, names, others)), np.int64).reshape(-1, 3).T
    met = company_of(uses, first, second)
    share = np.maximum(met.both / met.second.clip(1), met.under_second / met.second_titled.clip(3))
    is_kin = share >= np.maximum(_KIN_SHARE, np.minimum(_KIN_LIFT * met.first / met.records, 0.5))
    is_kin |= uses.are_short  # they have no room for two forms
    is_kin &= (is_derived == 0) | (met.both >= _DERIVED_SHARE * met.second)
    is_kin |= index.kinds[first] == Kind.PHRASE  # its other words fix the sense
    return zip(
        first[is_kin].tolist(), second[is_kin].tolist(), (is_derived[is_kin] > 0).tolist(), strict=True
    )


def _spelt_alike(index: Index, names: Array, others: Array) -> Iterator[tuple[int, int, bool]]:
    """As `kin`, by their spelling alone. An abbreviation has no ending."""
    singles = others[index.kinds[others] == Kind.WORD]
    spelt = zip(index.texts(singles), singles.tolist(), strict=True)
    known = {text.removesuffix(CONCEPT).lower(): term for text, term in spelt if not text[1].isupper()}
    texts = sorted(known)
    terms = [known[text] for text in texts]
    ids = index.words[terms, 0]
    in_names, word_ids = np.flatnonzero(np.isin(ids, index.words[names])).tolist(), ids.tolist()
    alike: dict[int, list[tuple[int, bool]]] = {}
    root_of: dict[int, int] = {}  # the first word that each is a form of
    for at in in_names:
        found = list(relatives(texts[at], texts))
        alike[terms[at]] = [(terms[other], is_derived) for other, is_derived in found]
        root = root_of.get(word_ids[at], word_ids[at])
        root_of |= {word_ids[other]: root for other, is_derived in found if not is_derived}

    phrases, by_roots = others[index.kinds[others] == Kind.PHRASE], defaultdict[tuple, list](list)
    for phrase, words in zip(phrases.tolist(), index.words[phrases].tolist(), strict=True):
        alike[phrase] = by_roots[tuple(map(root_of.get, words, words))]
        alike[phrase].append((phrase, False))
    for name in names.tolist():
        yield from ((name, term, is_derived) for term, is_derived in alike.get(name, ()) if term != name)


def short_forms(index: Index, names: Array, others: Array) -> Iterator[tuple[int, int]]:
    """Pairs of a name and its abbreviation among these terms, which records use without defining it."""
    shorts, longs = index.abbreviations(names), index.written(names)
    rows = [row for row, short in enumerate(shorts) if _SHORTEST <= len(short) < len(longs[row])]
    terms = index.find_all(shorts[row] + CONCEPT for row in rows)
    is_free = np.isin(terms, others) & ((index.alone[terms] >= _ALONE) | (index.opened[terms] >= _OPENS))
    is_free &= terms != names[rows]
    return zip(names[rows][is_free].tolist(), terms[is_free].tolist(), strict=True)


def synonyms(
    index: Index, uses: Uses, wordings: Wordings, tables: Pool, is_noun: Array
) -> Iterator[tuple[int, int]]:
    """Pairs of names for one subject, the surest first. Of each, the first is the better name.

    `tables` has the best terms of each subject's records.
    """
    names, owners = wordings.names, row_of_each(tables.starts)
    subject_of = np.full(len(uses.ends), -1)
    subject_of[wordings.forms] = row_of_each(wordings.starts)
    partners = subject_of[tables.terms]
    is_other = partners != owners
    ranks = offsets(is_other)[:-1] - offsets(is_other)[tables.starts[owners]]
    leads = np.flatnonzero(is_other & (partners >= 0) & (ranks < 2))[::-1]
    rank_of = dict(
        zip(
            zip(*np.array([owners, partners])[:, leads].tolist(), strict=True),
            ranks[leads].tolist(),
            strict=True,
        )
    )
    pairs = [
        (one, other) for (one, other), rank in rank_of.items() if rank + rank_of.get((other, one), 2) < 2
    ]
    one, other = np.array(pairs, np.int64).reshape(-1, 2).T
    shared = [len(np.intersect1d(*(tables.terms[tables.span(row)] for row in pair))) for pair in pairs]

    met = company_of(uses, names[one], names[other])
    has_name = met.under_second / met.second_titled.clip(_FEWEST_TITLES)
    has_other = met.under_first / met.first_titled.clip(_FEWEST_TITLES)
    named = (met.first_titled + met.under_second) / (met.first_titled + met.second_titled).clip(1)
    is_same = (has_name >= _IN_EACH_OTHERS[0]) & (has_other >= _IN_EACH_OTHERS[1]) & (named >= _NAMED)
    is_same &= 2 * met.both_titled <= _IN_ONE_TITLE * (met.under_first + met.under_second)
    is_same &= is_noun[one] & np.where(
        is_noun[other], np.minimum(has_name, has_other) <= _PARTNERS, index.kinds[names[one]] == Kind.WORD
    )
    cosine, fewest_shared = np.where(is_noun[other, None], _OF_NOUNS, _OF_AN_ADJECTIVE).T
    is_same &= (met.both >= cosine * np.sqrt(met.first * met.second)) & (shared >= fewest_shared)
    rows = np.flatnonzero(is_same)
    rows = rows[np.lexsort((-named[rows], -(has_name * has_other)[rows]))]
    return zip(names[one[rows]].tolist(), names[other[rows]].tolist(), strict=True)


def wordings_of(index: Index, forms: Sequence[Sequence[int]]) -> Wordings:
    """Each subject's forms begin with its name."""
    lexicon, names = lexicon_of(index), np.array([some[0] for some in forms], np.int64)
    words = lexicon.single_words(names)
    is_held = (words >= 0) & ((words >= 0).sum(axis=1) >= 2)[:, None]
    # Characters are no words, and without its number "type 2 diabetes" is another subject.
    is_held &= np.array([_is_loose(text) for text in index.written(names)], bool)[:, None]
    # Nor are "cancer cells" in "small cell lung cancer".
    is_held &= ~(lexicon.is_plain[words] & is_held).any(axis=1, keepdims=True)
    return Wordings.bare(forms)._replace(word_starts=offsets(is_held.sum(axis=1)), words=words[is_held])


def _is_loose(text: str) -> bool:
    """Whether a title that has the words of this phrase, in any order, has the phrase."""
    return all(len(word) > 1 and word.isalpha() for word in re.split("[ -]", text)) and " " in text
