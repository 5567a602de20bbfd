"""How likely a term is to mean its concept before any record is seen, from its form and from a dictionary."""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from engine.index.stopwords import ENGLISH
from engine.labels import shipped
from engine.labels.folding import keys_of
from engine.labels.forms import is_abbreviation, key, words_of
from engine.labels.making import tables
from engine.labels.making.lists import listed, lists, words
from engine.labels.vocabulary import FALSE_FRIEND, PLAIN, SURE, TECHNICAL, Case, Synonym, Trait

_ALL_SUIT, _SHORT_WORD = 12, 5
_ELEMENT, _USUALLY, _WHEN_LONG = -8, 15, 15
_MANY_SENSES = 8  # with so many, as "depression" has, a word is doubtful however long
_SHORT, _LONG = (
    5,
    9,
)  # letters: a short word in capitals is an abbreviation, and a long one is seldom a metaphor
_LONGEST_TERM = 8  # words; longer ones are systematic names that no abstract writes out
_STOP_WORDS = frozenset(ENGLISH.split())


class Headword(NamedTuple):
    senses: int
    shares: dict[str, int]  # percentages of its uses: "v" as a verb, and by branch of MeSH

    def share(self, branches: str) -> float:
        return max(self.shares.get(letter, 0) for letter in branches) / 100


_NO_NOUN = Headword(2, {"v": 100})


@cache
def entry(term: str) -> Headword | None:
    """What the dictionary says of a word or of two, or else of a word that would be matched with it."""
    entries = _dictionary()
    if known := entries.get(key(term)) or entries.get(term.lower()):
        return known
    return _entries_by_key().get(keys_of([term.lower()])[0]) if term.isalpha() and len(term) > 2 else None


def phrases() -> Iterator[tuple[str, str, Headword]]:
    """The dictionary's entries of two words."""
    for text, known in _dictionary().items():
        first, space, last = text.partition(" ")
        if space:
            yield first, last, known


def is_stop_word(term: str) -> bool:
    return _STOP_WORDS.issuperset(words_of(term))


def symbol_case(symbol: str) -> Case:
    first = symbol.replace("-", " ").split()[0]
    if first.isdigit():
        return Case.NUMBER
    if first.isupper():
        return Case.UPPER | Case.MIXED if len(first) > 3 else Case.UPPER
    return Case.LOWER if first.islower() else Case.CAPITALISED if first.istitle() else Case.MIXED


def rated(term: str, branches: str) -> Synonym | None:
    """A term of a concept in these branches of MeSH, or None if text could never be taken to mean it."""
    parts = words_of(term)
    if not parts or len(parts) > _LONGEST_TERM or "".join(parts).isdigit():
        return None
    if is_abbreviation(term) and "Z" not in branches:
        return _abbreviation(term)
    if "Z" in branches:
        return Synonym(
            term, symbol_case(term) if is_abbreviation(term) else Case.CAPITALISED, TECHNICAL, Trait.PLACE
        )
    if re.fullmatch(r"[A-Z][a-z]\d?", term) and term[:2] in words("terms", "elements"):
        return Synonym(term, Case.CAPITALISED, _ELEMENT, Trait.SYMBOL)
    if len(term) < 3 or is_stop_word(term):
        return None
    known, is_short = entry(term), len(parts) == 1 and len(term) <= _SHORT
    case = Case.WORD if is_short else Case.ANY
    if term.lower() in words("terms", "lower_case"):
        case = Case.LOWER
    if term.lower().removesuffix("s") in words("drugs", "salts") and "D" in branches:
        return Synonym(term, case, PLAIN, Trait.SALT)
    trait = Trait.VERB if known and known.shares.get("v") else Trait.WORD
    if key(term) in _false_friends():
        return Synonym(term, case, FALSE_FRIEND, trait)
    if len(parts) > 1 and (not known or known.senses == 1 or known.share(branches) == 1):
        return Synonym(term, case, SURE, Trait.DISORDER if "C" in branches else Trait.NONE)
    if not known:
        return Synonym(
            term, case, _SHORT_WORD if is_short else TECHNICAL, Trait.WORD if is_short else Trait.NONE
        )
    if known.senses == 1 or known.share(branches) == 1:
        return Synonym(term, case, PLAIN if known.senses == 1 else _ALL_SUIT, trait)
    share = min(max(known.share(branches), 0.05), 0.9)
    odds = round(6 * math.log(share / (1 - share)))
    if len(term) >= _LONG and known.senses < _MANY_SENSES:
        odds += _WHEN_LONG
    return Synonym(term, case, odds, trait)


def _abbreviation(term: str) -> Synonym | None:
    """The shorter it is, the more things it stands for."""
    size = sum(map(str.isalnum, term))
    if term in words("terms", "short_abbreviations"):
        return Synonym(term, symbol_case(term) | Case.MIXED, _USUALLY, Trait.SYMBOL)
    if size < 3:
        return None
    is_word = entry(term) is not None and term.isalpha() and term.isupper()
    odds = {3: -35, 4: -10}.get(size, 15) - 15 * is_word + 10 * (not term.isalpha())
    return Synonym(term, symbol_case(term), odds, Trait.SYMBOL)


@cache
def _dictionary() -> dict[str, Headword]:
    return {
        word: Headword(int(senses), {cell[0]: int(cell[1:]) for cell in tables.items(shares)})
        for word, senses, shares in tables.read(shipped.DICTIONARY)
    }


@cache
def _false_friends() -> set[str]:
    return set(map(key, listed(lists("terms")["false_friends"])))


@cache
def _entries_by_key() -> dict[int, Headword]:
    """The dictionary's words, the forms of its verbs, and stop words."""
    entries = dict.fromkeys(_STOP_WORDS, _NO_NOUN)
    for word, known in _dictionary().items():
        if "v" in known.shares and " " not in word:
            stem = word.removesuffix("e")
            entries |= dict.fromkeys((f"{stem}ed", f"{stem}ing"), _NO_NOUN)
    entries |= {word: known for word, known in _dictionary().items() if " " not in word}
    return dict(zip(keys_of(list(entries)), entries.values(), strict=True))
