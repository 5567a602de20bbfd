"""The foci that ship, as one vocabulary, so that a term of one can hide a shorter term of another."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.labels import shipped
from engine.labels.folding import keys_of
from engine.labels.forms import is_abbreviation, key, uninverted, words_of
from engine.labels.making import tables, variants
from engine.labels.making.drugs import drugs, has_drug_name, has_stem, without_salt
from engine.labels.making.genes import gene_concepts
from engine.labels.making.lists import listed, lists
from engine.labels.making.odds import entry, is_stop_word, phrases, rated
from engine.labels.making.settings import mark_other_senses, mark_settings, noxious
from engine.labels.mesh import Descriptor, branch
from engine.labels.shipped import BITS
from engine.labels.vocabulary import (
    FALSE_FRIEND,
    PLAIN,
    SURE,
    TECHNICAL,
    NamedConcept,
    Provenance,
    Synonym,
    Trait,
    pack,
)

_DRUG, _CHEMICAL, _DISORDER = BITS["Drugs"], BITS["Chemicals"], BITS["Diseases"] | BITS["Symptoms"]
_INHERITED = shipped.OTHER_GENOME | _CHEMICAL | BITS["Diseases"] | BITS["Organisms"] | BITS["Procedures"]
_MICROBES_AND_PLANTS = ("B01.650", "B01.875", "B02", "B03", "B04")
_ADJECTIVE = re.compile(r"(anti[- ]?)?[a-z]+(ic|al|ant|ive|ory|orie)s?", re.IGNORECASE)
_GLOSSED = re.compile(r"(.+) \([^()]+\)")
# Who gets a term that several concepts have: the lowest. From _FURTHER on, a tie gives it to none.
_CHOSEN, _HEADING, _ENTRY_TERM, _SUPPLEMENT_NAME, _FURTHER, _SUPPLEMENT_TERM = range(6)
_VARIANT, _TROUBLE, _FAMILY, _PHRASE = range(6, 10)
_AS_DRUG = -20  # the odds that a mineral or a hormone is meant as a medicine
_PROTEINS = ("D08", "D12.644.276", "D12.776", "D23.050", "D23.101", "G05.360.340")
_ACTING = (
    "D12.776.543.750",
    "D12.776.543.585",
    "D12.776.826",
    "D12.776.157.530",
    "D27.505.519",
    "D27.505.696",
    "E01",
    "G03",
)
_BRAND, _WHEN_CHOSEN, _ALSO_OF_THE_BODY = 10, 5, -15
USUAL_AGREEMENT, _EVEN_AGREEMENT, _PER_AGREEMENT, _MOST_IN_MEDICINE = 0.3, 0.25, 16, 50


class _Claim(NamedTuple):
    rank: int
    concept: int
    synonym: Synonym


def derive(descriptors: Sequence[Descriptor], company: Mapping[str, Array]) -> dict[str, Array]:
    """`company` has the `ids` of descriptors and their `vectors`."""
    further = {id: tables.items(names) for id, names, _ in tables.read(shipped.OTHER_NAMES)}
    medicines = {id for id, _, kind in tables.read(shipped.OTHER_NAMES) if kind}
    homes = {id: row for row, id in enumerate(company["ids"].tolist())}
    concepts = list(_headings(descriptors, medicines, homes))
    branches = [
        "".join({"C" if tree.startswith("F03") else tree[0] for tree in row.trees}) or "M"
        for row in descriptors
    ]
    claims = [
        claim
        for at, row in enumerate(descriptors)
        for claim in _heading_claims(at, concepts[at], row, branches[at], further.get(row.id, []))
    ]
    places = {row.id: at for at, row in enumerate(descriptors)}
    for id, names, parent in tables.read(shipped.SUPPLEMENT):
        above, (name, *others) = concepts[places[parent]], tables.items(names)
        foci = above.foci & _INHERITED or (_CHEMICAL if "D" in branches[places[parent]] else 0)
        is_drug = foci & _CHEMICAL and (
            id in medicines or has_drug_name(name) or name.endswith("combination")
        )
        concept = NamedConcept([Synonym(name, 0)], id, foci | _DRUG if is_drug else foci, above.home)
        claims += _supplement_claims(
            len(concepts), concept, others, branches[places[parent]], further.get(id, [])
        )
        concepts.append(concept)
    claims += [_Claim(_CHOSEN, len(concepts), Synonym(idiom)) for idiom in listed(lists("terms")["idioms"])]
    claims += [
        _Claim(_PHRASE, len(concepts), Synonym(text)) for text in _other_senses(concepts, claims, branches)
    ]
    concepts.append(NamedConcept([Synonym("idioms", 0)], foci=0))
    _settle(concepts, claims)
    _weigh_by_indexing(concepts[: len(descriptors)], company)
    for concept, row in zip(concepts, descriptors, strict=False):
        if row.under(("D27",)):
            concept.synonyms = list(map(_of_a_class, concept.synonyms))
    mark_settings(concepts, descriptors)
    mark_other_senses(concepts, descriptors)

    _imply_components(concepts, branch(descriptors, ["Drug Combinations"]))
    headings, supplement = concepts[: len(descriptors)], concepts[len(descriptors) :]
    proteins = [
        concept
        for concept, row in zip(headings, descriptors, strict=True)
        if row.under((*_PROTEINS, "D12.644"))
    ]
    genes = gene_concepts(
        proteins, headings, next(concept.home for concept in headings if concept.name == "Genes")
    )
    senses = list(_drug_senses(headings, descriptors, further, medicines))
    _lend_terms(headings, descriptors)
    headings += senses
    supplement = [concept for concept in supplement if any(term.case for term in concept.synonyms)]
    return pack([*headings, *genes, *supplement], len(headings), np.asarray(company["vectors"]))


def _headings(
    descriptors: Sequence[Descriptor], medicines: set[str], homes: Mapping[str, int]
) -> Iterator[NamedConcept]:
    members = {"Drugs": drugs(descriptors, medicines)}
    for focus, rule in lists("foci")["focus"].items():
        roots, named, without, not_by = (
            listed(rule.get(part, "")) for part in ("branches", "headings", "without", "not_by")
        )
        passed = tuple(tree for row in descriptors if row.name in not_by for tree in row.trees)
        pruned = [
            row._replace(trees=[each for each in row.trees if not each.startswith(passed)])
            for row in descriptors
        ]
        members[focus] = branch(pruned, roots) - branch(descriptors, without) | set(named)
    too_general = set(listed(lists("foci")["too_general"]))
    for row in descriptors:
        foci = sum(BITS[focus] for focus, names in members.items() if row.name in names)
        if row.under(_MICROBES_AND_PLANTS):
            foci |= shipped.OTHER_GENOME
        yield NamedConcept(
            [Synonym(row.name, 0)], row.id, 0 if row.name in too_general else foci, homes.get(row.id, -1)
        )


def _heading_claims(
    at: int, concept: NamedConcept, row: Descriptor, branches: str, further: list[str]
) -> Iterator[_Claim]:
    # "AZT (Antiviral)" is written AZT. A glossed word, as in "Man (Taxonomy)", is ambiguous without.
    terms = [
        glossed[1] if (glossed := _GLOSSED.fullmatch(term)) and is_abbreviation(glossed[1]) else term
        for term in row.terms
    ]
    if re.fullmatch(r"\w+(, \w+)+,? and \w+ \w+", row.name):  # "Hand, Foot and Mouth Disease" is not inverted
        terms.insert(0, re.sub(",? and ", ", and ", row.name))
    if not concept.foci:
        for rank, texts in (_HEADING, [uninverted(row.name)]), (_ENTRY_TERM, terms):
            hiding = (rated(text, "G") for text in texts if not is_abbreviation(text))
            yield from (
                _Claim(rank, at, term._replace(odds=SURE, trait=Trait.NONE)) for term in hiding if term
            )
        return
    if concept.foci & _DISORDER:
        branches += "C"
    chosen = _chosen(concept)
    ranked = {_CHOSEN: chosen, _HEADING: [uninverted(row.name)], _ENTRY_TERM: terms}
    # A family of compounds yields its singular: citrate is citric acid before it is "Citrates".
    is_family = (
        row.name.endswith(("ates", "ines", "ins", "ols", "oles"))
        and row.under(("D02", "D03"))
        and not row.under(("D01",))
    )
    yield from _claims(at, {_CHOSEN: chosen, _FAMILY: [*terms, row.name]} if is_family else ranked, branches)
    yield from _further(at, concept, further, branches)
    plain = [
        text for texts in ranked.values() for text in texts if not is_abbreviation(text) and ", " not in text
    ]
    yield from _variants(at, concept, plain, branches)
    if row.under(("C",)) and concept.foci & _DISORDER:  # but "motor impairment" is no mental disorder
        yield from _claims(at, {_TROUBLE: sorted(set(variants.troubles(variants.reworded(plain))))}, branches)


def _supplement_claims(
    at: int, concept: NamedConcept, others: list[str], branches: str, further: list[str]
) -> Iterator[_Claim]:
    """Among these names are many ordinary words and phrases, such as "Advantage" and "factor B"."""
    names = [text for text in (concept.name, *others) if _is_distinctive(text, concept, branches)]
    ranked = {_SUPPLEMENT_NAME: names[:1], _SUPPLEMENT_TERM: names[1:]}
    for claim in _claims(at, ranked, branches):
        if claim.synonym.trait == Trait.SYMBOL or len(claim.synonym.text) < 6:
            claim = claim._replace(synonym=claim.synonym._replace(odds=claim.synonym.odds - 25))
        yield claim
    yield from _claims(at, {_CHOSEN: _chosen(concept)}, branches)
    yield from _further(at, concept, further, branches)
    if concept.foci & _DRUG:
        yield from _claims(at, {_VARIANT: [without_salt(concept.name)]}, branches)


def _chosen(concept: NamedConcept) -> list[str]:
    return [
        text for file in ("terms", "learnt") for text in listed(lists(file)["more"].get(concept.name, ""))
    ]


def _is_distinctive(text: str, concept: NamedConcept, branches: str) -> bool:
    if is_abbreviation(text) or (concept.foci & _DISORDER and " " in text):
        return True
    if known := entry(text):
        return known.share(branches) == 1
    parts = [(word, entry(word)) for word in words_of(text) if len(word) > 2 and word.isalpha()]
    technical = [known is None or (len(word) > 5 and known.share(branches) == 1) for word, known in parts]
    return any(technical) and not (len(parts) == 1 and len(parts[0][0]) < 5)


def _further(at: int, concept: NamedConcept, names: list[str], branches: str) -> Iterator[_Claim]:
    """Brands, and a disease's narrower names."""
    if concept.foci & _DISORDER:
        names = [text for text in names if not (known := entry(text)) or known.share("C")]
        keys = set(map(key, names))
        names = [text for text in names if not _is_healthy(key(text), concept, keys)]
    else:
        names = [text for text in names if _is_distinctive(text, concept, branches)]
    for claim in _claims(at, {_FURTHER: names}, branches):
        term = claim.synonym
        if concept.foci & _CHEMICAL and " " not in term.text:
            term = term._replace(
                odds=min(term.odds, _BRAND if len(term.text) > 6 else -_BRAND), trait=Trait.NONE
            )
        yield claim._replace(synonym=term)


