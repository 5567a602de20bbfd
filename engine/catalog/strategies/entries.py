"""What a strategy can be made of: the words, phrases and headings that the wanted records share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from engine.catalog.thesaurus import MESH
from engine.corpus.query.words import words_of
from engine.index.stopwords import ENGLISH
from engine.labels.forms import is_abbreviation, plural, singular
from engine.records import Heading, Record
from engine.themes import wording

_MOST_ENTRIES, _LONGEST_PHRASE = 400, 4
_FRAGMENT = 0.7  # of a phrase's uses
_TELLING_WORD = 8  # letters. So long a word means something even without its phrase
_LEAST_SHARE = 0.015  # of the records, that must have a term. A rarer one fits these records and no others
_SHORTEST_STEM = 5  # PubMed takes four letters before a star, but so few reach too many other words
_ENDINGS = re.compile(
    r"(i[sz](ation|ed|ing|e)s?|ations?|ions?|ing|ies|i?ed|ive|ical(ly)?|ly|ies|es|[ey]|(?<![su])s)$"
)
DESIGN = "design"
# Anatomy, organisms, diseases (with F03's mental disorders), drugs and persons are each one kind of thing.
_NARROW_BRANCHES = "ABCDM"
_CLAUSE_END = re.compile(r"[.,;:!?()\[\]]")
_STOP_WORDS = frozenset(ENGLISH.split())
_PLAIN_WORDS = frozenset(wording.PLAIN.split() + wording.FILLERS.split())
# Indexers put these on nearly every study of people, and unindexed records lack them.
_CHECK_TAGS = frozenset(
    ["Humans", "Male", "Female", "Adult", "Young Adult", "Middle Aged", "Aged", "Aged, 80 and over"]
)


class Entry(NamedTuple):
    """One concept, in every way that a record may have it."""

    texts: tuple[str, ...]  # phrases, and words that may be truncated
    heading: str = ""

    @property
    def facets(self) -> frozenset[str]:
        """What kind of thing it is, as far as that is known: a design, or branches of MeSH."""
        if _is_design(self.heading or self.texts[0].rstrip("*")):
            return frozenset([DESIGN])
        trees = ("C" if tree.startswith("F03") else tree for tree in MESH.trees(self.heading))
        return frozenset(tree[0] if tree[0] in _NARROW_BRANCHES else tree[:3] for tree in trees)


def entries_of(records: Sequence[Record]) -> list[Entry]:
    """Commonest first. A term must be one that some of the records dwell on, or are indexed under."""
    holders: Counter[str] = Counter()
    dwelt_on: set[str] = set()
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    headings: Counter[str] = Counter()
    for record in records:
        in_title, in_abstract = list(_terms(record.title)), list(_terms(record.abstract))
        for stem, form in in_title + in_abstract:
            forms[stem][form] += 1
        holders.update({stem for stem, _ in in_title + in_abstract})
        dwelt_on.update(stem for stem, _ in in_title)
        headings.update(_headings(record))

    least = max(min(2, len(records)), _LEAST_SHARE * len(records))
    offered = dwelt_on - _fragments({stem: each.total() for stem, each in forms.items()})
    counted = [(holders[stem], stem, "") for stem in offered if holders[stem] >= least]
    counted += [(count, "", heading) for heading, count in headings.items() if count >= least]
    texts: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for _, stem, heading in sorted(counted, reverse=True)[:_MOST_ENTRIES]:
        heading = heading or MESH.heading(forms[stem].most_common(1)[0][0]) or ""
        if heading not in _CHECK_TAGS and not (stem and _is_plain(forms[stem].most_common(1)[0][0])):
            texts[heading, "" if heading else stem] += _spellings(stem, sorted(forms[stem])) if stem else []
    return [Entry(fewest([*own, *_names(heading)]), heading) for (heading, _), own in texts.items()]


def fewest(texts: Sequence[str]) -> tuple[str, ...]:
    """Without those that can find nothing more than the others do."""
    stems = tuple(text[:-1] for text in texts if text.endswith("*"))

    def is_covered(text: str) -> bool:
        words = text.split()
        if any(word.startswith(stem) and text != f"{stem}*" for word in words for stem in stems):
            return True
        return any(other != text and f" {other} " in f" {text} " for other in texts)

    return tuple(text for text in dict.fromkeys(texts) if not is_covered(text))


def _is_plain(text: str) -> bool:
    return all(singular(word) in _PLAIN_WORDS for word in words_of(text))


def _is_design(text: str) -> bool:
    return any(_stems(method) in _stems(text) for method in wording.METHODS.split(","))


@lru_cache(maxsize=1 << 10)
def _stems(text: str) -> str:
    return f" {' '.join(map(_stem, words_of(text)))} "


def _terms(text: str) -> Iterator[tuple[str, str]]:
    """Words and phrases, each as its stems and as it is written."""
    for clause in _CLAUSE_END.split(text):
        for is_stop, run in groupby(words_of(clause), _STOP_WORDS.__contains__):
            words = [] if is_stop else list(run)
            stems = list(map(_stem, words))
            for first in range(len(words)):
                for end in range(first + 1, min(first + _LONGEST_PHRASE, len(words)) + 1):
                    if len(form := " ".join(words[first:end])) > 2 and not words[first].isdigit():
                        yield " ".join(stems[first:end]), form


def _fragments(uses: Mapping[str, int]) -> set[str]:
    """Phrases and short words that are mostly part of a longer phrase: "deficit hyperactivity", "double"."""
    longer = (stem for stem in uses if " " in stem)
    parts = ((part, stem) for stem in longer for part in (stem.partition(" ")[2], stem.rpartition(" ")[0]))
    within = {part for part, stem in parts if uses[stem] > max(_FRAGMENT * uses.get(part, 0), 2)}
    return {part for part in within if " " in part or len(part) < _TELLING_WORD}


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    ending = _ENDINGS.search(word, _SHORTEST_STEM)
    return word[: ending.start()] if ending else singular(word)


def _spellings(stem: str, forms: Sequence[str]) -> list[str]:
    if " " in stem:
        return list(forms)
    if len(stem) >= _SHORTEST_STEM and all(form.startswith(stem) for form in forms):
        return [f"{stem}*"]
    return list(dict.fromkeys([stem, *forms]))


def _names(heading: str) -> Iterator[str]:
    for name in MESH.names(heading) if heading else ():
        *first, last = words_of(name)
        if is_abbreviation(name):
            yield from [" ".join([*first, last])] if len(name) > 2 else []
        elif first:
            yield from (" ".join([*first, form]) for form in (singular(last), plural(singular(last))))
        else:
            yield from _spellings(_stem(last), [last])


def _headings(record: Record) -> list[str]:
    """A file with no field for MeSH may have it among the keywords. Other keywords are not PubMed's."""
    names = dict.fromkeys(Heading.parse(line).descriptor for line in record.mesh or record.subject_keywords)
    return list(dict.fromkeys(filter(None, map(MESH.heading, names))))
