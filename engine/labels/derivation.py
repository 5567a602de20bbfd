"""The foci that ship, derived from MeSH, HGNC's genes and the lists in data/."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from engine.index.stopwords import ENGLISH
from engine.labels.forms import is_abbreviation, key, uninverted, words_of
from engine.labels.genes import gene_concepts
from engine.labels.mesh import Descriptor, branch
from engine.labels.shipped import BITS, DATA, DOSED, GENES
from engine.labels.vocabulary import Concept, Rule, Synonym, Vocabulary, pack

_DRUG = BITS["Drugs"] | BITS["Chemicals"]
_GLOSSED = re.compile(r"(.+) \([^()]+\)")
_STOP_WORDS = frozenset(ENGLISH.split())
_LONGEST_TERM = 8  # words; longer ones are systematic names that no abstract writes out


@cache
def lists(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def listed(text: str) -> list[str]:
    """The items of a list in data/, which semicolons and line breaks divide."""
    return [item.strip() for item in re.split("[;\n]", text) if item.strip()]


def derive(descriptors: Sequence[Descriptor]) -> Vocabulary:
    """All shipped foci as one vocabulary, so that a term of one can hide a shorter term of another."""
    members = {focus: _members(descriptors, rule) for focus, rule in lists("foci")["focus"].items()}
    members["Drugs"] = _drugs(descriptors)
    too_general = set(listed(lists("foci")["too_general"]))
    concepts = []
    for row in descriptors:
        foci = sum(BITS[focus] for focus, names in members.items() if row.name in names)
        concepts.append(Concept(row.name, list(_synonyms(row, foci)), foci * (row.name not in too_general)))
    idioms = listed(lists("terms")["idioms"]) + lists("drugs")["not_coined"].split()
    concepts.append(Concept("idioms", list(map(Synonym, idioms)), 0, is_heading=False))
    _settle_shared_terms(concepts)
    _add_shorter_terms(concepts)
    _imply_components(concepts, branch(descriptors, ["Drug Combinations"]))
    known = {key(term.text) for concept in concepts for term in concept.synonyms}
    concepts += [
        Concept(name.capitalize(), [Synonym(name)], _DRUG)
        for name in lists("drugs")["newer"].split()
        if key(name) not in known
    ]
    concepts += gene_concepts(GENES, lists("genes"), BITS["Genes"], concepts)
    return pack(concepts, lists("drugs")["sure_stems"].split(), _DRUG)


def _members(descriptors: Sequence[Descriptor], rule: Mapping[str, str]) -> set[str]:
    branches, headings, without = (listed(rule.get(part, "")) for part in ("branches", "headings", "without"))
    return branch(descriptors, branches) - branch(descriptors, without) | set(headings)


def _drugs(descriptors: Sequence[Descriptor]) -> set[str]:
    rules = lists("drugs")
    stem = re.compile(rf"(?:{'|'.join(rules['stems'].split() + rules['sure_stems'].split())})")
    stem = re.compile(rf"[a-z]{{2,}}{stem.pattern}|(?:{'|'.join(rules['prefixes'].split())})[a-z]{{3,}}")
    therapeutic = branch(descriptors, ["Therapeutic Uses"])
    drugs = branch(descriptors, listed(rules["classes"])) | set(
        DOSED.read_text(encoding="utf-8").splitlines()
    )
    drugs.update(listed(rules["named_in_full"]))
    named = set(rules["named"].split())
    for row in descriptors:
        substance = _without_salt(row.name).lower()
        if row.under(("D",)) and (
            stem.fullmatch(substance) or substance in named or therapeutic.intersection(row.actions)
        ):
            drugs.add(row.name)
    return drugs - branch(descriptors, listed(rules["not_classes"])) - set(listed(rules["not_drugs"]))


def _synonyms(row: Descriptor, foci: int) -> Iterator[Synonym]:
    terms = [uninverted(row.name), *row.terms, *listed(lists("terms")["more"].get(row.name, ""))]
    for term in terms:
        # "AZT (Antiviral)" is written AZT. A glossed word, as in "Man (Taxonomy)", is ambiguous without.
        if (glossed := _GLOSSED.fullmatch(term)) and is_abbreviation(glossed[1]):
            term = glossed[1]
        words = words_of(term)
        if key(term) in _false_friends() and not is_abbreviation(term):
            continue
        if term in _words("terms", "ambiguous_abbreviations") or len(words) > _LONGEST_TERM:
            continue
        if is_abbreviation(term):
            if len(term) > 3 or term in _words("terms", "short_abbreviations"):
                yield Synonym(term, Rule.SYMBOL)
        elif foci & BITS["Places"]:
            yield Synonym(term, Rule.NAME)
        elif term.lower() in _words("terms", "lower_case"):
            yield Synonym(term, Rule.LOWER)
        elif len(term) > 2 and not _STOP_WORDS.issuperset(words) and not "".join(words).isdigit():
            yield Synonym(term, Rule.WORD if len(words) == 1 and len(term) <= 5 else Rule.ANY)


def _settle_shared_terms(concepts: Sequence[Concept]) -> None:
    """Give each term to one concept: "morphine" is the drug, and not the singular of "Morphines"."""
    owners: dict[tuple[str, bool], tuple[bool, bool, bool, str]] = {}

    def sense(term: Synonym) -> tuple[str, bool]:
        return key(term.text), term.rule > Rule.LOWER

    for concept in concepts:
        chosen, name = listed(lists("terms")["more"].get(concept.name, "")), uninverted(concept.name)
        for term in concept.synonyms:
            claim = (term.text not in chosen, term.text != name, term.text.endswith("s"), concept.name)
            owners[sense(term)] = min(claim, owners.get(sense(term), claim))
    for concept in concepts:
        concept.synonyms = [term for term in concept.synonyms if owners[sense(term)][-1] == concept.name]


def _add_shorter_terms(concepts: Sequence[Concept]) -> None:
    """Add how authors reword a term ("breast cancer", "imatinib"), unless that is another concept's."""
    taken = {key(term.text) for concept in concepts for term in concept.synonyms} | _false_friends()
    rewordings = [(re.compile(old, re.IGNORECASE), new) for old, new in lists("terms")["rewordings"]]
    proposed = []
    for concept in concepts:
        texts = {term.text for term in concept.synonyms if term.rule == Rule.ANY and concept.foci}
        for pattern, new in rewordings:
            texts |= {pattern.sub(new, text) for text in texts}
        if concept.foci & BITS["Drugs"]:
            texts.add(_without_salt(concept.name))
        fresh = {key(text): text for text in sorted(texts) if ", " not in text}
        proposed += [(folded, text, concept) for folded, text in fresh.items() if folded not in taken]
    claims = Counter(folded for folded, _, _ in proposed)
    for folded, text, concept in proposed:
        if claims[folded] == 1:
            concept.synonyms.append(Synonym(text))


def _imply_components(concepts: Sequence[Concept], combinations: set[str]) -> None:
    drugs = {concept.name.lower(): at for at, concept in enumerate(concepts) if concept.foci & BITS["Drugs"]}
    for concept in concepts:
        if concept.name in combinations:
            concept.implies = [drugs[word] for word in words_of(concept.name) if word in drugs]


def _without_salt(name: str) -> str:
    substance, _, salt = name.partition(" ")
    return substance if salt.lower() in _words("drugs", "salts") and _is_substance(substance) else name


def _is_substance(word: str) -> bool:
    """Imatinib is a drug without its mesylate, but magnesium is not magnesium sulfate."""
    return len(word) > 6 and word.lower() not in _words("drugs", "radicals")


@cache
def _words(file: str, name: str) -> set[str]:
    return set(lists(file)[name].split())


@cache
def _false_friends() -> set[str]:
    return set(map(key, listed(lists("terms")["false_friends"])))
