"""What the words beside a term, or in its record, say of its sense, in tenths of a natural logarithm."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.characters import CAPITALISED, HYPHEN, LOWER, NUMBER, OPEN, SLASH, SPACE, STOP, UPPER
from engine.index.compiled import inlined, kernel, kernel_part, places
from engine.labels import cue_words as cue
from engine.labels import definitions
from engine.labels.folding import Folded
from engine.labels.lexicon import Spans, slot_of
from engine.labels.model import DOUBTED_AS_DRUG
from engine.labels.shipped import BITS, OTHER_GENOME
from engine.labels.vocabulary import FALSE_FRIEND, Facts, Provenance, Trait

TEXTS, _ABSTRACT, _KEYWORDS = 3, 1, 2  # a record is read as its title, its abstract and its keywords
_AS_VERB, _AS_ADJECTIVE, _AS_ACTION, _AS_ANOTHER_THING, _AS_SPECIES = -30, -15, -70, -50, -110
_WITH_A_CAPITAL, _AS_IN_A_PHRASE, _IN_A_NAME, _IN_A_FORMULA = -25, -60, -70, -90
_OF_AN_ANIMAL, _IN_ANOTHER_SETTING = -90, -100
_AS_GENE, _AS_PROTEIN, _AS_DRUG, _AS_THERAPY = 60, 20, 40, 90
_AS_KEYWORD = 15  # an author's keyword is seldom a verb or a figure of speech
_DOUBTFUL, _PLAIN = 3, -2  # votes, so that one doubtful use outweighs one plain use but not two
_LONGEST_DESCRIPTION = 6  # words, as in "adult male and female C57BL/6J mice"
_REACH = 4  # words on each side in which capitals are looked at
_HEADS = np.uint64(4096)  # last words of phrases that are remembered
_DRUG, _CHEMICAL, _PEOPLE, _ORGANISM, _PLACE, _ANATOMY = (
    BITS[focus] for focus in ("Drugs", "Chemicals", "Populations", "Organisms", "Places", "Anatomy")
)
# A scale of anxiety is about anxiety. But a society of surgeons is no population, and its city no setting.
_LENT_TO_NAMES = _PEOPLE | _PLACE | _ANATOMY | BITS["Procedures"]
_NO_BODIES = _CHEMICAL | BITS["Diseases"] | BITS["Genes"]


class Cues(NamedTuple):
    """For each term that was found."""

    evidence: Array
    verdicts: Array  # of `definitions`
    doubts: Array  # its vote on whether the term, even if it counts, may well have another sense
    flags: Array  # `DOUBTED_AS_DRUG`, or 0


class _Context(NamedTuple):
    """For each token, and for a few more that end the last text."""

    gaps: Array
    shapes: Array
    cues: Array  # their bits
    foci: Array  # of the terms that it is part of


class _Site(NamedTuple):
    """One use of a term."""

    first: int
    last: int
    text: int
    trait: int
    foci: int
    subjects: int  # the cues that its record has anywhere
    is_plural: bool


def read(text: Folded, found: Spans, facts: Facts, spellings: definitions.ConceptWords) -> Cues:
    size, count = len(text.keys) + _LONGEST_DESCRIPTION + 1, len(found.terms)
    words = _Context(*(np.empty(size, kind) for kind in (np.uint8, np.uint8, np.int32, np.uint16)))
    cues = Cues(*(np.zeros(count, kind) for kind in (np.int16, np.uint8, np.int8, np.uint8)))
    _read(text, found, facts, spellings, cue.table(), words, np.zeros(_HEADS, np.uint64), cues)
    return cues


@kernel
def _read(
    text: Folded,
    found: Spans,
    facts: Facts,
    spellings: definitions.ConceptWords,
    table: tuple[Array, Array],
    words: _Context,
    heads: Array,
    cues: Cues,
) -> None:
    tokens, keys, end = text.tokens, text.keys, 0
    for at in range(len(keys)):
        words.gaps[at], words.shapes[at], words.foci[at] = tokens.gaps[at], tokens.shapes[at], 0
        words.cues[at] = table[1][slot_of(table[0], keys[at])]
    for at in range(len(keys), len(words.gaps)):
        words.gaps[at], words.shapes[at], words.foci[at], words.cues[at] = STOP, LOWER, 0, 0

    for record in range(len(tokens.starts) // TEXTS):
        start, subjects, stamp = end, 0, np.uint64(record) << np.uint64(32)
        for at in places(tokens.starts[::TEXTS], record):
            subjects |= words.cues[at]
        while end < len(found.terms) and found.texts[end] // TEXTS == record:
            first, last, term = int(found.firsts[end]), int(found.lasts[end]), found.terms[end]
            foci = int(facts.foci[facts.concepts[term]])
            for at in range(first, last + 1):
                words.foci[at] |= foci
            if (
                foci & _ORGANISM
                and facts.odds[term] + facts.in_medicine[term] > 0
                and not words.cues[last] & cue.HUMANS
            ):
                subjects |= cue.MICROBE if foci & OTHER_GENOME else cue.ANIMAL if foci == _ORGANISM else 0
            if last > first and (foci == 0 or facts.ends_otherwise[term]):
                head = keys[first if words.cues[last] & cue.ENDING_A_PHRASE else last]
                heads[head % _HEADS] = head ^ stamp
            end += 1

        for place in range(start, end):
            first, last, term = int(found.firsts[place]), int(found.lasts[place]), found.terms[place]
            trait, foci = int(facts.traits[term]), int(facts.foci[facts.concepts[term]])
            number = int(found.texts[place])
            is_plural = text.characters[text.bounds[number] + tokens.ends[last] - 1] == ord("s")
            site = _Site(first, last, number, trait, foci, subjects, is_plural)
            ends_a_phrase = heads[keys[first] % _HEADS] == keys[first] ^ stamp
            cues.evidence[place] = evidence = _evidence(text, words, site, ends_a_phrase)
            if trait in (Trait.SYMBOL, Trait.GENE) and words.gaps[first] == OPEN:
                cues.verdicts[place] = definitions.verdict(text, found, facts.concepts, spellings, place)

            is_weak = evidence < _WITH_A_CAPITAL or (_is_word(trait) and facts.odds[term] <= FALSE_FRIEND)
            is_borrowed = (
                facts.origins[term] == Provenance.BORROWED and not foci & _DRUG
            )  # "dopamine receptor"
            is_in_prose = number % TEXTS == _ABSTRACT and words.gaps[last] != STOP
            if is_weak or is_borrowed or _is_doubtful(words, site):
                cues.doubts[place] = _DOUBTFUL
            elif is_in_prose or words.shapes[last] != CAPITALISED:  # in a title, a name does not show
                cues.doubts[place] = _PLAIN
            if foci & _DRUG and _is_no_medicine(words, site):
                cues.flags[place] = DOUBTED_AS_DRUG


@kernel_part
def _is_word(trait: int) -> bool:
    return trait in (Trait.WORD, Trait.VERB, Trait.FOOD)


@inlined
def _evidence(text: Folded, words: _Context, site: _Site, ends_a_phrase: bool) -> int:
    first, last, number, trait, foci, subjects, _ = site
    if foci & _PEOPLE:  # nor are "the females" people, in a record that names an animal and no humans
        is_animal = (
            subjects & cue.ANIMAL and words.cues[last] & cue.OF_ANY_SPECIES and not subjects & cue.HUMANS
        )
        if is_animal or _describes_an_animal(words, last):
            return _OF_AN_ANIMAL
    if foci & _CHEMICAL and _is_in_a_formula(words, first, last, trait == Trait.SALT):
        return _IN_A_FORMULA
    if first == last and _is_species(text, first):
        return _AS_SPECIES
    if foci & _LENT_TO_NAMES and _is_in_a_name(words, site):
        return _IN_A_NAME
    evidence = _by_trait(words, site)
    if _is_word(trait) and words.shapes[first] == CAPITALISED:
        evidence += _with_a_capital(words, first, text.tokens.starts[number])
    # A record keeps to one sense: after "a treatment plant", "the plant" is no organism.
    if _is_word(trait) and ends_a_phrase and first == last and not foci & _CHEMICAL:
        evidence += _AS_IN_A_PHRASE
    return _AS_KEYWORD if evidence == 0 and number % TEXTS == _KEYWORDS and trait < Trait.SYMBOL else evidence


@inlined
def _by_trait(words: _Context, site: _Site) -> int:
    first, last, _, trait, _, subjects, is_plural = site
    before = words.cues[first - 1] if words.gaps[first] <= OPEN else 0
    after = words.cues[last + 1] if words.gaps[last + 1] <= OPEN else 0
    about = words.cues[first - 2] if before & cue.PREPOSITION and words.gaps[first - 1] <= OPEN else 0
    if (trait == Trait.FOOD and subjects & cue.EATING) or (trait == Trait.OF_CELLS and subjects & cue.CELLS):
        return _IN_ANOTHER_SETTING
    if trait == Trait.OTHER_CAUSE and not subjects & (cue.POISONING | cue.DOSING):
        return _IN_ANOTHER_SETTING
    if trait in (Trait.VERB, Trait.FOOD):
        return _AS_VERB if before & cue.BEFORE_A_VERB or after & cue.AFTER_A_VERB else 0
    if trait == Trait.GENE:
        if after & cue.AFTER_A_GENE:
            return _AS_GENE
        if after & cue.AFTER_A_PROTEIN or before & cue.BEFORE_A_GENE or about & cue.ABOUT_A_GENE:
            return _AS_PROTEIN
        is_other = after & cue.NO_GENE or (before & cue.NO_GENE and words.gaps[first] == SPACE)  # "area CA1"
        return _AS_ANOTHER_THING if is_other else 0
    is_given = after & cue.AFTER_A_DRUG or before & cue.BEFORE_A_DRUG or about & cue.ABOUT_A_DRUG
    if trait == Trait.SUBSTANCE and is_given:
        is_reagent = subjects & cue.LABORATORY and not subjects & cue.PATIENTS
        return _IN_ANOTHER_SETTING if is_reagent else _AS_DRUG
    if trait == Trait.ACTION:  # a noun in the plural: "antivirals", but "antiviral activity"
        if is_plural or after & cue.AFTER_A_DRUG:
            return _AS_DRUG
        return _AS_ACTION if after & cue.AFTER_AN_ACTION else _AS_ADJECTIVE
    if trait == Trait.THERAPY:
        return _AS_THERAPY if after & cue.AFTER_A_THERAPY else _IN_ANOTHER_SETTING
    return 0


@kernel_part
def _is_doubtful(words: _Context, site: _Site) -> bool:
    """Whether a use that may well count is still too weak to name a set of records by."""
    first, last, _, trait, foci, subjects, is_plural = site
    before = words.foci[first - 1] if words.gaps[first] == SPACE else 0
    if trait == Trait.OTHER_CAUSE:
        return not subjects & cue.POISONING
    if trait == Trait.ALSO_ELSE:
        return not (words.cues[last] | words.cues[last + 1]) & cue.AFTER_A_THERAPY
    if trait == Trait.VERB and foci == _ANATOMY:  # "aneurysm neck", "the head of a protein"
        owner = last + 3 if words.cues[last + 2] & cue.AFTER_A_VERB else last + 2
        return bool(before & _NO_BODIES or (words.cues[last + 1] & cue.OF and words.foci[owner] & _NO_BODIES))
    if foci & _PEOPLE and words.cues[last] & cue.OF_ANY_SPECIES:
        return bool(subjects & cue.ANIMAL and not subjects & cue.PATIENTS)
    if foci & _PEOPLE and words.shapes[last] == CAPITALISED and last > first and not is_plural:
        # "The Central Asian flyway" is no population.
        is_of_people = (
            words.cues[last + 1] & (cue.HUMANS | cue.ENDING_A_PHRASE) or words.foci[last + 1] & _PEOPLE
        )
        return words.gaps[last + 1] == SPACE and words.shapes[last + 1] == LOWER and not is_of_people
    if trait == Trait.GENE and subjects & cue.MICROBE and not subjects & (cue.HUMANS | cue.LABORATORY):
        return True  # SAT1 is a serotype, and GP5 a virus's own
    if trait == Trait.GENE or (trait == Trait.WORD and foci & (_ORGANISM | _CHEMICAL)):
        return _is_in_a_name(words, site) and first == last  # "Bacillus Calmette-Guerin", "Iron Curtain"
    return bool(foci == before == _CHEMICAL and last > first)  # "dextran sodium sulfate"


@kernel_part
def _is_no_medicine(words: _Context, site: _Site) -> bool:
    """A drug may be abused, be met in a river or a crop, or make mice ill where harm is not the subject."""
    subjects, is_cause = site.subjects, words.cues[site.last + 1] & cue.INDUCED
    return bool(
        (site.trait == Trait.ABUSED and subjects & cue.ABUSE)
        or (subjects & cue.OUTDOORS and not subjects & cue.PATIENTS)
        or (is_cause and subjects & cue.LABORATORY and not subjects & cue.POISONING)
    )


@kernel_part
def _with_a_capital(words: _Context, at: int, start: int) -> int:
    """A common noun with a capital, in a sentence that is not in title case, or as in "Diels-Alder"."""
    if words.gaps[at] == HYPHEN and words.shapes[at - 1] == CAPITALISED:
        return 2 * _WITH_A_CAPITAL
    small = 0
    for other in range(max(at - _REACH, start), at + _REACH + 1):
        if other > at and words.gaps[other] == STOP:
            break
        small += words.shapes[other] == LOWER
    return _WITH_A_CAPITAL if words.gaps[at] == SPACE and small >= _REACH - 1 else 0


@kernel_part
def _is_in_a_name(words: _Context, site: _Site) -> bool:
    """Of a body, a work or a strain: "Society of Thoracic Surgeons", "Ottawa Ankle Rules", "A/Texas/77"."""
    first, last, number, _, foci, _, _ = site
    if words.shapes[last] != CAPITALISED or number % TEXTS != _ABSTRACT:
        return False
    if words.gaps[first] == SLASH and words.gaps[last + 1] == SLASH and words.shapes[last + 1] == NUMBER:
        return True
    others = 0
    for step in (-1, 1):
        at = first if step < 0 else last
        for _ in range(_REACH):
            if words.gaps[at + (step > 0)] > SPACE:
                break
            at += step
            if words.shapes[at] != CAPITALISED and not words.cues[at] & cue.WITHIN_A_NAME:
                break
            # Neither the start of a sentence counts, nor the next of a list: "France and Spain".
            if words.shapes[at] == CAPITALISED and words.gaps[at] != STOP and not words.foci[at] & foci:
                others += 1 if foci == _PLACE and at == first - 1 else 2  # "Eastern Ethiopia" is a place
    return others > 1


@inlined
def _is_species(text: Folded, at: int) -> bool:
    """ "H. influenzae" is no influenza. But the S of "U.S. adults" is no genus."""
    _, _, begins, ends, gaps, shapes = text.tokens
    if gaps[at] != STOP or shapes[at] != LOWER or at == 0:
        return False
    initial = at - 1
    is_attached = gaps[initial] in (HYPHEN, STOP) and begins[initial] - ends[initial - 1] == 1
    is_initial = ends[initial] - begins[initial] == 1 and shapes[initial] == UPPER
    return bool(is_initial and begins[at] - ends[initial] == 2 and not is_attached)


@kernel_part
def _is_in_a_formula(words: _Context, first: int, last: int, is_salt: bool) -> bool:
    """As in "pravastatin sodium", "4-benzyl-1-piperidine" or "poly(ethylene glycol)"."""
    gaps, shapes = words.gaps, words.shapes
    follows = gaps[first] == SPACE and words.foci[first - 1] & _CHEMICAL
    leads = gaps[last + 1] == SPACE and words.foci[last + 1] & _CHEMICAL
    return bool(
        (is_salt and (follows or leads))
        or (gaps[first] == HYPHEN and shapes[first - 1] == NUMBER and gaps[first - 1] != SPACE)
        or (gaps[last + 1] == HYPHEN and shapes[last + 1] == NUMBER and gaps[last + 2] == HYPHEN)
        or (gaps[first] <= OPEN and words.cues[first - 1] & cue.POLYMER)
    )


@kernel_part
def _describes_an_animal(words: _Context, last: int) -> bool:
    """As in "adult male rats": one comes shortly after, in the same noun phrase."""
    for at in range(last + 1, last + _LONGEST_DESCRIPTION + 1):
        if words.gaps[at] > SLASH or words.cues[at] & cue.ENDING_A_PHRASE:
            break
        if words.foci[at] == _ORGANISM:
            return True
    return False
