"""Whether a term means its concept: the evidence in its own record.

Evidence is added to a term's own odds, in tenths of a natural logarithm.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel
from engine.labels import definitions
from engine.labels.shipped import BITS, OTHER_GENOME
from engine.labels.usage import CERTAIN
from engine.labels.vocabulary import PLAIN, SURE, Origin, Trait, Vocabulary

_BY_DEFINITION = {definitions.AGREES: CERTAIN, definitions.DIFFERS: -45, definitions.OTHER_CONCEPT: -70}
_OF_ANOTHER_GENOME = -65
_NAMED_OTHERWISE = 40  # the record has the concept by another term too
_PER_FIT, _CHANCE_FIT, _FULL_FIT = (
    100,
    0.2,
    0.5,
)  # for the cosine of a concept's usual company and the record's other concepts
_LITTLE_COMPANY = 2.0  # concepts at which that cosine counts half
_PLAINLY_MEDICAL = 2  # terms with one sense, of these foci
_MEDICAL_FOCI = sum(
    BITS[focus] for focus in ("Drugs", "Diseases", "Symptoms", "Organisms", "Genes", "Anatomy")
)

_TECHNICAL_FOCI = _MEDICAL_FOCI | BITS["Chemicals"] | BITS["Procedures"]
_AMONG_LAY_WORDS, _WHOLE_TEXT = -20, 20  # words


class Uses(NamedTuple):
    """Distinct pairs of record and term, in that order."""

    records: Array
    terms: Array
    evidence: Array


def weigh(
    vocabulary: Vocabulary, records: Array, terms: Array, local: Array, verdicts: Array, lengths: Array
) -> tuple[Uses, Array]:
    """The evidence for each term in each record, from all its uses; and the pair that each use is in.

    `lengths` has the number of words in each record.
    """
    order = np.argsort(records.astype(np.int64) << 32 | terms, kind="stable")
    records, terms, local, verdicts = records[order], terms[order], local[order], verdicts[order]
    is_first = _changes(records) | _changes(terms)
    firsts, pairs = np.flatnonzero(is_first), np.empty(len(order), np.int64)
    pairs[order] = np.cumsum(is_first) - 1
    records, terms = records[firsts], terms[firsts]
    odds, concepts = vocabulary["odds"][terms], vocabulary.concepts[terms]

    # One clear cue for a sense is enough. Those against it count by their share of the uses.
    against = np.add.reduceat(local.clip(max=0), firsts, dtype=np.float32) / np.diff(
        firsts, append=len(order)
    )
    evidence = np.maximum.reduceat(local.clip(min=0), firsts) + against.astype(np.float32)
    defined = np.zeros(len(firsts), np.int16)
    for verdict, weight in reversed(_BY_DEFINITION.items()):
        defined[pairs[order[verdicts == verdict]]] = weight
    evidence += defined

    foci = vocabulary["foci"][concepts]
    is_technical = (odds >= PLAIN) & (foci & _MEDICAL_FOCI > 0)
    technical = np.bincount(records, is_technical)[records] - is_technical
    evidence += vocabulary["in_medicine"][terms] * (technical / _PLAINLY_MEDICAL).clip(max=1)
    # A whole text without one technical term is not the place for adenosine triphosphate, or for a limb.
    is_lay = np.bincount(records, (odds >= PLAIN) & (foci & _TECHNICAL_FOCI > 0))[records] <= (odds >= PLAIN)
    is_doubtful = np.isin(vocabulary["traits"][terms], (Trait.SYMBOL, Trait.GENE, Trait.VERB, Trait.FOOD)) & (
        foci & _TECHNICAL_FOCI > 0
    )
    evidence += _AMONG_LAY_WORDS * (is_lay & is_doubtful) * (lengths[records] / _WHOLE_TEXT).clip(max=1)

    # In a record on a virus, NSP1 and PB1 are its own genes, and no aliases of human ones.
    is_alias = (foci == BITS["Genes"]) & (vocabulary["origins"][terms] == Origin.VARIANT)
    evidence += _OF_ANOTHER_GENOME * (
        is_alias & (np.bincount(records, (foci >= OTHER_GENOME) & (odds > 0))[records] > 0)
    )

    belief = 1 / (1 + np.exp(-(odds + evidence) / np.float32(10)))
    concept_of = np.cumsum(_changes(records) | _changes(concepts)) - 1
    together = np.bincount(concept_of, belief)[concept_of]
    evidence += _NAMED_OTHERWISE * (together - belief).clip(max=1)

    # A class of drugs and the action that it is named for keep the same company.
    is_weighed = (odds < SURE) & (vocabulary["traits"][terms] != Trait.ACTION)
    company, fits = vocabulary["company"], np.zeros((2, len(terms)), np.float32)
    weights = (belief / together.clip(min=1)).astype(np.float32)
    homes, starts = vocabulary["homes"][concepts], np.append(np.flatnonzero(_changes(records)), len(terms))
    _fit(
        starts, homes, concept_of, weights, is_weighed, company, np.empty(company.shape[1], np.float32), fits
    )
    evidence += _PER_FIT * (fits[0].clip(max=_FULL_FIT) - _CHANCE_FIT) * fits[1] / (fits[1] + _LITTLE_COMPANY)
    return Uses(records, terms, evidence.round().clip(-CERTAIN, CERTAIN).astype(np.int8)), pairs


def _changes(values: Array) -> Array:
    return np.diff(values, prepend=-1) != 0


@kernel
def _fit(
    starts: Array,
    homes: Array,
    concepts: Array,
    weights: Array,
    wanted: Array,
    company: Array,
    total: Array,
    fits: Array,
) -> None:
    """Into `fits`: the cosine of each concept's company and its record's other concepts, and their number."""
    size = company.shape[1]
    for record in range(len(starts) - 1):
        first, end, weight = starts[record], starts[record + 1], np.float32(0)
        for axis in range(size):
            total[axis] = 0
        for at in range(first, end):
            if homes[at] >= 0:
                weight += weights[at]
                for axis in range(size):
                    total[axis] += weights[at] * np.float32(company[homes[at], axis])
        whole = np.float32(0)
        for axis in range(size):
            total[axis] = np.rint(total[axis])
            whole += total[axis] * total[axis]
        for at in range(first, end):
            if not wanted[at] or homes[at] < 0:
                continue
            own, other = np.float32(0), at
            while other > first and concepts[other - 1] == concepts[at]:
                other -= 1
            while other < end and concepts[other] == concepts[at]:
                own += weights[other]
                other += 1
            product, square = 0, 0
            for axis in range(size):
                value = int(company[homes[at], axis])
                product += value * int(total[axis])
                square += value * value
            rest = whole - 2 * own * product + own * own * square
            if rest > size and square > 0:
                fits[0, at], fits[1, at] = (product - own * square) / np.sqrt(rest * square), weight - own
