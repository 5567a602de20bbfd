"""A vocabulary's terms as a hash table, and the search for the longest of them in a text."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets, row_of_each
from engine.index.characters import CAPITALISED, LOWER, MIXED, OPEN, SPACE, STOP, UPPER
from engine.index.compiled import kernel, kernel_part
from engine.index.tokens import Tokens, scan
from engine.labels.vocabulary import Rule, Vocabulary

_MIX = np.uint64(0x9E3779B97F4A7C15)  # spreads a hash into its top bits
_ALL = 0xFF
_UNCAPITALISED, _CAPITAL = _ALL & ~(1 << UPPER | 1 << MIXED), 1 << CAPITALISED | 1 << UPPER
# For each rule, the case shapes that a term's first word may have, as written and when inflected.
# Symbols also get the shape that the vocabulary gives them.
_SHAPES = {
    Rule.ANY: (_ALL, _ALL),
    Rule.WORD: (_UNCAPITALISED, _UNCAPITALISED),
    Rule.LOWER: (1 << LOWER, 1 << LOWER),
    Rule.NAME: (_CAPITAL, 0),
    Rule.SYMBOL: (0, 1 << MIXED),
    Rule.CUED_NAME: (_ALL, 0),
    Rule.CUED_SYMBOL: (0, 0),
}


class Table(NamedTuple):
    """A node for each word form, and for each run of words that starts a term."""

    buckets: Array  # the first node whose key has these top bits
    shift: np.uint64
    keys: Array  # ascending
    bases: Array  # the node of a word form's base
    widest: Array  # the strongest gap that may lie before the node's last word
    continues: Array
    term_starts: Array  # the terms that end at each node
    terms: Array
    written: Array  # per term: the hash of its first word
    shapes: Array  # per term: the two masks of `_SHAPES`


class Found(NamedTuple):
    firsts: Array  # tokens
    lasts: Array
    terms: Array


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.rules = vocabulary["rules"]
        self._term_starts = offsets(vocabulary["term_counts"])
        self.concepts = row_of_each(self._term_starts)
        self._tokens = _scan_lines(vocabulary["terms"])
        self._table = _table(self._tokens, self.rules, _scan_lines(vocabulary["families"]))
        self._most_terms = int(np.diff(self._table.term_starts).max(initial=1))

    def find(self, tokens: Tokens) -> Found:
        """The longest terms, in the order of the text. A span comes once for each of its meanings."""
        found = Found(*np.empty((3, len(tokens.hashes) * self._most_terms), np.int32))
        count = _find(self._table, tokens, np.empty(len(tokens.hashes), np.int32), found)
        return Found(*(column[:count].copy() for column in found))

    def words(self, concept: int) -> set[int]:
        """The hash of each word that is in a term of the concept."""
        first, last = self._tokens.starts[self._term_starts[concept : concept + 2]]
        return set(self._tokens.hashes[first:last].tolist())


def _scan_lines(lines: Array) -> Tokens:
    characters = np.frombuffer(lines.tobytes().decode().encode("utf-32-le"), np.uint32)
    return scan(characters, np.append(0, np.flatnonzero(characters == ord("\n")) + 1))


def _table(terms: Tokens, rules: Array, families: Tokens) -> Table:
    forms = families.hashes * _MIX
    words, places = np.unique(np.concatenate((forms, terms.hashes * _MIX)), return_inverse=True)
    word_bases = words.copy()
    word_bases[places[: len(forms)]] = forms[families.starts[:-1]][row_of_each(families.starts)]
    paths = _paths(terms, word_bases[places[len(forms) :]])
    keys, nodes = np.unique(np.concatenate((words, paths)), return_inverse=True)
    word_nodes, path_nodes = np.split(nodes, [len(words)])
    bases = np.zeros(len(keys), np.int32)
    bases[word_nodes] = word_nodes
    form_nodes = word_nodes[places[: len(forms)]]
    bases[form_nodes] = form_nodes[families.starts[:-1]][row_of_each(families.starts)]

    widest = np.full(len(keys), OPEN, np.uint8)
    np.maximum.at(widest, path_nodes, terms.gaps)
    # The genus in "E. coli" ends in a full stop, whether the vocabulary writes it or not.
    widest[path_nodes[1:][(terms.ends == 1)[:-1] & (terms.shapes[1:] == LOWER)]] = STOP
    whole = np.flatnonzero(np.diff(terms.starts))
    firsts, lasts = terms.starts[whole], terms.starts[whole + 1] - 1
    continues = np.zeros(len(keys), bool)
    continues[np.delete(path_nodes, lasts)] = True

    written, shapes = np.zeros(len(rules), np.uint64), np.array([*_SHAPES.values()], np.uint8)[rules]
    written[whole] = terms.hashes[firsts]
    is_symbol = np.isin(rules[whole], (Rule.SYMBOL, Rule.CUED_SYMBOL))
    shapes[whole[is_symbol], 0] = 1 << terms.shapes[firsts[is_symbol]]

    bits = len(keys).bit_length() + 1
    shift, ends = np.uint64(64 - bits), path_nodes[lasts]
    buckets = offsets(np.bincount((keys >> shift).view(np.int64), minlength=1 << bits)).astype(np.int32)
    term_starts = offsets(np.bincount(ends, minlength=len(keys))).astype(np.int32)
    by_node = np.sort(ends << 32 | whole).astype(np.int32)
    return Table(buckets, shift, keys, bases, widest, continues, term_starts, by_node, written, shapes)


def _paths(tokens: Tokens, words: Array) -> Array:
    """For each token, a key of its term's words up to and including it."""
    paths = words.copy()
    at, ends = tokens.starts[:-1] + 1, tokens.starts[1:]
    while (within := at < ends).any():
        at, ends = at[within], ends[within]
        paths[at] += paths[at - 1] * _MIX
        at += 1
    return paths


