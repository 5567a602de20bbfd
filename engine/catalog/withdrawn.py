"""Words that only removed sources had. Themes were made with them, but must no longer show them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from engine.arrays import Numbers
from engine.corpus.corpus import Corpus
from engine.corpus.schema import FIELDS, decode
from engine.records import Record
from engine.themes.model import Theme

# Scripts that are written without spaces count by pairs of characters.
_WORD = re.compile(r"[^\W_\u0e00-\uffff]+")
_PAIR = re.compile(r"(?=([\u0e00-\uffff]{2}))")
_STEP = 2000


def words_of(text: str) -> set[str]:
    """Without a plural's s, since a theme may have a word in its other number."""
    lower = text.lower()
    words = {word.removesuffix("s") for word in _WORD.findall(lower)}
    return words if lower.isascii() else words.union(_PAIR.findall(lower))


def withdrawn_words(corpus: Corpus, themes: Iterable[Theme]) -> set[str]:
    """Those of the themes' words that a removed row has, and that none of their members has now."""
    holders: dict[str, list[Numbers]] = {}
    for theme in themes:
        for word in words_of(" ".join([theme.name, *(term.text for term in theme.terms)])):
            holders.setdefault(word, []).append(theme.members)
    doubtful: set[str] = set()
    rows = "FROM rows w JOIN texts t ON t.number = w.text WHERE w.number >= ? AND w.number < ?"
    for source in (source for source in corpus.all_sources if source.removed):
        for start in source.rows[::_STEP]:
            found = corpus.db.many(f"t.id, {FIELDS}", rows, start, min(start + _STEP, source.rows.stop))
            doubtful |= _words_in(map(decode, found)) & holders.keys()
    read = ~corpus.live
    for word in list(doubtful):
        members = np.concatenate(holders[word])
        for numbers, records in corpus.batches(np.unique(members[~read[members]]), size=50):
            if word not in doubtful:
                break
            doubtful -= _words_in(records)
            read[numbers] = True
    return doubtful


def without(theme: Theme, words: Collection[str]) -> Theme:
    """The theme without the terms that have these words. If its name has one, its first term names it."""
    if not words:
        return theme
    terms = tuple(term for term in theme.terms if words_of(term.text).isdisjoint(words))
    if words_of(theme.name).isdisjoint(words):
        return replace(theme, terms=terms)
    return replace(theme, terms=terms, name=terms[0].text.capitalize() if terms else "Unnamed")


def _words_in(records: Iterable[Record]) -> set[str]:
    return words_of(" ".join(" ".join((r.title, r.abstract, *r.mesh, *r.keywords)) for r in records))
