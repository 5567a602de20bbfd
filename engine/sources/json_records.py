"""JSON Lines, a JSON array of records, or an object that wraps one."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from engine.errors import InputError
from engine.sources import limits
from engine.sources.batches import Parsing, RecordText
from engine.sources.columns import TEXTS, Columns, Entries
from engine.sources.findings import Findings, Placed
from engine.sources.headers import no_text_column
from engine.sources.nested import MOST_KEYS
from engine.sources.text import check_length, lines, whole_text

Values = Iterator[tuple[str, Any]]

_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_constant=lambda _: None)
_BETWEEN = re.compile(r"[\s,\[]*")
# Lists that hold the records even where the object around them has a title, as a feed does.
_RESULTS = ("items", "results", "records", "entries", "articles", "papers", "documents", "studies")
_OWN_TEXTS = ("id", "doi", "DOI", "abstract", "text", "author", "authors", "year")  # which no feed has
_LISTED_TEXTS = ("titles", "descriptions", "abstracts")  # a work's own, as in several languages
_FIRST_LINES = 500  # in which the keys that were named, and one of text, must show
_SAMPLE = 5  # entries of a list that are asked for a title, since some have none


def read_json(head: str, blocks: Iterable[str], findings: Findings, chosen: Mapping[str, str]) -> Parsing:
    if head.lstrip().startswith("["):
        values, are_listed = _array(blocks, findings), True
    elif re.match(r"\s*\{.*(\}[ \t,]*\s*\Z|\n\s*\{)", head):
        pieces = (RecordText(*pair) for pair in enumerate(lines(blocks, findings.file), 1))
        first = list(islice(pieces, _FIRST_LINES))
        parser = partial(_parse_lines, chosen, sum(bool(piece.text.strip()) for piece in first) > 1)
        trial = Findings(findings.file)
        list(parser(first, trial))
        _require_text(trial, chosen)
        return Parsing(parser, chain(first, pieces), findings)
    else:
        values, are_listed = _whole(blocks, findings), False
    return Parsing.done(_checked(values, findings, chosen, are_listed), findings)


def _checked(values: Values, findings: Findings, chosen: Mapping[str, str], are_listed: bool) -> Placed:
    own = findings.for_part()  # so that the keys of this file alone are known
    yield from _records(values, own, chosen, are_listed=are_listed)
    _require_text(own, chosen)
    findings.take(own)


def _require_text(found: Findings, chosen: Mapping[str, str]) -> None:
    seen = list(found.fields)
    shortened = {field: name.rpartition(".")[2] for field, name in chosen.items()}
    is_missing = Columns(seen, chosen).missing and Columns(seen, shortened).missing
    if seen and (is_missing or not any(field in TEXTS for field in found.fields.values())):
        raise no_text_column(found.file, seen, chosen)


def _records(values: Values, findings: Findings, chosen: Mapping[str, str], *, are_listed: bool) -> Placed:
    entries = Entries(chosen, findings)
    for place, value in values:
        try:
            found = _unwrapped(value, entries, are_listed)
            for number, entry in enumerate(found, 1):
                at = place if len(found) == 1 else f"{place}, record {number}"
                if isinstance(entry, dict):
                    yield at, entries.record(entry)
                else:
                    findings.reject(at, "it is not a JSON object")
        except RecursionError:
            findings.reject(place, limits.TOO_DEEP)


def _parse_lines(
    chosen: Mapping[str, str], are_listed: bool, pieces: Sequence[RecordText], findings: Findings
) -> Placed:
    return _records(_decoded(pieces, findings), findings, chosen, are_listed=are_listed)


def _decoded(pieces: Sequence[RecordText], findings: Findings) -> Values:
    for number, line, _ in pieces:
        try:
            if line.strip():
                yield f"line {number}", _DECODER.decode(line.rstrip().rstrip(","))
        except RecursionError:
            findings.reject(f"line {number}", limits.TOO_DEEP)
        except json.JSONDecodeError as error:
            if line.endswith("\n"):
                findings.reject(f"line {number}", _damage(error))
            else:
                findings.lose_last(f"line {number}")


def _array(blocks: Iterable[str], findings: Findings) -> Values:
    text, line, closed, error = "", 1, False, None
    for block in blocks:
        text, done, error = text + block, 0, None
        while (start := _BETWEEN.match(text, done).end()) < len(text):  # type: ignore[union-attr]
            line, done = line + text.count("\n", done, start), start
            closed = text[start] == "]"
            try:
                value, done = (None, start + 1) if closed else _DECODER.raw_decode(text, start)
            except RecursionError:
                raise InputError(findings.file, limits.TOO_DEEP, f"line {line}") from None
            except json.JSONDecodeError as failure:
                error = failure
                if (done := _next_entry(text, start, failure.pos)) == start:
                    break  # the rest of it may be in the next block
                findings.reject(f"line {line}", _damage(failure))
                error = None
            else:
                if not closed:
                    yield f"line {line}", value
            line += text.count("\n", start, done)
        text = text[done:]
        check_length(text, findings.file, f"line {line}")
    if error and text.rstrip().endswith("]"):
        findings.reject(f"line {line}", _damage(error))
    elif error:
        findings.lose_last(f"line {line}")
    elif not closed:
        findings.cut_short(f"line {line}", "its closing bracket is missing")


def _next_entry(text: str, start: int, fault: int) -> int:
    """After damage, where the next object starts with the same key. Without one, `start`."""
    opening = re.compile(r'\{\s*"[^"\n]{1,80}"\s*:').match(text, start)
    return max(start, text.find(opening[0], max(fault - len(opening[0]), start + 1))) if opening else start


def _whole(blocks: Iterable[str], findings: Findings) -> Values:
    text = whole_text(blocks, findings.file)
    done, line = 0, 1
    while (start := _BETWEEN.match(text, done).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", done, start)
        try:
            value, done = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise InputError(findings.file, limits.TOO_DEEP, f"line {line}") from None
        except json.JSONDecodeError as error:
            raise InputError(findings.file, _damage(error), f"line {error.lineno}") from None
        yield f"line {line}", value
        line += text.count("\n", start, done)


def _damage(error: json.JSONDecodeError) -> str:
    return f"its JSON is damaged or cut short ({error.msg.lower().removesuffix(' at')})"


def _unwrapped(value: Any, entries: Entries, is_listed: bool) -> list[Any]:
    """The records in a value: itself, or those that it wraps, as an API's answer or a data frame does.

    One of a list that has a title or an abstract of its own is a record, whatever lists it holds.
    """
    if not isinstance(value, dict) or not value:
        return [value]
    if isinstance(value.get("title"), str) and not value.keys().isdisjoint(_OWN_TEXTS):
        return [value]  # by far the commonest case
    if isinstance(names := value.get("columns"), list) and isinstance(rows := value.get("data"), list):
        return [
            dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row for row in rows
        ]
    keyed = {key: part for key, part in value.items() if isinstance(part, dict)}
    if entries.names_text(value):
        if rows := _transposed(value):
            return rows
        if any(key in value for key in _OWN_TEXTS):
            return [value]
    elif len(keyed) > 1 and len(keyed) >= len(value) - 1 and all(map(entries.names_text, keyed.values())):
        return [{"id": key, **part} for key, part in keyed.items()]
    if is_listed and not value.keys().isdisjoint(_OWN_TEXTS):
        return _lists_in([value], entries, _RESULTS) or [value]
    if not entries.has_text(_without_lists(value)):
        inner = (found for part in keyed.values() if len(found := _unwrapped(part, entries, False)) > 1)
        found = _lists_in([value], entries) or _best(inner, entries)
        if not _has_titles(found, entries):  # an answer's suggestions have a "text" too
            found = max(
                found, _listed(value, entries), key=lambda part: (_has_titles(part, entries), bool(part))
            )
        return found or [value]
    if is_listed:
        return _lists_in([value], entries, _RESULTS) or [value]
    return _lists_in([value], entries) or _lists_in(keyed.values(), entries, _RESULTS) or [value]


def _transposed(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a data frame that was written by columns."""
    first, *others = parts = list(value.values())
    if others and all(isinstance(part, dict) and part.keys() == first.keys() for part in parts):
        return [{key: column[row] for key, column in value.items()} for row in first]
    if others and all(isinstance(part, list) and len(part) == len(first) > 1 for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return []


def _listed(value: dict[str, Any], entries: Entries) -> list[Any]:
    """The outermost list of records, at any depth."""
    level = [value]
    while level and not (found := _lists_in(level, entries)):
        level = [part for parent in level for part in parent.values() if isinstance(part, dict)]
    return found


def _lists_in(parents: Iterable[dict[str, Any]], entries: Entries, keys: Sequence[str] = ()) -> list[Any]:
    """The best list of records that these objects hold. With `keys`, only under one of those."""
    lists = (
        part
        for parent in parents
        for key, part in parent.items()
        if isinstance(part, list)
        and (not keys or key in keys)
        and any(isinstance(entry, dict) and entries.has_text(entry) for entry in part[:_SAMPLE])
    )
    return _best(lists, entries)


def _best(lists: Iterable[list[Any]], entries: Entries) -> list[Any]:
    """One with titles, and then the longest."""
    return max(lists, key=lambda part: (_has_titles(part, entries), len(part)), default=[])


def _has_titles(part: list[Any], entries: Entries) -> bool:
    return any(isinstance(entry, dict) and "title" in entries.fields_in(entry) for entry in part[:_SAMPLE])


def _without_lists(value: dict[str, Any]) -> dict[str, Any]:
    """Without lists of objects, that is, which may be other works."""
    return {
        key: _without_lists(part) if isinstance(part, dict) else part
        for key, part in value.items()
        if key in _LISTED_TEXTS or not _is_collection(part)
    }


def _is_collection(part: Any) -> bool:
    if isinstance(part, dict):
        return len(part) > MOST_KEYS
    return isinstance(part, list) and bool(part) and isinstance(part[0], dict)
