"""The records of an XML file, each parsed alone.

A damaged record then costs no other, and the parser never sees a DOCTYPE, so no entity can be defined.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from html.entities import html5
from typing import Any, TypeAlias

from lxml import etree

from engine.sources import limits
from engine.sources.batches import RecordText
from engine.sources.findings import Findings
from engine.sources.text import check_length

Element: TypeAlias = Any
safe_parser: Callable[..., Any] = partial(
    etree.XMLParser, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
)

_LONE_SPACE = re.compile("> <")  # `in` is slower, for the many spaces
_ROOT_END = re.compile(r"</[\w:.-]+>\s*(<!--.*-->\s*)?\Z|<[\w:.-]+ ?/>\s*\Z", re.S)
_USUAL_PREFIXES = ("mml", "xlink", "xsi", "ali")
_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)(\w{2,30};)")
_FIRST_ELEMENT = re.compile(r"<[A-Za-z_]")


def text_of(element: Element) -> str:
    """With the text of inline elements, such as italics."""
    return "".join(element.itertext()) if len(element) else element.text or ""


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def without_prolog(text: str) -> str:
    """From the first element, so without a DOCTYPE."""
    text = (
        re.sub(r"<!--.{0,10000}?-->|<!DOCTYPE[^>\[]*\[.*?\]\s*>", "", text[:100_000], flags=re.S)
        + text[100_000:]
    )
    return text[found.start() :] if (found := _FIRST_ELEMENT.search(text)) else ""


def prefixes_in(head: str) -> tuple[str, ...]:
    return tuple(set(re.findall(r"xmlns:([A-Za-z][\w.-]*)=", head)) - {"xml"})


def elements(
    pieces: Iterable[RecordText], findings: Findings, prefixes: Sequence[str] = ()
) -> Iterator[tuple[str, Element]]:
    """Each piece parsed, with its place. `prefixes` are those that the file declared outside its records."""
    parse = element_parser(findings, prefixes)
    parsed = ((f"line {line}", parse(line, text)) for line, text, _ in pieces)
    return (pair for pair in parsed if pair[1] is not None)


def element_parser(findings: Findings, prefixes: Sequence[str] = ()) -> Callable[[int, str], Element | None]:
    """It takes a record's line and text, and rejects a damaged one."""
    exact, quick = safe_parser(), safe_parser(remove_blank_text=True)
    declared = "".join(f' xmlns:{prefix}="{prefix}"' for prefix in {*_USUAL_PREFIXES, *prefixes})

    def parse(line: int, text: str) -> Element | None:
        # Indentation is half of the nodes, but a space between two inline tags is text.
        parser = exact if _LONE_SPACE.search(text) else quick
        if "&" in text:
            text = _ENTITY.sub(_character, text)
        try:
            return etree.fromstring(f"<records{declared}>{text}</records>".encode(), parser)[0]
        except etree.XMLSyntaxError as error:
            findings.reject(f"line {line}", cause_of(error.msg))
            return None

    return parse


def _character(entity: re.Match[str]) -> str:
    """HTML's names for characters need no DOCTYPE to be understood."""
    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]


def cause_of(message: str) -> str:
    if "depth" in message:
        return limits.TOO_DEEP
    if entity := re.search(r"Entity '(.*)' not defined", message):
        return f"it uses the entity &{entity[1]};, and entities are never resolved"
    return "its XML is damaged: " + " ".join(re.sub(r",? line \d+(, column \d+)?", "", message).split())


def xml_pieces(blocks: Iterable[str], findings: Findings, names: Sequence[str]) -> Iterator[RecordText]:
    opening = re.compile(rf"<({'|'.join(map(re.escape, names))})[\s>]")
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
            yield RecordText(line, text[start:end])
            line, done = line + text.count("\n", start, end), end
        text = text[done:]
        check_length(text, findings.file, f"line {line}")
    if found := opening.search(text):
        findings.lose_last(f"line {line + text.count(chr(10), 0, found.start())}")
    elif has_root and not _ROOT_END.search(text[-1000:]):
        findings.cut_short(f"line {line}", "its last end tag is missing")
