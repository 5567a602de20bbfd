"""A vocabulary's terms as a hash table, and the search for the longest of them in a text."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.characters import CAPITALISED, COMMA, HYPHEN, LOWER, NUMBER, OPEN, SLASH, SPACE, STOP, UPPER
from engine.index.compiled import inlined, kernel, kernel_part, prefetch
from engine.labels.folding import Folded, fold, fold_characters
from engine.labels.vocabulary import Trait, Vocabulary
from engine.store.cache import Arrays, Cache

_MIX = np.uint64(0x9E3779B97F4A7C15)  # spreads a key into its top bits
_DISORDER = int(Trait.DISORDER)
_A, _Z, _HYPHEN, _ONE, _NINE = (np.uint64(code) for code in b"az-19")
_AND, _OR, _OF, _THE = range(4)  # places in `TermTable.links`
_RUN_TOGETHER = 9  # letters from which one word may be a term of several: "betablocker", but not "atrial"
_FIRST_BIT, _SECOND_BIT, _THIRD_BIT = np.array([58, 52, 26], np.uint64)  # parts of a key that `_home` leaves
_WHOLE, _IN_LOWER_CASE = np.uint64(1 << 30), np.uint64(1 << 31)  # added to a whole term's key in the sieve
_SLOTS_PER_WORD = 8  # of the sieve
_AHEAD = 6  # words: the table is far larger than the processor's cache, so their slots are fetched early
_LONGEST_LIST = 4  # words that may share one head, as in "breast, lung and ovarian cancer"
# What is read together lies together, since waiting for memory is most of the work.
_SLOT = np.dtype([("key", "u8"), ("first", "i4"), ("reach", "i4")])
_TERM = np.dtype([("following", "i4"), ("size", "u1"), ("case", "u1"), ("trait", "u2")])


class TermTable(NamedTuple):
    """Open addressing. A slot is for a term's key, or for the key of the words that a term starts with."""

    keys: Array
    firsts: Array  # per slot: the first term with that key, or -1
    reach: Array  # per slot: one more than the strongest gap over which some term goes on, or 0
    following: Array  # per term: the next with the same key, or -1
    sizes: Array  # per term: its words
    cases: Array
    traits: Array
    links: Array
    link_scales: Array
    sieve: Array  # a Bloom filter of the terms, of their starts of two words or more, and of "cancer of"


class Spans(NamedTuple):
    firsts: Array  # tokens
    lasts: Array
    terms: Array
    texts: Array


