"""Any column of the records as a sparse matrix of records by values, to count, label and filter by."""

import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain

import numpy as np

from engine.arrays import Array, Numbers, gather_rows, offsets, row_of_each
from engine.corpus.corpus import Corpus
from engine.errors import ThematicError
from engine.records import ORIGINALS, OWN_KEYWORD_PREFIX
from engine.store.cache import Arrays

# The columns that every record has, with their SQL. A source is a file or query that was imported.
FIELDS = {
    "Journals": "t.journal",
    "Authors": "t.authors",
    "Publication types": "t.types",
    "Keywords": "t.keywords",
    "Years": "t.year",
    "Sources": "",
}
_VERSION = 2  # raise it when the same records would give other values
_SAMPLE = 300  # records of each source, from which the names of its columns are learnt
_ROWS_AT_ONCE = 20_000
_LONGEST_VALUE = 80  # characters, on average, of a column that sorts records rather than describes them
# Each of these is one column, whatever the vendors call it: "Article Language" is `language` too.
_SORTING_DETAILS = ("reference_type", "language", "publisher", "conference", "database", "times_cited")
_TABLES = frozenset(("csv", "xlsx", "jsonl", "parquet", "python"))
_ACCENT = re.compile("(?<=[A-Za-z])[\\u0300-\\u036f]+")
_BETWEEN_VALUES = re.compile(r"\s*[\n;|]\s*")


@dataclass(frozen=True, eq=False)
class Column:
    """Values lie in the order of their names, so ties never depend on the order of the records."""

    starts: Array  # record n has the values values[starts[n]:starts[n + 1]]
    values: Array
    flags: Array  # some bits for each of those
    frequency: Array  # the records that have each value
    codes: Array  # the number that each value was given by whoever made the column
    lines: Array  # the names, in UTF-8

    @classmethod
    def of(
        cls,
        numbers: Numbers,
        codes: Array,
        names: Mapping[int, str],
        capacity: int,
        flags: Array | None = None,
    ) -> "Column":
        """From pairs of a record and the code of a value. A pair may be repeated."""
        met = np.array(sorted(names, key=lambda code: (names[code].casefold(), names[code])), np.int64)
        places = np.zeros(met.max(initial=0) + 1, np.int32)
        places[met] = np.arange(len(met))
        pairs = numbers.astype(np.int64) << 40 | places[codes].astype(np.int64) << 8
        pairs = np.sort(pairs if flags is None else pairs | flags)
        firsts = np.flatnonzero(np.diff(pairs >> 8, prepend=-1))
        flags, pairs = np.bitwise_or.reduceat(pairs.astype(np.uint8), firsts), pairs[firsts]
        values = (pairs >> 8).astype(np.int32)
        text = "".join([" ".join(names[code].split()) + "\n" for code in met.tolist()])
        return cls(
            offsets(np.bincount(pairs >> 40, minlength=capacity)),
            values,
            flags,
            np.bincount(values, minlength=len(met)).astype(np.int32),
            met,
            np.frombuffer(bytearray(text.encode(errors="replace")), np.uint8),
        )

    @classmethod
    def of_sets(cls, sets: Mapping[str, Numbers], capacity: int) -> "Column":
        """From the records that have each value."""
        codes = np.repeat(np.arange(len(sets)), list(map(len, sets.values())))
        return cls.of(
            np.concatenate([np.zeros(0, int), *sets.values()]), codes, dict(enumerate(sets)), capacity
        )

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def names(self) -> list[str]:
        return self.lines.tobytes().decode().split("\n")[:-1]

    def names_of(self, values: Array) -> list[str]:
        return [self.names[value] for value in values.tolist()]

    def of_record(self, number: int) -> Array:
        return self.values[self.starts[number] : self.starts[number + 1]]

    def count(self, numbers: Numbers, flag: int = 0) -> tuple[Array, Array]:
        """The values that these records have, ascending, and how many have each, with this flag if any."""
        counts = np.zeros(len(self.frequency), np.int64)
        for first in range(0, len(numbers), _ROWS_AT_ONCE):
            some = numbers[first : first + _ROWS_AT_ONCE]
            met = gather_rows(self.starts, self.values, some)[1]
            if flag:
                met = met[gather_rows(self.starts, self.flags, some)[1] & flag > 0]
            if len(some) == len(numbers) and len(met) * 10 < len(counts):
                return np.unique(met, return_counts=True)
            counts += np.bincount(met, minlength=len(counts))
        values = np.flatnonzero(counts)
        return values, counts[values]

    def holders(self, value: int, flag: int = 0) -> Numbers:
        places = np.flatnonzero(self.values == value)
        places = places[self.flags[places] & flag == flag]
        return np.searchsorted(self.starts, places, side="right") - 1

    def find(self, name: str) -> int:
        """The value of that name, however it is spaced and capitalised, or -1."""
        return self._places.get(name.strip().casefold(), self._places.get(value_key(name), -1))

    @cached_property
    def _places(self) -> dict[str, int]:
        folded = self.lines.tobytes().decode().casefold().split("\n")[:-1]
        return {name: place for keys in (map(value_key, folded), folded) for place, name in enumerate(keys)}


