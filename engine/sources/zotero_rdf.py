"""Zotero's RDF. An item's journal and notes may stand elsewhere in the file, so it is read whole."""

from collections.abc import Iterable, Mapping
from typing import Any

from lxml import etree

from engine.errors import InputError
from engine.sources.columns import Entries
from engine.sources.details import type_code
from engine.sources.fields import one_line, plain_title
from engine.sources.findings import Findings, Placed
from engine.sources.text import whole_text
from engine.sources.xml_records import Element, cause_of, local_name, safe_parser, text_of, without_prolog

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_NO_WORKS = ("attachment", "note", "annotation")
_OWN = {
    **{"title": "title", "abstract": "abstract", "date": "date", "pages": "pages", "language": "language"},
    **{
        "edition": "edition",
        "libraryCatalog": "database",
        "presentedAt": "conference",
        "type": "publication_types",
    },
}
_SHARED = {"volume": "volume", "number": "issue", "alternative": "journal_abbreviation"}  # with its journal
_PEOPLE = ("authors", "presenters", "programmers", "inventors", "directors", "artists", "interviewees")
_HANDLED = ("itemType", "isPartOf", "link", "identifier")


def read_zotero_rdf(blocks: Iterable[str], findings: Findings) -> Placed:
    text = whole_text(blocks, findings.file)
    body = without_prolog(text)
    try:
        root = etree.fromstring(body.encode(), safe_parser())
    except etree.XMLSyntaxError as error:
        raise InputError(findings.file, cause_of(error.msg), f"line {error.lineno}") from None
    lines_above = text.count("\n") - body.count("\n")
    named = {element.get(f"{_RDF}about"): element for element in root.iterchildren(etree.Element)}
    entries = Entries({}, findings)
    for item in root.iterchildren(etree.Element):
        kind = item.findtext("{*}itemType", "").strip()
        if kind and kind not in _NO_WORKS:
            entry = _entry(item, named) | {"reference_type": type_code([kind]) or "GEN"}
            yield f"line {item.sourceline + lines_above}", entries.record(entry)


def _entry(item: Element, named: Mapping[str, Element]) -> dict[str, Any]:
    entry: dict[str, Any] = {"keywords": [], "authors": []}
    notes: list[str] = []
    holders = _targets(item, "isPartOf", named)
    series = [whole for part in holders for whole in _targets(part, "isPartOf", named)]
    for holder in (*holders, *series):
        entry["series" if local_name(holder) == "Series" else "journal"] = holder.findtext("{*}title", "")
    for element in (*holders, item):
        for part in element.iterchildren(etree.Element):
            if (name := local_name(part)) in _SHARED:
                entry[_SHARED[name]] = text_of(part)
            elif name == "identifier":
                kind, _, value = one_line(text_of(part)).partition(" ")
                entry.update({kind.lower(): value} if kind in ("DOI", "ISSN", "ISBN") else {"url": kind})
    for part in item.iterchildren(etree.Element):
        name, text = local_name(part), text_of(part).strip()
        if name in _PEOPLE:
            entry["authors"] += _names(part)
        elif name == "editors":
            entry[name] = _names(part)
        elif name == "subject":
            entry["keywords"].append(one_line(text))
        elif name == "publisher":
            entry |= {name: part.findtext(".//{*}name"), "publisher_place": part.findtext(".//{*}locality")}
        elif name == "description":  # Zotero's "Extra", of lines such as "PMID: 123"
            for line in map(str.strip, text.split("\n")):
                label, _, value = line.partition(": ")
                if label in ("PMID", "PMCID", "DOI"):
                    entry.setdefault(label.lower(), value)
                else:
                    notes.append(line)
        elif name not in _SHARED and name not in _HANDLED:
            entry[_OWN.get(name, name)] = text
    notes += [plain_title(memo.findtext("{*}value", "")) for memo in _targets(item, "isReferencedBy", named)]
    return entry | {"notes": "\n".join(filter(None, notes))}


def _targets(element: Element, relation: str, named: Mapping[str, Element]) -> list[Element]:
    """What it points to, whether that stands within it or elsewhere."""
    links = element.findall("{*}" + relation)
    found = [link[0] if len(link) else named.get(link.get(f"{_RDF}resource", "")) for link in links]
    return [target for target in found if target is not None]


def _names(people: Element) -> list[str]:
    parts = (
        [person.findtext("{*}" + part) for part in ("surname", "givenName", "givenname")]
        for person in people.iter("{*}Person")
    )
    return [", ".join(filter(None, names)) for names in parts]