def _is_healthy(name: str, disorder: NamedConcept, names: set[str]) -> bool:
    """MeSH files "genome stability" with its opposite, and "substance use" with its disorder."""
    *start, last = name.split() or [""]
    if key(disorder.name).split()[len(start) :] == [f"in{last}"]:
        return True
    known = entry(last)
    return f"{name} disorder" in names and known is not None and not known.share("C")


def _variants(at: int, concept: NamedConcept, terms: list[str], branches: str) -> Iterator[_Claim]:
    texts = variants.reworded(terms)
    if concept.foci & _DISORDER:
        texts.update(list(variants.of_disorder(texts)))
    if concept.foci & _DRUG:
        texts.add(without_salt(concept.name))
    return _claims(at, {_VARIANT: sorted(texts - set(terms))}, branches)


def _claims(at: int, ranked: Mapping[int, Iterable[str]], branches: str) -> Iterator[_Claim]:
    for rank, texts in ranked.items():
        for text in texts:
            if term := rated(text, branches):
                term = term._replace(origin=Provenance.VARIANT) if rank in (_VARIANT, _TROUBLE) else term
                yield _Claim(
                    rank,
                    at,
                    term._replace(odds=max(term.odds, _WHEN_CHOSEN))
                    if rank == _CHOSEN and term.trait != Trait.SYMBOL
                    else term,
                )


