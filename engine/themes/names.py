"""Short names for sets of records, made of their terms as the records write them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, islice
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
_RECORDS_READ, _CHARACTERS_READ, _TERMS_READ = 2, 2500, 30
_MOST_SUBJECTS = 4
_AS_SECOND = 0.15  # of the first subject's alpha
_COVERS = 2 / 3  # a phrase that this share of the records has can be a name alone, or stand for its word
_NO_NOUN, _NO_SUBJECT = 0.3, 0.05  # what a term's salience is multiplied by
_HEADING = 0.25  # beside a concept, which is in the authors' own words
_IN_TITLE = 4  # what a title term or a starred heading is worth beside a mention
_ROOT = 5  # forms of one word, such as "diabetes" and "diabetic", begin with the same letters
_WORDS = re.compile(r"[^\W_]+")
_GAPS = str.maketrans(dict.fromkeys("-‐‑–/", " ") | {"İ": "i"})  # lower case must keep the text's length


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
    return merit[places] * shares


def name_of(subjects: Sequence[str]) -> str:
    """Of a theme that is held to one subject, or to two."""
    is_latin = all(subject[-1] < "\u0250" for subject in subjects)
    return capitalised((" and " if is_latin else " + ").join(subjects))


def capitalised(name: str) -> str:
    """Not "mRNA" or "p53", whose first letter is part of their spelling."""
    first = re.match(r"[^\W\d_]+", name)
    is_word = first and first[0].islower() and first[0][0].isascii() and not name[first.end() :][:1].isdigit()
    return name[0].upper() + name[1:] if is_word and len(first[0]) > 1 else name  # type: ignore[index]


class _Subject(NamedTuple):
    text: str
    roots: frozenset[str]
    alpha: float
    share: float
    worth: float
    is_written: bool  # as records write it, and not in the lower case of a heading or of the paper's terms
    is_heading: bool


class Namer:
    """No two names that one namer gives are the same."""

    def __init__(self, read: Reader, taken: Iterable[str] = ()) -> None:
        self._read = read
        self._taken = {name.casefold() for name in taken}
        self._texts: dict[int, tuple[str, str]] = {}

    def forget_names(self) -> None:
        self._taken.clear()

    def read_ahead(self, memberships: Iterable[Numbers]) -> None:
        """Fetch in one go the records that naming these may need."""
        wanted = {number for members in memberships for number in members[:_RECORDS_READ].tolist()}
        if missing := sorted(wanted - self._texts.keys()):
            for numbers, records in self._read(np.array(missing, np.int32)):
                self._texts.update(zip(numbers.tolist(), map(_text_of, records), strict=True))

    def name(
        self, terms: Sequence[Term], salience: Array, shares: Array, members: Numbers, *, broad: bool = False
    ) -> str:
        """Each term has a `salience`, and a share of the members. A broad set gets more subjects."""
        chosen: list[_Subject] = []
        for subject in islice(
            _subjects(terms[:_TERMS_READ], salience.tolist(), shares.tolist()), _MOST_SUBJECTS
        ):
            is_slight = bool(chosen) and not broad and subject.alpha < _AS_SECOND * chosen[0].alpha
            is_too_long = len(_listed([*chosen, subject])) > LONGEST
            if (is_slight or is_too_long) and self._is_free(chosen):
                break
            chosen.append(subject if subject.is_written else self._as_written(subject, members))
            is_whole = len(chosen[0].roots) > 1 and chosen[0].share >= _COVERS
            if (len(chosen) >= 3 if broad else len(chosen) >= 2 or is_whole) and self._is_free(chosen):
                break
        return self.claim(_listed(chosen) or "Mixed records")

    def claim(self, name: str) -> str:
        """The name, with a number if it is taken."""
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        name = next(each for each in numbered if each.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name

    def _is_free(self, chosen: list[_Subject]) -> bool:
        return bool(chosen) and _listed(chosen).casefold() not in self._taken

    def _as_written(self, subject: _Subject, members: Numbers) -> _Subject:
        self.read_ahead([members])
        texts = [self._texts[number] for number in members[:_RECORDS_READ].tolist()]
        words = subject.text.split()
        # The paper's pairs cross a bracket, as in "zidovudine (AZT)".
        for some in (words,) if subject.is_heading or len(words) < 2 else (words, words[:-1]):
            if found := _find(" ".join(some), texts):
                return subject._replace(text=found)
        return subject._replace(text=" ".join(_find(word, texts) or word for word in words))


def _text_of(record: Record) -> tuple[str, str]:
    """As written, and as long in lower case. A title and a heading may have capitals of their own."""
    headings = " ".join(
        word.lower() if word.istitle() else word for word in _WORDS.findall(" ".join(record.mesh))
    )
    written = f". {record.abstract[:_CHARACTERS_READ]}. {record.title}. {headings}. "
    return written, written.translate(_GAPS).lower()


def _find(words: str, texts: list[tuple[str, str]]) -> str:
    """The words as the first of these texts to have them writes them, less the capital of a sentence."""
    words = words.replace("-", " ")
    for written, plain in texts:
        at = plain.find(words)
        while at >= 0:
            end = at + len(words)
            if not (plain[at - 1].isalnum() or plain[end].isalnum()):
                found, starts_sentence = written[at:end], written[at - 2] in ".:?" or written[at - 1] == "["
                return found.lower() if starts_sentence and found[1:].islower() and len(found) > 3 else found
            at = plain.find(words, end)
    return ""


def _subjects(terms: Sequence[Term], salience: list[float], shares: list[float]) -> Iterator[_Subject]:
    """Best first. Each brings only new words."""
    by_text: dict[str, _Subject] = {}
    for term, merit, share in zip(terms, salience, shares, strict=False):
        text, roots, factor, is_written = _read(term.term)
        worth = term.alpha * merit * factor
        if known := by_text.get(text.lower()):
            best = known if known.is_written or not is_written else known._replace(text=text, is_written=True)
            by_text[text.lower()] = best._replace(share=max(share, known.share), worth=known.worth + worth)
        else:
            by_text[text.lower()] = _Subject(
                text, roots, term.alpha, share, worth, is_written, "!!" not in term.term
            )
    candidates, said = sorted(by_text.values(), key=lambda each: -each.worth), set[str]()
    phrases = [each for each in candidates if len(each.roots) > 1]
    for subject in candidates:
        if not subject.roots & said and len(subject.text) > 1:
            subject = _completed(subject, [each for each in phrases if not each.roots & said])
            said |= subject.roots
            yield subject


def _completed(subject: _Subject, phrases: list[_Subject]) -> _Subject:
    """A word gives way to a phrase that most of its records have, and the paper's pairs of words are joined."""
    phrases = [each for each in phrases if each.share >= _COVERS * subject.share]
    fuller = next((each for each in phrases if subject.roots < each.roots), subject)
    subject = fuller._replace(alpha=subject.alpha)
    for pair in phrases if not (subject.is_written or subject.is_heading) and " " in subject.text else ():
        first, _, second = pair.text.partition(" ")
        if pair.is_heading or pair.roots <= subject.roots or len(subject.text) + len(pair.text) > LONGEST:
            continue
        if subject.text.endswith(f" {first}"):
            subject = subject._replace(text=f"{subject.text} {second}", roots=subject.roots | pair.roots)
        elif subject.text.startswith(f"{second} "):
            subject = subject._replace(text=f"{first} {subject.text}", roots=subject.roots | pair.roots)
    return subject


@lru_cache(maxsize=1 << 16)
def _read(term: str) -> tuple[str, frozenset[str], float, bool]:
    """A term's text and the roots of its words, what its kind is worth, and whether it is as records write it."""
    text, kind, stems = spelling_of(term)
    if kind == Kind.HEADING and " and " not in text:
        text = " ".join(reversed(text.split(", ")))  # MeSH's "sarcoma, kaposi"
    is_chosen = kind in (Kind.TITLE_WORD, Kind.TITLE_PHRASE) or term.endswith("*")
    roots = frozenset(stem.lower()[:_ROOT] for stem in stems)
    return text, roots, _IN_TITLE if is_chosen else 1, term.endswith(CONCEPT)


def _listed(chosen: Sequence[_Subject]) -> str:
    return capitalised(", ".join(subject.text for subject in chosen))
