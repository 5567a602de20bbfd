"""The words of a review: stages, decisions, and what a reviewer has said of a record."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from engine.arrays import Array
from engine.errors import ThematicError

ABSTRACT, FULL_TEXT = "abstract", "full-text"
STAGES = {ABSTRACT: "Title and abstract", FULL_TEXT: "Full text"}
# With the stages, these are the topics on which something can be said of a record.
NOTE, TAGS = "note", "tags"  # a reviewer's own
FILE, STUDY = "file", "study"  # the team's
DECISIONS = ("include", "maybe", "exclude", "duplicate", "not-retrieved")
INCLUDE, MAYBE, EXCLUDE, DUPLICATE, NOT_RETRIEVED = DECISIONS
UNDECIDED, CONFLICT = "undecided", "conflict"
TEAM = ""  # the reviewer in whose name conflicts are settled, files attached and studies linked
DEFAULT_REASONS = (
    "Wrong population",
    "Wrong intervention",
    "Wrong comparator",
    "Wrong outcome",
    "Wrong study design",
    "Wrong publication type",
    "Off topic",
    "Language",
)
MOST_REASONS = 9  # one for each digit
_NOT_AVAILABLE = re.compile(
    r"(full[ -]?text )?(not (available|retrieved)|unavailable)|no full[ -]?text", re.I
)
SAID = "review entries"  # the kind of event that holds decisions, notes and tags
_LONGEST_TEXT, _LONGEST_LINE = 100_000, 500


class Code(IntEnum):
    """A decision as it is held in arrays. Where decisions on one record meet, the lowest counts."""

    NONE = 0
    INCLUDE = 1
    MAYBE = 2
    EXCLUDE = 3
    DUPLICATE = 4
    BULK = 5  # excluded with its theme, unread
    CONFLICT = 6
    NOT_RETRIEVED = 7
    WITHHELD = 8  # someone has voted, and the blind reviewer who is looking has not

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """As a plain number. Otherwise NumPy widens an array of codes to 64 bits to compare it with one."""
        plain = [int(each) if isinstance(each, Code) else each for each in inputs]
        return getattr(ufunc, method)(*plain, **options)


WORDS = ("", INCLUDE, MAYBE, EXCLUDE, DUPLICATE, EXCLUDE, CONFLICT, NOT_RETRIEVED, "")  # by code


class Verdict(NamedTuple):
    decision: str = ""
    reason: str = ""
    bulk: bool = False
    time: float = 0.0
    by: str = ""  # who made a settlement

    @property
    def code(self) -> Code:
        return Code.BULK if self.bulk else Code(WORDS.index(self.decision))

    def __str__(self) -> str:
        details = ", ".join(filter(None, ("in bulk" if self.bulk else "", self.reason)))
        return f"{self.decision} ({details})" if details else self.decision


class Remarks(NamedTuple):
    """All that one reviewer, or the team, has said of one record."""

    verdicts: dict[str, Verdict]  # by stage; only those decided
    note: str = ""
    tags: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.verdicts or self.note or self.tags)


_SPELLINGS = {
    INCLUDE: ("include", "included", "yes", "y", "1", "1.0", "true", "relevant"),
    EXCLUDE: ("exclude", "excluded", "no", "n", "0", "0.0", "false", "irrelevant"),
    MAYBE: ("maybe", "m", "unsure"),
    DUPLICATE: ("duplicate", "d"),
    NOT_RETRIEVED: ("not-retrieved", "not retrieved", "unretrieved"),
    "": ("", "none", "undecided", "not seen", "-1", "-1.0", "na", "nan", "conflict"),
}
_DECISION_OF = {spelling: decision for decision, spellings in _SPELLINGS.items() for spelling in spellings}


def was_read(codes: Array) -> Array:
    return (codes != Code.NONE) & (codes != Code.BULK) & (codes != Code.WITHHELD)


def was_assessed(codes: Array) -> Array:
    return was_read(codes) & (codes != Code.NOT_RETRIEVED)


def passes(codes: Array) -> Array:
    return (codes == Code.INCLUDE) | (codes == Code.MAYBE)


def means_not_retrieved(reason: str) -> bool:
    """PRISMA counts a report that could not be had apart from those that were read and excluded."""
    return bool(_NOT_AVAILABLE.fullmatch(reason.strip(" .")))


def is_decision(text: str) -> bool:
    return text.lower() in _DECISION_OF


def parse_decision(text: str) -> str:
    """A decision as people and other tools spell it. No decision is the empty string."""
    try:
        return _DECISION_OF[text.strip().lower().replace("_", " ")]
    except KeyError:
        raise ThematicError(f"'{text}' is not a decision. Use {', '.join(DECISIONS)} or none.") from None


def parse_stage(text: str) -> str:
    letters = re.sub("[^a-z0-9]", "", text.lower())
    if letters in ("abstract", "title", "titleabstract", "titleandabstract", "1"):
        return ABSTRACT
    if letters in ("fulltext", "full", "2"):
        return FULL_TEXT
    raise ThematicError(f"'{text}' is not a stage. Use {' or '.join(STAGES)}.")


def parse_list(text: str) -> list[str]:
    """Tags or words, between commas or semicolons, each once."""
    return list(dict.fromkeys(filter(None, (" ".join(part.split()) for part in re.split("[,;]", text)))))


def parse_reason(text: str, reasons: Sequence[str]) -> str:
    """A reason in words, or its number in the list."""
    if not text.strip().isdecimal():
        return checked_text("reason", text)
    if not 1 <= int(text) <= len(reasons):
        raise ThematicError(f"There is no reason {int(text)}. They go from 1 to {len(reasons)}.")
    return reasons[int(text) - 1]


def checked_text(kind: str, text: str, *, long: bool = False) -> str:
    """One line, or with `long` many, if it is within the limit."""
    longest = _LONGEST_TEXT if long else _LONGEST_LINE
    if len(text) > longest:
        raise ThematicError(f"A {kind} can have at most {longest:,} characters.")
    return text.strip() if long else " ".join(text.split())


def checked_name(name: str) -> str:
    if not name.strip():
        raise ThematicError("A reviewer needs a name.")
    return checked_text("reviewer's name", name)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def screening_place(reviewer: str) -> str:
    """The name under which the log keeps what this reviewer has open."""
    return f"screening by {reviewer}"
