"""PubMed's XML: articles, books and deletions."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import unescape

from engine.records import Record
from engine.sources.batches import Parsing, RecordText
from engine.sources.dates import year_and_date
from engine.sources.fields import (
    NO_TITLE,
    RETRACTED,
    author_names,
    distinct,
    doi_in,
    one_line,
    plain_title,
    real_abstract,
    trials_in,
    unwrapped,
)
from engine.sources.findings import Findings, Placed
from engine.sources.mesh import medline_spelling
from engine.sources.xml_records import Element, element_parser, text_of, xml_pieces

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "DeleteCitation", "DeleteDocument")
# Two thirds of a record's bytes. References also hold other papers' titles and ids. Of these lists only MeSH
# is read, and its names recur so often that it is quicker to look each up than to parse it.
_MESH = "MeshHeadingList"
_SPARED = re.compile(rf"<(ReferenceList|History|GrantList|ChemicalList|InvestigatorList|{_MESH})\b[^>/]*>")
_MESH_NAME = re.compile("<(?:Descriptor|Qualifier)Name[^>]*>[^<]*")
_EXTRA = {
    **{"Volume": "volume", "Issue": "issue", "MedlinePgn": "pages", "Language": "language", "ISSN": "issn"},
    **{"MedlineTA": "journal_abbreviation", "VernacularTitle": "original_title", "Isbn": "isbn"},
    **{"PublisherName": "publisher", "PublisherLocation": "publisher_place", "CollectionTitle": "series"},
    "Edition": "edition",
}
_NAME_PARTS = ("LastName", "ForeName", "CollectiveName")
_TEXTS = {"PMID": "pmid", "ArticleTitle": "title", "BookTitle": "journal", "Title": "journal", **_EXTRA}
_MAIN = ("PMID", "ArticleTitle", "VernacularTitle", "BookTitle", "Title")  # which may hold markup
_FIELDS = {
    **_TEXTS,
    **{"Abstract": "abstract", "OtherAbstract": "abstract", "AuthorList": "authors"},
    **{"Keyword": "keywords", "PublicationType": "publication_types", "PubDate": "year", "ArticleId": "doi"},
    **{"ELocationID": "doi", "DateRevised": "revised", "CommentsCorrections": "publication_types"},
    **{"Affiliation": "affiliations", "CollectiveName": "group_authors", "AccessionNumber": "trial_ids"},
    **{"CoiStatement": "", "SupplMeshList": ""},
}
_PARTS = tuple(_FIELDS)


def read_pubmed_xml(blocks: Iterable[str], findings: Findings) -> Parsing:
    pieces = xml_pieces(blocks, findings, _RECORDS)
    return Parsing(_parse, pieces, findings, lambda piece: len(piece.text) // 3)  # most of it is markup


def _parse(pieces: Sequence[RecordText], findings: Findings) -> Placed:
    seen: dict[str, object] = {}
    parse = element_parser(findings)
    for line, whole, _ in pieces:
        text, cut = _trimmed(whole)
        if (element := parse(line, text)) is None:
            continue
        if element.tag.startswith("Delete"):
            findings.deleted += [text_of(pmid).strip() for pmid in element.iter("PMID")]
        else:
            record = _record(element, seen)
            record.mesh = _headings(cut.get(_MESH, ""))
            seen.update(cut)
            yield f"line {line}", record
    for tag in seen:
        findings.saw(tag, "mesh" if tag == _MESH else _FIELDS.get(tag, ""))


def _trimmed(text: str) -> tuple[str, dict[str, str]]:
    """A record without the lists that the parser is spared, and those lists. All follow its language."""
    kept, cut, done = [], {}, 0
    found = _SPARED.search(text, max(text.find("<Language>"), 0))
    while found:
        # Only lists of references may be several, or nested.
        find = text.rfind if found[1] == "ReferenceList" else text.find
        if (end := find(closing := f"</{found[1]}>", found.end())) > 0:
            kept.append(text[done : found.start()])
            cut[found[1]], done = text[found.end() : end], end + len(closing)
        found = _SPARED.search(text, max(done, found.end()))
    return "".join([*kept, text[done:]]), cut


def _record(article: Element, seen: dict[str, object]) -> Record:
    """One pass over the elements that matter, since each `find` would cost as much."""
    parts: dict[str, list[Element]] = {}
    for part in article.iter(_PARTS):
        if (tag := part.tag) in parts:
            parts[tag].append(part)
        else:
            parts[tag] = [part]
    if not parts.keys() <= seen.keys():
        seen.update(dict.fromkeys(parts))
    texts = {tag: one_line(text_of(parts[tag][0])) for tag in _MAIN if tag in parts}
    extra = {
        detail: text
        for tag, detail in _EXTRA.items()
        if tag in parts and (text := (parts[tag][0].text or "").strip())
    }
    if texts.get("VernacularTitle"):
        extra["original_title"] = texts["VernacularTitle"]
    title = texts.get("ArticleTitle", "")
    if "BookTitle" in texts:
        extra["reference_type"] = "CHAP" if title else "BOOK"
    if title in NO_TITLE:
        title = texts.get("VernacularTitle") or texts.get("BookTitle") or title
    record = Record(title=plain_title(title), pmid=texts.get("PMID", ""), extra=extra)
    record.journal = texts.get("BookTitle") or texts.get("Title", "")
    for abstract in (*parts.get("Abstract", ()), *parts.get("OtherAbstract", ())):
        record.abstract = record.abstract or _abstract(abstract)
    record.keywords = _distinct(parts.get("Keyword", ()))
    record.publication_types = _distinct(parts.get("PublicationType", ()))
    for remark in parts.get("CommentsCorrections", ()):
        if remark.get("RefType") == "RetractionIn" and RETRACTED not in record.publication_types:
            record.publication_types += (RETRACTED,)
    _add_people(record, parts)
    _add_dates(record, parts)
    _add_identifiers(record, parts)
    return record


def _add_people(record: Record, parts: dict[str, list[Element]]) -> None:
    for people in parts.get("AuthorList", ()):
        names = _names(people)
        if people.get("Type") == "editors":
            record.extra["editors"] = "; ".join(names)
        else:
            record.authors = names
    if "CollectiveName" in parts:
        record.extra["group_authors"] = "; ".join(_distinct(parts["CollectiveName"]))
    if "Affiliation" in parts:
        record.extra["affiliations"] = "\n".join(_distinct(parts["Affiliation"]))


def _add_dates(record: Record, parts: dict[str, list[Element]]) -> None:
    for published in parts.get("PubDate", ()):
        text = " ".join([part.text or "" for part in published])
        if not record.year:
            record.year, day = year_and_date(text)
            if day:
                record.extra["date"] = day
    for revised in parts.get("DateRevised", ()):
        record.extra["revised"] = "".join([(part.text or "").zfill(2) for part in revised])


def _add_identifiers(record: Record, parts: dict[str, list[Element]]) -> None:
    for part in (*parts.get("ELocationID", ()), *parts.get("ArticleId", ())):
        if (kind := part.get("IdType") or part.get("EIdType")) == "doi" and part.get("ValidYN") != "N":
            record.doi = record.doi or doi_in(text_of(part))
        elif kind == "pmc":
            record.extra["pmcid"] = text_of(part).strip()
    if "AccessionNumber" in parts and (trials := trials_in(" ".join(_distinct(parts["AccessionNumber"])))):
        record.extra["trial_ids"] = trials


def _distinct(parts: Sequence[Element]) -> tuple[str, ...]:
    return distinct(list(dict.fromkeys(map(text_of, parts)))) if parts else ()


def _abstract(abstract: Element) -> str:
    """As MEDLINE text has it, so that both give the same record."""
    sections = []
    for section in abstract.iterchildren("AbstractText"):
        label, text = section.get("Label"), text_of(section)
        sections.append(f"{label}: {text}" if label and label != "UNLABELLED" else text)
    return real_abstract(unwrapped("\n".join(sections)))


def _headings(listed: str) -> tuple[str, ...]:
    spelt = "".join(map(_spelt, _MESH_NAME.findall(listed))).split("\0")[1:]
    return tuple(filter(None, map(medline_spelling, spelt)))


@lru_cache(1 << 16)
def _spelt(element: str) -> str:
    """A descriptor after a NUL, which no text has, or a qualifier after a slash."""
    tag, _, name = element.partition(">")
    star = "*" if re.search(r"MajorTopicYN\s*=\s*.Y", tag) else ""
    return ("\0" if tag.startswith("<Descriptor") else "/") + star + unescape(name)


def _names(people: Element) -> tuple[str, ...]:
    names: list[str] = []
    for part in people.iter(_NAME_PARTS):
        if names and part.tag == "ForeName":
            names[-1] += f", {text_of(part)}"
        else:
            names.append(text_of(part))
    return author_names(names)
