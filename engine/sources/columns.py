"""Which column of a table, or path in a nested record, holds which field."""

import json
import re
import warnings
from ast import literal_eval
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from itertools import dropwhile
from typing import Any

from engine.errors import ThematicError
from engine.records import DETAILS, ORIGINALS, Record
from engine.sources import vendors
from engine.sources.citation_lines import parts_of
from engine.sources.dates import year_in
from engine.sources.fields import (
    RETRACTED,
    doi_in,
    make_record,
    split_authors,
    split_list,
    split_run_together,
)
from engine.sources.findings import Findings
from engine.sources.nested import Cell, cells_of
from engine.sources.vendors import ColumnMeaning, plain

FIELDS = ("id", "title", "abstract", "year", "authors", "journal", "mesh", "keywords", "pmid", "doi")
PARSED = ("year", "pmid", "doi")
TEXTS = ("title", "abstract")

_GATHERED = ("subjects", "keywords")  # from every column that has one of their names
_ITEM_END = re.compile("[;|\n]")
_SPLITTERS: dict[str, Callable[[str], Iterable[str]]] = {
    "authors": split_authors,
    "mesh": _ITEM_END.split,
    "publication_types": _ITEM_END.split,
    "subjects": split_list,
    "keywords": split_list,
}
_SINGLE = frozenset((*FIELDS, "accession", "date", "citation")).difference(_SPLITTERS)
_PLAIN = frozenset(("id", *TEXTS))  # which need no second look
_UNDER_OWN_NAME = {*DETAILS, "citation"} - {"volume", "issue", "pages", "url", "accession"}
_CHOSEN_RANK = 2 * vendors.LAYOUT_RANK
_GUESSED_RANK = 1000
# In a table that cites nothing, a "source" is where an answer came from, and a "type" is its kind.
_VAGUE = ("source", "publication", "type", "contenttype", "genre", "cites", "ee")
_SIGNS_OF_CITING = frozenset(("authors", "doi", "pmid", "volume"))
_OTHER_TITLES = re.compile(
    "source|journal|book|series|job|position|conference|meeting|short|abbrev|periodical|length|count|type|id$|lang"
)
_NO_WRAPPER = re.compile(" |reference|citation|cited|citing|related", re.I)  # a sentence, or other works
_LONGEST_NAME = 200
_DECORATION = re.compile(
    r"^[\w-]+:(?=\w)|\[[\w-]{0,5}\]$|(?<=[a-zI])-(?:[一-鿿]+|DOI)$"
)  # dc:title, title[en], Title-题名
# Our own CSV puts an apostrophe before text that a spreadsheet would run.
_GUARDED = re.compile(r"'+(\s*[=+\-@]|[\t\r])")
_MISSING = frozenset(("NA", "N/A", "#N/A", "n/a", "NULL", "null", "NaN", "nan", "None", "\\N", "[]"))
_NUMBERED = ("volume", "issue", "first_page", "last_page")  # for which some write 0 where there is none
_AUTHOR_NUMBER = re.compile(r" (?:0\d{3}|\(\d{6,}\))$")  # DBLP's and Scopus's, for namesakes
_NESTED_STARTS = ("[{", '["', "['", '{"', "{'")


@lru_cache(1 << 14)
def key_of(name: str) -> str:
    """A column's name as the table of vendors has it: plain, and without the wrappers and label of a path."""
    if len(name) > _LONGEST_NAME:
        return ""
    parts = [plain(_DECORATION.sub("", part.strip())) for part in name.split(".")]
    dropped = 0
    while len(parts) > 1 and "".join(parts) not in vendors.COLUMNS:
        if parts[-1] in vendors.PATHS["labels"]:
            parts.pop()
        elif _is_wrapper(name.split(".")[dropped]):
            del parts[0]
            dropped += 1
        else:
            break
    return "".join(parts)


def _is_wrapper(key: str) -> bool:
    return key == "_source" or plain(key) in vendors.PATHS["wrappers"]  # a "source" is a journal


def field_of(name: str) -> str:
    meaning = vendors.COLUMNS.get(key_of(name))
    return meaning.field if meaning else ""


def is_known(name: str) -> bool:
    return key_of(name) in vendors.COLUMNS


