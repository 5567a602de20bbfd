"""What the review screen shows: the record with its marks, and the counts and reasons beside it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rich.segment import Segment
from rich.text import Text

from engine.index.notation import words_pattern
from engine.jobs import Job
from engine.project import Project
from engine.records import Record
from engine.review.decisions import ABSTRACT, Code
from engine.services.reviewing_session import Screening
from engine.themes.model import Theme
from thematic_tui.colours import style, styled
from thematic_tui.keys import with_keys
from thematic_tui.screens.review_marks import LOOKS, mark, percent
from thematic_tui.text import one_line
from thematic_tui.widgets.canvas import Line, Pane, fit
from thematic_tui.widgets.reader import Passages, Reader, label_passages, term_passages

_MARKED_TERMS = 40  # past these, a theme's terms would mark half of every abstract
_COUNTED = {
    Code.INCLUDE: "included",
    Code.MAYBE: "maybe",
    Code.EXCLUDE: "excluded",
    Code.DUPLICATE: "duplicates",
    Code.BULK: "in bulk",
    Code.NONE: "waiting",
}


def tally(counts: Sequence[int]) -> Text:
    """For the top line. `counts` are by `Code`."""
    total = sum(counts)
    found = mark(Code.INCLUDE) + styled(f"{counts[Code.INCLUDE]:,} ", "good")
    return Text.assemble(f" {total - counts[Code.NONE]:,} of {total:,} decided  ", found)


def own_passages(record: Record, words: Sequence[str]) -> Passages:
    choices = [
        words_pattern(word.strip("*")) + r"\w*" * word.endswith("*") for word in words if word.strip("* ")
    ]
    if not choices:
        return {}
    pattern = re.compile(
        rf"(?<!\w)(?:{'|'.join(sorted(choices, key=len, reverse=True))})(?!\w)", re.IGNORECASE
    )
    return {
        "title": [match.span() for match in pattern.finditer(record.title)],
        "abstract": [match.span() for match in pattern.finditer(record.abstract)],
        "mesh": list(filter(pattern.search, record.mesh)),
    }


class RecordPane(Reader):
    def __init__(self, project: Project, focus: str) -> None:
        super().__init__()
        self._project = project
        self.focus_name = focus
        self.words: Sequence[str] = ()
        self._foci: list[str] = []  # none until their labels can be had without waiting
        self._marked = lru_cache(maxsize=8)(self._mark)

    def prepare(self, job: Job) -> None:
        labelling = self._project.labelling
        labelling.prepare(job)
        labelling.warm()
        self._foci = [focus.name for focus in labelling.foci()]

    def switch_focus(self, step: int) -> None:
        if self._foci:
            here = self._foci.index(self.focus_name) if self.focus_name in self._foci else 0
            self.focus_name = self._foci[(here + step) % len(self._foci)]

    def marked(self, theme: Theme, number: int) -> tuple[Record, dict[str, Passages]]:
        """Any thread may call this ahead of time."""
        terms = tuple(term.term for term in theme.terms[:_MARKED_TERMS])
        focus = self.focus_name if self.focus_name in self._foci else ""
        return self._marked(number, terms, focus, tuple(self.words))

    def _mark(
        self, number: int, terms: Sequence[str], focus: str, words: Sequence[str]
    ) -> tuple[Record, dict[str, Passages]]:
        record = self._project.records.get(number)
        labels = label_passages(record, self._project.labelling.passages(number, focus) if focus else [])
        return record, {
            "term": term_passages(record, terms),
            "label": labels,
            "own": own_passages(record, words),
        }

    def show_number(self, screening: Screening, remarks: Text, *, keep: bool) -> None:
        number = screening.require_current()
        record, marks = self.marked(screening.theme, number)
        self.title = _order(screening)
        self.note = f"Focus: {self.focus_name}" if self.focus_name else ""
        raised = self._project.records.flags([number])[0]._asdict()
        flags = styled(" ".join(f"[{name}]" for name in raised if raised[name]), "warning")
        self.show_record(record, marks, above=Text("  ").join(filter(None, (flags, remarks))), keep=keep)

    def show_end(self, screening: Screening) -> None:
        further = "{review.list} lists them, {review.export} exports"
        if screening.is_sample:
            text = "The sample is screened. {review.progress} shows the bound that it gives."
        elif screening.stage == ABSTRACT:
            text = f"Every record here is decided. {{review.stage}} goes on to the full text, {further}."
        elif len(screening.pool):
            text = f"Every full text here is decided. {{review.stage}} goes back to abstracts, {further}."
        else:
            text = "No record here is an include or a maybe yet. {review.stage} goes back to abstracts."
        self.title, self.note, text = "", "", with_keys(text)
        self.show(Text(f"\n{text}"))


def _order(screening: Screening) -> str:
    if screening.is_sample:
        return "Random order"
    if screening.ranked:
        return "Likely includes first"
    given = "Theme order" if screening.theme.terms else "List order"
    return (
        f"{given}, until the queue has learnt from an include and an exclude" if screening.learning else given
    )


class SidePane(Pane, can_focus=False):
    DEFAULT_CSS = "SidePane { width: 30; }"

    def __init__(self) -> None:
        super().__init__("Progress")
        self.reasons: Sequence[str] = ()
        self._counts: Sequence[int] = [0] * len(Code)

    def show_counts(self, counts: Sequence[int]) -> None:
        self._counts = counts
        self.redraw()

    def body(self, width: int, height: int) -> list[Line]:
        counts, total = self._counts, sum(self._counts)
        decided, room = total - counts[Code.NONE], width - 7
        filled = room * decided // max(total, 1)

        def line(lead: str, lead_colour: str, text: str, colour: str = "") -> Line:
            rest = fit(one_line(text), width - len(lead) - 1)
            return [Segment(f" {lead}", style(lead_colour)), Segment(rest, style(colour) if colour else None)]

        blank = [Segment(" " * width)]
        return [
            line("█" * filled, "accent", "░" * (room - filled) + f" {percent(decided, total):>4}", "quiet"),
            blank,
            *(
                line(*LOOKS[code], f" {word:<12}{counts[code]:>{width - 16},}")
                for code, word in _COUNTED.items()
            ),
            blank,
            line("Exclude with a reason", "heading", ""),
            *(line(str(digit), "key", f" {reason}", "quiet") for digit, reason in enumerate(self.reasons, 1)),
        ]
