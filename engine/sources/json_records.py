"""JSON Lines, a JSON array of records, or an object that wraps one."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from engine.errors import InputError
from engine.sources import limits, tables
from engine.sources.columns import Cell, Columns
from engine.sources.findings import Findings, Placed
from engine.sources.text import check_length, lines

Values = Iterator[tuple[str, Any]]

_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_constant=lambda _: None)
_BETWEEN = re.compile(r"[\s,\[]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NAME_PARTS = (("family", "given"), ("last", "first"), ("lastName", "firstName"), ("last_name", "first_name"))
_LABELS = ("name", "display_name", "fullName", "literal", "author", "descriptor_name", "term")
_HOISTED = ("ids", "externalIds", "externalids", "metadata", "_source", "data")


def read_json(head: str, blocks: Iterable[str], findings: Findings, chosen: Mapping[str, str]) -> Placed:
    columns_for = lru_cache(256)(lambda keys: Columns(keys, chosen))
    if head.lstrip().startswith("["):
        values = _array(blocks, findings)
    elif re.match(r"\s*\{.*(\}[ \t,]*\s*\Z|\n\s*\{)", head):
        values = _lines(blocks, findings)
    else:
        values = _whole(blocks, findings)
    first_keys, recognised = None, False
    for place, value in values:
        try:
            entries = [
                _cells(entry) if isinstance(entry, dict) else None for entry in _entries(value, columns_for)
            ]
        except RecursionError:
            findings.reject(place, limits.TOO_DEEP)
            continue
        for number, cells in enumerate(entries, 1):
            at = place if len(entries) == 1 else f"{place}, record {number}"
            if cells is None:
                findings.reject(at, "it is not a JSON object")
                continue
            columns = columns_for(tuple(cells))
            first_keys, recognised = first_keys or list(cells), recognised or columns.has_text
            yield at, columns.record(list(cells.values()))
    if first_keys and not recognised:
        raise tables.no_header(findings.file, first_keys, chosen)


def _lines(blocks: Iterable[str], findings: Findings) -> Values:
    for number, line in enumerate(lines(blocks, findings.file), 1):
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
    text = ""
    for block in blocks:
        text += block
        if len(text) > limits.JSON_OBJECT:
            raise InputError(
                findings.file,
                f"one JSON object is longer than the limit of {limits.JSON_OBJECT:,} characters",
            )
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


def _entries(value: Any, columns_for: Any) -> list[Any]:
    """The records in a value: itself, or those that it wraps, as an API's answer or a data frame does."""
    if not isinstance(value, dict) or not value:
        return [value]
    parts = list(value.values())
    if columns_for(tuple(value)).has_text:
        if len(value) > 1 and all(isinstance(part, dict) for part in parts):
            return [{key: column.get(row) for key, column in value.items()} for row in parts[0]]
        if len(value) > 1 and all(
            isinstance(part, list) and len(part) == len(parts[0]) > 1 for part in parts
        ):
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
        return [value]
    if all(isinstance(part, dict) and columns_for(tuple(part)).has_text for part in parts) and len(parts) > 1:
        return [{"id": key, **part} for key, part in value.items()]
    for part in parts:
        inner = part if isinstance(part, list) else _entries(part, columns_for)
        if (
            inner
            and isinstance(inner[0], dict)
            and inner[0] is not part
            and columns_for(tuple(_cells(inner[0]))).has_text
        ):
            return inner
    return [value]


def _cells(entry: dict[str, Any]) -> dict[str, Cell]:
    entry = dict(entry)
    for key in _HOISTED:
        if isinstance(entry.get(key), dict):
            entry = entry.pop(key) | entry
    if isinstance(index := entry.pop("abstract_inverted_index", None), dict):  # OpenAlex's
        places = [
            (_text(at).zfill(9), word)
            for word, where in index.items()
            if isinstance(where, list)
            for at in where
        ]
        entry["abstract"] = " ".join(word for _, word in sorted(places))
    return {
        _text(key): [_text(item) for item in value] if isinstance(value, list) else _text(value)
        for key, value in entry.items()
    }


def _text(value: Any, depth: int = 0) -> str:
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, dict):
        for family, given in _NAME_PARTS:
            if family in value:
                return ", ".join(
                    filter(None, (_text(value[family], depth + 1), _text(value.get(given), depth + 1)))
                )
        value = next(([value[label]] for label in _LABELS if label in value), list(value.values()))
    if isinstance(value, list):
        return "; ".join(filter(None, [_text(item, depth + 1) for item in value]))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else json.dumps(value)