def _other_senses(concepts: Sequence[NamedConcept], claims: list[_Claim], branches: list[str]) -> list[str]:
    """Phrases that end in a doubtful word in another sense: "chemical plant", "spreading depression".

    They are the dictionary's, and the ends of MeSH's names for phenomena.
    """
    described = [(at, term) for _, at, term in claims if at < len(branches)]
    doubtful = {
        key(term.text): concepts[at].foci
        for at, term in described
        if FALSE_FRIEND < term.odds < PLAIN and term.trait in (Trait.WORD, Trait.VERB)
    }
    # The dictionary files a "hind leg" with the animals, so any sense that is of the living will do.
    found = [
        (first, last)
        for first, last, known in phrases()
        if doubtful.get(last, 0) & (BITS["Anatomy"] | BITS["Organisms"]) and not known.share("ABCM")
    ]
    for at, term in described:
        parts = key(term.text).split()
        is_phenomenon = branches[at] == "G" and not concepts[at].foci and "," not in term.text
        if is_phenomenon and len(parts) > 2 and doubtful.get(parts[-1], 0) & _DISORDER:
            found.append((parts[-2], parts[-1]))
    return sorted({f"{first} {last}" for first, last in found if not is_stop_word(first)})


def _settle(concepts: Sequence[NamedConcept], claims: list[_Claim]) -> None:
    """Give each term to one concept: "morphine" is the drug, and not the singular of "Morphines"."""
    claims.sort(key=lambda claim: (claim.rank, claim.synonym.text.endswith("s")))
    keys = keys_of([claim.synonym.text for claim in claims])
    senses = [
        (key, term.case if term.trait in (Trait.SYMBOL, Trait.PLACE) else 0)
        for key, (_, _, term) in zip(keys, claims, strict=True)
    ]
    rivals = Counter(
        (sense, rank)
        for sense, rank, _ in {(sense, *claim[:2]) for sense, claim in zip(senses, claims, strict=True)}
    )
    taken = set()
    for sense, (rank, at, term) in zip(senses, claims, strict=True):
        if sense not in taken and (not _FURTHER <= rank <= _TROUBLE or rivals[sense, rank] == 1):
            synonyms = concepts[at].synonyms
            if term.text == synonyms[0].text:
                synonyms[0] = term
            else:
                synonyms.append(term)
        taken.add(sense)


