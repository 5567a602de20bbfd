"""Anybody's text, measured and fitted to a width. Sizes are in points."""

import logging
import re
import unicodedata
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from engine.figures.text import tidy

SIZE, LINE = 8.0, 10.0  # journals ask for 7 points or more
SMALL, SMALL_LINE = 7.0, 8.75
_OWN_FONT = "DejaVu Sans"  # it comes with matplotlib, and is wider than what a viewer would put in its place
# For the scripts that it lacks, where they are installed.
_OTHER_FONTS = re.compile(
    "Noto Sans( CJK SC| SC| JP| KR| Devanagari| Bengali| Tamil| Thai)?|Source Han Sans( SC)?|WenQuanYi .*Hei"
    "|Droid Sans Fallback|Lohit .*|Arial Unicode MS|PingFang SC|Hiragino Sans GB|Microsoft YaHei|Nirmala UI"
    "|Malgun Gothic|Leelawadee UI"
)
BOLD_WIDTH = 1.15  # of the regular
_LONGEST = 400  # characters: more than any box or label has room for

# Many of those fonts have one weight, which will do for bold too.
logging.getLogger(font_manager.__name__).addFilter(lambda record: "font weight" not in record.getMessage())


@cache
def families() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [_OWN_FONT, *sorted(filter(_OTHER_FONTS.fullmatch, installed)), "sans-serif"]


def width_of(text: str, size: float = SIZE, bold: bool = False) -> float:
    return sum(map(_advance, text)) * size * (BOLD_WIDTH if bold else 1)


def shortened(text: str, width: float, size: float = SIZE) -> str:
    text = tidy(text[:_LONGEST])
    if width_of(text, size) <= width:
        return text
    return text[: _fitting(text, width - width_of("…", size), size)].rstrip(" ,;") + "…"


def wrapped(text: str, width: float, size: float = SIZE, most: int | None = None) -> list[str]:
    """In at most so many lines. A word that is wider than a line is broken."""
    rest, lines = tidy(text), list[str]()
    while width_of(rest, size) > width and len(lines) + 1 != most:
        end = _fitting(rest, width, size)
        end = space if (space := rest.rfind(" ", 0, end + 1)) > 0 else end
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, shortened(rest, width, size)]


def is_drawable(character: str) -> bool:
    """Whether an installed font has it."""
    return character.isspace() or any(_font(name).get_char_index(ord(character)) for name in families()[:-1])


def _fitting(text: str, width: float, size: float) -> int:
    """How many characters fit, and at least one."""
    for count, character in enumerate(text):
        if (width := width - _advance(character) * size) < 0:
            return max(count, 1)
    return len(text)


@cache
def _advance(character: str) -> float:
    """In ems. One that our own font lacks is taken to be square, as Chinese is."""
    font = _font(_OWN_FONT)
    if not font.get_char_index(ord(character)):
        return 0.0 if unicodedata.category(character) == "Mn" else 1.0
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


@cache
def _font(family: str) -> FT2Font:
    return FT2Font(font_manager.findfont(font_manager.FontProperties(family=[family], weight="normal")))
