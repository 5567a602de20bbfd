"""The records of an XML file, each parsed alone.

A damaged record then costs no other, and the parser never sees a DOCTYPE, so no entity can be defined.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

from lxml import etree

from engine.sources import limits
from engine.sources.findings import Findings
from engine.sources.text import check_length

Element: TypeAlias = Any
_ROOT_END = re.compile(r"</\w+>\s*(<!--.*-->\s*)?\Z|<\w+ ?/>\s*\Z", re.S)
_PREFIXES = '<records xmlns:mml="mathml" xmlns:xlink="xlink" xmlns:xsi="xsi">'


def text_of(element: Element) -> str:
    """With the text of inline elements, such as italics."""
    return "".join(element.itertext()) if len(element) else element.text or ""


def xml_records(
    blocks: Iterable[str], findings: Findings, names: Sequence[str], unread: Sequence[str] = ()
) -> Iterator[tuple[str, Element]]:
    safe = partial(
        etree.XMLParser, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    exact, quick = safe(), safe(remove_blank_text=True)
    for line, text in _pieces(blocks, findings, names):
        for name in unread:
            if (start := text.find(f"<{name}")) > 0 and (end := text.rfind(f"</{name}>")) > start:
                text = text[:start] + text[end + len(name) + 3 :]
        # Indentation is half of the nodes, but a space between two inline tags is text.
        parser = exact if "> <" in text else quick
        try:
            yield f"line {line}", etree.fromstring(f"{_PREFIXES}{text}</records>".encode(), parser)[0]
        except etree.XMLSyntaxError as error:
            findings.reject(f"line {line}", _cause(error.msg))


def _cause(message: str) -> str:
    if "depth" in message:
        return limits.TOO_DEEP
    if entity := re.search(r"Entity '(.*)' not defined", message):
        return f"it uses the entity &{entity[1]};, and entities are never resolved"
    return "its XML is damaged: " + " ".join(re.sub(r",? line \d+(, column \d+)?", "", message).split())


def _pieces(blocks: Iterable[str], findings: Findings, names: Sequence[str]) -> Iterator[tuple[int, str]]:
    opening = re.compile(rf"<({'|'.join(names)})[\s>]")
    text, line, has_root = "", 1, False
    for block in blocks:
        text, done = text + block, 0
        while found := opening.search(text, done):
            name, start = found[1], found.start()
            end = text.find(f"</{name}>", start)
            if end < 0:
                break
            # A record that lost its end tag must not take the next one with it.
            twin = text.find(found[0], start + 1, end)
            end = twin if twin > 0 else end + len(name) + 3
            has_root = has_root or bool(re.search(r"<\w", text[done:start]))
            line += text.count("\n", done, start)
            yield line, text[start:end]
            line, done = line + text.count("\n", start, end), end
        text = text[done:]
        check_length(text, findings.file, f"line {line}")
    if found := opening.search(text):
        findings.lose_last(f"line {line + text.count(chr(10), 0, found.start())}")
    elif has_root and not _ROOT_END.search(text[-1000:]):
        findings.cut_short(f"line {line}", "its last end tag is missing")
