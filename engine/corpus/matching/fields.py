"""How well each field of two records agrees."""

import re
from collections.abc import Sequence, Set
from enum import IntEnum

from rapidfuzz.fuzz import partial_ratio, ratio

from engine.corpus.matching.citation import FRONT_MATTER, Citation, Pages


class Agreement(IntEnum):
    CONFLICT = 0
    UNKNOWN = 1  # a side lacks the field, or the two cannot be compared
    WEAK = 2
    CLOSE = 3
    SAME = 4


CONFLICT, UNKNOWN, WEAK, CLOSE, SAME = Agreement

# Likenesses, out of 100.
_MISSPELT_WORD, _MISSPELT_TITLE, _REWORDED_TITLE = 80, 93, 80
_SHORTEST_MAIN_TITLE = 15  # in letters; a shorter one is inside other titles by chance
_SHORTEST_CUT = 50  # letters that must be left of a title that is marked as cut
_SHORTEST_ABSTRACT = 20  # in distinct words; "No abstract is available" vouches for nothing
_YEARS = range(1900, 2100)
_ONLINE_YEARS = 2  # how long a paper may be online before it is in print
_ISSUES_IN_A_YEAR = 53
_ARTICLE_NUMBERS = frozenset("abcdeCE")  # as in "e12724" and "CD004"
_PAGES_OF_A_PAPER = range(3, 61)
_HIGHEST_PAGE = 30_000
_NUMERAL = re.compile(r"\d+|[ivx]{1,4}|[a-d]|one|two|three|first|second|third")
_ARABIC = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_CONTRARY = re.compile(r"hyp(o|er)|non|un|in|ab|pre|post|anti|fe|wo")


def titles(one: Citation, other: Citation) -> Agreement:
    """CLOSE is another spelling. WEAK is a part of the other, or has other words."""
    if not one.letters or not other.letters:
        return UNKNOWN
    if one.letters == other.letters:
        return SAME
    shorter, longer = sorted((one, other), key=lambda side: len(side.letters))
    if (
        shorter.is_cut
        and len(shorter.letters) >= _SHORTEST_CUT
        and longer.letters.startswith(shorter.letters)
    ):
        return CLOSE
    likeness = ratio(one.letters, other.letters)
    if likeness >= _MISSPELT_TITLE and _only_spelt_otherwise(one, other):
        return CLOSE
    return WEAK if likeness >= _REWORDED_TITLE or is_shortened(one, other) else CONFLICT


def is_shortened(one: Citation, other: Citation) -> bool:
    """Whether one title is the other without its subtitle, section or translation."""
    shorter, longer = sorted((one.letters, other.letters), key=len)
    return len(shorter) >= _SHORTEST_MAIN_TITLE and partial_ratio(shorter, longer, score_cutoff=97) > 0


def _only_spelt_otherwise(one: Citation, other: Citation) -> bool:
    """Words may be misspelt, parted or lost, but none is replaced, as "boys" by "girls"."""
    own = one.title_words - other.title_words, other.title_words - one.title_words
    for word in own[0]:
        if any(_are_contraries(word, rival) for rival in own[1]):
            return False
    unexplained = (
        [
            word
            for word in alone
            if len(word) > 2 and word.encode() not in rest.letters and not _has_like(word, rivals)
        ]
        for alone, rivals, rest in ((own[0], own[1], other), (own[1], own[0], one))
    )
    return not all(unexplained)


def _are_contraries(one: str, other: str) -> bool:
    """Such as "male" and "female", or "hypotension" and "hypertension"."""
    stems = [
        {word, word[found.end() :]} if (found := _CONTRARY.match(word)) else {word} for word in (one, other)
    ]
    return any(len(stem) > 2 for stem in stems[0] & stems[1])


def _has_like(word: str, others: Set[str]) -> bool:
    return any(ratio(word, other) >= _MISSPELT_WORD for other in others)


def are_companions(one: Citation, other: Citation) -> bool:
    """Whether the titles are those of a paper and its erratum or reply, or of parts I and II."""
    if one.letters == other.letters or not one.letters or not other.letters:
        return False
    mine, theirs = ({_ARABIC.get(word, word) for word in side.title_words} for side in (one, other))
    own = mine - theirs, theirs - mine
    notices = [bool(alone & side.notices) for alone, side in zip(own, (one, other), strict=True)]
    numbered = [any(map(_NUMERAL.fullmatch, alone)) for alone in own]
    return notices[0] != notices[1] or all(numbered) or "part" in own[0] | own[1]


def authors(one: Citation, other: Citation) -> Agreement:
    """SAME takes several authors, in any order. CLOSE is a sole author, or the first and most others."""
    if one.record.authors == other.record.authors and len(one.record.authors) > 1:
        return SAME
    fewer, more = sorted((one.names, other.names), key=len)
    if not fewer:
        return UNKNOWN
    parts = {part for name in more for part in name}
    found = [not parts.isdisjoint(name) or any(_has_like(part, parts) for part in name) for name in fewer]
    if sum(found) > 1 and sum(found) >= 0.75 * len(more):
        return SAME
    if any(_has_like(part, set(more[0])) for part in fewer[0]) and 2 * sum(found) >= len(fewer):
        return CLOSE
    if 2 * sum(found) >= len(fewer):
        return WEAK
    return CONFLICT if one.kind_of_authors == other.kind_of_authors else UNKNOWN


