"""The ways in which running text writes a vocabulary's term: word order, number and spelling."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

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
# Parts of words in American and British spelling.
_SPELLINGS = [
    pair.split(":")
    for pair in [
        "hema:haema",
        "hemo:haemo",
        "emia:aemia",
        "emic:aemic",
        "edema:oedema",
        "esophag:oesophag",
        "estr:oestr",
        "pedia:paedia",
        "pedic:paedic",
        "esthe:aesthe",
        "rrhea:rrhoea",
        "pnea:pnoea",
        "feca:faeca",
        "feces:faeces",
        "feta:foeta",
        "fetus:foetus",
        "celiac:coeliac",
        "gynec:gynaec",
        "cesar:caesar",
        "tumor:tumour",
        "behavior:behaviour",
        "color:colour",
        "labor:labour",
        "sulf:sulph",
        "izat:isat",
        "ized:ised",
        "fiber:fibre",
        "center:centre",
        "leuko:leuco",
        "ameb:amoeb",
    ]
]
_SIGNS = dict(
    pair.split(":")
    for pair in [
        "α:alpha",
        "β:beta",
        "γ:gamma",
        "δ:delta",
        "ε:epsilon",
        "κ:kappa",
        "ω:omega",
        "i:1",
        "ii:2",
        "iii:3",
        "iv:4",
    ]
)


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


@cache
def base(word: str) -> str:
    """What all forms of a word in lower case have in common."""
    for american, british in _SPELLINGS:
        word = word.replace(british, american)
    return _SIGNS.get(word) or singular(singular(word))  # twice, for "childrens"


@lru_cache(maxsize=1 << 18)
def key(text: str) -> str:
    """The same for two terms that differ only in case, punctuation, number or spelling."""
    return " ".join(map(base, words_of(text)))


def word_families(terms: Iterable[str]) -> list[str]:
    """For each word of these terms that has other forms, a line of them, with the base first."""
    inner, last = set(), set()
    for *others, final in filter(None, map(words_of, terms)):
        inner.update(others)
        last.add(final)
    families: dict[str, set[str]] = {}
    for word in inner | last:
        forms = {base(word), plural(base(word))} if word in last else {base(word)}
        for american, british in _SPELLINGS:
            forms |= {form.replace(american, british) for form in forms if american in form}
        families.setdefault(base(word), set()).update(forms, [word])
    for sign, name in _SIGNS.items():
        families.get(name, set()).add(sign)
    lines = []
    for first, forms in sorted(families.items()):
        # A form that is the base of another family belongs to that one.
        if others := sorted(form for form in forms if form not in families):
            lines.append(" ".join([first, *others]))
    return lines
