"""What the words beside a term, or in its record, say of its sense, in tenths of a natural logarithm."""

from functools import cache

import numpy as np

from engine.arrays import Array, gather_rows
from engine.index.characters import CAPITALISED, HYPHEN, LOWER, NUMBER, OPEN, SLASH, SPACE, STOP, UPPER
from engine.labels.folding import Text, keys_of
from engine.labels.lexicon import Found
from engine.labels.shipped import BITS
from engine.labels.vocabulary import Trait, Vocabulary

_AS_VERB, _IN_A_NAME, _IN_A_FORMULA, _OF_AN_ANIMAL, _AS_ACTION = -30, -25, -90, -90, -70
_AS_ADJECTIVE, _AS_ANOTHER_THING, _AS_IN_A_PHRASE, _AS_SPECIES = -15, -50, -60, -110
_LONGEST_DESCRIPTION = 6  # words, as in "adult male and female C57BL/6J mice"
_AS_GENE, _AS_PROTEIN, _AS_DRUG = 60, 20, 40
_AS_THERAPY, _IN_ANOTHER_SETTING, _IN_A_TITLE = 90, -100, -70
_TEXTS, _ABSTRACT = 3, 1  # a record is read as its title, its abstract and its keywords
_CUES = {
    "a laboratory": "cell vitro cultured mice mouse murine rat rodent zebrafish",
    "cells": "cell cellular tumor cancer tissue culture vitro microenvironment gene expression",
    "eating": "diet dietary intake consumption consumed eating food drink beverage meal snack vegetable",
    "a drug's harm": """induced toxic toxicity hepatotoxicity hepatotoxic drug medication dose overdose mg
        adverse poisoning therapy treated administration""",
    "after a therapy": """based training intervention meditation practice program programme therapy exercise
        course session technique app replacement patch gum lozenge chemotherapy prescription anesthesia""",
    "before a verb": "to we they who may might can could will would must should not often also still",
    "after a verb": "a an the their its these those many several",
    "after a gene": """gene mutation mutant mutated mrna cdna promoter locus allele polymorphism genotype
        knockout knockdown overexpression oncogene protooncogene exon transcript""",
    "after a protein": """protein expression expressing phosphorylation signaling signalling pathway kinase
        receptor binding deficient mediated dependent activation inhibitor variant positive""",
    "what else a symbol names": """area subfield neuron neuronal pyramidal synapse serotype strain virus
        lineage clade cohort questionnaire scale""",
    "of any species": "male female adult newborn neonate infant adolescent juvenile sibling",
    "people": """human people person patient participant subject volunteer individual woman women man men
        child children boy girl student owner worker resident respondent user i my he his she her""",
    "patients": "patient participant volunteer woman women men child children trial",
    "before a gene": "gene oncogene protooncogene protein kinase human",
    "about a gene": "mutation polymorphism knockout knockdown overexpression expression phosphorylation",
    "ending a phrase": "of in with on by for from to at who that were was are is had have the a",
    "of": "of in with on",
    "after a drug": """therapy treatment treated dose dosage infusion administration injection replacement
        supplementation use user prescription tablet pump analog mg induced versus monotherapy
        drug agent medication consumption""",
    "after an action": """activity effect efficacy action property function role response potential capacity
        mechanism performance ability defense immunity cytokine peptide enzyme and""",
    "before a drug": """oral intravenous topical inhaled exogenous recombinant receiving received taking
        given mg kg dose""",
    "about a drug": "treated treatment therapy dose administration injection infusion efficacy use trial",
}


