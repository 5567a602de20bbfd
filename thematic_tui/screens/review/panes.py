"""What the review screen shows: the record with its marks, and the counts and reasons beside it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rich.segment import Segment
from rich.text import Text

from engine.catalog.labelling import Labelling
from engine.corpus.corpus import Corpus
from engine.index.notation import words_pattern
from engine.jobs import Job
from engine.records import Record
from engine.review.decisions import ABSTRACT, FULL_TEXT, STAGES, STUDY, Code, counted
from engine.review.full_texts import attached, link_to
from engine.review.sitting import SECOND_VOTES, Sitting
from engine.review.stopping import TARGET_RECALL, StoppingTest
from thematic_tui.colours import style, styled
from thematic_tui.keys import with_keys
from thematic_tui.screens.review.marks import LOOKS, mark, percent, remarks_text
from thematic_tui.text import one_line
from thematic_tui.widgets.canvas import Line, Pane, fit
from thematic_tui.widgets.reader import Passages, RecordView, label_passages, term_passages

_MARKED_TERMS = 40  # past these, a theme's terms would mark half of every abstract
_KEPT_MARKS = 8
_DECIDED = {
    Code.INCLUDE: "included",
    Code.MAYBE: "maybe",
    Code.EXCLUDE: "excluded",
    Code.DUPLICATE: "duplicates",
}
_COUNTED = {
    ABSTRACT: _DECIDED | {Code.BULK: "in bulk", Code.NONE: "undecided"},
    FULL_TEXT: _DECIDED | {Code.NOT_RETRIEVED: "not retrieved", Code.NONE: "undecided"},
}


def tally(counts: Sequence[int], test: StoppingTest | None) -> Text:
    """For the top line. `counts` are by `Code`."""
    total = sum(counts)
    text = Text(f" {total - counts[Code.NONE]:,} of {total:,} decided  ")
    text += mark(Code.INCLUDE) + styled(f"{counts[Code.INCLUDE]:,} ", "good")
    if test and test.found and test.read < test.total:
        text += (
            styled(f" {TARGET_RECALL:.0%} recall ", "good")
            if test.reached
            else styled(f" {test.p_text} ", "quiet")
        )
    return text


def word_passages(record: Record, words: Sequence[str]) -> Passages:
    stems = ((word.strip("* "), word.endswith("*")) for word in words)
    choices = [words_pattern(stem) + (r"\w*" if is_open else "") for stem, is_open in stems if stem]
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


class RecordPane(RecordView):
    def __init__(self, focus: str) -> None:
        super().__init__()
        self.focus_name = focus
        self._labelling: Labelling | None = None
        self._foci: list[str] = []  # none until their labels can be had without waiting
        self._labelled = lru_cache(_KEPT_MARKS)(self._label)

    def prepare(self, labelling: Labelling, job: Job) -> None:
        labelling.prepare(job)
        labelling.warm()
        self._labelling = labelling
        self._foci = [focus.name for focus in labelling.foci()]

    def switch_focus(self, step: int) -> None:
        if self._foci:
            here = self._foci.index(self.focus_name) if self.focus_name in self._foci else 0
            self.focus_name = self._foci[(here + step) % len(self._foci)]

    def prepare_next(self, sitting: Sitting) -> None:
        if (upcoming := sitting.upcoming()) is not None:
            self.expect(*self._record(sitting, upcoming))

    def show_sitting(self, sitting: Sitting, *, keep: bool) -> None:
        seen, number = sitting.seen, sitting.current
        if number is None:
            self.title, self.note = "", ""
            self.show(Text(f"\n{with_keys(_at_the_end(sitting))}"))
            return
        record, marks = self._record(sitting, number)
        self.title = _order(sitting, number)
        self.note = f"Focus: {self.focus_name}" if self.focus_name else ""
        raised = seen.corpus.flags([number])[0]._asdict()
        flags = styled(" ".join(f"[{name}]" for name in raised if raised[name]), "warning")
        above = [Text("  ").join(filter(None, (flags, remarks_text(seen, number))))]
        if sitting.stage == FULL_TEXT:
            above.append(_report(sitting, number, record))
        self.show_record(record, marks, above=Text("\n").join(filter(None, above)), keep=keep)

    def _record(self, sitting: Sitting, number: int) -> tuple[Record, dict[str, Passages]]:
        seen, focus = sitting.seen, self.focus_name if self.focus_name in self._foci else ""
        record, labels = self._labelled(seen.corpus, number, focus)
        words = {"own": seen.words, "for": seen.protocol.words_for, "against": seen.protocol.words_against}
        terms = term_passages(record, [term.term for term in sitting.theme.terms[:_MARKED_TERMS]])
        marks = {name: word_passages(record, words[name]) for name in words}
        return record, {"term": terms, "label": labels} | marks

    def _label(self, corpus: Corpus, number: int, focus: str) -> tuple[Record, Passages]:
        record = corpus.get(number)
        passages = self._labelling.passages(number, focus) if self._labelling and focus else []
        return record, label_passages(record, passages)


def _report(sitting: Sitting, number: int, record: Record) -> Text:
    """Where its full text is, and the study that it is of."""
    link, file = link_to(record), attached(sitting.seen, number)
    study = sitting.seen.shared(STUDY, number)
    parts = [
        styled(link, "accent"),
        styled(f"File: {file}" if file else with_keys("{review.attach} attaches a file"), "quiet"),
        styled(study and f"Study: {study}", "heading"),
    ]
    return Text("  ").join(filter(None, parts))


def _order(sitting: Sitting, number: int) -> str:
    votes = sitting.seen.stages[sitting.stage]
    if sitting.is_sample:
        return "Random order"
    if sitting.stage == ABSTRACT and number in votes.pilot:
        return "Pilot"
    if not votes.is_open[number] and not votes.votes[sitting.seen.reviewer][number]:
        return "This has its votes already, so yours is an extra one"
    if sitting.is_ranked:
        return "Likely includes first"
    given = "Theme order" if sitting.theme.terms else "List order"
    return f"{given}, until the queue has learnt from an include" if sitting.learning else given


def _at_the_end(sitting: Sitting) -> str:
    seen, further = sitting.seen, "{review.list} lists them, {review.export} exports"
    if sitting.awaits_ranking:
        return "Putting likely includes first…"
    if sitting.is_sample:
        return "The sample is screened. {review.progress} shows the bound that it gives."
    if sitting.theme.id == SECOND_VOTES:
        lines = ["These have your vote. {review.second_votes} goes back to all records."]
    elif sitting.stage == ABSTRACT:
        lines = [f"Every record here is decided. {{review.stage}} goes on to the full text, {further}."]
    elif len(sitting.pool):
        lines = [f"Every full text here is decided. {{review.stage}} goes back to abstracts, {further}."]
    else:
        lines = ["No record here has passed the first stage yet. {review.stage} goes back to abstracts."]
    if conflicts := sum(seen.waiting().conflicts.values()):
        lines.append(f"{{review.conflicts}} settles {counted(conflicts, 'conflict')}.")
    if lacking := len(seen.second_votes()):
        lines.append(f"{{review.second_votes}} has {counted(lacking, 'abstract')} for your second vote.")
    if sitting.stage == FULL_TEXT and (withheld := int((seen.passed == Code.WITHHELD).sum())):
        lines.append(
            f"You are blind to {counted(withheld, 'abstract')} that only others decided. "
            "{review.team_texts} adds those that they passed."
        )
    return "\n\n".join(lines)


class SidePane(Pane, can_focus=False):
    DEFAULT_CSS = "SidePane { width: 30; }"

    def __init__(self) -> None:
        super().__init__(STAGES[ABSTRACT])
        self._shown: tuple[str, Sequence[int], Sequence[str], StoppingTest | None] = (
            ABSTRACT,
            [0] * len(Code),
            (),
            None,
        )

    def show(
        self, stage: str, counts: Sequence[int], reasons: Sequence[str], test: StoppingTest | None
    ) -> None:
        self.title, self._shown = STAGES[stage], (stage, counts, reasons, test)
        self.redraw()

    def body(self, width: int, height: int) -> list[Line]:
        stage, counts, reasons, test = self._shown
        total = sum(counts)
        decided, room = total - counts[Code.NONE], width - 7
        filled = room * decided // max(total, 1)

        def line(lead: str, lead_colour: str, text: str = "", colour: str = "") -> Line:
            rest = fit(one_line(text), width - len(lead) - 1)
            return [Segment(f" {lead}", style(lead_colour)), Segment(rest, style(colour) if colour else None)]

        blank = [Segment(" " * width)]
        lines = [
            line("█" * filled, "accent", "░" * (room - filled) + f" {percent(decided, total):>4}", "quiet"),
            blank,
        ]
        lines += [
            line(*LOOKS[code], f" {word:<14}{counts[code]:>{width - 18},}")
            for code, word in _COUNTED[stage].items()
        ]
        if test and test.found and test.read < test.total:
            verdict = ("Yes: ", "good") if test.reached else ("Not yet: ", "quiet")
            lines += [
                blank,
                line(f"{TARGET_RECALL:.0%} recall?", "heading"),
                line(*verdict, test.p_text, "quiet"),
            ]
        lines += [blank, line("Exclude with a reason", "heading")]
        return lines + [
            line(str(digit), "key", f" {reason}", "quiet") for digit, reason in enumerate(reasons, 1)
        ]
