"""The ways in which running text writes a vocabulary's term: word order and number."""

import re

_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_IRREGULAR = dict(
    pair.split(":")
    for pair in [
        "mice:mouse",
        "lice:louse",
        "children:child",
        "women:woman",
        "men:man",
        "feet:foot",
        "teeth:tooth",
        "geese:goose",
        "calves:calf",
        "leaves:leaf",
        "wolves:wolf",
        "fungi:fungus",
        "nuclei:nucleus",
        "bacteria:bacterium",
        "criteria:criterion",
        "phenomena:phenomenon",
        "indices:index",
        "matrices:matrix",
        "loci:locus",
        "stimuli:stimulus",
        "emboli:embolus",
        "thrombi:thrombus",
        "analyses:analysis",
        "diagnoses:diagnosis",
        "metastases:metastasis",
        "stenoses:stenosis",
        "prostheses:prosthesis",
        "headaches:headache",
        "aches:ache",
        "viruses:virus",
        "sinuses:sinus",
        "fetuses:fetus",
        "lenses:lens",
        "gases:gas",
        "tomatoes:tomato",
        "potatoes:potato",
        "mosquitoes:mosquito",
    ]
)
_PLURALS = {singular: plural for plural, singular in _IRREGULAR.items()}
_NOT_PLURAL = re.compile(r"(ss|us|is|ics|^news|^caries|^species|^series|^lens|^pons|^aids|^means)$")


def words_of(text: str) -> list[str]:
    return _WORD.findall(_POSSESSIVE.sub("", text.lower()))


def uninverted(heading: str) -> str:
    """A heading such as "Sarcoma, Kaposi" as text has it. A list, "A, B, and C", stays as it is."""
    parts = heading.split(", ")
    return heading if parts[-1].startswith(("and ", "or ")) else " ".join(reversed(parts))


def is_abbreviation(term: str) -> bool:
    """One short word with a capital past its first letter: "AIDS", "ddI", "HTLV-III"."""
    return " " not in term and len(term) <= 8 and any(map(str.isupper, term.partition("-")[0][1:]))


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or not word.endswith("s") or _NOT_PLURAL.search(word):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "viruses")) else word[:-1]


def plural(word: str) -> str:
    if word in _PLURALS:
        return _PLURALS[word]
    if len(word) < 3 or not word.isalpha() or word.endswith(("is", "ics")):
        return word
    if word.endswith("y") and word[-2] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def key(text: str) -> str:
    """The same for two terms that differ only in case, punctuation or number."""
    return " ".join(map(singular, words_of(text)))


def irregular_forms(term: str) -> list[str]:
    """The term in the other number, if it ends in a word such as "mouse" or "mice"."""
    start, space, last = term.rpartition(" ")
    other = _IRREGULAR.get(last.lower()) or _PLURALS.get(last.lower())
    return [start + space + other] if other else []
