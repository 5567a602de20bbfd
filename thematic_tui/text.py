"""Other people's text, made safe to put on a terminal."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text

    from engine.records import Record

WIDEST = 400  # characters
# Control characters start escape sequences, bidi marks reorder the line, and surrogates cannot be encoded.
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile("[\t\x0b\x0c\r\x85\u2028\u2029]")


def clean(text: str) -> str:
    """The text with its newlines, and with one harmless character in place of each harmful one."""
    return _UNSAFE.sub("\ufffd", _BREAKS.sub(" ", text))


def one_line(text: str) -> str:
    return text if text.isprintable() else clean(text).replace("\n", " ")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


def first_words(record: "Record") -> str:
    """What a list calls a record: its title or, without one, its start. No line shows more than this."""
    return (record.title or record.abstract or record.id)[:WIDEST]


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def plain(text: str, style: str = "") -> "Text":
    """One line that Rich and Textual show as written. A bare `str` would be read as markup."""
    from rich.text import Text  # commands that print no Rich text start a tenth sooner

    return Text(one_line(text), style=style)
