"""The terms of an index that a person's words stand for."""

from dataclasses import replace

import numpy as np

from engine.arrays import Array
from engine.index.glossary import Glossary
from engine.index.index import Index
from engine.index.matching import Matcher
from engine.index.notation import ALONE, CONCEPT, Kind, keyword_term, split
from engine.index.paper.terms import terms_of_record
from engine.index.segment import Segment
from engine.records import Record


def terms_in(index: Index, record: Record) -> tuple[Array, Array]:
    """The index's words and phrases in a record that need not be in it, and how often it has each."""
    if isinstance(index.glossary, Glossary):
        return _concepts_in(index, index.glossary, record)[:2]
    counts = terms_of_record(record)
    terms = index.find_all(counts)
    return terms[terms >= 0], np.array(list(counts.values()), np.int64).clip(max=255)[terms >= 0]


def forms_of(index: Index, typed: str) -> Array:
    """The index's terms for a word, phrase or heading as a person types it. The commonest comes first."""
    typed = typed.strip()
    text = split(typed)[0]
    if (exact := index.find(typed)) >= 0:
        return np.array([exact])
    if isinstance(index.glossary, Glossary):
        found = _concepts_named(index, index.glossary, text)
    else:
        terms = terms_of_record(Record(title=text if typed.endswith(CONCEPT) else typed))
        phrases = [term for term in terms if split(term)[1] in (Kind.PHRASE, Kind.TITLE_PHRASE)]
        found = index.find_all(phrases or terms)
    found = np.append(found, index.find_all([keyword_term(typed), keyword_term(typed) + "*"]))
    return np.unique(found[found >= 0])


def _concepts_named(index: Index, glossary: Glossary, text: str) -> Array:
    """The concept that the text names as a whole, or else the longest ones in it."""
    # Capitals are tried too, since "aids" may be typed for "AIDS". So is what an abbreviation stands for.
    first, _, rest = text.partition(" ")
    names = [text, text.upper(), f"{first.upper()} {rest}"]
    whole = index.find_all(name + CONCEPT for name in names)
    if (whole < 0).all() or text.isupper():
        whole = np.append(whole, index.find_keys(glossary.keys_of_long_forms(names)))
    if (whole >= 0).any():
        return whole
    terms, _, marks = _concepts_in(index, glossary, Record(title=text))
    return terms[marks & ALONE > 0]


def _concepts_in(index: Index, glossary: Glossary, record: Record) -> tuple[Array, Array, Array]:
    if not len(index.keys):
        return np.zeros(0, np.int64), np.zeros(0, np.uint8), np.zeros(0, np.uint8)
    matches = Matcher(glossary)(Segment.of([replace(record, mesh=(), keywords=())]))
    terms = index.find_keys(glossary.keys(matches.rows[matches.concepts]))
    return terms[terms >= 0], matches.counts[terms >= 0], matches.marks[terms >= 0]
