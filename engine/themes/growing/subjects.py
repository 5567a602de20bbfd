"""What a seed is about, and how closely each document is related to that."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, best_first
from engine.index.index import Index
from engine.index.notation import NOTICE, Kind
from engine.index.terms import forms_of, terms_in
from engine.records import Record
from engine.themes.growing.concepts import found_in, holders, named_by, texts_of, with_forms
from engine.themes.growing.likeness import STEM, WORTH, WORTH_TO_WORDS, space_of
from engine.themes.growing.vectors import Vector
from engine.themes.lexicon import lexicon_of

SHORT_TEXT = 25  # words. Such a text asks for each of its concepts, as a query does
QUOTED = re.compile('["“][^"”]*["”]?')
_SEED_TERMS, _ENOUGH_HOLDERS = 150, 5
_STRESS_POWER, _LEAST_STRESS, _USUAL_STRESS = 0.4, 0.1, 0.4
_SYNONYM = 0.55  # what a name counts for beside the typed one, if records have that too
_FOR_CONTEXT = 1.7  # the weight of what they share, beside the seed's own terms
_CONCEPTS_IN_QUESTION = 2.8  # from so many on, a typed text is a question rather than a keyword
_WORD_IN_CONCEPT = 0.6  # what "heart" and "attack" still count for, beside the concept that they name
_FED_BACK, _FEEDBACK_POWER = 18, 2  # the nearest documents, weighed by this power of their closeness
# The logarithm of the closeness that a document loses for lacking all that was asked for, or that is pinned.
_FOR_ASKED, _FOR_PINNED = 1.0, 3.0
_SMOOTHED, _LINKS = 440, 26  # the best documents, and the nearest of those that each one is linked to
_NEIGHBOURS_SAY, _ROUNDS = 0.65, 2  # their share in a document's relatedness
_CENTRALITY = 0.35  # how far one with many links, in the thick of the subject, gains over one at its edge


class Subject(NamedTuple):
    """A concept is the terms that stand for it."""

    vector: Vector = Vector()
    asked: tuple[Array, ...] = ()  # concepts that were typed, and count together
    pinned: tuple[Array, ...] = ()
    is_quoted: bool = False  # none of what was asked for may be passed over

    @classmethod
    def read(cls, index: Index, recipe: Mapping[str, Any]) -> Subject:
        asked, pinned = (
            tuple(filter(len, (found_in(index, texts) for texts in recipe.get(name, ()))))
            for name in ("asked", "pinned")
        )
        return cls(Vector.read(index, recipe["subject"]), asked, pinned)

    def written(self, index: Index) -> dict[str, Any]:
        concepts = {"asked": texts_of(index, self.asked), "pinned": texts_of(index, self.pinned)}
        return {"subject": self.vector.written(index), **concepts}

    def plus(self, other: Subject) -> Subject:
        concepts = self.asked + other.asked, self.pinned + other.pinned
        return Subject(self.vector.plus(other.vector), *concepts, self.is_quoted or other.is_quoted)

    def without(self, terms: Array) -> Subject:
        asked = tuple(concept for concept in self.asked if not np.isin(concept, terms).any())
        return self._replace(vector=self.vector.without(terms), asked=asked)


def of_documents(index: Index, docs: Array, banned: Array) -> Subject:
    if (index.traits[docs] & NOTICE).any():  # or a correction would be most like other corrections
        banned = np.union1d(banned, lexicon_of(index).notice_terms)
    return Subject(space_of(index).of_documents(docs).without(banned).top(_SEED_TERMS))


def of_text(index: Index, text: str, synonyms: Mapping[str, Sequence[str]]) -> Subject:
    """`synonyms` has all the names of each concept that the text names, by its words there."""
    is_short = len(text.split(maxsplit=SHORT_TEXT)) <= SHORT_TEXT
    terms, counts = terms_in(index, Record(title=text) if is_short else Record(abstract=text))
    if not is_short:
        return Subject(Vector(terms, WORTH[counts] * index.rarity[terms]).top(_SEED_TERMS))

    concepts, asked, within = [], [], np.zeros(0, np.int64)
    # A text this short defines no abbreviation, so each means what the records mostly mean by it.
    abbreviations = {word: forms_of(index, word) for word in re.findall(r"\b[A-Z]{2,}s?\b", text)}
    named = {typed: _concept(index, typed, names, terms) for typed, names in synonyms.items()}
    for typed in {**abbreviations, **named}:
        found = (each.get(typed, terms[:0]) for each in (abbreviations, named))
        if len(names := np.union1d(*found).astype(np.int64)):
            concept = with_forms(index, names)
            # Other forms of a word get no weight of their own, since stems are pooled.
            concepts.append(np.union1d(names, np.setdiff1d(concept, space_of(index).family(names))))
            # Few records may say "kidney stones" where many have both words, which are then asked for.
            if " " not in typed or holders(index, concept).sum() >= _ENOUGH_HOLDERS:
                asked.append(concept)
                within = np.union1d(within, terms_in(index, Record(title=typed))[0])
    terms = np.union1d(terms, _nearest_words(index, text, np.concatenate([terms, *concepts])))
    own = Vector(terms, index.rarity[terms] * np.where(np.isin(terms, within), _WORD_IN_CONCEPT, 1))
    own = own.times(_emphasis(index, terms))
    own = own.without(np.concatenate([terms[:0], *concepts]))
    words = terms[
        (index.kinds[terms] == Kind.WORD) & ~np.isin(terms, within) & ~lexicon_of(index).is_plain[terms]
    ]
    rarities = [_rarity(index, concept) for concept in concepts]
    length = np.linalg.norm(np.append(own.values, rarities)) or 1
    for concept, rarity in zip(concepts, rarities, strict=True):
        is_typed = np.isin(concept, terms)
        worth = np.where(is_typed | ~is_typed.any(), 1, _SYNONYM)
        own = own.plus(_as_one_word(index, concept, rarity).times(worth * _emphasis(index, concept).max()))
    asked += [with_forms(index, word[None]) for word in words]
    return Subject(own.times(1 / length), tuple(asked), is_quoted=bool(QUOTED.search(text)))


def of_pins(index: Index, concepts: Sequence[Array]) -> Subject:
    vector = Vector()
    for concept in concepts:
        rarity = _rarity(index, concept)
        vector = vector.plus(_as_one_word(index, concept, rarity).times(1 / rarity / len(concepts) ** 0.5))
    return Subject(vector, (), tuple(concepts))


def with_context(index: Index, seed: Subject, seeds: Array, count: int, banned: Array) -> Subject:
    """The seed, and `count` terms that the documents nearest to it share."""
    closeness = _closeness(index, seed, seeds)
    context = nearest(closeness, _FED_BACK)
    shared = space_of(index).of_documents(context, closeness[context] ** _FEEDBACK_POWER)
    return seed._replace(
        vector=seed.vector.plus(shared.without(banned).top(count).times(_FOR_CONTEXT * _vagueness(seed)))
    )


def relatedness(index: Index, subject: Subject, seeds: Array) -> Array:
    """Of every document. The seeds get none, since their likeness to themselves says nothing.

    Documents on one subject are near each other, so each of the best takes on part of its neighbours'
    closeness. Only those few are compared, whatever the size of the collection.
    """
    closeness = _closeness(index, subject, seeds)
    best = nearest(closeness, _SMOOTHED)
    if len(best) > 2 * _LINKS:
        cosines = space_of(index).cosines(best)
        is_link = cosines >= np.partition(cosines, -_LINKS, axis=1)[:, -_LINKS, None]
        links = cosines * (is_link | is_link.T)
        sums = links.sum(axis=1) + 1e-9
        links *= np.outer(sums ** (_CENTRALITY - 1), sums**-_CENTRALITY)
        floor = closeness[best[-1]]
        own = smoothed = (closeness[best] - floor).astype(np.float32)
        say = _NEIGHBOURS_SAY * _vagueness(subject)
        for _ in range(_ROUNDS):
            smoothed = (1 - say) * own + say * links @ smoothed
        closeness[best] = smoothed + floor
    return closeness


def nearest(closeness: Array, count: int) -> Array:
    """Up to `count` documents that have some closeness, closest first."""
    # Every stretch's best is a floor for the search, which spares sorting most of a large collection.
    stretches = closeness[: len(closeness) // count * count].reshape(count, -1)
    floor = stretches.max(axis=1).min() if stretches.size else 0
    contenders = np.flatnonzero(closeness >= max(floor, 1e-300))
    return contenders[best_first(closeness[contenders], count)]


def _concept(index: Index, typed: str, names: Sequence[str], known: Array) -> Array:
    found = named_by(index, [typed, *names])
    return found if " " in typed else np.union1d(found, _nearest_words(index, typed, known))


def _emphasis(index: Index, terms: Array) -> Array:
    """A question's "evidence" or "features" may be rare in the records, but no author dwells on them."""
    return (
        (index.stress[terms].astype(float) + _LEAST_STRESS) / (_USUAL_STRESS + _LEAST_STRESS)
    ) ** _STRESS_POWER


