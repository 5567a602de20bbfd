"""The lists in data/*.toml."""

import re
import tomllib
from functools import cache
from typing import Any

from engine.labels.shipped import DATA


@cache
def lists(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def listed(text: str) -> list[str]:
    """The items of a list, which semicolons and line breaks divide."""
    return [item.strip() for item in re.split("[;\n]", text) if item.strip()]


@cache
def words(file: str, name: str) -> frozenset[str]:
    return frozenset(lists(file)[name].split())
