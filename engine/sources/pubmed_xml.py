"""PubMed's XML: articles, books and deletions."""

from collections.abc import Iterable

from engine.records import Record
from engine.sources.dialects import RETRACTED
from engine.sources.fields import doi_in, one_line, real_abstract, unwrapped, year_in
from engine.sources.findings import Findings, Placed
from engine.sources.mesh import medline_spelling
from engine.sources.xml_records import Element, text_of, xml_records

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "DeleteCitation", "DeleteDocument")
# Half of a record's bytes. References also hold other papers' titles and ids.
_UNREAD = ("ReferenceList", "History", "GrantList", "ChemicalList", "InvestigatorList")
_EXTRA = {
    **{"Volume": "volume", "Issue": "issue", "MedlinePgn": "pages", "Language": "language"},
    "MedlineTA": "journal_abbreviation",
}
_NAME_PARTS = ("LastName", "ForeName", "CollectiveName")
_TEXTS = frozenset(("PMID", "ArticleTitle", "VernacularTitle", "BookTitle", "Title", *_EXTRA))
_PARTS = (
    *_TEXTS,
    *("Abstract", "OtherAbstract", "AuthorList", "MeshHeadingList", "Keyword", "PublicationType", "PubDate"),
    *("ArticleId", "ELocationID", "DateRevised", "CommentsCorrections"),
)


def read_pubmed_xml(blocks: Iterable[str], findings: Findings) -> Placed:
    for place, element in xml_records(blocks, findings, _RECORDS, _UNREAD):
        if element.tag.startswith("Delete"):
            findings.deleted += [text_of(pmid).strip() for pmid in element.iter("PMID")]
        else:
            yield place, _record(element)


def _record(article: Element) -> Record:
    """One pass over the elements that matter, since each `find` would cost as much."""
    record, texts = Record(), dict[str, str]()
    keywords, types, other_abstract = [], [], ""
    for part in article.iter(_PARTS):
        tag = part.tag
        if tag in _TEXTS:
            if tag not in texts:
                texts[tag] = " ".join(text_of(part).split())
        elif tag == "PublicationType":
            types.append(one_line(text_of(part)))
        elif tag == "MeshHeadingList":
            record.mesh = _headings(part)
        elif tag == "AuthorList":
            if part.get("Type") != "editors":
                record.authors = tuple(filter(None, map(_author, part)))
        elif tag == "Abstract":
            record.abstract = _abstract(part)
        elif tag == "PubDate":
            record.year = record.year or year_in(" ".join([date.text or "" for date in part]))
        elif tag == "DateRevised":
            record.extra["revised"] = "".join([(date.text or "").zfill(2) for date in part])
        elif tag == "Keyword":
            keywords.append(one_line(text_of(part)))
        elif tag == "OtherAbstract":
            other_abstract = other_abstract or _abstract(part)
        elif tag == "CommentsCorrections":
            types += [RETRACTED] * (part.get("RefType") == "RetractionIn")
        elif (kind := part.get("IdType") or part.get("EIdType")) == "doi" and part.get("ValidYN") != "N":
            record.doi = record.doi or doi_in(text_of(part))
        elif kind == "pmc":
            record.extra["pmcid"] = text_of(part).strip()
    record.pmid = texts.get("PMID", "")
    title = texts.get("ArticleTitle", "")
    if title in ("", "[Not Available]."):
        title = texts.get("VernacularTitle") or texts.get("BookTitle") or title
    record.title, record.abstract = title, record.abstract or other_abstract
    record.journal = texts.get("BookTitle") or texts.get("Title", "")
    record.keywords = tuple(dict.fromkeys(filter(None, keywords)))
    record.publication_types = tuple(dict.fromkeys(filter(None, types)))
    record.extra.update({name: texts[tag] for tag, name in _EXTRA.items() if texts.get(tag)})
    return record


def _abstract(abstract: Element) -> str:
    """As MEDLINE text has it, so that both give the same record."""
    sections = []
    for section in abstract.iterchildren("AbstractText"):
        label, text = section.get("Label"), text_of(section)
        sections.append(f"{label}: {text}" if label and label != "UNLABELLED" else text)
    return real_abstract(unwrapped("\n".join(sections)))


def _headings(headings: Element) -> tuple[str, ...]:
    spelt: list[str] = []
    for name in headings.iter("DescriptorName", "QualifierName"):
        text = f"*{name.text}" if name.get("MajorTopicYN") == "Y" else name.text or ""
        if name.tag == "DescriptorName":
            spelt.append(text)
        elif spelt:
            spelt[-1] += "/" + text
    return tuple(filter(None, map(medline_spelling, spelt)))


def _author(author: Element) -> str:
    return one_line(", ".join([text_of(name) for name in author if name.tag in _NAME_PARTS]))