class Columns:
    """The meaning of a header. `chosen` maps a field to the column that the person named for it.

    `questions` are other names for the columns: a survey's, or whole paths.
    """

    def __init__(
        self, header: Sequence[str], chosen: Mapping[str, str], questions: Sequence[str] = ()
    ) -> None:
        if unknown := set(chosen) - set(FIELDS):
            raise ThematicError(f"There is no field {min(unknown)!r}. The fields are {', '.join(FIELDS)}.")
        self.header, self.questions, self._chosen = [name.strip() for name in header], questions, chosen
        self._keys = _unwrapped(self.header)
        is_springers = "itemtitle" in self._keys and "itemdoi" in self._keys
        self._splitters = _SPLITTERS | {"authors": split_run_together} if is_springers else _SPLITTERS
        self.missing: list[str] = []
        self.fields: dict[int, str] = {}  # by position
        self._spares: dict[str, list[int]] = {}  # where a field is looked for when its own cell is empty
        self._positions: dict[str, list[int]] = {}  # of each field
        self._under_own_name: set[int] = set()
        self._untold = set(range(len(self.header)))
        self._nested: Entries | None = None
        meanings = self._meanings()
        for position in sorted(meanings, key=lambda at: (meanings[at].rank, self.header[at].count("."), at)):
            self._assign(position, meanings[position])

    @property
    def has_text(self) -> bool:
        return not self.missing and any(field in TEXTS for field in self.fields.values())

    def fresh(self) -> "Columns":
        """A copy that has told no findings of its columns yet."""
        twin = copy(self)
        twin._untold, twin._nested = set(range(len(self.header))), None
        return twin

    def distrust_late_identifiers(self) -> None:
        """Where columns may be shifted, another column's value must not pass for an identifier."""
        last = max((position for position, field in self.fields.items() if field in TEXTS), default=0)
        late = [at for at, field in self.fields.items() if at > last and field in ("id", "accession", "pmid")]
        for position in late:
            del self.fields[position]

    def _meanings(self) -> dict[int, ColumnMeaning]:
        keys, known = self._keys, vendors.COLUMNS
        for sign, names in vendors.LAYOUTS:
            if sign.issubset(keys):
                known = known | names
        meanings = {position: known[key] for position, key in enumerate(keys) if key in known}
        fields = {field for _, field in meanings.values()}
        if fields.isdisjoint(_SIGNS_OF_CITING):
            meanings = {at: meaning for at, meaning in meanings.items() if keys[at] not in _VAGUE}
        for field in TEXTS:
            if field not in fields and (guess := self._guess(field, meanings)) is not None:
                meanings[guess] = ColumnMeaning(_GUESSED_RANK, field)
        for field, column in self._chosen.items():
            if (named := self._position_of(column)) is None:
                self.missing.append(column)
            else:
                meanings[named] = ColumnMeaning(_CHOSEN_RANK, field.replace("keywords", "subjects"))
        return meanings

    def _guess(self, field: str, taken: Mapping[int, ColumnMeaning]) -> int | None:
        """A column such as "Title of the report", which no vendor in the table has."""
        for position, name in enumerate(self.header):
            if (
                field in self._keys[position]
                and position not in taken
                and "." not in name
                and "?" not in name
            ):
                words = re.findall("[A-Z]?[a-z]+|[A-Z]+", name)
                is_named = len(words) <= 4 and field in map(str.lower, words)
                if is_named and len(self.header) > 1 and not _OTHER_TITLES.search(self._keys[position]):
                    return position
        return None

    def _position_of(self, column: str) -> int | None:
        wanted = plain(column)
        for names in (self.header, self._keys, self.questions):
            for position, name in enumerate(names[: len(self.header)]):
                if name and plain(name) == wanted and (wanted or name == column):
                    return position
        return None

    def _assign(self, position: int, meaning: ColumnMeaning) -> None:
        rank, field = meaning
        is_layouts = vendors.LAYOUT_RANK <= rank < 0
        is_paragraph = field == "abstract" and is_layouts and field not in self._chosen
        if field in self.fields.values() and field not in _GATHERED and not is_paragraph:
            # An empty title is not made up for by a "subject", nor an abstract by a "description".
            is_synonym = field in ("journal", "authors") or (field in TEXTS and field in self._keys[position])
            if is_synonym and field not in self._chosen:
                self._spares.setdefault(field, []).append(position)
            return
        self.fields[position] = field
        self._positions.setdefault(field, []).append(position)
        is_path = "." in self.header[position].rstrip(".") and " " not in self.header[position]
        if field in _UNDER_OWN_NAME and not is_layouts and not is_path:
            self._under_own_name.add(position)

    def record(self, cells: Sequence[Cell], findings: Findings) -> Record:
        values: dict[str, str] = {}
        lists: dict[str, list[str]] = {}
        extra: dict[str, str] = {}
        fields = self._fields_of(cells) if self._spares else self.fields
        for position, cell in enumerate(cells):
            if not cell:
                continue
            field = fields.get(position)
            if isinstance(cell, list):
                if field in _SPLITTERS:
                    lists.setdefault(field, []).extend(cell)
                    self._tell(position, field, findings)
                    continue
                cell = " ".join(cell) if field in TEXTS else "; ".join(dict.fromkeys(cell))
            cell = cell.strip()
            if not cell:
                continue
            if position in self._untold:
                self._tell(position, field, findings)
            if cell[0] in "'=" and not (cell := _unguarded(cell)):
                continue
            if field is None or position in self._under_own_name:
                extra[self._name_at(position, extra)] = cell
                if field in ("date", "citation"):
                    values[field] = cell
            elif len(cell) < 5 and field != "title" and _is_missing(cell, field):
                continue
            elif field in _SINGLE:
                values[field] = f"{values[field]}\n{cell}" if field in values else cell
            elif field in _SPLITTERS:
                lists.setdefault(field, []).extend(self._splitters[field](cell))
            else:
                extra[field] = _whole(cell)
        return self._made(values, lists, extra)

    def row_record(self, cells: Sequence[str], findings: Findings) -> Record:
        """As `record`, for a table's row, in which a cell may hold JSON or a list as Python prints it."""
        for cell in cells:
            if cell.startswith(_NESTED_STARTS) and (entry := self._with_nested(cells)):
                self._nested = self._nested or Entries(self._chosen_names(), findings)
                with suppress(RecursionError):
                    return self._nested.record(entry)
                break
        return self.record(cells, findings)

    def _with_nested(self, cells: Sequence[str]) -> dict[str, Any]:
        """The row by its columns' names, or nothing if no cell is nested after all."""
        entry: dict[str, Any] = {}
        for position, cell in enumerate(cells):
            value = _parsed(cell) if cell.startswith(_NESTED_STARTS) else cell
            is_text = self.fields.get(position) in TEXTS and "inverted" not in self._keys[position]
            if is_text and not (isinstance(value, list) and all(isinstance(part, str) for part in value)):
                value = cell
            entry[self._name_at(position, entry)] = value
        return {} if all(isinstance(value, str) for value in entry.values()) else entry

    def _chosen_names(self) -> dict[str, str]:
        positions = {field: self._position_of(column) for field, column in self._chosen.items()}
        return {
            field: self._chosen[field] if at is None else self.header[at] for field, at in positions.items()
        }

    def _fields_of(self, cells: Sequence[Cell]) -> dict[int, str]:
        fields = self.fields
        for field, spares in self._spares.items():
            if not [at for at in self._positions[field] if at < len(cells) and cells[at]]:
                spare = next((at for at in spares if at < len(cells) and cells[at]), None)
                fields = fields if spare is None else fields | {spare: field}
        return fields

    def _made(self, values: dict[str, str], lists: dict[str, list[str]], extra: dict[str, str]) -> Record:
        if "id" in values:
            values["id"] = _whole(values["id"])
        if not lists and not extra and _PLAIN.issuperset(values):
            return make_record(values, lists, extra)
        if len(values.get("year", "")) > len("2020.0"):
            values.setdefault("date", values["year"])
        if "journal" in values and not values["journal"].replace(" ", "").isalpha():
            cited = parts_of(values["journal"])
            if "date" in cited and len(cited) > 2:
                values["citation"] = values.pop("journal")
        if "date" in values and "date" in map(self.fields.get, self._under_own_name):
            day = values.pop("date")  # it has its column already
            if not year_in(values.get("year", "")) and year_in(day):
                values["year"] = day
        if "authors" in lists:
            lists["authors"] = [
                name if name[-1:].isalpha() else _AUTHOR_NUMBER.sub("", name) for name in lists["authors"]
            ]
        if extra.get("is_retracted") in ("true", "True", "TRUE"):
            lists.setdefault("publication_types", []).append(RETRACTED)
        record = make_record(values, lists, extra)
        if record.journal and not record.doi and "doi.org/10." in extra.get("url", ""):
            record.doi = doi_in(extra["url"])
        # A value that is not what its column promises is kept, though not as that field.
        for field in PARSED:
            if field in values and not getattr(record, field) and values[field] != "0":
                extra[f"{field} as written"] = values[field]
        return record

    def _name_at(self, position: int, taken: Mapping[str, Any]) -> str:
        name = self.header[position] if position < len(self.header) else ""
        return name if name and name not in taken and name not in ORIGINALS else f"column {position + 1}"

    def _tell(self, position: int, field: str | None, findings: Findings) -> None:
        self._untold.discard(position)
        findings.saw(self._name_at(position, {}), field or "")


