"""Tables that cite no papers, such as a survey's answers.

Two of their rows are never one record because they read the same. A row joins an earlier one only where
its whole table is a new edition of that one's.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from rapidfuzz.fuzz import token_set_ratio

from engine.corpus.sources import Source
from engine.store.database import Database

EDITION = "a new edition of its table"
_PROBES = 200  # rows of the new table that are looked up to find its earlier editions
_NAMESAKES = 20  # rows of the same id that are looked at for each
_BEYOND_CHANCE = 200  # characters: two different tables do not share so much distinct text, row by row
_MOST, _MUCH = 0.5, 0.25  # of the smaller table's text
_REVISED = 70  # likeness from 0 to 100, from which one text is a revision of another
_START = 500  # characters of a text that are compared
_SHARING = f"""SELECT DISTINCT source FROM (
    SELECT e.source, e.text FROM rows w JOIN rows e ON e.name = w.name AND e.title_key = w.title_key
    WHERE w.number = ?1 AND e.number < ?2 LIMIT {_NAMESAKES})"""


class _Line(NamedTuple):
    row: int
    record: int | None
    id: str  # the table's own, or else one made of the content
    title: str
    start: str  # of the text
    text: int  # a hash of the title and the text
    length: int  # of the text
    columns: int  # a hash of the other columns


def earlier_rows(db: Database, new: Source, earlier: Sequence[Source]) -> dict[int, int]:
    """For each row of a new table that repeats or updates a row of an earlier edition, that row."""
    probes = new.rows[:: max(1, new.row_count // _PROBES)]
    sharing = {source for row in probes for (source,) in db.all(_SHARING, row, new.first_row)}
    rivals = [source for source in earlier if source.number in sharing or source.name == new.name]
    lines = _lines(db, new) if rivals else []
    pairs: dict[int, _Line] = {}
    for source in reversed(rivals):
        if len(pairs) < len(lines) and _is_edition(new, lines, source, theirs := _lines(db, source)):
            _pair(lines, theirs, pairs)
    return {row: line.row for row, line in pairs.items()}


def _lines(db: Database, source: Source) -> list[_Line]:
    found = db.connection.execute(
        """SELECT w.number, w.record, w.name, t.title, t.abstract, t.year, t.keywords, t.extra
        FROM rows w JOIN texts t ON t.number = w.text WHERE w.number >= ? AND w.number < ?""",
        (source.rows.start, source.rows.stop),
    )
    return [
        _Line(row, record, name, title, text[:_START], hash((title, text)), len(text), hash((*rest,)))
        for row, record, name, title, text, *rest in found
    ]


def _is_edition(new: Source, ours: list[_Line], old: Source, theirs: list[_Line]) -> bool:
    share, length = _shared(_weights(ours), _weights(theirs))
    titled_share, titled_length = _shared(_own_titles(ours), _own_titles(theirs))
    if new.name == old.name and old.origin in (new.origin, ""):
        return max(share, titled_share) >= _MUCH
    return (share > _MOST and (length >= _BEYOND_CHANCE or new.name == old.name)) or (
        titled_share > _MOST and titled_length >= _BEYOND_CHANCE
    )


def _weights(lines: Sequence[_Line]) -> dict[tuple[str, Hashable], float]:
    """Each row's characters. A stock answer, or a question in every title, counts once for all its rows."""
    titles, texts = Counter(line.title for line in lines), Counter(line.text for line in lines)
    return {
        (line.id, line.text): len(line.title) / titles[line.title] + line.length / texts[line.text]
        for line in lines
    }


def _own_titles(lines: Sequence[_Line]) -> dict[tuple[str, Hashable], int]:
    """A title that only one row has names a document. One that many have is a survey's question."""
    uses = Counter(line.title for line in lines)
    return {(line.id, line.title): len(line.title) for line in lines if uses[line.title] == 1}


def _shared(ours: dict, theirs: dict) -> tuple[float, float]:
    """What two tables share, as a part of the smaller and in characters."""
    length = sum(ours[key] for key in ours.keys() & theirs.keys())
    return length / max(1, min(sum(ours.values()), sum(theirs.values()))), length


def _pair(ours: list[_Line], theirs: list[_Line], pairs: dict[int, _Line]) -> None:
    """The surest pairs come first, so that a table which was renumbered or sorted keeps its records."""
    ways: tuple[Callable[[_Line], Hashable], ...] = (
        lambda line: (line.id, line.text, line.columns),
        lambda line: (line.text, line.columns),
        lambda line: (line.id, line.text),
        lambda line: line.text,
        lambda line: line.id,
    )
    for way in ways:
        taken = {line.record for line in pairs.values()}
        free: dict[Hashable, list[_Line]] = defaultdict(list)
        for line in reversed(theirs):
            if line.record not in taken:
                free[way(line)].append(line)
        for line in ours:
            if line.row not in pairs and (rivals := free.get(way(line))) and _may_update(line, rivals[-1]):
                pairs[line.row] = rivals.pop()


def _may_update(new: _Line, old: _Line) -> bool:
    if new.text == old.text or (new.title and new.title == old.title):
        return True
    return token_set_ratio(f"{new.title} {new.start}", f"{old.title} {old.start}") >= _REVISED
