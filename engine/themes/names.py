"""Short names for sets of records, made of their terms as the records write them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.index.index import Index
from engine.index.notation import CONCEPT, Kind
from engine.records import Record
from engine.themes.grammar import word_classes
from engine.themes.lexicon import lexicon_of
from engine.themes.model import Term
from engine.themes.spellings import spelling_of

Reader = Callable[[Numbers], Iterable[tuple[Numbers, Sequence[Record]]]]

LONGEST = 52  # characters
_CHARACTERS_READ = 2500
TERMS_READ = 12  # the worthiest
_MOST_SUBJECTS = 4
_AS_SECOND = 0.15  # of the first subject's alpha
_COVERS = 2 / 3  # a phrase that this share of the records has can be a name alone, or stand for its word
_NO_NOUN, _NO_SUBJECT = 0.3, 0.05  # what a term's salience is multiplied by
_HEADING = 0.6  # beside a concept, which is in the authors' own words
_IN_TITLE = 4  # what a title term or a starred heading is worth beside a mention
_ROOT = 5  # forms of one word, such as "diabetes" and "diabetic", begin with the same letters


def salience(index: Index, terms: Array, shares: Array) -> Array:
    """How well each term would serve as the name of some records, of which this share have it."""
    distinct, places = np.unique(terms, return_inverse=True)
    lexicon, merit = (
        lexicon_of(index),
        (index.stress[distinct] + 0.02).astype(float) ** 0.8 * index.idf[distinct],
    )
    merit[lexicon.is_plain[distinct] | lexicon.is_method[distinct]] *= _NO_SUBJECT
    if not index.is_paper:
        is_noun, _, is_no_name = word_classes(index, distinct)
        is_text = index.kinds[distinct] != Kind.HEADING
        merit *= np.where(is_text & ~is_noun, np.where(is_no_name, _NO_SUBJECT, _NO_NOUN), 1)
        merit *= np.where(is_text, (index.titled[distinct].clip(max=0.4) + 0.05) ** 0.5, _HEADING)
    is_chosen = np.isin(index.kinds[distinct], (Kind.TITLE_WORD, Kind.TITLE_PHRASE))
    headings = np.flatnonzero(index.kinds[distinct] == Kind.HEADING)
    is_chosen[headings] = [text.endswith("*") for text in index.texts(distinct[headings])]
    return (merit * np.where(is_chosen, _IN_TITLE, 1))[places] * shares


def name_of(subjects: Sequence[str]) -> str:
    """Of a theme that is held to one subject, or to two."""
    is_latin = all(subject[-1] < "\u0250" for subject in subjects)
    return capitalised((" and " if is_latin else " + ").join(subjects))


def capitalised(name: str) -> str:
    """Not "mRNA" or "p53", whose first letter is part of their spelling."""
    first = re.match(r"[^\W\d_]+", name)
    is_word = first and first[0].islower() and first[0][0].isascii() and not name[first.end() :][:1].isdigit()
    return name[0].upper() + name[1:] if is_word and len(first[0]) > 1 else name  # type: ignore[index]


class _NamePart(NamedTuple):
    text: str
    roots: frozenset[str]
    is_written: bool  # as records write it, and not in the lower case of a heading or of the paper's terms
    is_heading: bool


class _RatedPart(NamedTuple):
    spelling: _NamePart
    alpha: float
    share: float


class Namer:
    """No two names that one namer gives are the same."""

    def __init__(self, read: Reader) -> None:
        self._read = read
        self._taken: set[str] = set()
        self._records: dict[int, Record] = {}
        self._written: dict[str, str] = {}

    def read_ahead(self, examples: Iterable[int]) -> None:
        """Fetch in one go the records that names may need."""
        if missing := sorted(set(examples) - self._records.keys()):
            for numbers, records in self._read(np.array(missing, np.int32)):
                self._records.update(zip(numbers.tolist(), records, strict=True))

    def name(self, terms: Sequence[Term], example: int | None, *, broad: bool = False) -> str:
        """Of the records whose terms these are, the worthiest first. A broad set gets more subjects.

        `example` is the number of one of them, which shows how the paper's terms and headings are written.
        """
        parts: list[str] = []
        for subject in islice(_subjects(terms), _MOST_SUBJECTS):
            if not parts:
                least = 0 if broad else _AS_SECOND * subject.alpha
                is_whole = len(subject.spelling.roots) > 1 and subject.share >= _COVERS
                enough = 3 if broad else 1 if is_whole else 2
            is_too_long = len(", ".join([*parts, subject.spelling.text])) > LONGEST
            if (subject.alpha < least or is_too_long) and self._is_free(parts):
                break
            parts.append(self._as_written(subject.spelling, example))
            if len(parts) >= enough and self._is_free(parts):
                break
        return self.claim(capitalised(", ".join(parts)) or "Mixed records")

    def claim(self, name: str) -> str:
        """The name, with a number if it is taken."""
        free, number = name, 1
        while free.casefold() in self._taken:
            number += 1
            free = f"{name} ({number})"
        self._taken.add(free.casefold())
        return free

    def _is_free(self, parts: list[str]) -> bool:
        return bool(parts) and ", ".join(parts).casefold() not in self._taken

    def _as_written(self, spelling: _NamePart, example: int | None) -> str:
        if spelling.is_written or example is None:
            return spelling.text
        if spelling.text not in self._written:
            if example not in self._records:
                self.read_ahead([example])
            self._written[spelling.text] = _written_in(self._records[example], spelling)
        return self._written[spelling.text]


def _written_in(record: Record, spelling: _NamePart) -> str:
    """A title and a heading may have capitals of their own, so the abstract comes first."""
    written = f". {record.abstract[:_CHARACTERS_READ]}. {record.title}. "
    words = spelling.text.replace("-", " ").split()
    # The paper's pairs cross a bracket, as in "zidovudine (AZT)".
    for some in (words,) if spelling.is_heading or len(words) < 2 else (words, words[:-1]):
        if found := _find(" ".join(some), written):
            return found
    heading = next((each for each in record.mesh if words[0] in each.lower()), "").partition("/")[0]
    symbols = {
        word.lower(): word for word in re.findall(r"\w+", heading) if len(word) < 2 or not word.istitle()
    }
    return re.sub(
        r"\w+", lambda word: symbols.get(word[0]) or _find(word[0], written) or word[0], spelling.text
    )


def _find(words: str, written: str) -> str:
    """The words as a text first writes them, less the capital of a sentence."""
    plain = written.replace("İ", "I").lower().replace("-", " ")  # as long as the text
    at = plain.find(words)
    while at >= 0:
        end = at + len(words)
        if not (plain[at - 1].isalnum() or plain[end].isalnum()):
            found, starts_sentence = written[at:end], written[at - 2] in ".:?" or written[at - 1] == "["
            return found.lower() if starts_sentence and found[1:].islower() and len(found) > 3 else found
        at = plain.find(words, end)
    return ""


def _subjects(terms: Sequence[Term]) -> Iterator[_RatedPart]:
    """Each brings only new words."""
    spellings, said = [_spelling(term.term) for term in terms], set[str]()
    for spelling, term in zip(spellings, terms, strict=True):
        if said.isdisjoint(spelling.roots) and len(spelling.text) > 1:
            least = _COVERS * term.share
            phrases = [
                each
                for each, other in zip(spellings, terms, strict=True)
                if len(each.roots) > 1 and other.share >= least and said.isdisjoint(each.roots)
            ]
            whole = _completed(spelling, phrases)
            said |= whole.roots
            yield _RatedPart(whole, term.alpha, term.share)


def _completed(spelling: _NamePart, phrases: list[_NamePart]) -> _NamePart:
    """A word gives way to one of these phrases, and the paper's pairs of words are joined."""
    spelling = next((each for each in phrases if spelling.roots < each.roots), spelling)
    if spelling.is_written or spelling.is_heading or " " not in spelling.text:
        return spelling
    text, roots = spelling[:2]
    for pair in phrases:
        if not (pair.is_heading or pair.roots <= roots or len(text) + len(pair.text) > LONGEST):
            first, _, second = pair.text.partition(" ")
            if text.endswith(f" {first}"):
                text, roots = f"{text} {second}", roots | pair.roots
            elif text.startswith(f"{second} "):
                text, roots = f"{first} {text}", roots | pair.roots
    return _NamePart(text, roots, False, False)


@lru_cache(maxsize=1 << 16)
def _spelling(term: str) -> _NamePart:
    text, kind, stems = spelling_of(term)
    if kind == Kind.HEADING and " and " not in text:
        text = " ".join(reversed(text.split(", ")))  # MeSH's "sarcoma, kaposi"
    return _NamePart(
        text, frozenset(stem[:_ROOT] for stem in stems), term.endswith(CONCEPT), kind == Kind.HEADING
    )
