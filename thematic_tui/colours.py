"""Named styles. They use the terminal's own 16 colours, so they suit light and dark backgrounds.

Whatever carries meaning also has a glyph or an attribute, which `NO_COLOR` leaves in place.
"""

from collections.abc import Mapping

from rich.style import Style
from rich.text import Text

from thematic_tui.text import one_line

DEFAULTS = {
    "cursor": "reverse",
    "resting_cursor": "bold",
    "frame": "dim",
    "active_frame": "cyan",
    "title": "bold",
    "active_title": "bold cyan",
    "heading": "bold",
    "quiet": "dim",
    "key": "bold cyan",
    "accent": "cyan",
    "marked": "bold magenta",
    "term": "bold cyan",  # a theme's terms in a record
    "label": "underline magenta",  # the passages behind a focus's labels
    "own": "reverse",  # words that the person asked for
    "for": "bold reverse green",  # a review protocol's words
    "against": "reverse strike red",
    # The map's groups, and the chart's rows. The first two are also decline and growth.
    "map_1": "cyan",
    "map_2": "yellow",
    "map_3": "magenta",
    "map_4": "green",
    "map_5": "bright_blue",
    "map_6": "red",
    "good": "green",
    "bad": "red",
    "warning": "yellow",
    "error": "bold red",
}
_styles: dict[str, Style] = {}


def use(changes: Mapping[str, str]) -> None:
    _styles.update({name: Style.parse(spec) for name, spec in {**DEFAULTS, **changes}.items()})


def style(name: str) -> Style:
    return _styles[name]


def styled(text: str, name: str) -> Text:
    """One line of anybody's text, in a named style."""
    return Text(one_line(text), style=_styles[name])


use({})
