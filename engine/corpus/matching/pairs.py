"""The verdict on a pair of records, from all of their fields together."""

from collections.abc import Callable
from typing import NamedTuple

from engine.corpus.matching import fields
from engine.corpus.matching.citation import Citation, letters, surname
from engine.corpus.matching.fields import CLOSE, CONFLICT, SAME, UNKNOWN, WEAK, Agreement
from engine.corpus.matching.keys import record_name, says_little
from engine.records import Record

# The rules by which records are joined, besides "PMID" and "DOI".
CITATION = "title, year and first author"
WEIGHED = "the fields together"
OWN_ID = "id and title"
CONTENT = "content"
_MOSTLY = "most fields agree"

# Each field's comparison, and its points for CONFLICT, UNKNOWN, WEAK, CLOSE and SAME. Agreement counts for
# more the less often two papers agree by chance, and conflict the less often vendors get the field wrong.
_FIELDS: dict[str, tuple[Callable[[Citation, Citation], Agreement], tuple[int, ...]]] = {
    "title": (fields.titles, (-2, 0, 2, 5, 6)),
    "authors": (fields.authors, (-3, 0, 1, 2, 3)),
    "year": (fields.years, (-4, 0, -1, 0, 1)),
    "journal": (fields.journals, (-2, 0, 0, 1, 2)),
    "volume": (fields.volumes, (-3, 0, 0, 0, 1)),
    "issue": (fields.issues, (-2, 0, 0, 0, 1)),
    "pages": (fields.pages, (-3, 0, 1, 3, 4)),
    "abstract": (fields.abstracts, (-2, 0, 1, 0, 3)),
}
_JOIN = 9  # the points of a title, year and first author, where nothing else is known
_QUEUE = 6
_GENERIC_TITLE = 1  # points, in place of the title's


class PairRuling(NamedTuple):
    rule: str  # by which the two are one paper, or ""
    doubt: str  # why a person should look at them, or ""
    points: int
    agreed: frozenset[str]  # fields
    conflicts: frozenset[str]  # fields that forbid a join


class Mismatch(NamedTuple):
    field: str
    one: str
    other: str

    def __str__(self) -> str:
        """Short values are given, as in "year 2019 / 2021"."""
        if self.field in ("year", "volume", "issue", "pages"):
            return f"{self.field} {self.one} / {self.other}"
        return self.field


def identifiers_differ(one: Record, other: Record) -> bool:
    return _differ(one.pmid, other.pmid) or _differ(one.doi, other.doi)


def judge(one: Citation, other: Citation) -> PairRuling:
    a, b = one.record, other.record
    if identifiers_differ(a, b):
        doubt = "same PMID, but the DOIs differ" if a.pmid and a.pmid == b.pmid else ""
        return PairRuling("", doubt, 0, frozenset(), frozenset(["identifier"]))
    found = {name: compare(one, other) for name, (compare, _) in _FIELDS.items()}
    generic = one.is_generic or other.is_generic
    points = sum(_FIELDS[name][1][agreement] for name, agreement in found.items())
    if generic and found["title"] > UNKNOWN:
        points += _GENERIC_TITLE - _FIELDS["title"][1][found["title"]]
    conflicts = _conflicts(one, other, found, generic)

    rule = doubt = ""
    if a.pmid and a.pmid == b.pmid:
        rule = "PMID"
    elif a.doi and a.doi == b.doi:
        if not _share_only_a_doi(one, other, found):
            rule = "DOI"
        elif found["title"] != CONFLICT or found["authors"] != CONFLICT:
            doubt = "same DOI, but the titles differ"
    elif says_little(a) or says_little(b):
        doubt = _doubt(found, points, generic)
    else:
        rule = _by_name(one, other, found)
        # Several notices under one heading may share a page.
        unsigned = generic and found["authors"] == UNKNOWN and found["abstract"] != SAME
        if points >= _JOIN and not conflicts and not unsigned:
            cited = found["title"] == found["year"] == SAME and surname(a) == surname(b) != ""
            rule = CITATION if cited else rule or WEIGHED
        if not rule:
            doubt = _doubt(found, points, generic)
    agreed = frozenset(name for name, agreement in found.items() if agreement >= CLOSE)
    return PairRuling(rule, doubt, points, agreed, conflicts)


def resemblance(one: Record, other: Record) -> str:
    """Why a person should look at two records that were not joined, or "" if there is no reason."""
    judgement = judge(Citation(one), Citation(other))
    if judgement.rule == WEIGHED:
        return _MOSTLY
    return f"same {judgement.rule}" if judgement.rule else judgement.doubt


def differences(one: Record, other: Record) -> list[Mismatch]:
    """The fields that both records have and that differ, beyond case, accents and punctuation."""
    return [
        Mismatch(name, value, rival)
        for (name, value), rival in zip(_shown(one).items(), _shown(other).values(), strict=True)
        if _differ(letters(value), letters(rival))
    ]


