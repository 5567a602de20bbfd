"""What the writers of RIS, MEDLINE and BibTeX share.

A record that came in the format goes out as it came, but for fields that have changed since, as by a join.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from engine.export.annotations import Annotation
from engine.records import ORIGINAL_PREFIX, Record
from engine.review.exchange import foreign_notes, kept_notes, keyword
from engine.sources.fields import is_group, one_line
from engine.sources.tagged import ABSTRACT_MARK, Dialect, Tags

Line: TypeAlias = tuple[str, str]  # a tag and its value
Fields: TypeAlias = dict[str, list[Line]]  # each field's lines

_NAMES_A_PMID = re.compile("pmid|pubmed|http", re.IGNORECASE)
_WITH_INITIALS = re.compile(r"(?=.*[a-z])(.{1,80}) ((?:[A-Z]\.?-?){1,3})")
_INITIAL = re.compile(r"[A-Z]\.?(?:-[A-Z]\.?)?")


def lines(tag: str, *values: str) -> list[Line]:
    """Each value on one line, so that no text can pose as a tag."""
    flat = (value.strip() if value.isprintable() else one_line(value) for value in values)
    return [(tag, value) for value in flat if value]


def groups_among(record: Record, found: Mapping[str, str]) -> set[str]:
    """The authors that are bodies. `found` are the record's details."""
    return {*found.get("group_authors", "").split("; "), *filter(is_group, record.authors)}


def with_comma(name: str) -> str:
    """PubMed's "Lee AB" as "Lee, A B". Other programs would take the initials for the surname."""
    found = None if "," in name else _WITH_INITIALS.fullmatch(name)
    return f"{found[1]}, {' '.join(_INITIAL.findall(found[2]))}" if found else name


def original_of(record: Record, dialect: Dialect) -> list[Line]:
    text = record.extra.get(ORIGINAL_PREFIX + dialect.name, "")
    abstract = re.sub("[\r\n]+", " ", record.abstract)
    pairs = dialect.field.findall("\n" + text)
    return [(tag, abstract if value.strip() == ABSTRACT_MARK else value.rstrip()) for tag, value in pairs]


def as_read(original: Sequence[Line], dialect: Dialect) -> Record:
    return dialect.convert(Tags([line for line in original if line[1]]), dialect.name)


def updated(
    original: Sequence[Line], before: Fields, now: Fields, tags: Mapping[str, Sequence[str]]
) -> list[Line]:
    """The original, with new lines for each field that has changed. `tags` are others that gave the field."""
    stale, fresh = set[str](), []
    for field, written in now.items():
        if written != (old := before.get(field, [])):
            stale.update(tag for tag, _ in old)
            stale.update(tags.get(field, ()) if old else ())
            fresh += written
    return [(tag, value) for tag, value in original if value and tag not in stale] + fresh


def with_work(written: Sequence[Line], said: Annotation, keyword_tag: str, note_tag: str) -> list[Line]:
    """With a person's decisions as keywords, and their note before any other."""
    note = one_line(str(said.get("note", "")))
    if _NAMES_A_PMID.match(note):  # readers would take it for the record's own
        note = f"Note: {note}"
    notes = lines(note_tag, note, *foreign_notes(said))
    others = [line for line in written if line not in notes] if notes else written
    at = next((at for at, (tag, _) in enumerate(others) if tag == note_tag), len(others))
    return [*others[:at], *notes, *others[at:], *lines(keyword_tag, *keywords_of(said))]


def notes_of(found: Mapping[str, str], said: Annotation) -> list[str]:
    return kept_notes(found.get("notes", ""), said)


def keywords_of(said: Annotation) -> Iterator[str]:
    for name, value in said.items():
        if name == "note":
            yield keyword("noted", "yes")  # so the first note is the reviewer's
        elif isinstance(value, list):
            yield from (keyword(name.removesuffix("s"), each) for each in value)
        else:
            yield keyword(name, value)
