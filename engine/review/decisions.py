"""The words of a review: stages, decisions, and what a reviewer has said of a record."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from engine.errors import ThematicError

ABSTRACT, FULL_TEXT = "abstract", "full-text"
STAGES = {ABSTRACT: "Title and abstract", FULL_TEXT: "Full text"}
NOTE, TAGS = "note", "tags"  # with the stages, the topics on which a reviewer can speak
INCLUDE, MAYBE, EXCLUDE, DUPLICATE = DECISIONS = ("include", "maybe", "exclude", "duplicate")
UNDECIDED = "undecided"
TEAM = ""  # the reviewer in whose name conflicts are settled
DEFAULT_REASONS = (
    "Wrong population",
    "Wrong intervention",
    "Wrong comparator",
    "Wrong outcome",
    "Wrong study design",
    "Wrong publication type",
    "Off topic",
    "Language",
    "Full text not available",
)
_LONGEST_NOTE, _LONGEST_LINE = 100_000, 500


class Code(IntEnum):
    """A decision as it is held in arrays. Where decisions on one record meet, the lowest counts."""

    NONE = 0
    INCLUDE = 1
    MAYBE = 2
    EXCLUDE = 3
    DUPLICATE = 4
    BULK = 5  # excluded with its theme, unread
    CONFLICT = 6


WORDS = ("", *DECISIONS, EXCLUDE, "conflict")  # by code


class Verdict(NamedTuple):
    decision: str = ""
    reason: str = ""
    bulk: bool = False
    time: float = 0.0

    @property
    def code(self) -> Code:
        return Code.BULK if self.bulk else Code(WORDS.index(self.decision))

    def __str__(self) -> str:
        details = ", ".join(filter(None, ("in bulk" * self.bulk, self.reason)))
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
    "": ("", "none", "undecided", "not seen", "-1", "-1.0", "na", "nan", "conflict"),
}
_DECISION_OF = {spelling: decision for decision, spellings in _SPELLINGS.items() for spelling in spellings}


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


def checked_text(kind: str, text: str) -> str:
    """A note, or one line of any other kind, if it is within the limit."""
    longest = _LONGEST_NOTE if kind == NOTE else _LONGEST_LINE
    if len(text) > longest:
        raise ThematicError(f"A {kind} can have at most {longest:,} characters.")
    return text.strip() if kind == NOTE else " ".join(text.split())


def checked_name(name: str) -> str:
    if not name.strip():
        raise ThematicError("A reviewer needs a name.")
    return checked_text("reviewer's name", name)
