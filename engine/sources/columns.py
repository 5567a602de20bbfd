"""Which column of a table, or key of a JSON object, holds which field."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from engine.errors import ThematicError
from engine.records import Record
from engine.sources.fields import make_record, split_authors, split_list

Cell: TypeAlias = str | list[str]

# Names are compared without case, accents, spaces or punctuation. An earlier name beats a later one.
_NAMES = {
    "id": "id",
    "title": "title articletitle documenttitle primarytitle papertitle itemtitle studytitle ti t1 titles "
    "titleen titleenglish englishtitle cleantitle "
    "displayname headline titel titre titulo titolo brieftitle subject",
    "abstract": "abstract abstractnote abstracttext abstracts paperabstract ab n2 notesabstract abstracten "
    "abstractenglish englishabstract cleanabstract abstractclean originalabstract summary "
    "briefsummary resume resumen resumo zusammenfassung text fulltext body content contents description "
    "document",
    "year": "year publicationyear pubyear yearpublished publishedyear yearofpublication py yr jahr annee ano "
    "publicationdate pubdate datepublished dateofpublication publishtime published issued coverdate date",
    "authors": "authors author authornames authorlist authorstring authorfullnames au creator creators "
    "firstauthors autor autoren autores auteur auteurs firstauthor authorships",
    "journal": "journal journaltitle journalname sourcetitle journalbook containertitle publicationname "
    "secondarytitle publicationtitle venue so jt zeitschrift revue revista source publication booktitle",
    "mesh": "mesh meshterms meshheadings meshheading meshdescriptors mh",
    "subjects": "keywords keyword indexkeywords indexterms manualtags automatictags subjects subjectterms "
    "descriptors kw tags motscles schlagworter palabrasclave",
    "keywords": "authorkeywords keywordsplus de emtreedrugindextermsmajorfocus emtreedrugindexterms "
    "emtreemedicalindextermsmajorfocus emtreemedicalindexterms ieeeterms",
    "publication_types": "publicationtypes documenttype publicationtype pubtype itemtype dt",
    "pmid": "pmid pubmedid medlinepmid pubmed pm",
    "doi": "doi itemdoi di doilink",
    "accession": "recordid paperid docid documentid articleid corpusid eid ut utuniquewosid centralid lensid "
    "pui accessionnumber key",
}
_EXTRA_NAMES = {
    "volume": "volume vl",
    "issue": "issue issuenumber is",
    "pages": "pages page",
    "first_page": "pagestart startpage firstpage bp",
    "last_page": "pageend endpage lastpage ep",
    "url": "url link",
}
_GATHERED = ("subjects", "keywords")  # from every column that has one of their names
_SPLITTERS = {
    "authors": split_authors,
    "mesh": lambda text: re.split("[;|\n]", text),
    "publication_types": lambda text: re.split("[;|\n]", text),
    "subjects": split_list,
    "keywords": split_list,
}
FIELDS = ("id", "title", "abstract", "year", "authors", "journal", "mesh", "keywords", "pmid", "doi")
_PARSED = ("year", "pmid", "doi")
UNREAD = frozenset(f"{field} as written" for field in _PARSED)  # keys of `Record.extra`
_KNOWN = {
    name: (field, rank)
    for field, names in (_NAMES | _EXTRA_NAMES).items()
    for rank, name in enumerate(names.split())
}
# Our own CSV puts an apostrophe before text that a spreadsheet would run.
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_GUARDED = re.compile(r"'+(\s*[=+\-@]|[\t\r])")
_MISSING = frozenset(("NA", "N/A", "#N/A", "n/a", "NULL", "null", "NaN", "nan", "None", "\\N"))


def _plain(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", name.casefold()))


def is_known(name: str) -> bool:
    return len(name) < 200 and _plain(name) in _KNOWN


class Columns:
    """The meaning of a header. `chosen` maps a field to the column that the person named for it."""

    def __init__(self, header: Sequence[str], chosen: Mapping[str, str]) -> None:
        if unknown := set(chosen) - set(FIELDS):
            raise ThematicError(f"There is no field {min(unknown)!r}. The fields are {', '.join(FIELDS)}.")
        self.header = [name.strip() for name in header]
        plain = [_plain(name) if len(name) < 200 else "" for name in self.header]
        if {"ti", "de", "id"} <= set(plain):  # in Web of Science's tables ID is "Keywords Plus"
            plain[plain.index("id")] = "keywordsplus"
        named = {_plain(column): field for field, column in chosen.items()}
        self.missing = [column for column in chosen.values() if _plain(column) not in plain]
        ranked = sorted(
            (-1, position, named[name].replace("keywords", "subjects"))
            if name in named
            else (_KNOWN[name][1], position, _KNOWN[name][0])
            for position, name in enumerate(plain)
            if name in named or name in _KNOWN
        )
        self.fields: dict[int, str] = {}
        for _, position, field in ranked:
            if field in _GATHERED or field not in self.fields.values():
                self.fields[position] = field

    @property
    def has_text(self) -> bool:
        return not self.missing and not {"title", "abstract"}.isdisjoint(self.fields.values())

    def distrust_late_identifiers(self) -> None:
        """Where columns may be shifted, another column's value must not pass for an identifier."""
        last = max(position for position, field in self.fields.items() if field in ("title", "abstract"))
        late = [at for at, field in self.fields.items() if at > last and field in ("id", "accession", "pmid")]
        for position in late:
            del self.fields[position]

    def record(self, cells: Sequence[Cell]) -> Record:
        values: dict[str, str] = {}
        lists: dict[str, list[str]] = {}
        extra: dict[str, str] = {}
        for position, cell in enumerate(cells):
            field = self.fields.get(position)
            if isinstance(cell, list):
                if field in _SPLITTERS:
                    lists.setdefault(field, []).extend(cell)
                    continue
                cell = (" " if field in ("title", "abstract") else "; ").join(cell)
            cell = cell.strip()
            if not cell:
                continue
            if cell[0] == "'" and _GUARDED.match(cell):
                cell = cell[1:]
            if field is None:
                name = self.header[position] if position < len(self.header) else ""
                extra[name if name and name not in extra else f"column {position + 1}"] = cell
            elif len(cell) < 5 and cell in _MISSING and field != "title":
                continue
            elif field in _SPLITTERS:
                lists.setdefault(field, []).extend(_SPLITTERS[field](cell))
            else:
                (extra if field in _EXTRA_NAMES else values)[field] = cell
        if values.get("id", "").endswith(".0") and values["id"][:-2].isdecimal():
            values["id"] = values["id"][:-2]  # as a data frame writes whole numbers
        record = make_record(values, lists, extra)
        # A value that is not what its column promises is kept, though not as that field.
        for field in _PARSED:
            if field in values and not getattr(record, field):
                extra[f"{field} as written"] = values[field]
        return record
