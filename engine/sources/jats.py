"""JATS, the XML of PubMed Central and of publishers. Only an article's front matter is read."""

from collections.abc import Sequence
from typing import Any

from engine.sources.batches import RecordText
from engine.sources.columns import Entries
from engine.sources.fields import one_line
from engine.sources.findings import Findings, Placed
from engine.sources.xml_records import Element, elements, text_of

_PATHS = {
    "title": "article-meta/title-group/article-title",
    "journal": "journal-meta//journal-title",
    "journal_abbreviation": "journal-meta/journal-id[@journal-id-type='nlm-ta']",
    "issn": "journal-meta/issn",
    "publisher": "journal-meta//publisher-name",
    "pmid": "article-meta/article-id[@pub-id-type='pmid']",
    "doi": "article-meta/article-id[@pub-id-type='doi']",
    "pmcid": "article-meta/article-id[@pub-id-type='pmc']",
    "volume": "article-meta/volume",
    "issue": "article-meta/issue",
    "first_page": "article-meta/fpage",
    "last_page": "article-meta/lpage",
    "article_number": "article-meta/elocation-id",
}
_BLOCKS = ("p", "title", "label", "list-item", "break", "td", "th")
_PUBLISHED = ("ppub", "collection", "epub")  # the date comes first, as in PubMed


def parse_jats(prefixes: Sequence[str], pieces: Sequence[RecordText], findings: Findings) -> Placed:
    entries = Entries({}, findings)
    for place, article in elements([_front(piece, findings) for piece in pieces], findings, prefixes):
        if (front := article.find("front")) is None:
            findings.reject(place, "the article has no front matter")
        else:
            yield place, entries.record(_entry(front) | {"publication_types": article.get("article-type")})


def _front(piece: RecordText, findings: Findings) -> RecordText:
    front, end, rest = piece.text.partition("</front>")
    for part in ("body", "back"):
        if f"<{part}" in rest:
            findings.saw(part)
    return RecordText(piece.line, f"{front}{end}</article>") if end else piece


def _entry(front: Element) -> dict[str, Any]:
    for note in list(front.iter("xref", "fn", "object-id")):
        if note.get("ref-type") != "bibr":
            note.clear(keep_tail=True)
    entry: dict[str, Any] = {name: _text(front.find(path)) for name, path in _PATHS.items()}
    if subtitle := _text(front.find("article-meta/title-group/subtitle")):
        entry["title"] += f": {subtitle}"
    if entry["pmcid"].isdecimal():
        entry["pmcid"] = "PMC" + entry["pmcid"]
    abstracts = sorted(
        front.iterfind("article-meta/abstract"), key=lambda part: "abstract-type" in part.attrib
    )
    entry["abstract"] = _abstract(abstracts[0]) if abstracts else ""
    dates = sorted(front.iterfind("article-meta/pub-date"), key=_rank)
    parts = [dates[0].findtext(part) or "" for part in ("year", "month", "day")] if dates else []
    entry["date"] = "-".join(filter(None, map(str.strip, parts)))
    people = front.findall("article-meta/contrib-group/contrib")
    entry["authors"] = [
        _name(person) for person in people if person.get("contrib-type", "author") == "author"
    ]
    entry["group_authors"] = [
        one_line(group.text or "") for person in people for group in person.iterfind("collab")
    ]
    entry["author_keywords"] = list(map(_text, front.iterfind("article-meta/kwd-group/kwd")))
    for label in front.iterfind(".//aff/label"):
        label.clear(keep_tail=True)
    entry["affiliations"] = "\n".join(map(_text, front.iter("aff")))
    return entry


def _rank(date: Element) -> int:
    kind = date.get("pub-type") or date.get("date-type")
    return (*_PUBLISHED, kind).index(kind)


def _name(person: Element) -> str:
    if (group := person.find("collab")) is not None:
        return one_line(group.text or "") or _text(group)
    parts = (_text(person.find(".//surname")), _text(person.find(".//given-names")))
    return ", ".join(filter(None, parts)) or _text(person.find("string-name"))


def _abstract(abstract: Element) -> str:
    for title in abstract.iter("title"):
        heading = _text(title).rstrip(":.")
        title.clear(keep_tail=True)
        title.text = f"{heading}:" if heading and title.getparent() is not abstract else ""
    return _text(abstract)


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    for block in element.iterdescendants(_BLOCKS):
        block.text, block.tail = f" {block.text or ''}", f" {block.tail or ''}"
    for source in list(element.iterdescendants("tex-math")):
        if source.getparent().tag == "alternatives":  # MathML says the same
            source.clear(keep_tail=True)
    return one_line(text_of(element))
