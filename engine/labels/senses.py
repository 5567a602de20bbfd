"""Whether a term means its concept: the evidence in its own record.

Evidence is added to a term's own odds, in tenths of a natural logarithm.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel, kernel_part, prefetch
from engine.labels import definitions
from engine.labels.cues import Cues
from engine.labels.model import DOUBTED
from engine.labels.shipped import BITS, OTHER_GENOME
from engine.labels.usage import CERTAIN
from engine.labels.vocabulary import PLAIN, SURE, Facts, Provenance, Trait

_BY_VERDICT = (0, CERTAIN, -45, -70)  # of `definitions`
_OF_ANOTHER_GENOME = -65
_NAMED_OTHERWISE = 40  # the record has the concept by another term too
# For the cosine of a concept's usual company and the record's other concepts.
_PER_FIT, _CHANCE_FIT, _FULL_FIT = 100, 0.2, 0.5
_LITTLE_COMPANY = 2.0  # concepts at which that cosine counts half
_SCARCELY = 5  # odds that are not much above even
_STEPS = 256  # of belief, so that company adds up in whole numbers
_PLAINLY_MEDICAL = 2  # terms with one sense, of these foci
_MEDICAL_FOCI = sum(
    BITS[focus] for focus in ("Drugs", "Diseases", "Symptoms", "Organisms", "Genes", "Anatomy")
)
_TECHNICAL_FOCI = _MEDICAL_FOCI | BITS["Chemicals"] | BITS["Procedures"]
_GENE, _CHEMICAL, _ANATOMY = BITS["Genes"], BITS["Chemicals"], BITS["Anatomy"]
_AMONG_LAY_WORDS, _WHOLE_TEXT = -20, 20  # words


class Matched(NamedTuple):
    """Record i has the terms terms[starts[i]:starts[i + 1]], ascending. They depend on that record alone."""

    starts: Array
    terms: Array
    evidence: Array
    uses: Array  # the `Use` of each, and `DOUBTED`


class _ClearTerms(NamedTuple):
    """The terms with one sense that a record has."""

    medical: int
    chemical: int


class _Work(NamedTuple):
    evidence: Array  # for each term of a record, before it is rounded
    beliefs: Array  # that it means its concept
    total: Array  # the company of the record's concepts


def weigh(facts: Facts, pairs: Array, cues: Cues, qualifiers: Array, lengths: Array) -> tuple[Matched, Array]:
    """The evidence for each term in each record, from all its uses; and the place that each use went to.

    `pairs` has the record and the term of each use as the halves of one number: first those in the text,
    which have `cues`, and then the headings, which have `qualifiers`. `lengths` are the records', in words.
    """
    size = len(pairs)
    kinds = np.int32, np.int8, np.uint8
    matched = Matched(np.zeros(len(lengths) + 1, np.int64), *(np.empty(size, kind) for kind in kinds))
    evidence, beliefs = np.empty((2, size), np.float32)
    work = _Work(evidence, beliefs, np.empty(facts.company.shape[1], np.int32))
    places = np.empty(size, np.int64)
    _weigh(facts, pairs, np.argsort(pairs), cues, qualifiers, lengths, work, matched, places)
    return Matched(matched.starts, *(column[: matched.starts[-1]] for column in matched[1:])), places


@kernel
def _weigh(
    facts: Facts,
    pairs: Array,
    order: Array,
    cues: Cues,
    qualifiers: Array,
    lengths: Array,
    work: _Work,
    matched: Matched,
    places: Array,
) -> None:
    at, end, in_text = 0, int(matched.starts[0]), len(cues.evidence)  # for a literal 0, parts compile twice
    for record in range(len(lengths)):
        start = end
        while at < len(order) and pairs[order[at]] >> 32 == record:
            pair, first = pairs[order[at]], at
            best, against, doubts, verdict, uses, is_heading = 0, 0, 0, definitions.UNDEFINED, 0, False
            while at < len(order) and pairs[order[at]] == pair:
                use = order[at]
                if use < in_text:
                    best, against = max(best, cues.evidence[use]), against + min(cues.evidence[use], 0)
                    uses |= cues.flags[use]
                    doubts += cues.doubts[use]
                    if cues.verdicts[use] and not 0 < verdict < cues.verdicts[use]:
                        verdict = cues.verdicts[use]
                else:
                    best, uses, is_heading = 2 * CERTAIN, uses | qualifiers[use - in_text], True
                places[use] = end
                at += 1
            # One clear cue for a sense is enough. Those against it count by their share of the uses.
            work.evidence[end] = best + against / (at - first) + _BY_VERDICT[verdict]
            is_doubted = not best and (doubts > 0 or verdict > definitions.AGREES)
            matched.terms[end], matched.uses[end] = pair & 0xFFFFFFFF, uses | DOUBTED if is_doubted else uses
            matched.evidence[end] = CERTAIN if is_heading else -CERTAIN  # the least that it may end at
            end += 1
        matched.starts[record + 1] = end
        subject = _by_subject(facts, matched.terms, start, end, lengths[record], work)
        _by_other_names(facts, matched, start, end, work)
        _by_company(facts, matched.terms, start, end, work)
        for place in range(start, end):
            if _is_out_of_place(facts, matched.terms[place], work.evidence[place], subject):
                matched.uses[place] |= DOUBTED
            matched.evidence[place] = min(
                max(np.rint(work.evidence[place]), matched.evidence[place]), CERTAIN
            )


@kernel_part
def _by_subject(facts: Facts, terms: Array, start: int, end: int, length: int, work: _Work) -> _ClearTerms:
    """Whether the record is medical, or technical at all, and whether it is on another species' genes."""
    medical, technical, chemical, has_other_genome = 0, 0, 0, False
    for at in range(start, end):
        concept = facts.concepts[terms[at]]
        odds, foci = facts.odds[terms[at]], facts.foci[concept]
        prefetch(facts.company, facts.homes[concept] * facts.company.shape[1])
        medical += (odds >= PLAIN) & (foci & _MEDICAL_FOCI > 0)
        technical += (odds >= PLAIN) & (foci & _TECHNICAL_FOCI > 0)
        chemical += (odds >= PLAIN) & (foci == _CHEMICAL)
        has_other_genome |= (odds > 0) & (foci >= OTHER_GENOME)
    for at in range(start, end):
        term, evidence = terms[at], work.evidence[at]
        odds, foci, trait = facts.odds[term], facts.foci[facts.concepts[term]], facts.traits[term]
        others = medical - ((odds >= PLAIN) & (foci & _MEDICAL_FOCI > 0))
        evidence += facts.in_medicine[term] * min(others / _PLAINLY_MEDICAL, 1)
        # A whole text without one technical term is not the place for adenosine triphosphate, or for a limb.
        is_lay = technical <= (odds >= PLAIN) and foci & _TECHNICAL_FOCI
        if is_lay and trait in (Trait.SYMBOL, Trait.GENE, Trait.VERB, Trait.FOOD):
            evidence += _AMONG_LAY_WORDS * min(length / _WHOLE_TEXT, 1)
        # In a record on a virus, NSP1 and PB1 are its own genes, and no aliases of human ones.
        if has_other_genome and foci == _GENE and facts.origins[term] == Provenance.VARIANT:
            evidence += _OF_ANOTHER_GENOME
        work.evidence[at], work.beliefs[at] = evidence, 1 / (1 + np.exp(np.float32(-(odds + evidence) / 10)))
    return _ClearTerms(medical, chemical)