def _weigh_by_indexing(concepts: Sequence[NamedConcept], company: Mapping[str, Array]) -> None:
    """Where NLM's indexers mostly agree that a doubtful word is its concept, it is so in medicine."""
    agreement = dict(zip(company["words"].tolist(), company["agreement"].tolist(), strict=True))
    for concept in concepts:
        for at, term in enumerate(concept.synonyms):
            if term.odds < TECHNICAL:
                agreed = agreement.get(key(term.text), USUAL_AGREEMENT)
                bonus = round(_PER_AGREEMENT * math.log(agreed / (1 - agreed) / _EVEN_AGREEMENT))
                bonus = min(
                    max(bonus, -_MOST_IN_MEDICINE), _BRAND if term.odds == FALSE_FRIEND else _MOST_IN_MEDICINE
                )
                if term.odds >= _WHEN_CHOSEN and (term.trait != Trait.VERB or concept.foci & _CHEMICAL):
                    bonus = max(bonus, _WHEN_CHOSEN)  # indexers pass over much that is plain, such as nausea
                if concept.foci == BITS["Organisms"] and (known := entry(term.text)):
                    # That a record is medical does not tell an animal from a part of the body: "canine".
                    bonus = _ALSO_OF_THE_BODY if known.share("A") >= known.share("B") > 0 else bonus
                concept.synonyms[at] = term._replace(in_medicine=bonus)