def value_key(value: str) -> str:
    """ "Smith, J. A." and "SMITH JA" are one value, but 1.5 and 15 are not."""
    folded = _plain(value)
    return (
        folded if any(map(str.isdigit, folded)) else folded.replace(" ", "").replace(".", "").replace(",", "")
    )


def _plain(value: str) -> str:
    """As it would be typed: "Côte d’Ivoire" is "cote d'ivoire"."""
    if not value.isascii():
        value = _ACCENT.sub("", unicodedata.normalize("NFKD", value)).replace("’", "'")
    return " ".join(value.casefold().split())


def name_key(name: str) -> str:
    return " ".join(name.replace("-", " ").replace("_", " ").casefold().split())


def names(corpus: Corpus) -> list[str]:
    """The columns that records were imported with, beside `FIELDS`."""
    return list({name_key(name): name for name in reversed(_sample(corpus)[0])}.values())[::-1]


def sorting(corpus: Corpus) -> list[str]:
    """The columns that sort the records into kinds, as a country does and a title or an id does not."""
    return _sample(corpus)[1]


def resolve(corpus: Corpus, name: str) -> str | None:
    """The proper name of a column. A field's may be in the singular."""
    wanted, own = name_key(name), {name_key(each): each for each in names(corpus)}
    built_in = {name_key(field): field for field in FIELDS}
    return built_in.get(wanted) or own.get(wanted) or built_in.get(f"{wanted}s")


def column(corpus: Corpus, name: str) -> Column:
    """The column of that proper name. Numbers and dates fall into ranges."""
    from engine.corpus.ranges import Scale

    def make() -> Column:
        raw = _raw(corpus, name)
        if name in FIELDS.keys() - {"Years"} or not (scale := Scale.of(raw.names, raw.frequency)):
            return raw
        ranges = [span or value for span, value in zip(scale.ranges(), raw.names, strict=True)]
        codes = {span: code for code, span in enumerate(ranges)}
        values = np.array([codes[span] for span in ranges], np.int32)[raw.values]
        return Column.of(
            row_of_each(raw.starts), values, {code: span for span, code in codes.items()}, corpus.capacity
        )

    return corpus.cache.value(f"column {name}", corpus.revision, make)


def having(corpus: Corpus, name: str, value: str) -> Numbers | None:
    """The records with a value such as `Japan`, `Jap*`, `>=4` or `2024-03`. None for no such column."""
    from engine.corpus.ranges import Scale

    if (proper := resolve(corpus, name)) is None:
        return None
    raw, ranged, value = _raw(corpus, proper), column(corpus, proper), value.strip()
    scale = Scale.of(raw.names, raw.frequency) if ranged is not raw else None
    if scale and (found := ranged.find(value)) >= 0 and raw.find(value) < 0:
        return ranged.holders(found)
    chosen = scale.matching(value) if scale else None
    if chosen is None and value.endswith("*"):
        start = _plain(value[:-1])
        chosen = np.array([_plain(each).startswith(start) for each in raw.names], bool)
    if chosen is None and value.startswith(("<", ">")) and raw.find(value) < 0:
        raise ThematicError(
            f"'{value}' is no bound that {proper} can have."
            if scale
            else f"{proper} holds neither numbers nor dates, so nothing in it is '{value}'."
        )
    if chosen is None:
        return raw.holders(raw.find(value))
    return np.unique(row_of_each(raw.starts)[chosen[raw.values]])


def _raw(corpus: Corpus, name: str) -> Column:
    """With each value as the records have it."""

    def make() -> Arrays:
        if name == "Sources":
            rows = corpus.rows()
            live = rows.records >= 0
            return _gathered(
                corpus, rows.records[live], rows.sources[live], {s.number: s.name for s in corpus.sources}
            )
        cells = [str(cell or "") for (cell,) in corpus.select(_sql(corpus, name), corpus.numbers)]
        if name in FIELDS:
            lists = [cell.split("\n") for cell in cells]
        else:
            lists = list(map(_BETWEEN_VALUES.split, cells))
        codes: dict[str, int] = {}
        found = np.array(
            [codes.setdefault(value, len(codes)) for value in chain.from_iterable(lists)], np.int32
        )
        owners = np.repeat(corpus.numbers, list(map(len, lists)))
        return _gathered(corpus, owners, found, dict(enumerate(codes)))

    def load() -> Column:
        return Column(**corpus.cache.arrays(f"columns/{zlib.crc32(name.encode()):08x}", key, make))

    key = f"{_VERSION} {corpus.revision} {name}"
    return corpus.cache.value(f"raw column {name}", key, load)