class Entries:
    """Makes records of mappings, whose keys may differ from one to the next."""

    def __init__(self, chosen: Mapping[str, str], findings: Findings) -> None:
        self._findings = findings
        self.is_understood = False  # whether any entry had the columns that were named, and one of text
        self._columns = lru_cache(1 << 10)(lambda paths: Columns(_shortened(paths), chosen, paths))

    def names_text(self, entry: Mapping[str, Any]) -> bool:
        """Whether one of its own keys is that of a title or an abstract."""
        return self._columns(tuple(entry)).has_text

    def has_text(self, entry: Mapping[Any, Any]) -> bool:
        return self._columns(tuple(cells_of(entry))).has_text

    def fields_in(self, entry: Mapping[Any, Any]) -> set[str]:
        return set(self._columns(tuple(cells_of(entry))).fields.values())

    def record(self, entry: Mapping[Any, Any]) -> Record:
        cells = cells_of(entry)
        columns = self._columns(tuple(cells))
        self.is_understood = self.is_understood or columns.has_text
        return columns.record(list(cells.values()), self._findings)


def _unguarded(cell: str) -> str:
    """Without what keeps a spreadsheet from running it, or from taking ="0123" for a number."""
    if _GUARDED.match(cell):
        return cell[1:]
    return cell[2:-1] if cell.startswith('="') and cell.find('"', 2) == len(cell) - 1 else cell