def _of_a_class(term: Synonym) -> Synonym:
    """A class of drugs is named for what they do, and other things do that too."""
    if term.text.lower().endswith(("effect", "effects", "activity")):
        return term._replace(case=0)
    if _ADJECTIVE.fullmatch(term.text):
        return term._replace(odds=min(term.odds, _BRAND), trait=Trait.ACTION, in_medicine=0)
    return term


def _imply_components(concepts: Sequence[NamedConcept], combinations: set[str]) -> None:
    """A combination's terms are also those of each of its drugs."""
    named = {concept.name.lower(): concept for concept in concepts if concept.foci & _DRUG}
    for concept in concepts:
        if concept.name in combinations or concept.name.endswith("drug combination"):
            concept.implies = True
            for part in filter(None, map(named.get, words_of(concept.name))):
                part.synonyms += [
                    term._replace(origin=Provenance.BORROWED) for term in concept.synonyms if term.case
                ]


def _lend_terms(concepts: Sequence[NamedConcept], descriptors: Sequence[Descriptor]) -> None:
    """A chemical takes the terms of its receptors, channels, tests and metabolism: "oxygen consumption"."""
    rows = list(zip(concepts, descriptors, strict=True))
    substances = {
        key(term.text): concept
        for concept, row in rows
        if concept.foci == _CHEMICAL
        and (row.under(("D23.469",)) or not row.under(_PROTEINS))
        and not row.under(("D27",))
        for term in concept.synonyms
        if term.case and term.odds >= -_BRAND and len(term.text) > 3
    }
    for concept, row in rows:
        for term in list(concept.synonyms) if row.under(_ACTING) else ():
            for substance in filter(None, map(substances.get, words_of(term.text)[:-1][:2])):
                if row.under(("D",)) or not substance.name.endswith("s"):  # no test is of a whole class
                    substance.synonyms.append(term._replace(origin=Provenance.BORROWED))


def _drug_senses(
    concepts: Sequence[NamedConcept],
    descriptors: Sequence[Descriptor],
    further: Mapping[str, list[str]],
    medicines: set[str],
) -> Iterator[NamedConcept]:
    """Lithium and nicotine are always chemicals, but drugs only at times: so each is two concepts."""
    named = listed(lists("drugs")["natural"])
    natural = branch(descriptors, named) - branch(descriptors, ["D27"]) | set(named)
    traits = dict.fromkeys(natural, Trait.SUBSTANCE)
    # A listed medicine in a class of drugs, as morphine is, is a drug all the same.
    classed = branch(descriptors, listed(lists("drugs")["classes"]))
    classed &= {row.name for row in descriptors if row.id in medicines}
    causes = noxious(descriptors, further)
    chemicals = {row.name for row in descriptors if not row.under(("D27",)) and key(row.name) in causes}
    traits |= dict.fromkeys(chemicals - classed, Trait.THERAPY)
    for concept in concepts:
        if concept.foci & _DRUG and (trait := traits.get(concept.name)) and not has_stem(concept.name):
            concept.foci &= ~_DRUG
            synonyms = [
                term
                if term.text in further.get(concept.id, ())
                else term._replace(odds=min(term.odds, 0) + _AS_DRUG, trait=trait, in_medicine=0)
                for term in concept.synonyms
            ]
            yield NamedConcept(synonyms, concept.id, _DRUG)
        elif concept.foci & _DRUG and any(key(term.text) in causes for term in concept.synonyms):
            concept.synonyms = [
                term._replace(trait=Trait.ABUSED) if term.trait <= Trait.WORD else term
                for term in concept.synonyms
            ]