@kernel_part
def _is_out_of_place(facts: Facts, term: int, evidence: float, subject: _ClearTerms) -> bool:
    """Outside medicine, a word's own odds are not enough: a computer has a mouse, and a battery dendrites."""
    odds, foci, trait = facts.odds[term], facts.foci[facts.concepts[term]], facts.traits[term]
    is_alone = subject.medical <= (odds >= PLAIN)
    if foci == _ANATOMY and trait == Trait.WORD and is_alone and subject.chemical:
        return evidence < PLAIN
    is_doubtful = odds < PLAIN and foci & _TECHNICAL_FOCI and trait != Trait.ACTION
    return bool(is_doubtful and subject.medical < _PLAINLY_MEDICAL and evidence < min(0, _SCARCELY - odds))


@kernel_part
def _by_other_names(facts: Facts, matched: Matched, start: int, end: int, work: _Work) -> None:
    """A concept's terms vouch for each other. Each is left with the belief in the concept, up to 1."""
    first = start
    while first < end:
        after, together, is_plain = first, np.float32(0), False
        while after < end and facts.concepts[matched.terms[after]] == facts.concepts[matched.terms[first]]:
            together += work.beliefs[after]
            is_plain |= work.beliefs[after] > 0.5 and not matched.uses[after] & DOUBTED
            after += 1
        for at in range(first, after):
            work.evidence[at] += _NAMED_OTHERWISE * min(together - work.beliefs[at], 1)
            work.beliefs[at] = min(together, 1)
            if is_plain:
                matched.uses[at] &= ~DOUBTED
        first = after


@kernel_part
def _by_company(facts: Facts, terms: Array, start: int, end: int, work: _Work) -> None:
    """The cosine of each concept's usual company and the record's other concepts."""
    company, total, concepts = facts.company, work.total, facts.concepts
    size, weight, whole = company.shape[1], 0, 0.0
    for axis in range(size):
        total[axis] = 0
    for at in range(start, end):
        home = facts.homes[concepts[terms[at]]]
        if home >= 0 and (at == start or concepts[terms[at]] != concepts[terms[at - 1]]):
            own = np.int32(work.beliefs[at] * _STEPS)
            weight += int(own)
            for axis in range(size):
                total[axis] += own * np.int32(company[home, axis])
    for axis in range(size):
        whole += int(total[axis]) * int(total[axis])
    for at in range(start, end):
        home = facts.homes[concepts[terms[at]]]
        # A class of drugs and the action that it is named for keep the same company.
        if home < 0 or facts.odds[terms[at]] >= SURE or facts.traits[terms[at]] == Trait.ACTION:
            continue
        own, product, square = np.int32(work.beliefs[at] * _STEPS), 0, 0
        for axis in range(size):
            value = int(company[home, axis])
            product += value * int(total[axis])
            square += value * value
        rest, others = whole - 2 * own * product + own * own * square, (weight - own) / _STEPS
        if rest > size * _STEPS**2 and square > 0:
            fit = min((product - own * square) / np.sqrt(rest * square), _FULL_FIT)
            work.evidence[at] += _PER_FIT * (fit - _CHANCE_FIT) * others / (others + _LITTLE_COMPANY)
