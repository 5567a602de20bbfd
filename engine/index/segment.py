"""A segment: some records as a stream of words. It is made once, from those records alone."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows, offsets, row_of_each
from engine.index import characters, stopwords
from engine.index.asides import asides
from engine.index.definitions import find_definitions
from engine.index.folding import exact_keys, keys_of, normalised
from engine.index.lines import NEWLINE, Lines
from engine.index.notation import heading_terms, keyword_term
from engine.index.numbering import Numbering, firsts
from engine.index.record_facts import facts_of
from engine.index.stream import (
    ASIDE,
    BREAK,
    CASE_UNSURE,
    CHARACTER,
    HEADING,
    HYPHENATED,
    IN_KEYWORD,
    LETTER,
    LINK,
    NUMBER,
    PLAIN,
    SHORT_FORM,
    SPACED,
    TITLE,
    UNSPACED,
    WORD,
    Spellings,
    Stream,
)
from engine.index.tokens import Tokens, code_points
from engine.index.words import scan_words
from engine.records import Heading, Record

_LONGEST_WORD = 60  # longer runs of letters are sequences or encoded data
_LONGEST_NUMBER = 4
_FEWEST_WITH_ASIDES = 40  # words. A shorter abstract has no headings and no closing line
_LINKS = ("of", "and")
_PREFIXES = ("anti", "inter", "intra", "multi", "non", "pre", "re", "semi", "sub")
_DROPPED = 4  # one more role
_JOINT_OF_GAP = np.array([HYPHENATED, SPACED] + [BREAK] * 5 + [BREAK | CASE_UNSURE], np.uint8)


class Definitions(NamedTuple):
    """The abbreviations that records define."""

    begins: Array  # of the long form, in the stream; ascending
    lengths: Array
    shorts: Array  # rows of the spellings


class Segment(NamedTuple):
    hashes: Array  # per record, of its content
    traits: Array
    stream: Stream  # a text for each record: its title, abstract, keywords and headings
    definitions: Definitions

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Segment":
        texts = [normalised(text) for record in records for text in (record.title, record.abstract)]
        text, definitions = _read_texts(texts)
        subjects = _read_subjects(records)
        if len(subjects.words):
            owners = np.searchsorted(text.starts, definitions.begins, "right") - 1
            definitions = definitions._replace(begins=definitions.begins + subjects.starts[owners])
            text = _interleaved(text, subjects)
        return cls(*facts_of(records), text, definitions)

    @classmethod
    def joined(cls, parts: Sequence["Segment"]) -> "Segment":
        if len(parts) == 1:
            return parts[0]
        pool = SpellingPool()
        rows = [pool.add(part.stream.spellings) for part in parts]
        before = offsets(np.array([len(part.stream.words) for part in parts]))
        columns = []
        for (hashes, traits, stream, defined), row, shift in zip(parts, rows, before, strict=False):
            moved = defined._replace(begins=defined.begins + shift, shorts=row[defined.shorts])
            columns.append((hashes, traits, np.diff(stream.starts), row[stream.words], stream.flags, *moved))
        hashes, traits, lengths, words, flags, *definitions = map(np.concatenate, zip(*columns, strict=True))
        stream = Stream(offsets(lengths), words, flags, pool.spellings())
        return cls(hashes, traits, stream, Definitions(*definitions))

    def take(self, rows: Array) -> "Segment":
        """Some of the records, in this order."""
        old, defined = self.stream, self.definitions
        stream = old.spans(old.starts[rows], np.diff(old.starts)[rows])
        starts, kept = gather_rows(
            np.searchsorted(defined.begins, old.starts), np.arange(len(defined.begins)), rows
        )
        begins = defined.begins[kept] + np.repeat(stream.starts[:-1] - old.starts[rows], np.diff(starts))
        used = np.zeros(len(old.spellings.keys), bool)
        used[stream.words] = used[defined.shorts[kept]] = True
        new_rows = np.cumsum(used, dtype=np.int32) - 1
        stream = stream._replace(
            words=new_rows[stream.words], spellings=old.spellings.take(np.flatnonzero(used))
        )
        defined = Definitions(begins, defined.lengths[kept], new_rows[defined.shorts[kept]])
        return Segment(self.hashes[rows], self.traits[rows], stream, defined)


class SpellingPool:
    """The spellings of several segments, each once."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._parts: list[Spellings] = []

    def __len__(self) -> int:
        return len(self._numbering.keys)

    def add(self, spellings: Spellings) -> Array:
        """Their rows in the pool."""
        known = len(self)
        rows = self._numbering.number(spellings.exact)
        self._parts.append(spellings.take(firsts(rows, known)))
        return rows

    def spellings(self) -> Spellings:
        return Spellings.joined(self._parts)


