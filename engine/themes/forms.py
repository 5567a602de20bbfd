"""The ways in which records write one subject: "pregnancy" and "pregnant", "liver" and "hepatic"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from engine.arrays import Array, offsets
from engine.index.index import Index
from engine.themes.emphasis import Uses, Wordings
from engine.themes.habits import company_of
from engine.themes.lexicon import lexicon_of

# What is left of a word without its ending: "apopto" of "apoptosis" and of "apoptotic".
_ENDING = re.compile(
    r"(?<=\w{3})(?:'s|s|ies|[aeiy]|um|us|on|ae|hood|ance|ancy|ant|ence|ent|ity|ism|ous|ing|ed|ial|ian|ia|al"
    r"|[st]is|[st]?i?ical|[st]?ic|[st]y|ar|ary|ate|ation|at?ory|ated|ative|ion|ive|ious|ional|en|eal|ine?|oid"
    r"|(?<=bio)(?:me|ta))e?s?$"
)
_SHORTEST = 3  # letters. A shorter abbreviation stands for too many things
_ALONE = 0.8  # of its records, that must have it outside longer terms: "CSF" is also in "G-CSF"
_MOST_OF_A_ROOT = 12
_KIN_SHARE, _KIN_LIFT = 0.2, 3  # of one form's records that have the other, and that over chance

# A noun and its adjective stand in each other's records, and hardly ever in one title.
_IN_EACH_OTHERS, _SYNONYM_LIFT, _IN_ONE_TITLE, _FEWEST_TITLES = (0.3, 0.2), 6, 0.2, 12


def kin(index: Index, uses: Uses, names: Array, others: Array) -> Iterator[tuple[int, int]]:
    """Pairs of a name and another of these terms that is a form of it, in the order of the names."""
    roots = dict(zip(others.tolist(), map(_roots, index.written(others)), strict=True))
    by_root = defaultdict(list)
    for term, root in roots.items():
        by_root[root].append(term)
    pairs = [
        (name, other)
        for name in names.tolist()
        for other in by_root[roots[name]][:_MOST_OF_A_ROOT]
        if other != name
    ]
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T
    met = company_of(uses, first, second)
    share = np.maximum(met.both / met.second.clip(1), met.under_second / met.second_titled.clip(3))
    is_kin = share >= np.maximum(_KIN_SHARE, np.minimum(_KIN_LIFT * met.first / met.records, 0.5))
    return zip(first[is_kin].tolist(), second[is_kin].tolist(), strict=True)


def short_forms(index: Index, names: Array, others: Array) -> Iterator[tuple[int, int]]:
    """Pairs of a name and its abbreviation among these terms, which records use without defining it."""
    shorts, longs = index.abbreviations(names), index.written(names)
    term_of = dict(zip(index.written(others), others.tolist(), strict=True))
    for name, short, long in zip(names.tolist(), shorts, longs, strict=True):
        if _SHORTEST <= len(short) < len(long) and short in term_of and index.alone[term_of[short]] >= _ALONE:
            yield name, term_of[short]


def nouns_of(uses: Uses, nouns: Array, adjectives: Array) -> Iterator[tuple[int, int]]:
    """Of these pairs, those in which the adjective is the noun's own, the surest first."""
    met = company_of(uses, nouns, adjectives)
    noun_share = met.under_second / met.second_titled.clip(_FEWEST_TITLES)
    adjective_share = met.under_first / met.first_titled.clip(_FEWEST_TITLES)
    is_own = (noun_share >= _IN_EACH_OTHERS[0]) & (adjective_share >= _IN_EACH_OTHERS[1])
    is_own &= noun_share * met.records >= _SYNONYM_LIFT * met.first
    is_own &= 2 * met.both_titled <= _IN_ONE_TITLE * (met.under_first + met.under_second)
    is_own &= met.second <= 1.25 * met.first  # most members must still have the theme's name
    rows = np.flatnonzero(is_own)
    rows = rows[np.argsort(-(noun_share * adjective_share)[rows], kind="stable")]
    return zip(nouns[rows].tolist(), adjectives[rows].tolist(), strict=True)


def wordings_of(index: Index, forms: Sequence[Sequence[int]]) -> Wordings:
    """Each subject's forms begin with its name."""
    lexicon, names = lexicon_of(index), np.array([some[0] for some in forms], np.int64)
    words = lexicon.single_words(names)
    is_held = (words >= 0) & ((words >= 0).sum(axis=1) >= 2)[:, None]
    # Characters are no words, and without its number "type 2 diabetes" is another subject.
    is_held &= np.array([_is_loose(text) for text in index.written(names)], bool)[:, None]
    # Nor are "cancer cells" in "small cell lung cancer".
    is_held &= ~(lexicon.is_plain[words] & is_held).any(axis=1, keepdims=True)
    return Wordings(
        offsets(np.array([len(some) for some in forms], np.int64)),
        np.array([term for some in forms for term in some], np.int64),
        offsets(is_held.sum(axis=1)),
        words[is_held],
    )


def _is_loose(text: str) -> bool:
    """Whether a title that has the words of this phrase, in any order, has the phrase."""
    return all(len(word) > 1 and word.isalpha() for word in re.split("[ -]", text)) and " " in text


def _roots(text: str) -> tuple[str, ...]:
    """An abbreviation has no ending."""
    return tuple(word if word.isupper() else _root(word.lower()) for word in text.split())


@lru_cache(maxsize=1 << 16)
def _root(word: str) -> str:
    return _ENDING.sub("", _ENDING.sub("", word)).rstrip("st")  # "vaccin-ation" and "vacc-ine"
