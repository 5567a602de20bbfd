"""The terms of records, as section 6 of the paper defines them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index import characters, stopwords
from engine.index.asides import asides
from engine.index.notation import Kind, heading_terms, keyword_term
from engine.index.numbering import Numbering
from engine.index.paper.glossary import TITLED, term_key, term_text
from engine.index.tokens import Tokens, spelling, tokenize
from engine.records import Record

_LONGEST_WORD = 60  # longer runs of letters are sequences or encoded data
_LONGEST_NUMBER = 3  # "trisomy 21" is a phrase; a word before a year is not


class Occurrences(NamedTuple):
    documents: Array
    keys: Array
    flagged: Array  # it lies in an aside or, if it is a heading, it is a keyword


class TermNumbering:
    """Numbers the words and headings that it meets, and turns records into term keys."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._numbering = Numbering()
        self._languages = np.zeros(0, np.uint8)  # per word, a bit for each stop list that has it
        self.headings: dict[str, int] = {}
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
        usable = ~stopwords.stopped(self._languages[words], text_of, len(texts)) & (lengths <= _LONGEST_WORD)
        usable &= ~is_number | (lengths <= _LONGEST_NUMBER)
        is_word = usable & ~is_number & ~is_letter
        hyphenated = tokens.gaps[1:] == characters.HYPHEN
        ends_phrase = (tokens.gaps[1:] <= characters.OPEN) & (
            is_word[:-1] & (usable | is_name)[1:]
            | usable[:-1] & ~is_number[:-1] & is_word[1:]
            | usable[:-1] & usable[1:] & hyphenated & (is_number[:-1] != is_number[1:])
        )

        aside = asides(texts, tokens, text_of)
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
        lists = stopwords.stop_lists()
        languages = np.array([lists.get(word, 0) for word in new_words], np.uint8)
        self._languages = np.append(self._languages, languages)
        return words.astype(np.int64)

    def _subject_terms(self, records: Sequence[Record]) -> Occurrences:
        per_record = [self._subjects(record) if record.mesh or record.keywords else () for record in records]
        documents = np.repeat(np.arange(len(records), dtype=np.int32), list(map(len, per_record)))
        headings = np.fromiter(chain.from_iterable(per_record), np.int64, len(documents))
        keys = np.asarray(term_key(int(Kind.HEADING), np.maximum(headings, ~headings)))
        return Occurrences(documents, keys, headings < 0)

    def _subjects(self, record: Record) -> list[int]:
        """The numbers of its headings. Those of keywords have their bits inverted."""
        subjects = [~self._heading(keyword_term(word)) for word in record.subject_keywords]
        for text in record.mesh:
            if text not in self._heading_terms:
                self._heading_terms[text] = list(map(self._heading, heading_terms(text)))
            subjects += self._heading_terms[text]
        return subjects

    def _heading(self, term: str) -> int:
        return self.headings.setdefault(term, len(self.headings))


def terms_of_record(record: Record) -> Counter[str]:
    """The words and phrases of a record that need not be in any index, in the paper's notation."""
    lexicon = TermNumbering()
    keys = lexicon.occurrences([replace(record, mesh=(), keywords=())]).keys.tolist()
    return Counter(term_text(key, lexicon.words.__getitem__) for key in keys)
