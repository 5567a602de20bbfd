"""Any other XML that lists records, such as ICTRP's, a feed or Dublin Core. Elements are read as columns."""

from collections.abc import Mapping, Sequence
from typing import Any

from lxml import etree

from engine.sources import limits
from engine.sources.batches import RecordText
from engine.sources.columns import Entries
from engine.sources.findings import Findings, Placed
from engine.sources.xml_records import Element, elements, local_name, safe_parser, without_prolog

_SAMPLE = 20  # elements of one name that are looked at
_IDENTIFIERS = ("identifier", "id", "articleid", "ui")
_FEED_ENTRIES = ("entry", "item")
_PARTS = frozenset(("p", "i", "b", "em", "sub", "sup", "br", "italic", "bold"))  # of a text


def record_elements(head: str, chosen: Mapping[str, str]) -> list[str]:
    """The names of the outermost siblings that hold a title or an abstract; else of one that has its own."""
    try:
        root = etree.fromstring(without_prolog(head).encode(), safe_parser(recover=True))
    except etree.XMLSyntaxError:
        return []
    entries, alone = Entries(chosen, Findings("")), list[str]()
    fullest, most = "", 0  # a lone record's other fields may stand beside the element that has its text
    level = [] if root is None else [root]
    while level:
        by_name: dict[str, list[Element]] = {}
        for element in level:
            by_name.setdefault(_written_name(element), []).append(element)
        values = {name: [_entry(element) for element in each[:_SAMPLE]] for name, each in by_name.items()}
        with_text = [name for name in values if any(map(entries.has_text, values[name]))]
        with_own = [name for name in with_text if any(map(entries.names_text, values[name]))]
        if alone:  # within what has a title, only a feed lists records
            with_text = [name for name in with_text if name in _FEED_ENTRIES]
        if any(len(by_name[name]) > 1 for name in with_text) or (alone and with_text):
            return [name for name in with_text if len(by_name[name]) > 1 or name in with_own]
        for name in () if alone else with_text:
            if (count := len(entries.fields_in(values[name][0]))) >= most:
                fullest, most = name, count
        if with_own and not alone:
            alone = with_own if len(with_own) > 1 or fullest in with_text else [fullest]
        level = [child for element in level for child in element.iterchildren(etree.Element)]
    return alone


def parse_xml(
    prefixes: Sequence[str], chosen: Mapping[str, str], pieces: Sequence[RecordText], findings: Findings
) -> Placed:
    entries = Entries(chosen, findings)
    for place, element in elements(pieces, findings, prefixes):
        try:
            yield place, entries.record(_entry(element))
        except RecursionError:
            findings.reject(place, limits.TOO_DEEP)


def _written_name(element: Element) -> str:
    return f"{element.prefix}:{local_name(element)}" if element.prefix else local_name(element)


def _entry(element: Element) -> dict[str, Any]:
    return value if isinstance(value := _value(element), dict) else {}


def _value(element: Element) -> Any:
    """Text, or the attributes and children by name. A name that recurs has a list."""
    children = list(element.iterchildren(etree.Element))
    attributes = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    if not children or (element.text or "").strip() or any(local_name(child) in _PARTS for child in children):
        for child in children:
            if local_name(child) in ("p", "br"):
                child.tail = f" {child.tail or ''}"
        text = "".join(element.itertext()).strip()
        if "year" in attributes:
            return "-".join(attributes[part] for part in ("year", "month", "day") if part in attributes)
        if text and local_name(element).lower() in _IDENTIFIERS and "type" in attributes:
            return [{"type": attributes["type"], "value": text}]
        return text or attributes.get("href") or attributes
    grouped: dict[str, list[Any]] = {}
    for child in children:
        name = (
            child.get("type") if child.get("type") in ("family", "given") else local_name(child)
        )  # as in MODS
        grouped.setdefault(name, []).append(_value(child))
    return attributes | {name: values if len(values) > 1 else values[0] for name, values in grouped.items()}
