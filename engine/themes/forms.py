"""The ways in which records write one subject: "pregnancy" and "pregnant", or an abbreviation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from engine.arrays import Array, offsets
from engine.index.index import Index
from engine.index.notation import CONCEPT, Kind
from engine.themes.emphasis import Uses, Wordings
from engine.themes.endings import relatives
from engine.themes.habits import company_of
from engine.themes.lexicon import lexicon_of

_SHORTEST = 3  # letters. A shorter abbreviation stands for too many things
_ALONE, _OPENS = 0.8, 0.6  # of its records: "CSF" is also the end of "G-CSF"
_KIN_SHARE, _KIN_LIFT = 0.2, 3  # of one form's records that have the other, and that over chance
_DERIVED_SHARE = 0.6  # the same for a derivative, which more often means something else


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
    # "LED" is not free where most records mean "led".
    is_free &= np.array(
        [text == shorts[row] for text, row in zip(index.written(terms), rows, strict=True)], bool
    )
    return zip(names[rows][is_free].tolist(), terms[is_free].tolist(), strict=True)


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
