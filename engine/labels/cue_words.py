"""The words that tell how a term is used. Each kind has a bit."""

from functools import cache

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel
from engine.labels.folding import fold
from engine.labels.lexicon import slot_of

_SLOTS = 4096
_WORDS: list[str] = []


def _cue(words: str) -> int:
    _WORDS.append(words)
    return 1 << (len(_WORDS) - 1)


# What a record speaks of.
LABORATORY = _cue("cell vitro cultured mice mouse murine rat rodent zebrafish")
CELLS = _cue("cell cellular tumor cancer tissue culture vitro microenvironment gene expression")
EATING = _cue("diet dietary intake consumption consumed eating food drink beverage meal snack vegetable")
POISONING = _cue("toxic toxicity hepatotoxicity hepatotoxic drug medication overdose adverse poisoning")
DOSING = _cue("induced dose mg therapy treated administration")
ABUSE = _cue("abuse misuse addiction addictive illicit overdose craving heroin cannabis substance")
OUTDOORS = _cue(
    """wastewater sewage effluent pollutant contaminant photocatalytic photocatalyst adsorbent seedling
    cultivar"""
)
PATIENTS = _cue("patient participant volunteer woman women men child children trial")
HUMANS = _cue(
    """human people person patient participant subject volunteer individual woman women man men child children
    boy girl student owner worker resident respondent user i my he his she her"""
)
ANIMAL, MICROBE = _cue(""), _cue("")  # or a plant. The terms that were found tell these
# What stands beside a term.
BEFORE_A_VERB = _cue("to we they who may might can could will would must should not often also still")
AFTER_A_VERB = _cue("a an the their its these those many several")
BEFORE_A_GENE = _cue("gene oncogene protooncogene protein kinase human")
ABOUT_A_GENE = _cue("mutation polymorphism knockout knockdown overexpression expression phosphorylation")
AFTER_A_GENE = _cue(
    """gene mutation mutant mutated mrna cdna promoter locus allele polymorphism genotype knockout knockdown
    overexpression oncogene protooncogene exon transcript"""
)
AFTER_A_PROTEIN = _cue(
    """protein expression expressing phosphorylation signaling signalling pathway kinase receptor binding
    deficient mediated dependent activation inhibitor variant positive"""
)
NO_GENE = _cue(
    """area subfield neuron neuronal pyramidal synapse serotype strain virus lineage clade cohort
    questionnaire scale"""
)
BEFORE_A_DRUG = _cue(
    "oral intravenous topical inhaled exogenous recombinant receiving received taking given mg kg dose"
)
ABOUT_A_DRUG = _cue("treated treatment therapy dose administration injection infusion efficacy use trial")
AFTER_A_DRUG = _cue(
    """therapy treatment treated dose dosage infusion administration injection replacement supplementation use
    user prescription tablet pump analog mg induced versus monotherapy drug agent medication consumption"""
)
AFTER_AN_ACTION = _cue(
    """activity effect efficacy action property function role response potential capacity mechanism
    performance ability defense immunity cytokine peptide enzyme and"""
)
AFTER_A_THERAPY = _cue(
    """based training intervention meditation practice program programme therapy exercise course session
    technique app replacement patch gum lozenge chemotherapy prescription anesthesia"""
)
OF_ANY_SPECIES = _cue("male female adult newborn neonate infant adolescent juvenile sibling")
ENDING_A_PHRASE = _cue("of in with on by for from to at who that were was are is had have the a")
PREPOSITION = _cue("of in with on")
WITHIN_A_NAME = _cue("of and for the")
OF = _cue("of")
INDUCED = _cue("induced")
POLYMER = _cue("poly")


@cache
def table() -> tuple[Array, Array]:
    """The keys of the words, as `slot_of` finds them, and their bits."""
    text, keys, bits = fold(_WORDS), np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.int32)
    _fill(text.tokens.starts, text.keys, keys, bits)
    return keys, bits


@kernel
def _fill(starts: Array, words: Array, keys: Array, bits: Array) -> None:
    for cue in range(len(starts) - 1):
        for word in range(starts[cue], starts[cue + 1]):
            slot = slot_of(keys, words[word])
            keys[slot] = words[word]
            bits[slot] |= 1 << cue
