"""What records say of their subjects, read by text number. Without a `Corpus`, a task is small."""

import json

from engine.arrays import Array
from engine.records import Record
from engine.store.folder import Folder

_STEP, _SAMPLE = 2000, 500
_COLUMNS = "t.title", "t.abstract", "t.mesh", "t.keywords", "t.types"
_TEXTS = "FROM json_each(?) AS chosen CROSS JOIN texts t ON t.number = chosen.value"


def read_texts(folder: Folder, texts: Array) -> list[Record]:
    """Records that have only a title, an abstract, MeSH, keywords and publication types."""
    return [
        Record("", title, abstract, None, (), "", _items(mesh), _items(keywords), _items(types))
        for start in range(0, len(texts), _STEP)
        for title, abstract, mesh, keywords, types in folder.reader.many_texts(
            _COLUMNS, _TEXTS, json.dumps(texts[start : start + _STEP].tolist())
        )
    ]


def usual_length(folder: Folder, texts: Array) -> float:
    """The mean characters of their abstracts, judged by a few."""
    some = texts[:: len(texts) // _SAMPLE + 1]
    return folder.reader.one(f"SELECT avg(length(t.abstract)) {_TEXTS}", json.dumps(some.tolist())) or 0.0


def _items(lines: str) -> tuple[str, ...]:
    return tuple(lines.split("\n")) if lines else ()