# The parts take arrays, since passing them the whole table costs a third of the search.
@kernel_part
def _node(buckets: Array, keys: Array, shift: np.uint64, key: np.uint64) -> int:
    bucket = np.int64(key >> shift)
    for node in range(buckets[bucket], buckets[bucket + 1]):
        if keys[node] == key:
            return node
    return -1


@kernel_part
def _shape(shapes: Array, gaps: Array, at: int, end: int) -> int:
    """A bit for the case of a word. In a title that is all in capitals, it could be either."""
    shouts = shapes[at] == UPPER and (
        (gaps[at] == SPACE and shapes[at - 1] == UPPER)
        or (at + 1 < end and gaps[at + 1] == SPACE and shapes[at + 1] == UPPER)
    )
    return 1 << shapes[at] | shouts << CAPITALISED


@kernel_part
def _fits(allowed: Array, written: Array, term: int, word: np.uint64, shape: int) -> bool:
    """Whether the case and number of a term's first word are as its rule asks."""
    return allowed[term, int(word != written[term])] & shape != 0


@kernel
def _find(table: Table, tokens: Tokens, words: Array, found: Found) -> int:
    """Where terms overlap the longer wins, and of two as long the earlier."""
    count = 0
    for at in range(len(words)):
        node = _node(table.buckets, table.keys, table.shift, tokens.hashes[at] * _MIX)
        words[at] = table.bases[node] if node >= 0 else -1
    for text in range(len(tokens.starts) - 1):
        end = tokens.starts[text + 1]
        taken_first, taken_last, taken_count = -1, -1, count
        for at in range(tokens.starts[text], end):
            node, last, best, best_last = int(words[at]), at, -1, at
            word, shape = tokens.hashes[at], _shape(tokens.shapes, tokens.gaps, at, end)
            while node >= 0:
                for place in range(table.term_starts[node], table.term_starts[node + 1]):
                    if _fits(table.shapes, table.written, table.terms[place], word, shape):
                        best, best_last = node, last
                last += 1
                if last == end or words[last] < 0 or not table.continues[node]:
                    break
                node = _node(
                    table.buckets, table.keys, table.shift, table.keys[node] * _MIX + table.keys[words[last]]
                )
                if node >= 0 and tokens.gaps[last] > table.widest[node]:
                    break
            if best < 0 or (at <= taken_last and best_last - at <= taken_last - taken_first):
                continue
            if at <= taken_last:
                count = taken_count
            taken_first, taken_last, taken_count = at, best_last, count
            for place in range(table.term_starts[best], table.term_starts[best + 1]):
                term = table.terms[place]
                if _fits(table.shapes, table.written, term, word, shape):
                    found.firsts[count], found.lasts[count], found.terms[count] = at, best_last, term
                    count += 1
    return count