def local_evidence(text: Text, found: Found, vocabulary: Vocabulary, texts: Array) -> Array:
    """For each term that was found. `texts` has the text that each lies in."""
    traits, foci = vocabulary["traits"][found.terms], vocabulary["foci"][vocabulary.concepts[found.terms]]
    evidence, words = np.zeros(len(traits), np.int16), _Words(text)
    may_be_verb = (traits == Trait.VERB) | (traits == Trait.FOOD)
    is_word, owners = (traits == Trait.WORD) | may_be_verb, texts // _TEXTS
    for chosen, weigh in (
        (may_be_verb, words.as_verb),
        (is_word, words.in_a_name),
        (traits == Trait.GENE, words.as_gene),
        (traits == Trait.SUBSTANCE, words.as_drug),
        (traits == Trait.ACTION, words.as_action),
        (traits == Trait.THERAPY, words.as_therapy),
        ((traits == Trait.PLACE) & (texts % _TEXTS == _ABSTRACT), words.starts_a_title),
    ):
        at = np.flatnonzero(chosen)
        evidence[at] += weigh(found.firsts[at], found.lasts[at])

    # A record keeps to one sense: after "a treatment plant", "the plant" is no organism.
    is_phrase = found.lasts > found.firsts
    heads = np.where(words.are("ending a phrase", found.lasts), found.firsts, found.lasts)
    heads = text.keys[heads] ^ (owners.astype(np.uint64) << 32)
    at = np.flatnonzero(is_word & ~is_phrase & (foci > 0) & (foci & BITS["Chemicals"] == 0))
    evidence[at] += _AS_IN_A_PHRASE * np.isin(heads[at], heads[is_phrase & (foci == 0)])

    at = np.flatnonzero(~is_phrase)
    evidence[at[words.after_a_genus(found.firsts[at])]] = _AS_SPECIES

    at = np.flatnonzero(foci & BITS["Chemicals"])
    is_salt = traits[at] == Trait.SALT
    evidence[at[words.in_a_formula(found.firsts[at], found.lasts[at], is_salt)]] = _IN_A_FORMULA

    at, is_animal = np.flatnonzero(foci & BITS["Populations"]), foci == BITS["Organisms"]
    evidence[at[words.before(found.lasts[at], found.firsts[is_animal])]] = _OF_AN_ANIMAL  # "adult male rats"
    # And so are "the females", in a record that names an animal and no people.
    odds = vocabulary["odds"][found.terms] + vocabulary["in_medicine"][found.terms]
    with_animal = owners[is_animal & (odds > 0)]
    at = at[words.are("of any species", found.lasts[at]) & np.isin(owners[at], with_animal)]
    evidence[at[~words.speak_of("people", owners[at])]] = _OF_AN_ANIMAL

    for trait, cue, is_needed in (
        (Trait.FOOD, "eating", False),
        (Trait.OF_CELLS, "cells", False),
        (Trait.OTHER_CAUSE, "a drug's harm", True),
    ):
        at = np.flatnonzero(traits == trait)
        evidence[at[words.speak_of(cue, owners[at]) != is_needed]] = _IN_ANOTHER_SETTING
    # What is given to cells or mice, in a record without people, is a reagent.
    at = np.flatnonzero((traits == Trait.SUBSTANCE) & (evidence > 0))
    at = at[words.speak_of("a laboratory", owners[at])]
    evidence[at[~words.speak_of("patients", owners[at])]] = _IN_ANOTHER_SETTING
    return evidence


