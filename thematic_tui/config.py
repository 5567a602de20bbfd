"""The person's own keys and colours, from a TOML file."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_config_path
from rich.errors import StyleSyntaxError
from rich.style import Style
from textual.binding import BindingError, InvalidBinding

from engine.errors import InputError
from thematic_tui import colours, keys


class Config(NamedTuple):
    keys: dict[str, str]  # by the id of the row in the table of keys
    colours: dict[str, str]


def config_path() -> Path:
    return Path(os.environ.get("THEMATIC_CONFIG") or user_config_path("thematic", False) / "config.toml")


def load_config() -> Config:
    path = config_path()
    if not path.is_file():
        return Config({}, {})
    import tomllib

    try:
        sections = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        config = Config(_flat(sections.pop("keys", {})), _flat(sections.pop("colours", {})))
        if sections:
            raise ValueError(f"{next(iter(sections))} is not a section; there are [keys] and [colours]")
        _check(config)
    except (ValueError, StyleSyntaxError, BindingError, InvalidBinding) as error:
        raise InputError(str(path), str(error)) from error
    return config


def _flat(section: Any, name: str = "") -> dict[str, str]:
    """TOML reads `explorer.seed` as a table within a table."""
    if isinstance(section, dict):
        parts = (_flat(value, f"{name}.{part}".lstrip(".")) for part, value in section.items())
        return {key: value for part in parts for key, value in part.items()}
    if isinstance(section, list):
        return {name: ",".join(map(str, section))}
    return {name: str(section)}


def _check(config: Config) -> None:
    for name, spec in config.colours.items():
        if name not in colours.DEFAULTS:
            raise ValueError(f"no colour is called {name!r}; there are {', '.join(colours.DEFAULTS)}")
        Style.parse(spec)
    for name in config.keys:
        if name not in keys.TABLE:
            raise ValueError(f"no command is called {name!r}; the palette (Ctrl+P) shows their names")
    for key, first, second in keys.clashes(config.keys):
        raise ValueError(f"the key {key!r} would mean both {first} and {second}")
