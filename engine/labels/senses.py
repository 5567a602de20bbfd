"""Whether a term means its concept: the evidence in its own record.

Evidence is added to a term's own odds, in tenths of a natural logarithm.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.characters import CAPITALISED, HYPHEN, LOWER, OPEN, SPACE, STOP
from engine.index.compiled import kernel
from engine.labels import definitions
from engine.labels.folding import Text, keys_of
from engine.labels.lexicon import Found
from engine.labels.shipped import BITS
from engine.labels.usage import CERTAIN
from engine.labels.vocabulary import PLAIN, SURE, Trait, Vocabulary

_BY_DEFINITION = {definitions.AGREES: CERTAIN, definitions.DIFFERS: -45, definitions.OTHER_CONCEPT: -70}
_AS_VERB, _IN_A_NAME, _AS_GENE, _AS_PROTEIN, _AS_DRUG = -30, -25, 50, 20, 40
_NAMED_OTHERWISE = 40  # the record has the concept by another term too
_PER_FIT, _CHANCE_FIT, _FULL_FIT = (
    100,
    0.2,
    0.5,
)  # for the cosine of a concept's usual company and the record's other concepts
_LITTLE_COMPANY = 2.0  # concepts at which that cosine counts half
_PLAINLY_MEDICAL = 2  # terms with one sense, of these foci
_MEDICAL_FOCI = sum(
    BITS[focus] for focus in ("Drugs", "Diseases", "Symptoms", "Procedures", "Organisms", "Genes", "Anatomy")
)

_CUES = {
    "before a verb": "to we they who may might can could will would must should not often also still",
    "after a verb": "a an the their its these those many several",
    "after a gene": """gene mutation mutant mutated mrna cdna promoter locus allele polymorphism genotype
        knockout knockdown overexpression oncogene protooncogene exon transcript""",
    "after a protein": """protein expression expressing phosphorylation signaling signalling pathway kinase
        receptor binding deficient mediated dependent activation inhibitor variant positive""",
    "before a gene": "gene oncogene protooncogene protein kinase human",
    "about a gene": "mutation polymorphism knockout knockdown overexpression expression phosphorylation",
    "of": "of in with on",
    "after a drug": """therapy treatment treated dose dosage infusion administration injection replacement
        supplementation use user prescription tablet pump analog mg induced versus monotherapy""",
    "before a drug": """oral intravenous topical inhaled exogenous recombinant receiving received taking
        given mg kg dose""",
    "about a drug": "treated treatment therapy dose administration injection infusion efficacy use trial",
}


class Uses(NamedTuple):
    """Distinct pairs of record and term, in that order."""

    records: Array
    terms: Array
    evidence: Array


def local_evidence(text: Text, found: Found, traits: Array) -> Array:
    """What the words on either side say of each term that was found."""
    evidence = np.zeros(len(traits), np.int16)
    keys, gaps, shapes = text.keys, np.append(text.tokens.gaps, np.uint8(STOP)), text.tokens.shapes

    def cued(cue: str, at: Array, gap: Array) -> Array:
        cues, words = _cue_keys(cue), keys.take(at, mode="clip")
        return (gaps.take(gap, mode="clip") <= OPEN) & (
            cues.take(cues.searchsorted(words), mode="clip") == words
        )

    at = np.flatnonzero(traits == Trait.VERB)
    first, last = found.firsts[at], found.lasts[at]
    evidence[at] = _AS_VERB * (
        cued("before a verb", first - 1, first) | cued("after a verb", last + 1, last + 1)
    )

    # A common noun with a capital, inside a sentence that is not in title case: "the Diels-Alder reaction".
    at = np.flatnonzero((traits == Trait.WORD) | (traits == Trait.VERB))
    at = at[shapes[found.firsts[at]] == CAPITALISED]
    first = found.firsts[at]
    is_lower = np.append(0, np.cumsum(shapes == LOWER))
    in_prose = is_lower.take(first + 5, mode="clip") - is_lower.take(first - 4, mode="clip") >= 3
    is_joined = (gaps[first] == HYPHEN) & (shapes[first - 1] == CAPITALISED)
    evidence[at] += _IN_A_NAME * (((gaps[first] == SPACE) & in_prose) + 2 * is_joined)

    at = np.flatnonzero(traits == Trait.GENE)
    first, last = found.firsts[at], found.lasts[at]
    is_protein = (
        cued("after a protein", last + 1, last + 1)
        | cued("before a gene", first - 1, first)
        | cued("about a gene", first - 2, first - 1) & cued("of", first - 1, first)
    )
    evidence[at] = np.where(cued("after a gene", last + 1, last + 1), _AS_GENE, _AS_PROTEIN * is_protein)

    at = np.flatnonzero(traits == Trait.SUBSTANCE)
    first, last = found.firsts[at], found.lasts[at]
    evidence[at] = _AS_DRUG * (
        cued("after a drug", last + 1, last + 1)
        | cued("before a drug", first - 1, first)
        | cued("about a drug", first - 2, first - 1) & cued("of", first - 1, first)
    )
    return evidence


def weigh(
    vocabulary: Vocabulary, records: Array, terms: Array, local: Array, verdicts: Array
) -> tuple[Uses, Array]:
    """The evidence for each term in each record, from all its uses; and the pair that each use is in."""
    order = np.argsort(records.astype(np.int64) << 32 | terms, kind="stable")
    records, terms, local, verdicts = records[order], terms[order], local[order], verdicts[order]
    is_first = _changes(records) | _changes(terms)
    firsts, pairs = np.flatnonzero(is_first), np.empty(len(order), np.int64)
    pairs[order] = np.cumsum(is_first) - 1
    records, terms = records[firsts], terms[firsts]
    odds, concepts = vocabulary["odds"][terms], vocabulary.concepts[terms]

    evidence = np.maximum.reduceat(local, firsts).astype(np.float32)
    defined = np.zeros(len(firsts), np.int16)
    for verdict, weight in reversed(_BY_DEFINITION.items()):
        defined[pairs[order[verdicts == verdict]]] = weight
    evidence += defined

    is_technical = (odds >= PLAIN) & (vocabulary["foci"][concepts] & _MEDICAL_FOCI > 0)
    technical = np.bincount(records, is_technical)[records] - is_technical
    evidence += vocabulary["in_medicine"][terms] * (technical / _PLAINLY_MEDICAL).clip(max=1)

    belief = 1 / (1 + np.exp(-(odds + evidence) / np.float32(10)))
    concept_of = np.cumsum(_changes(records) | _changes(concepts)) - 1
    together = np.bincount(concept_of, belief)[concept_of]
    evidence += _NAMED_OTHERWISE * (together - belief).clip(max=1)

    company, fits = vocabulary["company"], np.zeros((2, len(terms)), np.float32)
    weights = (belief / together.clip(min=1)).astype(np.float32)
    homes, starts = vocabulary["homes"][concepts], np.append(np.flatnonzero(_changes(records)), len(terms))
    _fit(
        starts, homes, concept_of, weights, odds < SURE, company, np.empty(company.shape[1], np.float32), fits
    )
    evidence += _PER_FIT * (fits[0].clip(max=_FULL_FIT) - _CHANCE_FIT) * fits[1] / (fits[1] + _LITTLE_COMPANY)
    return Uses(records, terms, evidence.round().clip(-CERTAIN, CERTAIN).astype(np.int8)), pairs


def _changes(values: Array) -> Array:
    return np.diff(values, prepend=-1) != 0


@cache
def _cue_keys(cue: str) -> Array:
    return np.sort(np.array(keys_of(_CUES[cue].split()), np.uint64))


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