class _Words:
    """Each method takes the first and the last token of some terms."""

    def __init__(self, text: Text) -> None:
        self._text, self._keys, self._shapes = text, text.keys, text.tokens.shapes
        self._gaps = np.append(text.tokens.gaps, np.full(_LONGEST_DESCRIPTION + 1, STOP, np.uint8))

    def as_verb(self, first: Array, last: Array) -> Array:
        return _AS_VERB * (self._after("before a verb", first) | self._followed("after a verb", last))

    def in_a_name(self, first: Array, _last: Array) -> Array:
        """A common noun with a capital, in a sentence that is not in title case, or as in "Diels-Alder"."""
        shapes, gaps, evidence = self._shapes, self._gaps, np.zeros(len(first), np.int16)
        at = np.flatnonzero(shapes[first] == CAPITALISED)
        first = first[at]
        in_prose = (shapes.take(first[:, None] + np.arange(-4, 5), mode="clip") == LOWER).sum(axis=1) >= 3
        is_joined = (gaps[first] == HYPHEN) & (shapes[first - 1] == CAPITALISED)
        evidence[at] = _IN_A_NAME * np.where(is_joined, 2, (gaps[first] == SPACE) & in_prose)
        return evidence

    def as_gene(self, first: Array, last: Array) -> Array:
        is_protein = self._followed("after a protein", last) | self._introduced("a gene", first)
        other = "what else a symbol names"  # "area CA1", "SAT2 viruses"
        is_other = self._followed(other, last) | (self._after(other, first) & (self._gaps[first] == SPACE))
        return np.select(
            [self._followed("after a gene", last), is_protein, is_other],
            [_AS_GENE, _AS_PROTEIN, _AS_ANOTHER_THING],
        )

    def as_drug(self, first: Array, last: Array) -> Array:
        return _AS_DRUG * (self._followed("after a drug", last) | self._introduced("a drug", first))

    def as_action(self, _first: Array, last: Array) -> Array:
        """Such a word is a noun in the plural: "antivirals", but "antiviral activity"."""
        text = self._text
        ends = (
            text.bounds[np.searchsorted(text.tokens.starts, last, side="right") - 1] + text.tokens.ends[last]
        )
        is_drug = (text.characters[ends - 1] == ord("s")) | self._followed("after a drug", last)
        return np.select(
            [is_drug, self._followed("after an action", last)], [_AS_DRUG, _AS_ACTION], _AS_ADJECTIVE
        )

    def as_therapy(self, _first: Array, last: Array) -> Array:
        return np.where(self._followed("after a therapy", last), _AS_THERAPY, _IN_ANOTHER_SETTING)

    def starts_a_title(self, _first: Array, last: Array) -> Array:
        """Of a body or a work, as in "the Ottawa Ankle Rules"."""
        is_capital = self._shapes.take(last + 1, mode="clip") == CAPITALISED
        return _IN_A_TITLE * (is_capital & (self._gaps[last + 1] == SPACE))

    def in_a_formula(self, first: Array, last: Array, is_salt: Array) -> Array:
        """Which chemicals are part of a longer name: "pravastatin sodium", "4-benzyl-1-piperidine"."""
        gaps = self._gaps
        starts_one, ends_one = np.zeros((2, len(gaps)), bool)
        starts_one[first] = ends_one[last] = True
        follows, leads = (
            ends_one[first - 1] & (gaps[first] == SPACE),
            starts_one[last + 1] & (gaps[last + 1] == SPACE),
        )
        is_locant = np.append(self._shapes == NUMBER, False)
        has_locant = is_locant[first - 1] & (gaps[first] == HYPHEN) & (gaps[first - 1] != SPACE)
        has_locant |= is_locant[last + 1] & (gaps[last + 1] == HYPHEN) & (gaps[last + 2] == HYPHEN)
        return has_locant | (is_salt & (follows | leads))

    def after_a_genus(self, first: Array) -> Array:
        """Which words are a species: "H. influenzae" is no influenza."""
        tokens, shapes = self._text.tokens, self._shapes
        at = np.flatnonzero((self._gaps[first] == STOP) & (shapes[first] == LOWER))
        initial, is_species = first[at] - 1, np.zeros(len(first), bool)
        # The S of "U.S. adults" is no genus.
        is_attached = np.isin(self._gaps[initial], (HYPHEN, STOP)) & (
            tokens.begins[initial] - tokens.ends[initial - 1] == 1
        )
        is_species[at] = (
            (tokens.ends[initial] - tokens.begins[initial] == 1)
            & np.isin(shapes[initial], (UPPER, CAPITALISED))
            & (tokens.begins[initial + 1] - tokens.ends[initial] == len(". "))
            & ~is_attached
        )
        return is_species

    def before(self, last: Array, others: Array) -> Array:
        """Which terms come shortly before one of these tokens, in one noun phrase."""
        is_other, is_near = np.zeros(len(self._gaps), bool), np.zeros(len(last), bool)
        is_other[others] = True
        for step in range(_LONGEST_DESCRIPTION, 0, -1):
            goes_on = (self._gaps[last + step] <= SLASH) & ~self.are("ending a phrase", last + step)
            is_near = (is_near | is_other[last + step]) & goes_on
        return is_near

    def _introduced(self, kind: str, first: Array) -> Array:
        """As in "oral lithium", or "treated with lithium"."""
        is_about = self._after("of", first) & self._after(f"about {kind}", first - 1)
        return self._after(f"before {kind}", first) | is_about

    def _after(self, cue: str, first: Array) -> Array:
        return self.are(cue, first - 1) & (self._gaps[first] <= OPEN)

    def _followed(self, cue: str, last: Array) -> Array:
        return self.are(cue, last + 1) & (self._gaps[last + 1] <= OPEN)

    def are(self, cue: str, at: Array) -> Array:
        return _are(cue, self._keys.take(at, mode="clip"))

    def speak_of(self, cue: str, records: Array) -> Array:
        """Which of these records have one of a cue's words anywhere. None of them is empty."""
        distinct, places = np.unique(records, return_inverse=True)
        starts, words = gather_rows(self._text.tokens.starts[::_TEXTS], self._keys, distinct)
        return np.logical_or.reduceat(_are(cue, words), starts[:-1])[places]


def _are(cue: str, words: Array) -> Array:
    cues = _cue_keys(cue)
    return cues.take(cues.searchsorted(words), mode="clip") == words


@cache
def _cue_keys(cue: str) -> Array:
    return np.sort(np.array(keys_of(_CUES[cue].split()), np.uint64))
