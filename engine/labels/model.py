"""What the labelling of records hands to screens and commands."""

from enum import IntFlag
from typing import Literal, NamedTuple

GENERAL, NAMES = "General", "Names"
SHIPPED = (
    "Drugs",
    "Diseases",
    "Symptoms",
    "Procedures",
    "Organisms",
    "Genes",
    "Chemicals",
    "Anatomy",
    "Populations",
    "Places",
)
NO_SUPPORT = "no label stands out"


class Use(IntFlag):
    """What a record's MeSH qualifiers say of a concept. Text says neither."""

    THERAPY = 1  # a drug's therapeutic use, or a disease's drug therapy
    ADVERSE = 2  # a drug's adverse effects, poisoning or toxicity, or a chemically induced disease


# Beside those bits: the record has the concept, but perhaps in another sense, or as no medicine.
DOUBTED, DOUBTED_AS_DRUG = 4, 8


class Focus(NamedTuple):
    name: str
    kind: Literal["general", "names", "shipped", "own", "field", "column", "review"]
    source: str


class Label(NamedTuple):
    label: str
    score: float  # equation 1
    documents: int  # the records of the set that have it
    share: float  # p(w|cl)
    lift: float  # p(w|cl) / p(w)
    therapy: int = 0  # how many of those records have each `Use`
    adverse: int = 0


class Passage(NamedTuple):
    """Where a record has a label: a span of a field, or of one item of a field that is a list."""

    field: str
    item: int
    begin: int
    end: int
    label: str