def _gathered(corpus: Corpus, owners: Numbers, codes: Array, spellings: Mapping[int, str]) -> Arrays:
    """Spellings of one value become its commonest, and then "Lancet" rather than "LANCET"."""
    counts = np.bincount(codes, minlength=max(spellings, default=0) + 1).tolist()
    best: dict[str, int] = {}
    merged = np.full(len(counts), -1, np.int32)
    for code in sorted(spellings, key=lambda code: (counts[code], spellings[code]), reverse=True):
        if (key := value_key(spellings[code])) and not key.startswith(OWN_KEYWORD_PREFIX):
            merged[code] = best.setdefault(key, code)
    codes = merged[codes]
    named = {code: spellings[code] for code in best.values()}
    return Column.of(owners[codes >= 0], codes[codes >= 0], named, corpus.capacity).arrays()


def _sql(corpus: Corpus, name: str) -> str:
    if name in FIELDS:
        return FIELDS[name]
    spellings = (
        each for each in _sample(corpus)[0] if name_key(name) in (name_key(each), name_key(_kind(each)))
    )
    keys = ", ".join(
        f"CAST(x'{each.encode().hex()}' AS TEXT)" for each in spellings
    )  # no name is read as SQL
    return (
        f"(SELECT group_concat(e.value, ';') FROM json_each(nullif(t.extra, '')) e WHERE e.key IN ({keys}))"
    )


def _sample(corpus: Corpus) -> tuple[list[str], list[str]]:
    """The spellings of the columns' names, and the columns that sort, from some records of every source."""

    def make() -> Arrays:
        rows, cells = corpus.rows(), dict[str, list[str]]()
        shares = np.split(rows.records, np.flatnonzero(np.diff(rows.sources)) + 1)
        numbers = np.unique(np.concatenate([share[:: len(share) // _SAMPLE + 1] for share in shares]))
        sql = "t.journal, t.authors, t.types, t.keywords, t.year, t.extra"
        for *built_in, extra in corpus.select(sql, numbers[numbers >= 0]):
            for name, cell in (*zip(FIELDS, built_in, strict=False), *json.loads(extra or "{}").items()):
                if cell and name not in ORIGINALS:
                    cells.setdefault(name, []).append(str(cell))
        cells["Sources"] = [source.name for source in corpus.sources] * 2
        cites, kinds = "Authors" in cells or "Journals" in cells, dict[str, list[str]]()
        for name, some in cells.items():
            kinds.setdefault(_kind(name) if cites else name, []).extend(some)
        # A column that few rows fill may have been missed, but the account of its table names it.
        sparse = [
            name
            for source in corpus.sources
            if _TABLES.issuperset(source.report.get("formats", ()))
            for name in source.report.get("unused", ())
        ]
        own = [name for name in dict.fromkeys([*kinds, *cells, *sparse]) if name not in FIELDS]
        sorts = [name for name in (*own, *FIELDS) if _sorts(name, kinds.get(name, []), cites)]
        return {"names": np.array(own, str), "sorting": np.array(sorts, str)}

    arrays = corpus.cache.arrays("columns/names", f"{_VERSION} {corpus.revision}", make)
    return arrays["names"].tolist(), arrays["sorting"].tolist()


def _kind(name: str) -> str:
    from engine.sources.details import detail_of

    detail = detail_of(name)
    return name_key(detail) if detail in _SORTING_DETAILS else name


def _sorts(name: str, cells: Sequence[str], cites: bool) -> bool:
    """Where records cite works, an "issue" is a journal's. In a survey it may be anything."""
    from engine.corpus.ranges import Scale
    from engine.sources.details import detail_of

    counts = Counter(chain.from_iterable(map(_BETWEEN_VALUES.split, cells)))
    if len(counts) < 2 or (cites and detail_of(name) not in ("", "date", *_SORTING_DETAILS)):
        return False
    if name in FIELDS:
        return True
    if re.search(r"\b(id|no|number|key|index)$", name_key(name)) or sum(
        map(len, counts)
    ) > _LONGEST_VALUE * len(counts):
        return False
    return (
        len(counts) <= 0.7 * counts.total()
        or Scale.of(list(counts), np.array([*counts.values()])) is not None
    )
