"""Which of several records a row belongs to, where each record is made of rows."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from engine.corpus.matching.citation import Citation
from engine.corpus.matching.pairs import CITATION, CONTENT, OWN_ID, WEIGHED, PairRuling, judge
from engine.corpus.merging import is_from_pubmed
from engine.records import Record
from engine.sources.findings import Row

_WITNESSES = 8  # rows of a record that a new row is compared with, so that many copies cost no more than few
_FEW = 3  # records that a row is queued with
_SURE = 100  # points above any that fields can earn


class Member(NamedTuple):
    number: int  # the row's
    source: int
    row: Row


class Match(NamedTuple):
    rule: str  # "" if the row only looks like the record
    points: int
    row: int  # the number of the member that it is most like
    is_copy: bool = False


class Family:
    """The rows of one record."""

    def __init__(self, members: Iterable[Member] = ()) -> None:
        self._copies: dict[Hashable, int] = {}
        self._witnesses: dict[Hashable, tuple[Member, Citation]] = {}
        self._from_pubmed: dict[str, int] = {}
        self._pmids: set[str] = set()
        self._dois: set[str] = set()
        for member in members:
            self.add(member)

    def add(self, member: Member, citation: Citation | None = None) -> None:
        record = member.row.record
        content = _content(record)
        self._copies.setdefault((record.id, content), member.number)
        if len(self._witnesses) < _WITNESSES and content not in self._witnesses:
            self._witnesses[content] = member, citation or Citation(record)
        if is_from_pubmed(member.row):
            self._from_pubmed.setdefault(record.pmid, member.number)
        self._pmids.update(filter(None, [record.pmid]))
        self._dois.update(filter(None, [record.doi]))

    def match(self, member: Member, citation: Citation) -> Match | None:
        """How a row belongs to this record or looks like it, or None if it does neither."""
        record = member.row.record
        copied = self._copies.get((record.id, _content(record)))
        if copied is not None and (rule := "PMID" if record.pmid else judge(citation, citation).rule):
            return Match(rule, 2 * _SURE, copied, is_copy=True)
        if is_from_pubmed(member.row) and record.pmid in self._from_pubmed:
            return Match("PMID", _SURE, self._from_pubmed[record.pmid])  # even its DOI may be corrected
        judged = [(judge(citation, theirs), known) for known, theirs in self._witnesses.values()]
        best, known = max(judged, key=lambda pair: (_rank(pair[0]), bool(pair[0].doubt), pair[0].points))
        if not best.rule and not best.doubt:
            return None
        joins = (
            best.rule
            and not _is_foreign(record.pmid, self._pmids)
            and not _is_foreign(record.doi, self._dois)
        )
        # A row with few fields must not link two papers that say more, and differ. Nor does a file
        # hold a new version of its own row.
        if best.rule in (CITATION, WEIGHED) or (best.rule == OWN_ID and known.source == member.source):
            joins = joins and not _contradicted([judgement for judgement, _ in judged])
        return Match(best.rule if joins else "", _rank(best) + best.points, known.number)

    def agrees_with(self, other: "Family") -> bool:
        """Whether nothing says that the two are different papers."""
        for own, theirs in ((self._pmids, other._pmids), (self._dois, other._dois)):
            if own and theirs and own.isdisjoint(theirs):
                return False
        judged = [judge(a, b) for _, a in self._witnesses.values() for _, b in other._witnesses.values()]
        return any(map(_is_by_identifier, judged)) or not _contradicted(judged)


class Placing(NamedTuple):
    home: int | None  # the record that the row belongs to
    linked: list[int]  # other records that it shows to be the same paper
    doubtful: list[int]  # records for a person to compare it with


def place(matches: Mapping[int, Match], families: Mapping[int, Family]) -> Placing:
    """What follows from a row's matches, which like the families are given by record."""
    ranked = sorted((record for record in matches if matches[record].rule), key=lambda r: -matches[r].points)
    if not ranked:
        return Placing(None, [], worth_a_look(matches))
    home, best = ranked[0], matches[ranked[0]]
    if best.is_copy:  # it goes where its original went, even after a split, and tells nothing new
        return Placing(home, [], [])
    linked: list[int] = []
    for other in ranked[1:]:
        named = matches[other].rule in (OWN_ID, CONTENT)
        if not named and all(families[known].agrees_with(families[other]) for known in (home, *linked)):
            linked.append(other)
        elif matches[other].points == best.points < _SURE:  # it fits two different papers equally well
            return Placing(None, [], worth_a_look(matches))
    others = {record: match for record, match in matches.items() if record != home and record not in linked}
    return Placing(home, linked, worth_a_look(others))


def worth_a_look(matches: Mapping[int, Match]) -> list[int]:
    """A row that looks like many records has a standing title, and is queued only if one stands out."""
    ranked = sorted(matches, key=lambda record: -matches[record].points)
    if len(ranked) <= _FEW:
        return ranked
    return [record for record in ranked[:_FEW] if matches[record].points > matches[ranked[_FEW]].points]


def _content(record: Record) -> Hashable:
    texts = (
        record.title,
        record.abstract,
        record.year,
        record.authors,
        record.journal,
        record.pmid,
        record.doi,
    )
    return (*texts, record.mesh, record.keywords, record.publication_types, frozenset(record.extra.items()))


def _is_by_identifier(judgement: PairRuling) -> bool:
    return judgement.rule in ("PMID", "DOI")


def _rank(judgement: PairRuling) -> int:
    if _is_by_identifier(judgement):
        return _SURE
    return 1 if judgement.rule else 0


def _is_foreign(identifier: str, known: set[str]) -> bool:
    return bool(identifier and known and identifier not in known)


def _contradicted(judged: list[PairRuling]) -> bool:
    """Whether a field conflicts with some row, and no row that is surely the same paper bears it out."""
    borne_out = {name for judgement in judged if judgement.rule for name in judgement.agreed}
    return any(not borne_out.issuperset(judgement.conflicts) for judgement in judged)
