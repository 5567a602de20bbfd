"""What a person gives to grow or steer a theme, with the synonyms that the vocabulary has for it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from engine.arrays import Array
from engine.catalog.thesaurus import MESH
from engine.corpus.query.finding import added_note
from engine.corpus.query.tree import WithSynonyms
from engine.index.index import Index
from engine.index.notation import split
from engine.index.terms import forms_of
from engine.themes.growing import subjects
from engine.themes.growing.concepts import named_by, with_forms


def subject(index: Index, docs: Array, text: str, pins: Sequence[Array], banned: Array) -> subjects.Subject:
    """Each kind of seed that is given counts for as much as another."""
    typed = (
        subjects.of_text(index, text, _synonyms(text)).without(banned) if text.strip() else subjects.Subject()
    )
    return subjects.of_documents(index, docs, banned).plus(typed).plus(subjects.of_pins(index, pins))


def concepts(index: Index, typed: str) -> list[Array]:
    """What a word, phrase or heading stands for: one concept or, if the records lack it whole, its parts.

    Each is its terms, with the one that was meant most nearly first.
    """
    text = typed.strip('"“” ')
    own = forms_of(index, text)
    if index.is_paper:
        return [own] if len(own) else []
    name = split(text)[0].partition("!")[0]
    others = named_by(index, [] if subjects.QUOTED.search(typed) else MESH.names(name))
    if " " in name and index.find(text) < 0 and not len(named_by(index, [name])):
        if not len(others):
            return [_with_others(index, part[None], others) for part in own]
        own = own[:0]
    return [_with_others(index, own, others)] if len(own) or len(others) else []


def notes(index: Index, texts: Sequence[str]) -> Iterator[str]:
    """Say which synonyms were added."""
    for typed, names in (pair for text in texts if not index.is_paper for pair in _synonyms(text).items()):
        own = named_by(index, [typed])
        others = np.setdiff1d(named_by(index, names), own)
        written = dict.fromkeys(text for text in index.written(others) if "!" not in text)
        yield from filter(None, [added_note(WithSynonyms(typed, tuple(written)), lambda _: True)])


def _synonyms(text: str) -> dict[str, Sequence[str]]:
    """A long text has its own context, and words in quotes stand for themselves."""
    if len(text.split(maxsplit=subjects.SHORT_TEXT)) > subjects.SHORT_TEXT:
        return {}
    runs = (
        run.split() for part in subjects.QUOTED.split(text) for run in re.split(r"[,;:?!()]|\.(?!\w)", part)
    )
    return {" ".join(words[first:end]): names for words in runs for first, end, names in MESH.concepts(words)}


def _with_others(index: Index, own: Array, others: Array) -> Array:
    others = np.setdiff1d(with_forms(index, np.union1d(own, others).astype(np.int64)), own)
    return np.append(own, others[np.argsort(-index.frequency[others], kind="stable")]).astype(np.int64)
