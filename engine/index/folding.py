"""One key for the ways of writing a word or phrase: in any case, plural or not, with hyphens or without."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from engine.arrays import Array

# A key is a polynomial in the letters, so the key of a phrase follows from those of its words:
# key(ab) = key(a) * scale(b) + key(b). "Health care" is therefore "healthcare", and "IL 6" is "IL-6".
BASE = np.uint64(0x9E3779B97F4A7C15)
HYPHENS = "-‐‑‒–\u00ad′"

_KEPT_S = "\x01"  # stands for a final s that is no plural
_IRREGULAR = {
    "children": "child",
    "women": "woman",
    "men": "man",
    "mice": "mouse",
    "teeth": "tooth",
    "feet": "foot",
    "bacteria": "bacterium",
    "criteria": "criterion",
    "fungi": "fungus",
    "nuclei": "nucleus",
    "stimuli": "stimulus",
    "loci": "locus",
    "indices": "index",
    "matrices": "matrix",
    "knives": "knife",
    "calves": "calf",
    "lenses": "lens",
    "gases": "gas",
    "buses": "bus",
    "news": "new" + _KEPT_S,
    "sars": "sar" + _KEPT_S,
}
# A key is never shown, so it only has to be the same for both forms: "analysis" and "analyses" are "analys".
# Each pattern starts with a letter and then looks back, which is many times quicker to search for.
_CASED_RULES = (
    (r"S(?<= [A-Z]{3}S)(?= )", _KEPT_S),  # AIDS
    (r"s(?<=[A-Z]{2}s)(?= )", ""),  # RCTs
)
_RULES = (
    (r"'s?(?= )", ""),
    (r"s(?<=\w\w[^\Wsui]s)(?= )", ""),
    (r"ie(?<=\w\wie)(?= )", "y"),
    (r"is(?<=\w{3}sis)(?= )", ""),
    (r"e (?:(?<=\w{3}[soa]e )|(?<=\w{2}[cs]he )|(?<=\wxe ))", " "),
    # British spellings
    (r"our(?<=\w{3}our)(?= |al|abl|ed |er |ing |ite |hood|igen|ous|ful|less)", "or"),
    (r"re (?:(?<=centre )|(?<=(?:met|lit|tit|oit|eat|lib|opt)re ))", "er "),
    (r"oe(?=dem|tal |tus |liac|al? |ic |b[ai]|o)", "e"),
    (r"oe(?<!(?:tr|yt|he)oe)(?<!xenoe)(?=soph|str)", "e"),  # "gastroesophageal" keeps its o
    (r"ae(?:(?=mi)|(?<!trae)(?=[cdmnstv]\w|ochrom))", "e"),  # and "extraembryonic" its a
    (r"is(?<=\w{3}is)(?=ation|ed |er |ing |able )", "iz"),
    (r"ys(?<=[ao]lys)(?=ed |er |ing |able )", "yz"),
    (r"ll(?<=(?:abe|ode|gna|nse|ave|nce|nne|eve|fue|qua|ota)ll)(?=ed |ing |[eo]r )", "l"),
    (r"ce (?<=(?:def|off|lic)ence )", "s "),
)
# Parts of words that follow no rule; the last six are in drugs' names. A space is a word's edge.
_RESPELT = {
    "sulph": "sulf",
    "leuco": "leuko",
    "caryo": "karyo",
    "fibre": "fiber",
    "grey": "gray",
    "odour": "odor",
    "sceptic": "skeptic",
    "dgement": "dgment",
    "ageing ": "aging ",
    "gramme ": "gram ",
    "logue ": "log ",
    " disc ": " disk ",
    "meticillin": "methicillin",
    "metacin": "methacin",
    "metasone": "methasone",
    "amfetamin": "amphetamin",
    "ciclo": "cyclo",
    "cefal": "cephal",
}
_IRREGULAR_WORD = re.compile(f" ({'|'.join(_IRREGULAR)})(?= )")
_CASED_PATTERNS = [(re.compile(pattern), by) for pattern, by in _CASED_RULES]
_PATTERNS = [(re.compile(pattern), by) for pattern, by in _RULES]


def normalised(text: str) -> str:
    """With composed accents, and with ligatures, subscripts and full-width letters as plain ones."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text.replace("™", " ").replace("\u00ad", ""))


def keys_of(texts: Sequence[str]) -> tuple[Array, Array]:
    """The key and the scale of each word or phrase."""
    joined = " " + " \n ".join(texts) + " "
    if joined.count("\n") >= len(texts) > 0:
        return keys_of([text.replace("\n", " ") for text in texts])
    for hyphen in HYPHENS:
        joined = joined.replace(hyphen, " ")
    for pattern, by in _CASED_PATTERNS:
        joined = pattern.sub(by, joined)
    joined = joined.lower().replace("’", "'")
    joined = _IRREGULAR_WORD.sub(lambda plural: " " + _IRREGULAR[plural[1]], joined)
    for pattern, by in _PATTERNS:
        joined = pattern.sub(by, joined)
    for british, american in _RESPELT.items():
        joined = joined.replace(british, american)
    return _hashed(joined.replace(" ", "").replace(_KEPT_S, "s"), len(texts))


def exact_keys(texts: Sequence[str]) -> Array:
    """Keys that fold nothing, as headings have."""
    return _hashed("\n".join(text.replace("\n", " ") for text in texts), len(texts))[0]


def _hashed(lines: str, count: int) -> tuple[Array, Array]:
    if not count:
        return np.zeros(0, np.uint64), np.zeros(0, np.uint64)
    letters = np.frombuffer(f"{lines}\n".encode("utf-32-le", "surrogatepass"), np.uint32)
    ends = np.flatnonzero(letters == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    powers = np.full(lengths.max() + 2, BASE)
    powers[0] = 1
    powers = np.cumprod(powers)
    powers[-1] = 0  # for the line's end
    following = np.repeat(ends, lengths + 1) - np.arange(1, len(letters) + 1)
    return np.add.reduceat(powers[following] * letters, ends - lengths), powers[lengths]
