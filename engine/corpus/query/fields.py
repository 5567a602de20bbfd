"""What each database calls the fields of a record."""

from typing import NamedTuple

from engine.corpus.query.tree import QueryError


class Field(NamedTuple):
    """Where a term is looked for: in parts of the text, under a heading, or in a column."""

    texts: tuple[str, ...] = ()
    column: str = ""
    heading: bool = False
    explode: bool = False
    major: bool = False
    gap: int | None = None  # the words may stand this far apart


ANYWHERE = Field()
_TIAB = ("title", "abstract", "author keyword")
_NAMES = {
    Field(("title",)): "title|ti",
    Field(("abstract",)): "abstract|ab|abs",
    Field(_TIAB): "tiab|title/abstract",
    Field(("title", "abstract", "keyword")): "title-abs-key|ts",
    Field(("title", "abstract")): "title-abs",
    Field(("keyword",)): "keyword|keywords|kw|key",
    Field(("author keyword",)): "ot|other term|kf|ak|authkey",
    Field(("mesh",)): "mesh|hw",
    Field(("author",)): "author|authors|au|auth|fau|author - full|1au|lastau",
    ANYWHERE: "tw|text word|all|all fields|af|mp",
    Field(column="year"): "year|dp|pdat|date - publication|publication date|yr|py",
    Field(column="journal"): "journal|ta|jour|jn|so|srctitle",
    Field(column="type"): "type|pt|ptyp|publication type",
    Field(column="language"): "la|lang|lg|language",
    Field(column="pmid"): "pmid|uid|ui",
    Field(column="doi"): "doi|do|aid|lid",
    Field(column="id"): "id",
}
_BY_NAME = {name: field for field, names in _NAMES.items() for name in names.split("|")}
HEADING, EXPLODED = Field(heading=True), Field(heading=True, explode=True)
_IN_PUBMED = _BY_NAME | {
    **dict.fromkeys(("mh", "mesh", "mesh terms"), EXPLODED),
    **dict.fromkeys(("majr", "mesh major topic"), EXPLODED._replace(major=True)),
    **dict.fromkeys(("sh", "subheading", "mesh subheading"), Field(column="qualifier")),
}
_IN_OVID = _BY_NAME | {"tw": Field(("title", "abstract")), "sh": HEADING, "de": HEADING}
OVID_CODES = [*(name for name in _IN_OVID if len(name) == 2), "fs", "nm", "rn", "ed", "dt", "ox", "px", "rx"]
_ONLY_PUBMED = [
    "sb",
    "filter",
    "subset",
    "ad",
    "affiliation",
    "nm",
    "supplementary concept",
    "substance name",
    "pa",
    "pharmacological action",
    "rn",
    "edat",
    "crdt",
    "mhda",
    "date - entry",
    "date - create",
    "gr",
    "si",
    "pl",
    "vi",
    "ip",
    "pg",
    "tt",
    "cn",
    "ps",
    "book",
]


def named(name: str) -> Field | None:
    """The field of `name:word`."""
    return _BY_NAME.get(name.lower())


def pubmed_tag(tag: str) -> Field | None:
    """The field of `word[tag]`, or None if the brackets may just be text."""
    name, _, option = (part.strip() for part in tag.lower().partition(":"))
    if name in _ONLY_PUBMED:
        raise QueryError(f"has the tag [{tag}], which only PubMed can answer")
    if (field := _IN_PUBMED.get(name)) is None or not option:
        return field
    if option == "noexp":
        return field._replace(explode=False)
    if option[:1] == "~" and option[1:].isdecimal() and not (field.column or field.heading):
        return field._replace(gap=int(option[1:7]))
    raise QueryError(f"has the tag [{tag}]. After the colon, a heading takes noexp, and text takes ~2")


def ovid_codes(codes: str) -> Field:
    """The field of `word.ti,ab.`. Codes for parts that records lack here are passed over, beside others."""
    fields = [_IN_OVID[code] for code in codes.lower().replace(" ", "").split(",") if code in _IN_OVID]
    if not fields:
        raise QueryError(f"has the field code {codes}, for a field that records here do not have")
    if len(fields) == 1:
        return fields[0]
    if any(field.column for field in fields):
        raise QueryError(f"mixes the field codes {codes}, which must be searched apart and joined by OR")
    if ANYWHERE in fields:
        return ANYWHERE
    return Field(tuple(dict.fromkeys(text for field in fields for text in field.texts or ("mesh",))))