def compiled(vocabulary: Vocabulary, key: str) -> Arrays:
    """The arrays of its `TermTable` and `ConceptWords`. With a key they are kept where the kernels are."""

    def make() -> Arrays:
        characters = np.frombuffer(vocabulary["terms"].tobytes().decode().encode("utf-32-le"), np.uint32)
        terms = fold_characters(characters, np.append(0, np.flatnonzero(characters == ord("\n")) + 1))
        sizes, slots = (
            np.diff(terms.tokens.starts),
            1 << (len(terms.keys) + len(terms.keys) // 16 + 16).bit_length(),
        )
        links = fold(["and or of the"])
        arrays = {
            "slots": np.zeros(slots, _SLOT),
            "terms": np.zeros(len(sizes), _TERM),
            "links": np.stack((links.keys, links.scales)),
            "sieve": np.zeros(slots // _SLOTS_PER_WORD, np.uint64),
        }
        table = table_of(arrays)
        table.firsts[:], table.following[:], table.sizes[:] = -1, -1, sizes.clip(max=255)
        table.cases[:], table.traits[:] = vocabulary["cases"], vocabulary["traits"]
        _fill(table, terms)
        starts = terms.tokens.starts[vocabulary.term_starts]
        return {**arrays, "starts": starts, "words": terms.keys.astype(np.uint32)}

    folder = key and hasattr(_fill, "stats") and _fill.stats.cache_path
    return Cache(Path(folder)).arrays("lexicon", key, make) if folder else make()


def table_of(arrays: Arrays) -> TermTable:
    columns = [arrays[part][name] for part in ("slots", "terms") for name in arrays[part].dtype.names or ()]
    return TermTable._make([*columns, *arrays["links"], arrays["sieve"]])


def find(table: TermTable, text: Folded) -> Spans:
    """The longest terms, text by text. A span comes once for each of its meanings."""
    room, candidates = len(text.keys) + 64, np.empty(len(text.keys) + 1, np.int32)
    while True:
        found = Spans(*np.empty((len(Spans._fields), room), np.int32))
        count = _find(table, text, candidates, found)
        if count < room:
            return Spans(*(column[:count] for column in found))
        room *= 4


@inlined
def _home(keys: Array, key: np.uint64) -> np.uint64:
    return (key * _MIX) >> np.uint64(32) & np.uint64(len(keys) - 1)


@inlined
def _bits(key: np.uint64) -> np.uint64:
    """The three that a key has in its word of the sieve."""
    one, mixed, place = np.uint64(1), key * _MIX, np.uint64(63)
    return (
        one << (mixed >> _FIRST_BIT)
        | one << (mixed >> _SECOND_BIT & place)
        | one << (mixed >> _THIRD_BIT & place)
    )


@kernel_part
def _may_have(sieve: Array, key: np.uint64) -> bool:
    return bool(~sieve[_home(sieve, key)] & _bits(key) == 0)


@kernel_part
def _note(sieve: Array, key: np.uint64) -> None:
    sieve[_home(sieve, key)] |= _bits(key)


@inlined
def _fetch(table: TermTable, key: np.uint64) -> None:
    prefetch(table.keys, 2 * np.int64(_home(table.keys, key)))  # a slot is as long as two keys


@kernel_part
def slot_of(keys: Array, key: np.uint64) -> np.uint64:
    """Where a key is, or else the empty slot where it would go."""
    slot = _home(keys, key)
    while min(keys[slot] ^ key, keys[slot]):
        slot = (slot + np.uint64(1)) & np.uint64(len(keys) - 1)
    return slot


@kernel
def _fill(table: TermTable, terms: Folded) -> None:
    tokens, of_scale = terms.tokens, table.link_scales[_OF]
    for term in range(len(table.cases) - 1, -1, -1):
        first, end, key = tokens.starts[term], tokens.starts[term + 1], np.uint64(0)
        for at in range(first, end if table.cases[term] else first):
            key = key * terms.scales[at] + terms.keys[at]
            slot = slot_of(table.keys, key)
            table.keys[slot] = key
            _note(table.sieve, key)
            if at + 1 == end:
                table.following[term], table.firsts[slot] = table.firsts[slot], term
                _note(table.sieve, key + _WHOLE)
                if table.cases[term] & 1 << LOWER:
                    _note(table.sieve, key + _IN_LOWER_CASE)
                if table.traits[term] == _DISORDER:
                    _note(table.sieve, terms.keys[at] * of_scale + table.links[_OF])
            else:
                # The genus in "E. coli" ends in a full stop, whether the vocabulary writes it or not.
                is_genus = tokens.ends[at] == 1 and tokens.shapes[at + 1] == LOWER
                gap = STOP if is_genus else max(tokens.gaps[at + 1], OPEN)
                table.reach[slot] = max(table.reach[slot], gap + 1)


@inlined
def _case(shapes: Array, gaps: Array, at: int, end: int) -> int:
    """A bit for the case of a word. In a title that is all in capitals, it could be either."""
    shouts = shapes[at] == UPPER and (
        (gaps[at] == SPACE and shapes[at - 1] == UPPER)
        or (at + 1 < end and gaps[at + 1] == SPACE and shapes[at + 1] == UPPER)
    )
    return 1 << shapes[at] | shouts << CAPITALISED


@inlined
def _emit(
    table: TermTable,
    term: int,
    case: int,
    least: int,
    most: int,
    span: tuple[int, int],
    found: Spans,
    count: int,
) -> int:
    """Write down those of a chain of terms that have this case, and from `least` to `most` words."""
    while term >= 0 and count < len(found.terms):
        if table.cases[term] & case and least <= table.sizes[term] <= most:
            found.firsts[count], found.lasts[count] = span
            found.terms[count] = term
            count += 1
        term = table.following[term]
    return count


@kernel_part
def _is_split(gaps: Array, shapes: Array, at: int | np.uint64) -> bool:
    """A term's words may be split further, but only by a hyphen or before a number."""
    return bool((gaps[at] == HYPHEN) | ((gaps[at] == SPACE) & (shapes[at] == NUMBER)))


@kernel_part
def _sift(table: TermTable, text: Folded, candidates: Array) -> int:
    """List the tokens at which a term may start, and count them. Most are ruled out without a branch."""
    keys, sieve, gaps, shapes, count = text.keys, table.sieve, text.tokens.gaps, text.tokens.shapes, 0
    for at in range(len(keys)):
        following = np.uint64(min(at + 1, len(keys) - 1))
        is_term = _may_have(sieve, keys[at] + (_IN_LOWER_CASE if shapes[at] == LOWER else _WHOLE))
        goes_on = _may_have(sieve, keys[at] * text.scales[following] + keys[following])
        third = np.uint64(min(at + 2, len(keys) - 1))
        candidates[np.uint64(count)] = at
        count += is_term | goes_on | (_is_split(gaps, shapes, following) & _is_split(gaps, shapes, third))
    candidates[count] = len(keys)
    return count


@kernel
def _find(table: TermTable, text: Folded, candidates: Array, found: Spans) -> int:
    """Where terms overlap the longer wins, and of two as long the earlier."""
    slots, firsts, reach, keys, scales = table.keys, table.firsts, table.reach, text.keys, text.scales
    starts, gaps, shapes = text.tokens.starts, text.tokens.gaps, text.tokens.shapes
    cases, sizes, following, of = table.cases, table.sizes, table.following, table.links[_OF]
    sieve, place, sifted = table.sieve, 0, _sift(table, text, candidates)
    count = int(starts[0])  # for a literal 0, parts compile twice
    for number in range(len(starts) - 1):
        end, text_count = starts[number + 1], count
        taken_first, taken_last, taken_count = -1, -1, count
        while candidates[place] < end:
            at, soon = int(candidates[place]), candidates[min(place + _AHEAD, sifted - 1)]
            following_soon, place = min(soon + 1, len(keys) - 1), place + 1
            _fetch(table, keys[soon])
            _fetch(table, keys[soon] * scales[following_soon] + keys[following_soon])
            key, last, least, case = keys[at], at, 1, _case(shapes, gaps, at, end)
            is_short = text.tokens.ends[at] - text.tokens.begins[at] < _RUN_TOGETHER
            most = 1 if is_short and shapes[at] <= CAPITALISED else 255
            best, best_last, best_least, best_most = -1, at, 1, 1
            while True:
                slot = slot_of(slots, key)
                term = firsts[slot]
                if (
                    term >= 0
                    and (sizes[term] > most or following[term] >= 0)
                    and _ends_in_digit(text, number, at)
                ):
                    most = 255  # "il6"
                while term >= 0 and not (cases[term] & case and least <= sizes[term] <= most):
                    term = following[term]
                # Neither "a vitamin a day" nor "substance (p < 0.05)" ends in a term's letter.
                is_stray = _A <= keys[last] <= _Z and (
                    gaps[last] > SPACE or (keys[last] == _A and shapes[last] == LOWER)
                )
                if term >= 0 and not (is_stray and last > at):
                    best, best_last, best_least, best_most = term, last, least, most
                last += 1
                if last == end:
                    break
                is_split = _is_split(gaps, shapes, last)
                key, least, most = key * scales[last] + keys[last], least + (not is_split), 255
                if not ((gaps[last] < reach[slot]) & _may_have(sieve, key) | is_split & (last - at < 3)):
                    break
            if best_last == at and at + 2 < end and keys[at + 1] == of:
                term, last = _turned_round(table, text, at, end)
                if term >= 0:
                    best, best_last, best_least, best_most, case = term, last, 1, 255, 1 << LOWER
            if best < 0 or (at <= taken_last and best_last - at <= taken_last - taken_first):
                continue
            if at <= taken_last:
                count = taken_count
            taken_first, taken_last, taken_count = at, best_last, count
            count = _emit(table, best, case, best_least, best_most, (at, best_last), found, count)
        if count > text_count:
            count = _complete_lists(table, text, number, found, text_count, count)
        for each in range(text_count, count):
            found.texts[each] = number
        if count == len(found.terms):
            break
    return count


@inlined
def _ends_in_digit(text: Folded, number: int, token: int) -> bool:
    return bool(text.characters[text.bounds[number] + text.tokens.ends[token] - 1] <= _NINE)


@inlined
def _turned_round(table: TermTable, text: Folded, at: int, end: int) -> tuple[int, int]:
    """The disorder that "cancer of the urinary bladder" is, and its last token."""
    first = at + 2 + (text.keys[at + 2] == table.links[_THE])
    best, best_last, key = -1, at, np.uint64(0)
    for last in range(first, min(first + 3, end)):
        if text.tokens.gaps[last] > SPACE:
            break
        key = key * text.scales[last] + text.keys[last]
        term = table.firsts[slot_of(table.keys, key * text.scales[at] + text.keys[at])]
        if term >= 0 and table.traits[term] == _DISORDER:
            best, best_last = term, last
    return best, best_last


@kernel_part
def _complete_lists(
    table: TermTable, text: Folded, number: int, found: Spans, first_found: int, count: int
) -> int:
    """Add the terms that a list shortens: "breast and ovarian cancer", "hepatitis B or C", "BRCA1/2"."""
    tokens, keys, scales = text.tokens, text.keys, text.scales
    start, end, both = tokens.starts[number], tokens.starts[number + 1], (table.links[_AND], table.links[_OR])
    for place in range(first_found, count):
        first, last = int(found.firsts[place]), int(found.lasts[place])
        is_joined = first > start and (keys[first - 1] == both[0] or keys[first - 1] == both[1])
        if last > first and tokens.gaps[first] <= SLASH and (is_joined or tokens.gaps[first] == SLASH):
            for at in range(first - 1 - is_joined, max(first - 2 - _LONGEST_LIST, start - 1), -1):
                key = keys[at]
                for word in range(first + 1, last + 1):
                    key = key * scales[word] + keys[word]
                term, size = table.firsts[slot_of(table.keys, key)], last - first + 1
                count = _emit(table, term, 1 << tokens.shapes[at], size, 255, (at, last), found, count)
                if tokens.gaps[at] != COMMA:
                    break

        at = last + 1 + (last + 1 < end and (keys[last + 1] == both[0] or keys[last + 1] == both[1]))
        if at >= end or tokens.gaps[at] > SLASH or tokens.ends[at] - tokens.begins[at] != 1:
            continue
        offset = text.bounds[number]
        ending = np.uint64(text.characters[offset + tokens.ends[last] - 1] | 32)
        is_signed = tokens.gaps[at] == SLASH or text.characters[offset + tokens.begins[at] - 1] == _HYPHEN
        are_numbers = is_signed and tokens.shapes[at] == NUMBER and _ONE <= ending <= _NINE
        are_letters = last > first and keys[last] == ending and tokens.shapes[at] == UPPER and at > last + 1
        if are_numbers or are_letters:
            key = np.uint64(0)
            for word in range(first, last + 1):
                key = key * scales[word] + keys[word]
            term = table.firsts[slot_of(table.keys, key - ending + keys[at])]
            count = _emit(table, term, 1 << tokens.shapes[first], 1, 255, (first, at), found, count)
    return count
