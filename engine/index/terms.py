"""The terms of records, as section 6 of the paper defines them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index import characters, stopwords
from engine.index.index import TITLED, Index, term_key, term_text
from engine.index.notation import Kind, heading_terms, keyword_term, split
from engine.index.numbering import Numbering
from engine.index.tokens import Tokens, spelling, tokenize
from engine.records import Record

_LONGEST_WORD = 60  # longer runs of letters are sequences or encoded data
_LONGEST_NUMBER = 3  # "trisomy 21" is a phrase; a word before a year is not
_HEADING_WORDS = 4
_CLOSING_WORDS = 24


class Occurrences(NamedTuple):
    documents: Array
    keys: Array
    aside: Array  # it lies in a section heading, a text's last line, or a bracket that ends a title


class Lexicon:
    """Numbers the words and headings that it meets, and turns records into term keys."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._numbering = Numbering()
        self._languages = np.zeros(0, np.uint8)  # per word, a bit for each stop list that has it
        self.headings: dict[str, int] = {}
        self.keyword_uses: Counter[int] = Counter()
        self._heading_terms: dict[str, list[int]] = {}

    def occurrences(self, records: Sequence[Record]) -> Occurrences:
        parts = (*self._text_terms(records), self._subject_terms(records))
        return Occurrences(*map(np.concatenate, zip(*parts, strict=True)))

    def _text_terms(self, records: Sequence[Record]) -> list[Occurrences]:
        texts = [text for record in records for text in (record.title, record.abstract)]
        tokens = tokenize(texts)
        text_of = row_of_each(tokens.starts)
        words = self._number_words(texts, tokens, text_of)
        lengths = tokens.ends - tokens.begins
        is_number, is_letter = tokens.shapes == characters.NUMBER, lengths == 1

        # "Vitamin A" and "class I" end in a name, not in a stop word.
        is_name = is_letter & (tokens.shapes == characters.UPPER) & (tokens.gaps <= characters.SPACE)
        usable = ~_stopped(self._languages[words], text_of, len(texts)) & (lengths <= _LONGEST_WORD)
        usable &= ~is_number | (lengths <= _LONGEST_NUMBER)
        is_word = usable & ~is_number & ~is_letter
        hyphenated = tokens.gaps[1:] == characters.HYPHEN
        ends_phrase = (tokens.gaps[1:] <= characters.OPEN) & (
            is_word[:-1] & (usable | is_name)[1:]
            | usable[:-1] & ~is_number[:-1] & is_word[1:]
            | usable[:-1] & usable[1:] & hyphenated & (is_number[:-1] != is_number[1:])
        )

        aside = _asides(tokens, text_of) | _in_title_notes(texts, tokens, text_of)
        at_word, at_phrase = np.flatnonzero(is_word), np.flatnonzero(ends_phrase)
        found = []
        for kind, at, second in (Kind.WORD, at_word, 0), (Kind.PHRASE, at_phrase, words[at_phrase + 1]):
            text, keys = text_of[at], np.asarray(term_key(int(kind), words[at], second))
            anywhere = Occurrences(text >> 1, keys, aside[at])
            titled = Occurrences(*(column[text & 1 == 0] for column in anywhere))
            found += [anywhere, titled._replace(keys=titled.keys + TITLED)]
        return found

    def _number_words(self, texts: list[str], tokens: Tokens, text_of: Array) -> Array:
        words = self._numbering.number(tokens.hashes)
        fresh = np.flatnonzero(words >= len(self.words))
        firsts = fresh[np.diff(np.maximum.accumulate(words[fresh]), prepend=-1) > 0]
        places = zip(
            *(column[firsts].tolist() for column in (text_of, tokens.begins, tokens.ends)), strict=True
        )
        new_words = [spelling(texts[text], begin, end) for text, begin, end in places]
        self.words += new_words
        lists = _stop_lists()
        languages = np.array([lists.get(word, 0) for word in new_words], np.uint8)
        self._languages = np.append(self._languages, languages)
        return words.astype(np.int64)

    def _subject_terms(self, records: Sequence[Record]) -> Occurrences:
        per_record = [self._subjects(record) if record.mesh or record.keywords else () for record in records]
        documents = np.repeat(np.arange(len(records), dtype=np.int32), list(map(len, per_record)))
        headings = np.fromiter(chain.from_iterable(per_record), np.int64, len(documents))
        keys = np.asarray(term_key(int(Kind.HEADING), headings))
        return Occurrences(documents, keys, np.zeros(len(keys), bool))

    def _subjects(self, record: Record) -> list[int]:
        subjects = [self._heading(keyword_term(word)) for word in record.subject_keywords]
        if subjects:
            self.keyword_uses.update(subjects)
        for text in record.mesh:
            if text not in self._heading_terms:
                self._heading_terms[text] = list(map(self._heading, heading_terms(text)))
            subjects += self._heading_terms[text]
        return subjects

    def _heading(self, term: str) -> int:
        return self.headings.setdefault(term, len(self.headings))


