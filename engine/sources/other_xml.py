"""Any other XML that lists records, such as ICTRP's, a feed or Dublin Core. Elements are read as columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from lxml import etree

from engine.sources import limits
from engine.sources.batches import Piece
from engine.sources.columns import Entries
from engine.sources.findings import Findings, Placed
from engine.sources.xml_records import Element, elements, local_name, safe_parser, without_prolog

_SAMPLE = 20  # elements of one name that are looked at
_PARTS = frozenset(("p", "i", "b", "em", "sub", "sup", "br", "italic", "bold"))  # of a text


def record_element(head: str, chosen: Mapping[str, str]) -> str:
    """The outermost element that recurs and holds a title or an abstract; else the outermost with its own."""
    try:
        root = etree.fromstring(without_prolog(head).encode(), safe_parser(recover=True))
    except etree.XMLSyntaxError:
        return ""
    entries, alone = Entries(chosen, Findings("")), ""
    level = [] if root is None else [root]
    while level:
        for name, count in Counter(map(_written_name, level)).most_common():
            sample = [element for element in level if _written_name(element) == name][:_SAMPLE]
            values = [value for value in map(_value, sample) if isinstance(value, dict)]
            if count > 1 and any(map(entries.has_text, values)) and (not alone or name in ("entry", "item")):
                return name
            if not alone and any(map(entries.names_text, values)):
                alone = name
        level = [child for element in level for child in element.iterchildren(etree.Element)]
    return alone


def parse_xml(
    prefixes: Sequence[str], chosen: Mapping[str, str], pieces: Sequence[Piece], findings: Findings
) -> Placed:
    entries = Entries(chosen, findings)
    for place, element in elements(pieces, findings, prefixes):
        try:
            value = _value(element)
            yield place, entries.record(value if isinstance(value, dict) else {})
        except RecursionError:
            findings.reject(place, limits.TOO_DEEP)


def _written_name(element: Element) -> str:
    return f"{element.prefix}:{local_name(element)}" if element.prefix else local_name(element)


def _value(element: Element) -> Any:
    """Text, or the attributes and children by name. A name that recurs has a list."""
    children = list(element.iterchildren(etree.Element))
    attributes = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    if not children or (element.text or "").strip() or any(local_name(child) in _PARTS for child in children):
        for child in children:
            if local_name(child) in ("p", "br"):
                child.tail = f" {child.tail or ''}"
        text = "".join(element.itertext()).strip()
        if text and local_name(element).lower() in ("identifier", "id", "articleid") and "type" in attributes:
            return [{"type": attributes["type"], "value": text}]
        return text or attributes.get("href") or attributes
    grouped: dict[str, list[Any]] = {}
    for child in children:
        grouped.setdefault(local_name(child), []).append(_value(child))
    return attributes | {name: values if len(values) > 1 else values[0] for name, values in grouped.items()}
