"""The foci whose concepts are the index's own words and phrases: General, and the proper names among them."""

import calendar
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.index.index import Index
from engine.index.notation import CONCEPT, Kind
from engine.labels.forms import key, singular
from engine.themes.wording import PLAIN

# The words in which any work is reported, whatever its subject, and those of its statistics.
_STATISTICS = """
aor ci confidence hr interval iqr median odds rr sd se significantly show showed shown demonstrate
demonstrated suggest revealed observed performed identified included including investigate investigated
evaluate evaluated assess assessed determine analyzed analysed conducted reported provide present
important recent following get got getting
"""
_REPORTING = frozenset(f"{PLAIN} {_STATISTICS}".split())
_LEAST_ALONE = 0.2  # of its records: a word that is nearly always part of a phrase is left to the phrase
_COMMON, _COMMON_RECORDS, _LEAST_STRESS = 0.02, 30, 0.3
_SAMPLE = 3000  # records, and characters of each, in which capitals are looked at
_CAPITALISED, _INSIDE_A_SENTENCE = re.compile(r"\b[A-Z][a-z]\w*"), re.compile(r"(?<=[a-z] )[A-Z][a-z]\w*")
_LEAST_INSIDE = 0.1  # of the times that a name has its capital, those in which no sentence starts with it
_NO_NAMES = (*calendar.month_name, *calendar.day_name, "Mr", "Mrs", "Ms", "Dr", "Prof")
_JOINING = ("of", "and", "the", "de", "van", "von")


class Terms:
    """An index, read as a `Column` is."""

    def __init__(self, index: Index, eligible: Array) -> None:
        self._index, self.frequency = index, np.where(eligible, index.frequency, 0)

    def count(self, numbers: Numbers, flag: int = 0) -> tuple[Array, Array]:
        if flag:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        terms, counts = self._index.count(self._index.positions(numbers))
        kept = np.flatnonzero(self.frequency[terms])
        return terms[kept], counts[kept]

    def holders(self, term: int, flag: int = 0) -> Numbers:
        return np.sort(self._index.numbers[self._index.documents_with(term)])[: 0 if flag else None]

    def names_of(self, terms: Array) -> list[str]:
        return self._index.written(terms)

    def find(self, name: str) -> int:
        return self._index.find(name + CONCEPT)


def general_terms(index: Index) -> Array:
    """Which terms may be labels under General."""
    eligible = (index.kinds <= Kind.PHRASE) & ~index.boilerplate & (index.alone >= _LEAST_ALONE)
    reporting = index.find_all(word + CONCEPT for word in _REPORTING)
    eligible[reporting[reporting >= 0]] = False
    # Where records are long enough to repeat their subjects, a common word that they do not repeat is none.
    common = np.flatnonzero(eligible & (index.frequency >= max(_COMMON * len(index), _COMMON_RECORDS)))
    if 2 * np.count_nonzero(index.stress[common] >= _LEAST_STRESS / 2) >= len(common):
        eligible[common] = (index.stress[common] >= _LEAST_STRESS) | (index.kinds[common] == Kind.PHRASE)
    return eligible


def proper_names(index: Index, corpus: Corpus) -> Array:
    """Which terms the records mostly write with capitals, and not just because they start a sentence."""
    terms = np.flatnonzero((index.kinds <= Kind.PHRASE) & (index.alone >= _LEAST_ALONE))
    seen, inside = Counter[str](), Counter[str]()
    for _, records in corpus.batches(index.numbers[index.live][:_SAMPLE]):
        text = "\n".join((record.abstract or record.title)[:_SAMPLE] for record in records)
        seen.update(_CAPITALISED.findall(text))
        inside.update(_INSIDE_A_SENTENCE.findall(text))
    only_first = {word for word, count in seen.items() if inside[word] < _LEAST_INSIDE * count}.union(
        _NO_NAMES
    )
    eligible = np.zeros(len(index.keys), bool)
    # An abbreviation is a name only if what it stands for is one.
    eligible[terms] = [
        _is_proper(text) and text not in only_first and not (text.isupper() and other.islower())
        for text, other in zip(index.written(terms), index.abbreviations(terms), strict=True)
    ]
    return eligible


def distinct(texts: Sequence[str], counts: Array, top: int) -> list[int]:
    """The places of the first terms that repeat no better one, as "carinii" does "pneumocystis carinii"."""
    words, sizes = [f" {key(text)} " for text in texts], counts.tolist()
    shown: list[int] = []
    for place, (term, size) in enumerate(zip(words, sizes, strict=True)):
        if len(shown) == top:
            break
        in_phrase = any(
            term in other and term != other and most >= 0.8 * size
            for other, most in zip(words, sizes, strict=True)
        )
        if (
            not in_phrase
            and not _is_reporting(texts[place])
            and not any(_overlap(term, words[better]) and 2 * size >= sizes[better] for better in shown)
        ):
            shown.append(place)
    return shown


def _overlap(term: str, other: str) -> bool:
    ours, theirs = term.split(), other.split()
    return term in other or other in term or ours[:1] == theirs[-1:] or ours[-1:] == theirs[:1]


def _is_reporting(text: str) -> bool:
    words = text.lower().split()
    return len(text) < 2 or all(
        word in _REPORTING or singular(word) in _REPORTING or not any(map(str.isalpha, word))
        for word in words
    )


def _is_proper(text: str) -> bool:
    """By its commonest spelling in the records. A short run of capitals is more often a thing than a name."""
    words = text.split()
    is_code = any(map(str.isdigit, text)) or (text.isupper() and len(text) < 3)
    return not is_code and text[:1].isupper() and all(word[0].isupper() or word in _JOINING for word in words)
