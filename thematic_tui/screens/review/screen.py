"""Screening: one record at a time, and one key for each decision."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from rich.text import Text
from textual import events
from textual.app import ComposeResult

from engine.arrays import Numbers
from engine.catalog.naming import ALL
from engine.corpus.corpus import Corpus
from engine.jobs import Job
from engine.project import Project
from engine.review import deciding
from engine.review.decisions import ABSTRACT, EXCLUDE, FULL_TEXT, STAGES, Code, parse_list
from engine.review.learning import rank
from engine.review.progress import stopping
from engine.review.protocol import amend, own_words
from engine.review.stopping import StoppingTest
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.keys import bindings, key_for, with_keys
from thematic_tui.screens.review import dialogs, full_texts, protocol
from thematic_tui.screens.review.base import SittingScreen, choose_reason
from thematic_tui.screens.review.panes import RecordPane, SidePane, tally
from thematic_tui.text import shortened
from thematic_tui.widgets.bars import Bar
from thematic_tui.widgets.canvas import SideBySide

_WIDE = 110  # columns from which the side pane shows
_LONGEST_NAME = 16  # so that the top line has the stage and the counts in 80 columns
_DRAWING_SECONDS = 0.05  # background work leaves the interpreter to the screen for this long after a key
_QUICK_TEST_SECONDS = 0.0015  # a stopping test that takes less is not worth a second drawing
_HINT = "{review.reason_1}-{review.reason_9} exclude with a reason; {review.choose_reason} lists them."


class ReviewScreen(SittingScreen):
    BINDINGS = bindings("review")
    HELP = """\
# Screening
Each key is saved before the next record shows, so a dropped link loses nothing. A decision belongs to the \
record, to you and to the stage, and shows in every theme that holds the record.

# Order
The pilot comes first, and records that already have their votes last. Theme order goes from the most \
typical record to the least. The learning queue puts first what is most like your includes.

# Stages
A record goes on to the full text when it has its votes, and each is an include or a maybe.

