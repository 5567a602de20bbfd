"""The terms of an index that a person's words stand for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Array, offsets
from engine.index.builder import maker
from engine.index.glossary import Glossary
from engine.index.index import Index
from engine.index.matching import Matches
from engine.index.notation import ALONE, CONCEPT, Kind, keyword_term, split
from engine.index.paper.terms import terms_of_record
from engine.index.segments import MOST_TEXTS
from engine.records import Record


def terms_in(index: Index, record: Record) -> tuple[Array, Array]:
    """The index's words and phrases in a record that need not be in it, and how often it has each."""
    if isinstance(index.glossary, Glossary):
        return _concepts_in(index, record)[:2]
    counts = terms_of_record(record)
    terms = index.find_all(counts)
    return terms[terms >= 0], np.array(list(counts.values()), np.int64).clip(max=255)[terms >= 0]


def terms_in_each(index: Index, records: Sequence[Record]) -> tuple[Array, Array]:
    """Where each of these records starts, and the index's terms that they have, end to end."""
    starts, terms = [np.zeros(1, np.int64)], [np.zeros(0, np.int64)]
    for first in range(0, len(records), MOST_TEXTS):
        matches, found = _matches(index, records[first : first + MOST_TEXTS])
        starts.append(starts[-1][-1] + offsets(found >= 0)[matches.starts[1:]])
        terms.append(found[found >= 0])
    return np.concatenate(starts), np.concatenate(terms)


def forms_of(index: Index, typed: str) -> Array:
    """The index's terms for a word, phrase or heading as a person types it. The commonest comes first."""
    typed = typed.strip()
    text = split(typed)[0]
    if "!" in typed and (exact := index.find(typed)) >= 0:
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
    whole = np.append(
        whole, index.find_keys(glossary.keys_of([name + CONCEPT for name in names], other_names=True))
    )
    if (whole < 0).all() or text.isupper():
        whole = np.append(whole, index.find_keys(glossary.keys_of_long_forms(names)))
    if (whole >= 0).any():
        return whole
    terms, _, marks = _concepts_in(index, Record(title=text))
    return terms[marks & ALONE > 0]


def _concepts_in(index: Index, record: Record) -> tuple[Array, Array, Array]:
    matches, terms = _matches(index, [replace(record, mesh=(), keywords=())])
    return terms[terms >= 0], matches.counts[terms >= 0], matches.marks[terms >= 0]


def _matches(index: Index, records: Sequence[Record]) -> tuple[Matches, Array]:
    """With the index's number, or -1, for each match."""
    making = maker(index.is_paper)
    matches = making.matcher(index.glossary)(making.segment_of(records))
    rows = matches.rows[matches.concepts]
    terms = np.full(len(rows), -1)
    terms[rows >= 0] = index.find_keys(index.glossary.keys(rows[rows >= 0]))
    return matches, terms
