"""What the team has agreed: the criteria, and how many votes decide a record."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.errors import ThematicError
from engine.review.decisions import ABSTRACT, DEFAULT_REASONS, MOST_REASONS, STAGES, checked_text, counted
from engine.review.events import Setting


class Protocol(NamedTuple):
    include_if: Sequence[str] = ()
    exclude_if: Sequence[str] = ()
    words_for: Sequence[str] = ()
    words_against: Sequence[str] = ()
    reasons: Sequence[str] = DEFAULT_REASONS
    abstract_votes: int = 1
    full_text_votes: int = 1
    twice: int = 0  # the percentage of abstracts that need a second vote
    pilot: Sequence[str] = ()  # the keys of the records that everybody screens first
    blind: bool = True
    previous: Sequence[str] = ()  # in an update, the keys of the sources of the version before

    def votes(self, stage: str) -> int:
        return self.abstract_votes if stage == ABSTRACT else self.full_text_votes

    def sections(self) -> list[tuple[str, Sequence[str]]]:
        """In words, under headings."""
        rule = [f"{name}: {counted(self.votes(stage), 'vote')}" for stage, name in STAGES.items()]
        if self.pilot:
            rule.append(f"A pilot of {counted(len(self.pilot), 'record')}, which everybody screens first")
        if self.twice:
            rule.append(f"A second vote on {self.twice}% of the abstracts")
        rule.append("Reviewers are blind to each other" if self.blind else "Reviewers see each other's votes")
        sections = [
            ("Include if", self.include_if),
            ("Exclude if", self.exclude_if),
            ("Words for", [", ".join(self.words_for)]),
            ("Words against", [", ".join(self.words_against)]),
            ("To decide a record", rule),
        ]
        return [(heading, lines) for heading, lines in sections if any(lines)]


RULE = ("abstract_votes", "full_text_votes", "twice", "pilot")  # the fields that can change an outcome
_TEXTS = {
    "include_if": "criterion",
    "exclude_if": "criterion",
    "words_for": "word",
    "words_against": "word",
    "reasons": "reason",
}


def amend(**changes: Any) -> list[Setting]:
    """The events that give fields of the `Protocol` new values."""
    for name in changes.keys() & _TEXTS:
        changes[name] = [checked_text(_TEXTS[name], text) for text in changes[name] if text.strip()]
    if changes.get("reasons") == []:
        changes["reasons"] = DEFAULT_REASONS
    if len(changes.get("reasons", ())) > MOST_REASONS:
        raise ThematicError(f"There can be at most {MOST_REASONS} reasons, one for each digit.")
    if not {changes.get("abstract_votes", 1), changes.get("full_text_votes", 1)} <= {1, 2}:
        raise ThematicError("A record can need one vote or two.")
    if not 0 <= changes.get("twice", 0) <= 100:
        raise ThematicError("The share to screen twice is a percentage, from 0 to 100.")
    return [Setting(name, value) for name, value in changes.items()]


def own_words(reviewer: str, words: Sequence[str] = ()) -> Setting:
    """What one reviewer wants marked in every record."""
    return Setting(f"words of {reviewer}", [checked_text("word", word) for word in words])


def abstracts_opened(reviewer: str, opened: bool = True) -> Setting:
    """A blind reviewer asks for the team's first stage, so as to read the full texts that others passed."""
    return Setting(f"abstracts opened to {reviewer}", opened)