def years(one: Citation, other: Citation) -> Agreement:
    if not one.record.year or not other.record.year:
        return UNKNOWN
    gap = abs(one.record.year - other.record.year)
    if gap > _ONLINE_YEARS:
        return CONFLICT
    return WEAK if gap else SAME


def journals(one: Citation, other: Citation) -> Agreement:
    if one.record.journal == other.record.journal:
        return SAME if one.journals else UNKNOWN
    return max((_journal_names(a, b) for a in one.journals for b in other.journals), default=UNKNOWN)


def _journal_names(one: list[str], other: list[str]) -> Agreement:
    fewer, more = sorted((one, other), key=len)
    if "".join(fewer) == "".join(more):
        return SAME
    if len(fewer) == len(more) and all(map(_is_abbreviated, fewer, more)):
        return SAME
    if _has_acronym(one, other) or _has_acronym(other, one):
        return CLOSE
    shared = sum(any(_is_abbreviated(word, rival) for rival in more) for word in fewer)
    return WEAK if shared >= 0.75 * len(fewer) else CONFLICT


def _is_abbreviated(one: str, other: str) -> bool:
    """As "Natl" is of "National": it has the first letter, and then letters in their order."""
    shorter, longer = sorted((one, other), key=len)
    rest = iter(longer)
    return shorter[0] == longer[0] and all(letter in rest for letter in shorter)


def _has_acronym(name: Sequence[str], spelt_out: Sequence[str]) -> bool:
    initials = "".join(word[0] for word in spelt_out)
    return len(initials) > 2 and initials in name


def volumes(one: Citation, other: Citation) -> Agreement:
    if not one.volume or not other.volume:
        return UNKNOWN
    if one.volume & other.volume:
        return SAME
    if (min(one.volume) in _YEARS) != (min(other.volume) in _YEARS):
        return UNKNOWN  # some vendors give the year where there is no volume
    return UNKNOWN if _are_swapped(one, other) else CONFLICT


def _are_swapped(one: Citation, other: Citation) -> bool:
    """Whether one has as its volume what the other has as its issue, and the other way round."""
    return bool(one.volume & other.issue and one.issue & other.volume)


def issues(one: Citation, other: Citation) -> Agreement:
    """WEAK is a difference in high numbers, which may be a reference manager's numbers for its records."""
    if not one.issue or not other.issue:
        return CONFLICT if _is_beside_supplement(one, other) or _is_beside_supplement(other, one) else UNKNOWN
    if one.issue & other.issue:
        return SAME
    if _are_swapped(one, other):
        return UNKNOWN
    return WEAK if max(one.issue | other.issue) > _ISSUES_IN_A_YEAR else CONFLICT


def _is_beside_supplement(one: Citation, other: Citation) -> bool:
    """Whether one is in a regular issue, and the other's issue is just a supplement."""
    is_regular = one.issue and max(one.issue) <= _ISSUES_IN_A_YEAR and not one.in_supplement
    return bool(is_regular) and other.record.extra.get("issue", "").lower().startswith("sup")


def pages(one: Citation, other: Citation) -> Agreement:
    """SAME is a run of pages that one paper fills. CLOSE is a first page, which short pieces may share."""
    a, b = one.pages, other.pages
    if not a.last or not b.last:
        return CONFLICT if FRONT_MATTER in (a.series, b.series) and (a.last or b.last) else UNKNOWN
    if a.first == b.first and a.first > 1:
        return SAME if a.last == b.last and _is_one_paper(one) and _is_one_paper(other) else CLOSE
    low, high = sorted((a.last, b.last))
    if low == high or (a.length == b.length > 2 and 1 in (a.first, b.first)):
        return WEAK
    if not (a.first and b.first) and str(high).endswith(str(low)):  # "Suppl-29" for "S417-S429"
        return WEAK
    if not a.first or not b.first:
        return UNKNOWN
    if _numbering(a) != _numbering(b):
        return UNKNOWN if one.in_supplement == other.in_supplement else CONFLICT
    overlap = a.first <= b.last and b.first <= a.last
    return UNKNOWN if overlap else CONFLICT


def _is_one_paper(citation: Citation) -> bool:
    """Letters share pages, and a meeting's abstracts may all be cited by the pages of their session."""
    return citation.pages.length in _PAGES_OF_A_PAPER and "reply" not in citation.record.extra["pages"]


def _numbering(pages: Pages) -> str:
    """One paper may be cited in each of these ways, so only numbers of one kind can conflict."""
    if pages.series in _ARTICLE_NUMBERS or pages.first > _HIGHEST_PAGE:
        return "by article"
    return "from its own start" if pages.first == 1 < pages.last and not pages.series else "in print"


def abstracts(one: Citation, other: Citation) -> Agreement:
    if not one.record.abstract or not other.record.abstract:
        return UNKNOWN
    if one.record.abstract == other.record.abstract:
        return SAME if len(one.record.abstract.split(None, _SHORTEST_ABSTRACT)) > _SHORTEST_ABSTRACT else WEAK
    shared = overlap(one.abstract_words, other.abstract_words)
    if shared >= 0.9 and min(len(one.abstract_words), len(other.abstract_words)) > _SHORTEST_ABSTRACT:
        return SAME
    return WEAK if shared >= 0.5 else CONFLICT


def overlap(one: Set[str], other: Set[str]) -> float:
    """The share of the smaller set that is in the larger, since some vendors cut texts short."""
    return len(one & other) / max(1, min(len(one), len(other)))