def _shown(record: Record) -> dict[str, str]:
    return {
        "title": record.title,
        "authors": "; ".join(record.authors),
        "year": str(record.year or ""),
        "journal": record.journal,
        **{name: record.extra.get(name, "") for name in ("volume", "issue", "pages")},
        "PMID": record.pmid,
        "DOI": record.doi,
        "abstract": record.abstract,
    }


def _differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def _conflicts(one: Citation, other: Citation, found: dict[str, Agreement], generic: bool) -> frozenset[str]:
    """The fields that speak for two papers, less those that the rest show to be a vendor's slip."""
    conflicts = {name for name, agreement in found.items() if agreement == CONFLICT}
    same_volume = found["volume"] == SAME
    same_page = found["pages"] >= CLOSE
    if found["title"] == WEAK and not fields.is_shortened(one, other):
        conflicts.add("title")  # one team's abstracts at a meeting may differ in a word
    if found["title"] == WEAK and not same_page and found["abstract"] != SAME:
        conflicts.add("title")  # a sequel may only add a subtitle
    if found["year"] == WEAK and not (same_volume or same_page or found["abstract"] == SAME):
        conflicts.add("year")  # a yearly report, or a talk and then its paper
    # A standing column mostly has one author, and may be on the same page of each issue.
    if found["issue"] == WEAK and found["pages"] == UNKNOWN and found["authors"] != SAME:
        conflicts.add("issue")
    if same_page and found["authors"] == SAME and not generic:
        conflicts.discard("issue")
    if same_volume and found["pages"] >= WEAK:
        conflicts.discard("journal")  # renamed or translated
    if same_page and found["title"] >= CLOSE and not generic:
        conflicts.discard("abstract")  # translated, or an abstracting service's own
    if found["pages"] == SAME and not generic:
        # No two papers fill the same pages of a volume, so any one other field may be wrong.
        slips = conflicts - {"abstract"}
        if len(slips) <= 1 and (found["journal"] >= CLOSE or not slips & {"volume", "issue", "year"}):
            conflicts.clear()
    if fields.are_companions(one, other) and not (found["pages"] == SAME and same_volume):
        conflicts.add("title")
    return frozenset(conflicts)


def _share_only_a_doi(one: Citation, other: Citation, found: dict[str, Agreement]) -> bool:
    """The abstracts of a meeting often share a DOI, and so may a letter and its reply."""
    if found["title"] in (SAME, UNKNOWN) or (found["pages"] == SAME and found["authors"] >= CLOSE):
        return False
    if fields.are_companions(one, other):
        return True
    if found["title"] == CLOSE or fields.is_shortened(one, other):
        return False
    in_supplement = one.in_supplement or other.in_supplement
    others = (found["authors"], found["pages"], found["abstract"])
    return found["abstract"] != SAME and (in_supplement or CONFLICT in others)


def _by_name(one: Citation, other: Citation, found: dict[str, Agreement]) -> str:
    """The rule for an exact copy, or for a new version under the same id."""
    a, b = one.record, other.record
    if a == b:
        return OWN_ID if a.id else CONTENT
    if found["title"] not in (SAME, UNKNOWN) or record_name(a) != record_name(b) or _differ(a.year, b.year):
        return ""
    if any(found[name] == CONFLICT for name in ("authors", "journal", "volume", "issue", "pages")):
        return ""
    if not a.id and not b.id:
        return CONTENT if a.abstract else ""
    # Two files may both number their rows from 1.
    return OWN_ID if len(one.title_words) > 3 or found["abstract"] != CONFLICT else ""


def _doubt(found: dict[str, Agreement], points: int, generic: bool) -> str:
    title, author, year = found["title"], found["authors"] >= CLOSE, found["year"] == SAME
    conflicts = {name for name, agreement in found.items() if agreement == CONFLICT}
    if title in (SAME, UNKNOWN) and found["abstract"] > UNKNOWN and not (author or year or conflicts):
        return "same title and abstract" if title == SAME else ""
    if generic:
        return "many papers have such a title" if title == SAME and author and year and not conflicts else ""
    if "volume" in conflicts and (conflicts & {"pages", "journal"} or found["year"] in (CONFLICT, WEAK)):
        return ""  # published twice, as at a meeting and in full
    if title == CONFLICT and conflicts - {"title", "abstract"}:
        return ""
    if title == WEAK and author and not conflicts:
        points = max(points, _QUEUE)
    if points < _QUEUE or not (author or year):
        return ""
    if title != SAME:
        return "same first author, and nearly the same title" if author and title > UNKNOWN else _MOSTLY
    if not (author and year):
        return "same title and first author" if author else "same title and year"
    if conflicts & {"volume", "pages"}:
        return "the volume or first page differs"
    return f"the {min(conflicts).removesuffix('s')}s differ" if conflicts else f"same {CITATION}"
