"""What a strategy can be made of: the concepts and headings that the wanted records share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first
from engine.catalog.thesaurus import MESH
from engine.corpus.query.words import words_of
from engine.index.index import Index
from engine.index.notation import Kind
from engine.labels.forms import is_abbreviation, plural, singular
from engine.themes.grammar import word_classes
from engine.themes.lexicon import lexicon_of

DESIGN = "design"
_MOST_TERMS = 500
_LEAST_SHARE = 0.015  # of the records, that must have a term. A rarer one fits these records and no others
# A subject is often in titles, or is a noun with much stress, or has some stress and names a heading.
_SUBJECT_IN_TITLES, _MUCH_STRESS, _LEAST_STRESS = 0.25, 0.47, 0.25
_LEAST_ALONE = 0.2  # of its records, that have it outside any longer phrase
_AMOUNT = re.compile(r"(?<![\w-])\d")
_DESIGN_IN_TITLES = 0.05  # of its records. Titles name a study's design, but not its statistics
_SHORTEST_STEM = 5  # PubMed takes four letters before a star, but so few reach too many other words
_ENDINGS = re.compile(r"(i[sz](ation|ed|ing|e)s?|ing|ies|i?ed|ical|ics?|es|[aey]|(?<![su])s)$")
# Anatomy, organisms, diseases (with F03's mental disorders), drugs and persons are each one kind of thing.
_NARROW_BRANCHES = "ABCDM"
_DESIGN_BRANCHES = ("E05.318.370", "E05.318.372", "V02.600.500", "V02.912", "V03")
# Indexers put these on nearly every study of people, and records that are not yet indexed lack them.
_CHECK_TAGS = frozenset(
    ["Humans", "Male", "Female", "Adult", "Young Adult", "Middle Aged", "Aged", "Aged, 80 and over"]
)


class SearchEntry(NamedTuple):
    """One concept, in every way that a record may have it."""

    texts: tuple[str, ...]  # phrases, and words that may be truncated
    heading: str
    facets: frozenset[str]  # what kind of thing it is, as far as that is known: a design, or branches of MeSH

    @property
    def is_type(self) -> bool:
        """Whether its heading is a publication type, which is searched in a field of its own."""
        return any(tree[0] == "V" for tree in MESH.trees(self.heading))


def entries_of(index: Index, docs: Array, types: Iterable[str]) -> list[SearchEntry]:
    """For these documents, which have these publication types."""
    texts, designs = defaultdict[tuple[str, str], list[str]](list), set[tuple[str, str]]()
    for name, other_name, is_heading, is_design in _concepts(index, docs):
        heading = MESH.heading(name.partition("!")[0]) or MESH.heading(other_name) or ""
        if is_design and DESIGN not in _facets(heading):
            heading = ""
        # Keywords that are not MeSH may be another database's index terms, which PubMed lacks.
        own = [] if is_heading else [*_spellings(name), *_spellings(other_name)]
        if (heading or own) and not _says_little(heading):
            key = heading, "" if heading else own[0]
            texts[key] += own
            designs |= {key} if is_design else set()
    for heading in filter(None, map(MESH.heading, types)):
        if DESIGN in _facets(heading):
            texts[heading, ""] += []
    return [
        SearchEntry(
            fewest([*own, *(text for name in MESH.names(key[0]) for text in _spellings(name))]),
            key[0],
            frozenset([DESIGN]) if key in designs else _facets(key[0]),
        )
        for key, own in texts.items()
    ]


def _concepts(index: Index, docs: Array) -> Iterator[tuple[str, str, bool, bool]]:
    """Headings, designs and subjects: the two names of each, and whether it is a heading or a design."""
    lexicon, (terms, counts) = lexicon_of(index), index.count(docs)
    is_common = counts >= max(min(2, len(docs)), _LEAST_SHARE * len(docs))
    is_offered = is_common & ~index.boilerplate[terms] & ~lexicon.is_plain[terms]
    terms = terms[is_offered][best_first(counts[is_offered] * index.idf[terms[is_offered]], _MOST_TERMS)]
    is_noun, is_adjective, _ = word_classes(index, terms)
    is_heading, is_method = index.kinds[terms] == Kind.HEADING, lexicon.is_method[terms]
    is_subject = (is_noun | is_adjective) & ~is_method & ~lexicon.has_filler(terms)
    is_named = np.array([bool(MESH.heading(name)) for name in index.written(terms)], bool)
    is_stressed = (index.titled[terms] >= _SUBJECT_IN_TITLES) | (
        is_noun & (index.stress[terms] >= _MUCH_STRESS)
    )
    is_subject &= is_stressed | (is_named & (index.stress[terms] >= _LEAST_STRESS))
    is_subject &= [not _AMOUNT.search(name) for name in index.written(terms)]
    is_design = is_method & (index.titled[terms] >= _DESIGN_IN_TITLES)
    kept = is_heading | is_design | (is_subject & (index.alone[terms] >= _LEAST_ALONE))
    names = index.written(terms[kept]), index.abbreviations(terms[kept])
    return zip(*names, is_heading[kept].tolist(), (is_design & ~is_heading)[kept].tolist(), strict=True)


def fewest(texts: Sequence[str]) -> tuple[str, ...]:
    """Without those that can find nothing more than the others do."""
    stems = tuple(text[:-1] for text in texts if text.endswith("*"))

    def is_covered(text: str) -> bool:
        if any(word.startswith(stem) and text != f"{stem}*" for word in text.split() for stem in stems):
            return True
        return any(other != text and f" {other} " in f" {text} " for other in texts)

    return tuple(text for text in dict.fromkeys(texts) if not is_covered(text))


def _spellings(name: str) -> list[str]:
    """A long word is truncated. A phrase cannot be, if PubMed is to find it whether it is indexed or not."""
    *first, last = words_of(name) or [""]
    if is_abbreviation(name) or not last.isalpha():
        return [" ".join([*first, last])] if len(name) > 2 else []
    if first or len(last) < _SHORTEST_STEM or not last.isascii():
        forms = (last, singular(last), plural(singular(last))) if last.isascii() else (last,)
        return [" ".join([*first, form]) for form in dict.fromkeys(forms)]
    ending = _ENDINGS.search(last, _SHORTEST_STEM)
    return [f"{last[: ending.start()] if ending else last}*"]


def _facets(heading: str) -> frozenset[str]:
    trees = MESH.trees(heading)
    if heading == "Placebos" or any(tree.startswith(_DESIGN_BRANCHES) for tree in trees):
        return frozenset([DESIGN])
    trees = ["C" if tree.startswith("F03") else tree for tree in trees]
    return frozenset(tree[0] if tree[0] in _NARROW_BRANCHES else tree[:3] for tree in trees)


def _says_little(heading: str) -> bool:
    """A check tag, or the top of a branch, such as Therapeutics. A class of diseases says enough."""
    return heading in _CHECK_TAGS or any("." not in tree and tree[0] != "C" for tree in MESH.trees(heading))
