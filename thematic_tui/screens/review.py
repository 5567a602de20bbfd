"""Screening: one record at a time, and one key for each decision."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from engine.project import Project
from engine.review.decisions import ABSTRACT, EXCLUDE, FULL_TEXT, STAGES, WORDS, Code, parse_list
from engine.services.reviewing import Step
from engine.services.reviewing_session import Screening
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.keys import bindings, key_for, with_keys
from thematic_tui.screens import review_dialogs
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.review_marks import mark, remarks_text
from thematic_tui.screens.review_panes import RecordPane, SidePane, tally
from thematic_tui.widgets.bars import Bar

_WIDE = 110  # columns from which the side pane shows
_DRAWING_SECONDS = 0.05  # background work leaves the interpreter to the screen for this long after a key


class ReviewScreen(BaseScreen[bool]):
    BINDINGS = bindings("review")
    HELP = """\
# Screening
Each key is saved before the next record shows, so a dropped link loses nothing. A decision belongs to the \
record, to you and to the stage, and shows in every theme that holds the record.

# Order
Theme order goes from the most typical record to the least. The learning queue puts first what is most like \
your includes; it needs one include and one exclude to begin.

# Stages
Includes and maybes go on from title and abstract to the full-text stage.

# Marks in the text
The theme's terms are bold, the focus's labels are underlined, and your own words are reversed."""

    def __init__(self, project: Project, theme: Theme, focus: str = "", at: int | None = None) -> None:
        super().__init__()
        self.project, self.reviewing = project, project.reviewing
        self.screening = Screening(self.reviewing, theme, at)
        self.bar, self.side = Bar(), SidePane()
        self.reader = RecordPane(project, focus)
        self._last = Text()
        self._looking = self._stale = False

    def body(self) -> ComposeResult:
        yield self.bar
        yield Horizontal(self.reader, self.side)

    def on_mount(self) -> None:
        self.side.display = self.app.size.width >= _WIDE
        self.reader.focus()
        self.reload()
        self.run_job("Labels", self.reader.prepare, lambda _: self.show(keep=True), lane="marks", quiet=True)
        if self.reviewing.team.is_stranger:
            self.action_reviewer()

    def on_resize(self, event: events.Resize) -> None:
        self.side.display = event.size.width >= _WIDE

    def reload(self) -> None:
        """Read the settings again, as after a dialog."""
        self.side.reasons, self.reader.words = self.reviewing.reasons, self.reviewing.words
        self.changed(keep=True)

    def changed(self, last: Text | None = None, *, keep: bool = False) -> None:
        self._last = last or self._last
        self.show(keep=keep)
        self._look_ahead()

    def show(self, *, keep: bool = False) -> None:
        screening = self.screening
        counts = np.bincount(screening.codes(), minlength=len(Code)).tolist()
        where = f" · {STAGES[screening.stage]} · {self.reviewing.reviewer}"
        self.bar.show(styled(f" {screening.theme.name}", "title") + styled(where, "quiet"), tally(counts))
        self.side.show_counts(counts)
        if screening.current is None:
            self.reader.show_end(screening)
        else:
            self.reader.show_number(screening, remarks_text(self.project, screening.current), keep=keep)
        hint = "{review.reason_1}-{review.reason_9} exclude with a reason; {review.choose_reason} lists them."
        self.set_status(self._last or styled(with_keys(hint), "quiet"))

    def switch_to(self, theme: Theme, at: int | None = None) -> None:
        self.screening = Screening(self.reviewing, theme, at)
        self._last = Text()
        self.reload()

    def action_decide(self, decision: str, reason: str = "") -> None:
        number = self.screening.require_current()
        self.screening.decide(decision, reason)
        title = self.project.records.headlines(np.array([number]))[0].title
        said = f" {decision or 'undecided'}{f' ({reason})' * bool(reason)}: {title}"
        self.changed(Text.assemble(mark(WORDS.index(decision)), styled(said, "quiet")))

    def action_reason(self, digit: int) -> None:
        if digit > len(self.side.reasons):
            self.say(
                f"There is no reason {digit}. {key_for('review.choose_reason')} lists the reasons.",
                error=True,
            )
        else:
            self.action_decide(EXCLUDE, self.side.reasons[digit - 1])

    def action_clear(self) -> None:
        says = self.reviewing.decide([self.screening.require_current()], "", stage=self.screening.stage)
        self.changed(styled(says, "quiet"), keep=True)

    def action_skip(self) -> None:
        before = self.screening.current
        self.screening.skip()
        self.changed()
        if self.screening.current == before:
            self.say("No other record is waiting.")

    def action_previous(self) -> None:
        if not self.screening.back():
            self.say("No record came before this one.")
        self.show()

    def action_undo(self) -> None:
        self._stepped(self.screening.undo(), "Undone", "undo")

    def action_redo(self) -> None:
        self._stepped(self.screening.redo(), "Redone", "redo")

    def action_note(self) -> None:
        number = self.screening.require_current()
        note = self.reviewing.remarks(number).note
        self.ask("Note", lambda text: self._remark(number, note=text), value=note)

    def action_tag(self) -> None:
        number = self.screening.require_current()
        tags, hint = ", ".join(self.reviewing.remarks(number).tags), "Commas between tags."
        self.ask("Tags", lambda text: self._remark(number, tags=parse_list(text)), value=tags, hint=hint)

    def action_words(self) -> None:
        def keep(text: str) -> None:
            self.reviewing.set_words(parse_list(text))
            self.reload()

        hint = "Commas between words or phrases. A star stands for any ending: random*."
        self.ask("Your words to mark", keep, value=", ".join(self.reader.words), hint=hint)

    def action_focus(self, step: int) -> None:  # type: ignore[override]
        self.reader.switch_focus(step)
        self.show(keep=True)

    def action_order(self) -> None:
        self.screening.set_learning(not self.screening.learning)
        self.changed(keep=True)

    def action_stage(self) -> None:
        self.screening.set_stage(FULL_TEXT if self.screening.stage == ABSTRACT else ABSTRACT)
        self.changed(styled(f"Stage: {STAGES[self.screening.stage].lower()}", "quiet"))

    def action_choose_reason(self) -> None:
        review_dialogs.choose_reason(self)

    def action_bulk(self) -> None:
        review_dialogs.exclude_in_bulk(self)

    def action_list(self) -> None:
        review_dialogs.list_records(self)

    def action_reviewer(self) -> None:
        review_dialogs.choose_reviewer(self)

    def action_progress(self) -> None:
        from thematic_tui.screens.review_stopping import StoppingScreen

        self.open(StoppingScreen(self.project, self.screening.stage), self.switch_to)

    def action_conflicts(self) -> None:
        from thematic_tui.screens.review_conflicts import ConflictsScreen

        if len(self.reviewing.team.reviewers) < 2:
            self.say(with_keys("Conflicts need two reviewers. {review.reviewer} changes who is reviewing."))
        else:
            self.open(ConflictsScreen(self.project), lambda _: self.changed(keep=True))

    def action_export(self) -> None:
        from thematic_tui.screens.export import open_export

        theme = self.screening.theme
        open_export(self, self.project, theme, self.project.catalog, focus=self.reader.focus_name)

    def commands(self) -> list[tuple[str, Callable[[], object]]]:
        blind = self.reviewing.team.blind
        return [
            ("Review all records", lambda: self.switch_to(self.project.catalog.theme("all"))),
            ("Edit the reasons for exclusion", partial(review_dialogs.edit_reasons, self)),
            (
                f"{'Show' if blind else 'Hide'} reviewers' decisions from each other",
                partial(self._blind, not blind),
            ),
        ]

    def go_back(self) -> None:
        self.action_leave()

    def action_leave(self) -> None:
        self.screening.close()
        self.dismiss(True)

    def _blind(self, blind: bool) -> None:
        self.reviewing.team.set_blind(blind)
        self.show(keep=True)

    def _remark(self, number: int, note: str | None = None, tags: list[str] | None = None) -> None:
        self.changed(styled(self.reviewing.remark([number], note=note, tags=tags), "quiet"), keep=True)

    def _stepped(self, step: Step | None, done: str, verb: str) -> None:
        if step:
            self.changed(styled(f"{done}: {step.says}", "heading"))
        else:
            self.say(f"Nothing to {verb}.")

    def _look_ahead(self) -> None:
        """Retrain the queue and mark the next record, one round at a time."""
        self._stale = self._looking
        if self._looking:
            return
        screening, was_ranked, self._looking = self.screening, self.screening.ranked, True

        def work(_job: object) -> None:
            try:
                time.sleep(_DRAWING_SECONDS)
                if screening.learning:
                    screening.retrain()
                if (upcoming := screening.upcoming()) is not None:
                    self.reader.marked(screening.theme, upcoming)
            finally:
                self._looking = False

        def done(_: None) -> None:
            if screening.ranked != was_ranked:
                self.show(keep=True)
            if self._stale:
                self._look_ahead()

        self.run_job("Learning", work, done, lane="queue", quiet=True)
