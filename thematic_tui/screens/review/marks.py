"""How decisions look, wherever records and themes are listed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from engine.arrays import Numbers
from engine.review.decisions import ABSTRACT, STAGES, TEAM, Code, Remarks, Verdict
from thematic_tui.colours import style, styled
from thematic_tui.text import clean

if TYPE_CHECKING:
    from engine.review.seen import Seen

LOOKS = {
    Code.NONE: (" ", "quiet"),
    Code.INCLUDE: ("✓", "good"),
    Code.MAYBE: ("?", "warning"),
    Code.EXCLUDE: ("✗", "bad"),
    Code.DUPLICATE: ("=", "quiet"),
    Code.BULK: ("×", "quiet"),
    Code.CONFLICT: ("!", "error"),
    Code.NOT_RETRIEVED: ("∅", "warning"),
    Code.WITHHELD: (" ", "quiet"),
}


def mark(code: int) -> Text:
    return styled(*LOOKS[Code(code)])


def verdict_text(verdict: Verdict) -> Text:
    glyph, colour = LOOKS[verdict.code]
    return styled(f"{glyph} {verdict}", colour)


def percent(part: int, whole: int) -> str:
    """Only none is 0% and only all is 100%."""
    if part in (0, whole):
        return "100%" if part else "0%"
    return f"{min(max(round(100 * part / whole), 1), 99)}%"


def progress_cell(seen: Seen, numbers: Numbers) -> Text:
    """On title and abstract: the share of the records that is decided, and of those included."""
    decided, included = seen.progress(numbers)
    if not decided:
        return Text()
    done = "all" if decided == len(numbers) else percent(decided, len(numbers))
    return Text.assemble(
        f"{done:>3} ", styled(f"✓{percent(included, decided)}", "good" if included else "quiet")
    )


def remarks_text(seen: Seen, number: int) -> Text:
    """The decisions, tags and notes on a record that this reviewer may see."""
    return said_text(seen.remarks(number), seen.reviewer)


def said_text(said: dict[str, Remarks], me: str | None = None) -> Text:
    lines = []
    for name, remarks in said.items():
        parts = [_at_stage(stage, verdict) for stage, verdict in remarks.verdicts.items()]
        parts += [styled(f"#{tag}", "accent") for tag in remarks.tags]
        if remarks.note:
            parts.append(Text.assemble(styled("Note: ", "quiet"), clean(remarks.note)))
        who = "" if name == me else "Settled: " if name == TEAM else f"{name}: "
        lines.append(Text.assemble(Text(clean(who), style("heading")), Text("  ").join(parts)))
    return Text("\n").join(lines)


def _at_stage(stage: str, verdict: Verdict) -> Text:
    details = [] if stage == ABSTRACT else [STAGES[stage].lower()]
    if verdict.by:
        details.append(f"by {verdict.by}")
    return verdict_text(verdict) + styled("".join(f" · {detail}" for detail in details), "quiet")
