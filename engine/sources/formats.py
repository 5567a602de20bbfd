"""Tell a text's format from its content, and read it."""

from collections.abc import Iterator, Mapping
from itertools import chain

from engine.errors import InputError
from engine.sources import tables
from engine.sources.dialects import DIALECTS
from engine.sources.findings import Findings, Placed
from engine.sources.tagged import read_tagged

_HEAD = 65_536


def read_text(blocks: Iterator[str], findings: Findings, columns: Mapping[str, str]) -> tuple[str, Placed]:
    head = ""
    while len(head) < _HEAD and (block := next(blocks, None)) is not None:
        head += block
    blocks, head = chain([head], blocks), head[:_HEAD]
    if "<Pubmed" in head and head.lstrip().startswith("<"):
        from engine.sources.pubmed_xml import read_pubmed_xml

        return "pubmed_xml", read_pubmed_xml(blocks, findings)
    for dialect in DIALECTS:
        if dialect.sign.search("\n" + head):
            return dialect.name, read_tagged(dialect, blocks, findings)
    if layout := tables.find_layout(head, columns):
        return "csv", tables.read_delimited(*layout, blocks, findings)
    raise InputError(findings.file, "this is in no format that Thematic reads")
