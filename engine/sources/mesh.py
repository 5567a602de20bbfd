"""MeSH headings in each vendor's spelling, told from other keywords and respelt as MEDLINE has them."""

import gzip
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import compress
from pathlib import Path

from engine.records import Heading

NAMES = Path(__file__).with_name("mesh-names.txt.gz")

_QUALIFIERS = frozenset(
    """abnormalities, administration & dosage, adverse effects, agonists, analogs & derivatives, analysis,
    anatomy & histology, antagonists & inhibitors, biosynthesis, blood, blood supply, cerebrospinal fluid,
    chemical synthesis, chemically induced, chemistry, classification, complications, congenital,
    contraindications, cytology, deficiency, diagnosis, diagnostic imaging, diagnostic use, diet therapy,
    drug effects, drug therapy, economics, education, embryology, enzymology, epidemiology, ethics, ethnology,
    etiology, genetics, growth & development, history, immunology, injuries, innervation, instrumentation,
    isolation & purification, legislation & jurisprudence, manpower, metabolism, methods, microbiology,
    mortality, nursing, organization & administration, parasitology, pathogenicity, pathology,
    pharmacokinetics, pharmacology, physiology, physiopathology, poisoning, prevention & control, psychology,
    radiation effects, radiography, radionuclide imaging, radiotherapy, rehabilitation, secondary, secretion,
    standards, statistics & numerical data, supply & distribution, surgery, therapeutic use, therapy,
    toxicity, transmission, transplantation, trends, ultrasonography, ultrastructure, urine, utilization,
    veterinary, virology""".replace("\n    ", " ").split(", ")
)
_OVID = re.compile(r"([^/]+)/ ?\*?[a-z]{2}(?:, ?\*?[a-z]{2})* \[([^\]]+)\]")  # Term/ae [Adverse Effects]
_COCHRANE = re.compile(r"([^/\[]+) \[([^\]]+)\]")  # Term [*qualifier, qualifier]
# Indexers put one of these on nearly every record. Emtree has "human" and "animal".
_CHECK_TAGS = frozenset(("Humans", "Animals"))
_RUN = 4  # exact names in a row, which authors hardly ever hit on
_TITLE_CASE = re.compile(r"\*?[A-Z][^\s/]*(?: (?:[A-Z(][^\s/]*|and|as|for|in|of|to))*")


@lru_cache(1 << 15)
def medline_spelling(text: str) -> str:
    """A heading that is known to be MeSH."""
    text = " ".join(text.split())
    return ("[" in text and _qualified(text)) or text.rstrip("/")


def separate_headings(terms: Sequence[str], in_pubmed: bool) -> tuple[list[str], list[str]]:
    """The MeSH headings among one record's keywords, and the rest.

    A qualifier proves a heading. A bare name counts only where the record was evidently indexed with MeSH,
    since authors and other thesauri use many of the same words, and stars too.
    """
    terms = [term.replace("\u2010", "-") for term in terms]  # Cochrane's hyphen
    qualified = [_qualified(term) if "/" in term or "[" in term else None for term in terms]
    known = [
        bool(heading) or term.strip("*/") in _descriptor_names()
        for term, heading in zip(terms, qualified, strict=True)
    ]
    indexed = (
        any(qualified)
        or not _CHECK_TAGS.isdisjoint(terms)
        or (in_pubmed and any(term.startswith("*") for term in compress(terms, known)))
        or any(all(known[at : at + _RUN]) for at in range(len(terms) - _RUN + 1))
    )
    headings, keywords = [], []
    for at, term in enumerate(terms):
        # MeSH renames some descriptors each year. An old name stands among the others, or is starred.
        placed = term.startswith("*") or (0 < at < len(terms) - 1 and known[at - 1] and known[at + 1])
        if indexed and (known[at] or (placed and _TITLE_CASE.fullmatch(term))):
            headings.append(qualified[at] or _star_first(term.rstrip("/")))
        else:
            keywords.append(term.lstrip("*"))
    return headings, keywords


def with_inverted_names(pieces: Sequence[str]) -> list[str]:
    """A list that was cut at each comma, with headings such as "Pneumonia, Viral" put together again."""
    terms, at = [], 0
    while at < len(pieces):
        size = next((size for size in (4, 3, 2) if _is_heading(pieces[at : at + size])), 1)
        terms.append(",".join(pieces[at : at + size]))
        at += size
    return terms


def _is_heading(pieces: Sequence[str]) -> bool:
    descriptor, _, qualifiers = ",".join(pieces).partition("/")
    return "," not in qualifiers and descriptor.strip("* ") in _descriptor_names()


def _qualified(term: str) -> str | None:
    if found := _OVID.fullmatch(term) or _COCHRANE.fullmatch(term):
        descriptor, qualifiers = found[1], found[2].split(",")
    else:
        descriptor, *qualifiers = term.split("/")
    descriptor = _star_first(descriptor.strip())
    qualifiers = [_star_first(part.strip().lower().replace(" and ", " & ")) for part in qualifiers]
    name = descriptor.lstrip("*")
    if not name or not qualifiers or any(part.lstrip("*") not in _QUALIFIERS for part in qualifiers):
        return None
    # Emtree shares some qualifiers, and writes its terms in lower case.
    if name[0].islower() and name not in _descriptor_names():
        return None
    return "/".join((descriptor, *qualifiers))


def _star_first(name: str) -> str:
    return "*" + name.rstrip("*") if name.endswith("*") else name


def descriptors(headings: Sequence[str]) -> set[str]:
    return {Heading.parse(heading).descriptor.casefold() for heading in headings}


@cache
def _descriptor_names() -> frozenset[str]:
    lines = gzip.decompress(NAMES.read_bytes()).decode().split("\n")
    return frozenset(line for line in lines if line and not line.startswith("#"))