def _read_texts(texts: list[str]) -> tuple[Stream, Definitions]:
    letters, bounds = code_points(texts)
    tokens = scan_words(letters, bounds)
    text_of = row_of_each(tokens.starts)
    words = Numbering().number(tokens.hashes)
    spellings, roles, languages = _spell(letters, bounds, tokens, text_of, firsts(words))
    role = roles[words]
    is_short = (spellings.sorts == SHORT_FORM)[words]
    shorts, lengths = find_definitions(letters, bounds, tokens, np.flatnonzero(is_short))

    stops = np.flatnonzero(stopwords.stopped(languages[words], text_of, len(texts)))
    role[stops] = _roles_of_stop_words(tokens, stops, role[stops])
    # "ALL" and "WHO" are words in a record that defines them, and so is "in" of "in vitro fertilisation".
    doubtful = stops[is_short[stops]]
    uses, definitions = ((text_of[at] >> 1).astype(np.int64) << 32 | words[at] for at in (doubtful, shorts))
    role[doubtful[np.isin(uses, definitions)]] = WORD
    starts = offsets(lengths)
    spelt_out = np.repeat(shorts - starts[1:], lengths) + np.arange(starts[-1])
    role[spelt_out[role[spelt_out] == _DROPPED]] = LETTER
    role[shorts] = _DROPPED

    kept = role != _DROPPED
    flags = role | _JOINT_OF_GAP[tokens.gaps] | _places(texts, tokens, text_of)
    flags[1:][(tokens.ends[:-1] == tokens.begins[1:]) & (tokens.gaps[1:] == characters.HYPHEN)] |= UNSPACED
    flags[1:] &= kept[:-1] * np.uint8(UNSPACED) | np.uint8(0xFF ^ UNSPACED)
    at = np.flatnonzero(kept)
    stream = Stream(np.searchsorted(at, tokens.starts[::2]), words[at], flags[at], spellings)
    return stream, Definitions(np.searchsorted(at, shorts - lengths), lengths, words[shorts])


def _spell(
    letters: Array, bounds: Array, tokens: Tokens, text_of: Array, at: Array
) -> tuple[Spellings, Array, Array]:
    """These tokens as spellings, with the role of each and the stop lists that have it."""
    lengths, shapes = tokens.ends[at] - tokens.begins[at], tokens.shapes[at]
    starts = offsets(np.minimum(lengths, _LONGEST_WORD) + 1)
    places = np.repeat(bounds[text_of[at]] + tokens.begins[at] - starts[:-1], np.diff(starts))
    content = letters.take(places + np.arange(starts[-1]), mode="clip")
    content[starts[1:] - 1] = NEWLINE
    joined = content.tobytes().decode("utf-32-le")
    lowered = joined.lower().replace("’", "'").split("\n")[:-1]
    lists = _stop_lists()
    languages = np.array([lists.get(word, 0) for word in lowered], np.uint8)

    roles = np.where((lengths == 1) & (shapes != characters.UNSPACED), LETTER, WORD).astype(np.uint8)
    roles[shapes == characters.NUMBER] = _DROPPED
    roles[[row for row in np.flatnonzero(roles == _DROPPED).tolist() if _is_number(lowered[row])]] = NUMBER
    roles[[row for row in np.flatnonzero(languages).tolist() if lowered[row] in _LINKS]] = LINK
    keys, scales = keys_of(joined.split("\n")[:-1])
    roles[np.isin(keys, keys_of(_PREFIXES)[0]) & (shapes != characters.UPPER)] = LETTER
    roles[lengths > _LONGEST_WORD] = _DROPPED
    sorts = np.where(shapes == characters.UNSPACED, CHARACTER, PLAIN).astype(np.uint8)
    is_symbol = (shapes == characters.CAPITALISED) & ((lengths == 2) | (content[starts[1:] - 2] <= ord("9")))
    is_short = is_symbol | np.isin(
        shapes, (characters.UPPER, characters.MIXED)
    )  # "Cd", "Nrf2", "HCC", "mRNA"
    sorts[is_short & (roles == WORD)] = SHORT_FORM
    return Spellings(Lines.read(joined.encode()), tokens.hashes[at], keys, scales, sorts), roles, languages


