"""A nested value, from JSON, XML, Parquet or Python, as cells under dotted paths."""

import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

from engine.sources import limits
from engine.sources.text import without_codes
from engine.sources.vendors import PATHS, plain

Cell: TypeAlias = str | list[str]

_SURROGATE = re.compile("[\ud800-\udfff]")
MOST_KEYS = 200  # an object with more is a map of data, whose keys are no columns
_CONSTANTS = {None: "", True: "true", False: "false"}
_PARTICLE = "non-dropping-particle"  # CSL's, as "van" in "van Gogh"
_MISSING_VALUES = ("NAType", "NaTType")  # pandas's, which need not be installed


class _Shape(NamedTuple):
    """The keys that play a part in objects that have the same keys. None where there is no such key."""

    family: Any
    given: Any
    label: Any
    kind: Any
    value: Any
    descriptor: Any


def cells_of(entry: Mapping[Any, Any]) -> dict[str, Cell]:
    """A path that leads through a list gets a list. Raises `RecursionError` past the limit of nesting."""
    cells: dict[str, Cell] = {}
    for key, value in entry.items():
        path = key if type(key) is str and key.isascii() else _text(key)
        if type(value) is str:
            cells[path] = without_codes(value) if value.isascii() else _text(value)
        elif value is None or type(value) is bool:
            cells[path] = _CONSTANTS[value]
        else:
            cells.setdefault(path, "")
            _add(cells, path, value, False, 1)
    return cells


def _add(cells: dict[str, Cell], path: str, value: Any, listed: bool, depth: int) -> None:
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, str):
        if value:
            _put(cells, path, _text(value), listed)
    elif isinstance(value, (list, tuple, set)):
        for item in sorted(value, key=str) if isinstance(value, set) else value:
            _add(cells, path, item, True, depth + 1)
    elif value is None:
        return
    elif isinstance(value, (dict, Mapping)):  # the first is far quicker to ask
        _add_object(cells, path, value, listed, depth + 1)
    elif getattr(value, "ndim", 0):
        _add(cells, path, value.tolist(), listed, depth + 1)
    else:
        _put(cells, path, _text(value), listed)


def _put(cells: dict[str, Cell], path: str, text: str, listed: bool) -> None:
    if not text:
        return
    known = cells.get(path)
    if isinstance(known, list):
        known.append(text)
    elif known:
        cells[path] = [known, text]
    else:
        cells[path] = [text] if listed else text


def _add_object(
    cells: dict[str, Cell], path: str, value: Mapping[Any, Any], listed: bool, depth: int
) -> None:
    if plain(path).endswith("invertedindex"):
        return _put(cells, path, _uninverted(value), listed)
    if len(value) > MOST_KEYS:
        return _add(cells, path, list(value.values()), True, depth)
    if isinstance(parts := value.get("date-parts"), list) and parts and isinstance(parts[0], list):
        return _put(cells, path, "-".join(filter(None, map(_text, parts[0]))), listed)
    shape, told = _shape(tuple(value)), set()
    if shape.descriptor:
        return _put(cells, path, _heading(value, shape.descriptor), listed)
    if listed and shape.kind and shape.value and isinstance(value[shape.kind], str):
        return _add(cells, f"{path}.{_text(value[shape.kind])}", value[shape.value], False, depth)
    if shape.family and isinstance(value[shape.family], str):
        family, given = value[shape.family], value.get(shape.given)
        if particle := value.get(_PARTICLE):
            family = f"{_text(particle)} {family}"
        name = f"{family}, {given}".removeprefix(", ") if isinstance(given, str) and given else family
        _put(cells, path, _text(name), listed)
        told = {shape.family, shape.given, shape.label, _PARTICLE}
    elif shape.label:
        _add(cells, path, value[shape.label], listed, depth)
        told = {shape.label}
    for key, inner in value.items():
        if key not in told and not (type(inner) in (str, list) and not inner):
            _add(cells, f"{path}.{_text(key)}", inner, listed, depth)
    return None


@lru_cache(1 << 12)
def _shape(keys: tuple[Any, ...]) -> _Shape:
    named = {plain(key): key for key in keys if isinstance(key, str)}

    def first(names: tuple[str, ...]) -> Any:
        return next((named[name] for name in names if name in named), None)

    is_pair = len(keys) <= 3  # perhaps with a code for the type
    return _Shape(
        first(PATHS["family_names"]),
        first(PATHS["given_names"]),
        first(PATHS["labels"]),
        first(PATHS["kinds"]) if is_pair and first(("name", "displayname")) is None else None,
        first(PATHS["kinds_values"]),
        first(("descriptorname", "meshheading")) if len(keys) > 1 else None,
    )


def _heading(value: Mapping[Any, Any], descriptor: str) -> str:
    """A MeSH heading in MEDLINE's spelling. A star beside a qualifier is the qualifier's."""
    named = {plain(str(key)): inner for key, inner in value.items()}

    def starred(name: Any, flags: Mapping[str, Any]) -> str:
        is_major = any(
            flags.get(key) in (True, "Y") for key in ("ismajortopic", "majortopicyn", "majorTopic_YN")
        )
        return f"*{_text(name)}" if is_major else _text(name)

    if named.get("qualifiername"):
        return f"{_text(value[descriptor])}/{starred(named['qualifiername'], named)}"
    listing = named.get("meshqualifierlist")
    qualifiers = listing.get("meshQualifier") if isinstance(listing, Mapping) else None
    inner = [
        starred(each.get("qualifierName"), each)
        for each in (qualifiers if isinstance(qualifiers, list) else [qualifiers])
        if isinstance(each, Mapping)
    ]
    return "/".join([starred(value[descriptor], named), *inner])


def _uninverted(index: Mapping[Any, Any]) -> str:
    """OpenAlex gives each word of an abstract with its places."""
    places = [
        (_text(at).zfill(9), word) for word, where in index.items() if isinstance(where, list) for at in where
    ]
    return _text(" ".join(str(word) for _, word in sorted(places)))


def is_missing(value: Any) -> bool:
    return (
        value is None
        or type(value).__name__ in _MISSING_VALUES
        or (isinstance(value, Real) and value != value)
    )


def _text(value: Any) -> str:
    if isinstance(value, str):
        return without_codes(str(value) if value.isascii() else _SURROGATE.sub("\ufffd", value))
    if value is None or isinstance(value, bool):
        return _CONSTANTS[value]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if is_missing(value):
        return ""
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, Real) and not isinstance(value, int):
        return str(int(float(value))) if float(value).is_integer() and "." in str(value) else str(value)
    return str(value)