def terms_of_record(record: Record) -> Counter[str]:
    """The words and phrases of a record that need not be in any index, in the paper's notation."""
    lexicon = Lexicon()
    keys = lexicon.occurrences([replace(record, mesh=(), keywords=())]).keys.tolist()
    return Counter(term_text(key, lexicon.words.__getitem__) for key in keys)


def forms_of(index: Index, typed: str) -> Array:
    """The index's terms for a word, phrase or heading as a person types it. The commonest comes first."""
    if (exact := index.find(typed.strip())) >= 0:
        return np.array([exact])
    terms = terms_of_record(Record(title=typed))
    phrases = [term for term in terms if split(term)[1] in (Kind.PHRASE, Kind.TITLE_PHRASE)]
    found = index.find_all([*(phrases or terms), keyword_term(typed), keyword_term(typed) + "*"])
    return np.unique(found[found >= 0])


@cache
def _stop_lists() -> dict[str, int]:
    """For each stop word, a bit for every list that has it. English is the lowest."""
    lists: dict[str, int] = {}
    for language, words in enumerate((stopwords.ENGLISH, *stopwords.OTHER_LANGUAGES)):
        for word in words.split():
            lists[word] = lists.get(word, 0) | 1 << language
    return lists


def _stopped(languages: Array, text_of: Array, texts: int) -> Array:
    """Which tokens are stop words: in English, or in another language that their text has plenty of."""
    english = languages & 1 == 1
    other = np.flatnonzero((languages > 0) & ~english)
    enough = np.maximum(2, np.bincount(text_of[english], minlength=texts) / 3)
    spoken = np.ones(texts, np.uint8)
    for language in range(1, len(stopwords.OTHER_LANGUAGES) + 1):
        uses = np.bincount(text_of[other[languages[other] >> language & 1 == 1]], minlength=texts)
        spoken[uses >= enough] |= 1 << language
    english[other] = languages[other] & spoken[text_of[other]] > 0
    return english


def _asides(tokens: Tokens, text_of: Array) -> Array:
    """Tokens in the places where publishers put their own words."""
    text_lengths = np.diff(tokens.starts)
    is_title = np.arange(len(text_lengths)) & 1 == 0
    clause_starts = np.flatnonzero(tokens.gaps == characters.STOP)
    clause_lengths = np.diff(clause_starts, append=len(text_of))
    is_heading = (clause_lengths <= _HEADING_WORDS) & ~is_title[text_of[clause_starts]]

    closing = np.where(is_title, 0, np.minimum(_CLOSING_WORDS, text_lengths // 5))
    brackets = np.flatnonzero(tokens.gaps == characters.OPEN)
    texts = text_of[brackets]
    rest = tokens.starts[texts + 1] - brackets
    ends_title = is_title[texts] & (rest > 1) & (rest <= _HEADING_WORDS)
    closing[texts[ends_title]] = rest[ends_title]
    stretches = np.column_stack((text_lengths - closing, closing)).ravel()
    return np.repeat(is_heading, clause_lengths) | np.repeat(np.arange(len(stretches)) & 1 == 1, stretches)


def _in_title_notes(texts: list[str], tokens: Tokens, text_of: Array) -> Array:
    """Tokens in the square brackets that follow a title: "[published erratum appears in ...]"."""
    note_begins = np.full(len(texts), np.inf)
    for number, title in enumerate(texts[::2]):
        if title.endswith(("]", "].")) and (begin := title.rfind("[")) > 0:
            note_begins[2 * number] = begin
    return tokens.begins > note_begins[text_of]