def _is_number(word: str) -> bool:
    return len(word) <= _LONGEST_NUMBER and word.isdigit()


@cache
def _stop_lists() -> dict[str, int]:
    lists = stopwords.stop_lists()
    contractions = {f"{word}'s": 1 for word in stopwords.ENGLISH.split()}
    return lists | contractions | dict.fromkeys(stopwords.HINDI.split(), 1)


def _roles_of_stop_words(tokens: Tokens, at: Array, usual: Array) -> Array:
    """Most are dropped. Not so those of "quality of life", "vitamin A" and "over-the-counter"."""
    gaps = tokens.gaps[at]
    roles = np.full(len(at), _DROPPED, np.uint8)
    roles[(usual == LETTER) & (tokens.shapes[at] == characters.UPPER) & (gaps <= characters.SPACE)] = NUMBER
    is_hyphenated = (gaps == characters.HYPHEN) | (tokens.gaps.take(at + 1, mode="wrap") == characters.HYPHEN)
    roles[is_hyphenated] = LETTER
    roles[usual == LINK] = LINK
    return roles


def _places(texts: list[str], tokens: Tokens, text_of: Array) -> Array:
    lengths = np.diff(tokens.starts)
    is_title = np.arange(len(texts)) % 2 == 0
    aside = np.repeat(
        np.where(is_title | (lengths >= _FEWEST_WITH_ASIDES), ASIDE, 0).astype(np.uint8), lengths
    )
    title = np.repeat(np.where(is_title, TITLE | CASE_UNSURE, 0).astype(np.uint8), lengths)
    return title | aside * asides(texts, tokens, text_of)


def _read_subjects(records: Sequence[Record]) -> Stream:
    """Headings. An author keyword or a starred descriptor comes again, as the concept that it may name."""
    rows: dict[tuple[str, bool], int] = {}

    @cache
    def of_heading(text: str) -> list[int]:
        terms = [rows.setdefault((term, True), len(rows)) for term in heading_terms(text)]
        if "*" in text:
            terms.append(~rows.setdefault((Heading.parse(text).descriptor, False), len(rows)))
        return terms

    @cache
    def of_keyword(text: str) -> list[int]:
        forms = (keyword_term(text), True), (normalised(text).strip("*! "), False)
        return [~rows.setdefault(form, len(rows)) for form in forms]

    marked: list[int] = []  # a keyword's rows have their bits inverted
    starts = [0]
    for record in records:
        for text in record.subject_keywords if record.keywords else ():
            marked += of_keyword(text)
        for text in record.mesh:
            marked += of_heading(text)
        starts.append(len(marked))
    texts, is_heading = [text for text, _ in rows], np.array([heading for _, heading in rows], bool)
    words = np.array(marked, np.int32)
    in_keyword = words < 0
    words[in_keyword] = ~words[in_keyword]
    flags = np.where(is_heading[words], WORD, LETTER) | np.where(in_keyword, IN_KEYWORD | CASE_UNSURE, 0)
    exact = exact_keys(texts)
    keys = exact.copy()
    keys[~is_heading] = keys_of([text for text, heading in rows if not heading])[0]
    sorts = np.where(is_heading, HEADING, PLAIN).astype(np.uint8)
    sorts[[row for (text, heading), row in rows.items() if not heading and text[1:2].isupper()]] = SHORT_FORM
    spellings = Spellings(Lines.of(texts), exact + is_heading, keys, np.ones(len(rows), np.uint64), sorts)
    return Stream(np.array(starts), words, flags.astype(np.uint8), spellings)


def _interleaved(first: Stream, second: Stream) -> Stream:
    """Each text of the first, followed by its partner in the second."""
    lengths = np.column_stack((np.diff(first.starts), np.diff(second.starts))).ravel()
    is_second = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    words, flags = np.empty(len(is_second), np.int32), np.empty(len(is_second), np.uint8)
    words[~is_second], words[is_second] = first.words, second.words + len(first.spellings.keys)
    flags[~is_second], flags[is_second] = first.flags, second.flags
    spellings = Spellings.joined([first.spellings, second.spellings])
    return Stream(first.starts + second.starts, words, flags, spellings)
