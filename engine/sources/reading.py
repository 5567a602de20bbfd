"""One path's records, with an account of all that could not be read."""

import gzip
from collections.abc import Iterator, Mapping
from pathlib import Path

from engine.errors import InputError
from engine.sources.findings import Findings, Row
from engine.sources.formats import read_text
from engine.sources.text import text_blocks


class Reading:
    def __init__(self, path: Path, columns: Mapping[str, str] | None = None) -> None:
        self.path, self._columns, self.name = path, columns or {}, path.name
        self.findings = Findings(str(path))
        self.progress = (0, None)

    def digest(self) -> str:
        import hashlib

        return hashlib.sha256(self.path.read_bytes()).hexdigest()

    def __iter__(self) -> Iterator[Row]:
        if not self.path.is_file():
            raise InputError(str(self.path), "there is no such file")
        with (gzip.open if self.path.suffix == ".gz" else open)(self.path, "rb") as file:
            blocks = text_blocks(iter(lambda: file.read(1 << 20), b""), self.findings)
            name, records = read_text(blocks, self.findings, self._columns)
            for place, record in records:
                yield Row(place, name, record)