def _whole(cell: str) -> str:
    """A data frame writes 12.0 for 12 in a column that has gaps."""
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def _is_missing(cell: str, field: str) -> bool:
    return cell in _MISSING or (cell == "0" and field in _NUMBERED)


def _shortened(paths: Sequence[str]) -> list[str]:
    """Each path without the wrappers that it starts with, unless another would then have the same name."""
    names, taken = [], set(paths)
    for path in paths:
        *above, last = path.split(".")
        name = ".".join([*dropwhile(_is_wrapper, above), last])
        names.append(path if name in taken else name)
        taken.add(name)
    return names


def _unwrapped(header: Sequence[str]) -> list[str]:
    """Each name's key. Where the title is found only within some other key, that key wraps the record."""
    keys = [key_of(name) for name in header]
    if any(key in vendors.COLUMNS and vendors.COLUMNS[key].field in TEXTS for key in keys):
        return keys
    paths = [name.rpartition(".") for name in header if "." in name and not _NO_WRAPPER.search(name)]
    for field in TEXTS:
        wrappers = sorted((above.count("."), above) for above, _, last in paths if plain(last) == field)
        if wrappers:
            depth, wrapper = wrappers[0]
            if any(other == depth for other, _ in wrappers[1:]):
                break  # several works, each under its own key
            return [key_of(name.removeprefix(f"{wrapper}.")) for name in header]
    return keys


def _parsed(cell: str) -> Any:
    for parse in (json.loads, literal_eval):
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(),
        ):
            warnings.simplefilter("ignore")  # Python remarks on odd escapes
            return parse(cell)
    return cell