def _vagueness(subject: Subject) -> float:
    """How much the collection has to add. Someone who types one concept has said exactly what they want."""
    return min(len(subject.asked) / _CONCEPTS_IN_QUESTION, 1) ** 2 or 1


def _closeness(index: Index, subject: Subject, seeds: Array) -> Array:
    closeness = space_of(index).closeness(
        subject.vector, WORTH_TO_WORDS if subject.asked else WORTH, _vagueness(subject)
    )
    for concepts, price in (subject.asked, _FOR_ASKED), (subject.pinned, _FOR_PINNED):
        rarities = [_rarity(index, concept) for concept in concepts]
        for concept, rarity in zip(concepts, rarities, strict=True):
            closeness[~holders(index, concept)] *= np.exp(-price * rarity / sum(rarities))
    closeness[seeds] = 0
    return closeness


def _rarity(index: Index, concept: Array) -> float:
    return float(np.log((1 + len(index)) / (1 + holders(index, concept).sum())) + 1)


def _as_one_word(index: Index, concept: Array, rarity: float) -> Vector:
    """Each name weighs as a word of this rarity would. Words with one stem share that, being pooled."""
    space = space_of(index)
    pooled = [np.isin(space.family(term[None]), concept).sum() for term in concept]
    return Vector(concept, rarity**2 / index.rarity[concept].clip(1e-3) / pooled)


def _nearest_words(index: Index, text: str, known: Array) -> Array:
    """For each word that no two records have, the commonest that has its stem."""
    stems = {word[:STEM].lower() for word in re.findall(rf"\b[A-Za-z]{{{STEM},}}\b", text)}
    families = (index.words_starting([stem]) for stem in sorted(stems))
    unknown = [words for words in families if len(words) and not np.isin(words, known).any()]
    return np.array([words[index.frequency[words].argmax()] for words in unknown], np.int64)
