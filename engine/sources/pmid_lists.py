"""The PMIDs in a file: a plain list, a table with a column of them, or any export."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from engine.errors import InputError
from engine.records import Record
from engine.sources.batches import Parsing
from engine.sources.columns import Columns
from engine.sources.fields import pmid_in
from engine.sources.findings import Findings, Placed
from engine.sources.formats import read_text
from engine.sources.reading import Reading
from engine.sources.text import lines


def read_pmids(path: Path) -> tuple[list[int], Findings]:
    reading = _PmidReading(path)
    pmids = [int(row.record.pmid) for row in reading]
    return list(dict.fromkeys(pmids)), reading.findings


class _PmidReading(Reading):
    def fault_in(self, record: Record) -> str:
        return "" if record.pmid.isdecimal() else "it has no PMID"

    def parse(self, blocks: Iterator[str], member: str) -> tuple[str, Parsing]:
        head = next(blocks, "")
        try:
            read_text(iter([head]), Findings(""), {})
        except InputError:
            return "pmids", Parsing.done(
                _listed(lines(chain([head], blocks), self.findings.file)), self.findings
            )
        return super().parse(chain([head], blocks), member)


def _listed(text: Iterator[str]) -> Placed:
    """PMIDs parted by anything, or, under a header, one column of them."""
    column = None
    for number, line in enumerate(text, 1):
        cells = [cell.strip("\"' \n") for cell in re.split("[,;\t]", line.partition("#")[0])]
        fields = (
            {field: position for position, field in Columns(cells[:100], {}).fields.items()}
            if column is None
            else {}
        )
        if "pmid" in fields or list(fields) == ["id"]:
            column = fields.get("pmid", fields.get("id"))
        elif any(cells):
            chosen = cells if column is None else cells[column : column + 1]
            for word in re.sub(r"(?i)pmid:? ", "", " ".join(chosen)).split() or [""]:
                yield f"line {number}", Record(pmid=pmid_in(word))
