"""A person's own vocabulary: a word list, a table of concepts and synonyms, or an OBO ontology."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from engine.errors import InputError
from engine.labels.forms import irregular_forms, is_abbreviation, uninverted, words_of
from engine.labels.vocabulary import Case, NamedConcept, Synonym, Trait
from engine.sources.findings import Findings
from engine.sources.text import text_blocks

LARGEST_FILE = 500_000_000  # bytes; ChEBI, among the largest ontologies, is half of that
_LONGEST_TERM = 20  # words
_UNLESS_REDEFINED = 40  # odds that a definition in the record just outweighs
_CONCEPT = re.compile(
    r"(concept|label|name|term|word|keyword|preferred|canonical)s?([ _-]?(name|term|label))?"
)
_SYNONYMS = re.compile(
    r"(synonym|alias|alternative|alternate|alt|variant|abbreviation|other)(e?s)?([ _-].*|\d+)?"
)
_ASIDE = re.compile(r"(.*[ _])?(id|code|definition|description|notes?|comments?|category|type|source|ur[il])")
_OBO_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(EXACT|NARROW|BROAD|RELATED)?')
_OBO_TRAILER = re.compile(r"\s+(!.*|\{[^{}]*=.*\})$")

Listed = tuple[int, str, list[str]]  # line, name, synonyms


def read_vocabulary(path: Path) -> dict[str, list[str]]:
    """Each concept's name, with its synonyms."""
    text, file = _text(path), str(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if text.lstrip().startswith(("<", "{", '["', "[{", "[\n")):
        raise InputError(file, "this is XML, HTML or JSON. A focus is a word list, a CSV or an OBO file.")
    if suffix == ".obo" or re.search(r"^\[Term\]", text, re.MULTILINE):
        entries = _ontology(text, file)
    elif suffix in (".csv", ".tsv") or "\t" in text.strip():
        entries = _table(text, file)
    else:
        entries = _word_list(text)
    names: dict[str, str] = {}
    concepts: dict[str, list[str]] = {}
    for _, name, synonyms in entries if suffix == ".obo" else _checked(entries, file):
        name = " ".join(name.split())
        concepts.setdefault(names.setdefault(name.casefold(), name), []).extend(filter(words_of, synonyms))
    if not concepts:
        raise InputError(file, "this vocabulary is empty: it has no terms.")
    return concepts


def as_concepts(vocabulary: Mapping[str, Sequence[str]]) -> list[NamedConcept]:
    """A short term in capitals, such as WAS, matches only in capitals, unless the whole list is in them."""
    terms = [term for name, synonyms in vocabulary.items() for term in (name, *synonyms)]
    in_capitals = all(map(str.isupper, terms)) and any(term.isalpha() and len(term) > 7 for term in terms)

    def synonyms_of(texts: Sequence[str]) -> Iterator[Synonym]:
        # Only where the vocabulary spells an abbreviation out can a record be seen to define it otherwise.
        is_spelled_out = any(" " in text for text in texts)
        for text in texts:
            is_symbol = is_abbreviation(text) and len(text) <= 5 and text.isalpha() and not in_capitals
            if is_symbol and is_spelled_out:
                yield Synonym(text, Case.UPPER | Case.MIXED, _UNLESS_REDEFINED, Trait.SYMBOL)
            else:
                yield Synonym(text, Case.UPPER | Case.MIXED if is_symbol else Case.ANY)
            forms = {uninverted(text), *irregular_forms(uninverted(text))}
            if not is_symbol and (text.endswith(("s", "S")) or min(map(len, text.split())) <= 5):
                # Short words in capitals are not taken for plurals, so those forms are terms of their own.
                forms |= {
                    text.lower(),
                    text.upper(),
                    f"{text.upper()}S",
                    text[:-1].upper() + text[-1].lower(),
                }
            yield from map(Synonym, sorted(forms - {text}))

    return [NamedConcept(list(synonyms_of([name, *synonyms]))) for name, synonyms in vocabulary.items()]


def _text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            str(path), f"{getattr(error, 'strerror', '') or 'it cannot be unpacked'}."
        ) from error
    if len(content) > LARGEST_FILE:
        raise InputError(str(path), f"a vocabulary may be at most {LARGEST_FILE // 10**6} MB.")
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise InputError(str(path), "this is a spreadsheet or an archive. Save the vocabulary as CSV.")
    return "".join(text_blocks([content], Findings(str(path))))


