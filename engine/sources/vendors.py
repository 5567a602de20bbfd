"""The table of vendors' names, `vendors.toml`, ready for looking up."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

Names: TypeAlias = dict[str, tuple[str, ...]]  # for each field

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_TABLE = tomllib.loads(Path(__file__).with_name("vendors.toml").read_text(encoding="utf-8"))


class ColumnMeaning(NamedTuple):
    rank: int  # of the name among its field's; the lowest wins
    field: str


@lru_cache(1 << 14)
def plain(name: str) -> str:
    """A name without case, accents, spaces or punctuation."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", name.casefold()))


def _names(section: Mapping[str, str]) -> Names:
    return {field: tuple(name.strip() for name in names.split(",")) for field, names in section.items()}


def _meanings(names: Names, first_rank: int = 0) -> dict[str, ColumnMeaning]:
    return {
        plain(name): ColumnMeaning(rank, field)
        for field in names
        for rank, name in enumerate(names[field], first_rank)
    }


def _layout(section: Mapping[str, str]) -> tuple[frozenset[str], dict[str, ColumnMeaning]]:
    names = _names(section)
    sign = frozenset(map(plain, names.pop("sign")))
    return sign, _meanings(names, LAYOUT_RANK)


LAYOUT_RANK = -100  # ahead of every general name
COLUMNS = _meanings(_names(_TABLE["columns"]))
LAYOUTS = [_layout(section) for section in _TABLE["layouts"].values()]
PATHS = {role: tuple(map(plain, names)) for role, names in _names(_TABLE["paths"]).items()}
TAGS = {dialect: _names(section) for dialect, section in _TABLE["tags"].items()}
TYPES = _names(_TABLE["types"])