# Marks in the text
The theme's terms are bold, the focus's labels are underlined, and your own words are reversed. The \
protocol's words are green if they speak for a record, and red and struck out if against."""

    def __init__(self, project: Project, theme: Theme, focus: str = "", at: int | None = None) -> None:
        super().__init__(project, theme, at)
        self.bar, self.side, self.reader = Bar(), SidePane(), RecordPane(focus)
        self._last = Text()
        self._test: StoppingTest | None = None
        self._quick_on: Corpus | None = None  # the records, if the last test on them was quick
        self._looking = self._stale = False

    def body(self) -> ComposeResult:
        yield self.bar
        yield SideBySide(self.reader, self.side)

    def on_mount(self) -> None:
        self.side.display = self.app.size.width >= _WIDE
        self.reader.focus()
        self.changed()
        prepare = partial(self.reader.prepare, self.project.snapshot.labelling())
        self.run_job("Labels", prepare, lambda _: self.show(keep=True), lane="marks", quiet=True)
        if self.seen.others and not self.project.named and self.seen.reviewer not in self.seen.reviewers:
            self.action_reviewer()

    def on_resize(self, event: events.Resize) -> None:
        self.side.display = event.size.width >= _WIDE

    def changed(self, last: Text | None = None, *, keep: bool = False) -> None:
        self._last = self._last if last is None else last
        if self._quick_on is self.seen.corpus:
            self._take_test(stopping(self.seen))
        self.show(keep=keep)
        self._look_ahead()

    def show(self, *, keep: bool = False) -> None:
        sitting, seen = self.sitting, self.seen
        counts = np.bincount(sitting.codes(), minlength=len(Code)).tolist()
        test = self._test if sitting.stage == ABSTRACT else None
        where = styled(f" {STAGES[sitting.stage]} · {shortened(seen.reviewer, _LONGEST_NAME)} ·", "quiet")
        self.bar.show(styled(f" {sitting.theme.name}", "title"), where + tally(counts, test))
        self.side.show(sitting.stage, counts, seen.protocol.reasons, test)
        self.reader.show_sitting(sitting, keep=keep)
        parts = (styled(str(seen.waiting()), "accent"), self._last or styled(with_keys(_HINT), "quiet"))
        self.set_status(Text("  ").join(filter(None, parts)))

    def action_decide(self, decision: str) -> None:
        if decision == EXCLUDE:
            self.exclude()
        else:
            self.decide(decision)

    def action_reason(self, digit: int) -> None:
        reasons = self.seen.protocol.reasons
        if digit > len(reasons):
            self.say(f"There is no reason {digit}. {key_for('review.choose_reason')} lists them.", error=True)
        else:
            self.exclude(reasons[digit - 1])

    def action_choose_reason(self) -> None:
        choose_reason(
            self, self.seen, self.exclude, ("  Edit this list…", partial(protocol.edit, self, "reasons"))
        )

    def action_clear(self) -> None:
        self._remark(self.current_record(), decision="")

    def action_note(self) -> None:
        number = self.current_record()
        note = self.review.ledger.remarks(self.seen.reviewer, number).note
        self.ask("Note", lambda text: self._remark(number, note=text), value=note)

    def action_tag(self) -> None:
        number = self.current_record()
        tags = ", ".join(self.review.ledger.remarks(self.seen.reviewer, number).tags)
        hint = "Commas between tags. One such as design=trial makes a column."
        self.ask("Tags", lambda text: self._remark(number, tags=parse_list(text)), value=tags, hint=hint)

    def action_undo(self) -> None:
        self.require_saved()
        if not (step := deciding.undo(self.review, self.seen.reviewer)):
            self.say("Nothing to undo.")
            return

        def undone() -> None:
            self.sitting.return_to(step.number)
            self.moved(styled(f"Undone: {step.says}", "heading"))

        self.write(step.event, then=undone)

    def action_redo(self) -> None:
        self.require_saved()
        if step := deciding.redo(self.review, self.seen.reviewer):
            self.write(step.event, then=partial(self.move_on, f"Redone: {step.says}"))
        else:
            self.say("Nothing to redo.")

    def action_skip(self) -> None:
        self.require_saved()
        before, self.sitting.seen = self.sitting.current, self.project.refresh().seen
        self.sitting.skip()
        self.moved()
        if self.sitting.current == before:
            self.say("No other record is waiting.")

    def action_previous(self) -> None:
        self.require_saved()
        if not self.sitting.back():
            self.say("No record came before this one.")
        self.moved()

    def action_order(self) -> None:
        self.require_saved()
        self.sitting.set_learning(not self.sitting.learning)
        self.moved(keep=True)

    def action_stage(self) -> None:
        self.require_saved()
        self.sitting.seen = self.project.refresh().seen
        self.sitting.set_stage(FULL_TEXT if self.sitting.stage == ABSTRACT else ABSTRACT)
        self.moved(Text())

    def action_words(self) -> None:
        def keep(text: str) -> None:
            self.apply(own_words(self.seen.reviewer, parse_list(text)))

        self.ask("Your words to mark", keep, value=", ".join(self.seen.words), hint=protocol.WORDS_HINT)

    def action_focus(self, step: int) -> None:  # type: ignore[override]
        self.reader.switch_focus(step)
        self.show(keep=True)

    def action_criteria(self) -> None:
        protocol.show(self)

    def action_protocol(self) -> None:
        protocol.choose_part(self)

    def action_searches(self) -> None:
        protocol.describe_search(self)

    def action_open_text(self) -> None:
        full_texts.open_text(self)

    def action_attach(self) -> None:
        full_texts.attach(self)

    def action_link(self) -> None:
        full_texts.link(self)

    def action_team_texts(self) -> None:
        full_texts.open_abstracts(self)

    def action_bulk(self) -> None:
        self.require_saved()
        dialogs.exclude_in_bulk(self)

    def action_list(self) -> None:
        self.require_saved()
        dialogs.list_records(self)

    def action_second_votes(self) -> None:
        dialogs.screen_second_votes(self)

    def action_reviewer(self) -> None:
        self.require_saved()
        dialogs.choose_reviewer(self)

    def action_account(self) -> None:
        dialogs.show_account(self)

    def action_progress(self) -> None:
        from thematic_tui.screens.review.stopping import StoppingScreen

        self.require_saved()
        self.open(StoppingScreen(self.project, self.sitting.stage), self.switch_to)

    def action_conflicts(self) -> None:
        from thematic_tui.screens.review.conflicts import ConflictsScreen

        self.require_saved()
        if len(self.project.refresh().seen.reviewers) < 2:
            self.say(with_keys("Conflicts need two reviewers. {review.reviewer} changes who is reviewing."))
        else:
            self.open(ConflictsScreen(self.project), lambda _: self._returned())

    def action_export(self) -> None:
        from thematic_tui.screens.export import open_export

        catalog = self.project.snapshot.catalog
        open_export(self, self.project, self.sitting.theme, catalog, focus=self.reader.focus_name)

    def commands(self) -> list[tuple[str, Callable[[], object]]]:
        blind = self.seen.protocol.blind
        blinding = f"{'Show reviewers' if blind else 'Hide from reviewers'} each other's decisions"
        return [
            ("Review all records", self._review_all),
            ("Edit the reasons for exclusion", partial(protocol.edit, self, "reasons")),
            ("Begin an update of the review", partial(protocol.begin_update, self)),
            (blinding, lambda: self.apply(*amend(blind=not blind))),
        ]

    def go_back(self) -> None:
        self.action_leave()

    def action_leave(self) -> None:
        self.close()
        self.dismiss(True)

    def _review_all(self) -> None:
        self.require_saved()
        self.switch_to(self.project.snapshot.catalog.theme(ALL))

    def _returned(self) -> None:
        self.sitting.seen = self.project.snapshot.seen
        if self.sitting.current is None:
            self.sitting.move_on()
        self.moved(keep=True)

    def _remark(
        self, number: int, decision: str | None = None, note: str | None = None, tags: list[str] | None = None
    ) -> None:
        reviewer, stage = self.seen.reviewer, self.sitting.stage
        event = deciding.remark(self.review, reviewer, [number], decision, stage=stage, note=note, tags=tags)
        self.apply(event, says=event.says)

    def _look_ahead(self) -> None:
        """Retrain the queue and run the stopping test, one round at a time."""
        self._stale = self._looking
        if self._looking:
            return
        sitting, self._looking = self.sitting, True
        seen, stage, pool, learning = sitting.seen, sitting.stage, sitting.pool, sitting.learning
        is_first = sitting.ranking is None

        def work(job: Job) -> tuple[Numbers | None, StoppingTest, float]:
            try:
                time.sleep(_DRAWING_SECONDS)
                ranking = rank(seen, pool, stage, is_first=is_first, job=job) if learning else None
                started = time.thread_time()
                return ranking, stopping(seen), time.thread_time() - started
            finally:
                self._looking = False

        def done(results: tuple[Numbers | None, StoppingTest, float]) -> None:
            ranking, test, seconds = results
            if sitting is self.sitting and stage == sitting.stage:
                was_waiting, sitting.ranking = sitting.awaits_ranking, ranking
                self._stale |= is_first and sitting.ranking is not None  # that order may be a rough one
                if seen is sitting.seen or self._quick_on is not seen.corpus:  # else a newer one is on show
                    self._take_test(test)
                self._quick_on = seen.corpus if seconds < _QUICK_TEST_SECONDS else None
                if was_waiting:
                    sitting.move_on()
                self.show(keep=not was_waiting)
                self.reader.prepare_next(sitting)
            if self._stale:
                self._look_ahead()

        self.run_job("Learning", work, done, lane="queue", quiet=True)

    def _take_test(self, test: StoppingTest) -> None:
        if self._test and not self._test.reached and test.reached and test.read < test.total:
            self.say(test.statement())
        self._test = test