def _checked(entries: Iterable[Listed], file: str) -> Iterator[Listed]:
    for line, name, synonyms in entries:
        if not words_of(name):
            if any(map(words_of, synonyms)):
                raise InputError(file, "there are synonyms, but no concept before them.", f"line {line}")
        elif len(name.split()) > _LONGEST_TERM:
            raise InputError(
                file, f"this is prose: a term has at most {_LONGEST_TERM} words.", f"line {line}"
            )
        else:
            yield line, name, synonyms


def _word_list(text: str) -> Iterator[Listed]:
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()[:1] not in ("", "#")]
    if len(lines) == 1 and len(items := re.split(r";|,(?!\d)", lines[0][1])) > 2:
        lines = [(lines[0][0], item) for item in items]
    for at, line in lines:
        name, *synonyms = (part.strip() for part in line.split("|"))
        yield at, name, synonyms


def _rows(text: str, file: str) -> list[tuple[int, list[str]]]:
    head = [re.sub(r'"[^"]*"', "", line) for line in text.split("\n", 50)[:50]]
    separator = max("\t,;", key=lambda sign: sum(sign in line for line in head))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for row in reader:
            if row and not row[0].startswith("#"):
                rows.append((line, [cell.strip() for cell in row]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(file, "a quotation mark is misplaced or never closed.", f"line {line}") from error
    return rows


def _table(text: str, file: str) -> Iterator[Listed]:
    """The first column is the concept and the others its synonyms, unless a header says otherwise."""
    rows = _rows(text, file)
    concept, ignored = 0, set[int]()
    for at, (_, row) in enumerate(rows[:10]):
        titles = [cell.lower() for cell in row]
        named = [place for place, title in enumerate(titles) if _CONCEPT.fullmatch(title)]
        others = {place for place, title in enumerate(titles) if _SYNONYMS.fullmatch(title)}
        if others - {0} or (named and (at == 0 or len(row) > 1)):
            ignored = {place for place, title in enumerate(titles) if _ASIDE.fullmatch(title)}
            concept = min(named or {*range(len(row))} - ignored - others or {0})
            if others:
                ignored = {place for place, title in enumerate(titles) if title} - others - {*named}
            rows = rows[at + 1 :]
            break
    for line, row in rows:
        cells = [cell for place, cell in enumerate(row) if place != concept and place not in ignored]
        yield line, "".join(row[concept : concept + 1]), [term for cell in cells for term in _items(cell)]


def _items(cell: str) -> list[str]:
    return [item.strip() for item in re.split(r"[|;\n]" if re.search(r"[|;\n]", cell) else r",(?!\d)", cell)]


def _ontology(text: str, file: str) -> Iterator[Listed]:
    """Terms that are not obsolete, with their exact and narrow synonyms."""
    line, terms = 1, []
    for stanza in re.split(r"^(?=\[\w+\])", text, flags=re.MULTILINE):
        if stanza.startswith("[Term]") and not re.search(r"^is_obsolete: *true", stanza, re.MULTILINE):
            terms.append(_term(stanza, file, line))
        line += stanza.count("\n")
    if text.strip() and "[Term]" not in text:
        raise InputError(file, "this is not an OBO ontology: it has no [Term].")
    # A term that is imported from another ontology has only an id, but they cannot all be such.
    for line, name, synonyms in terms:
        if name:
            yield line, name, synonyms
        elif synonyms or not any(name for _, name, _ in terms):
            raise InputError(file, "this term has no name.", f"line {line}")


def _term(stanza: str, file: str, line: int) -> Listed:
    name, synonyms = "", []
    for at, text in enumerate(stanza.split("\n")[1:], line + 1):
        tag, colon, value = map(str.strip, text.partition(":"))
        if tag and not colon and not tag.startswith("!"):
            raise InputError(file, "a line of a term must read 'tag: value'.", f"line {at}")
        if tag == "name":
            name = _unescaped(_OBO_TRAILER.sub("", value))
        elif tag in ("synonym", "exact_synonym"):
            if not (match := _OBO_SYNONYM.match(value)):
                raise InputError(file, "a synonym must stand between quotation marks.", f"line {at}")
            if match[2] not in ("BROAD", "RELATED"):
                synonyms.append(_unescaped(match[1]))
    return line, name, synonyms


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)
