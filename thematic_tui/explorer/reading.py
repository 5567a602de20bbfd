"""Reading a record, the records past the cutoff, and why a record is where it is."""

import re

from rich.text import Text

from engine.arrays import Array, Numbers
from engine.labels.model import GENERAL, Passage
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.explorer.panes import Panes
from thematic_tui.explorer.passage_rows import PassageRows
from thematic_tui.keys import with_keys
from thematic_tui.screens.review_marks import remarks_text
from thematic_tui.text import plain
from thematic_tui.widgets.reader import label_passages, term_passages

_WORD = re.compile(r"\b(?!(?:AND|OR|NOT)\b)\w+")


class Reading(Panes):
    _in_reader: tuple[int, object] | None = None  # the record, and the list that it came from

    def read(self, number: int) -> None:
        self.go_to_pane(self.reader)

    def record_moved(self, number: int | None) -> None:
        if self.pane in (self.documents, self.reader):
            self._list_past_the_cutoff()
        if self.reading:
            self.app.when_released(self._show_record)

    def action_right(self) -> None:
        if self.reading:
            self.documents.action_down()
        else:
            super().action_right()

    def action_left(self) -> None:
        if self.reading:
            self.documents.action_up()
        else:
            super().action_left()

    def action_why(self) -> None:
        from thematic_tui.explorer.why import WhyScreen

        number, theme = self.record, self.described_theme()

        def go(theme_id: str) -> None:
            if theme_id != theme.id:
                self.jump_to_theme(theme_id)
                self.show_members(number)

        def show(explained: Theme) -> None:
            if self.is_active:
                self.open(WhyScreen(self.project, number, explained), go)

        def prepare(_job: object) -> Theme:
            """The first record's terms may have to wait for the index."""
            self.project.indexing.terms_of(number)
            return theme if theme.terms else self.project.searching.first_theme(number)

        self.run_job("Explaining", prepare, show, lane="why", replace=True)

    def described_theme(self) -> Theme:
        return self.labels.described(self.theme) or self.theme

    def _list_past_the_cutoff(self) -> None:
        rows = self.record_rows

        def extend(ranking: tuple[Numbers, Array]) -> None:
            rows.extend(*ranking)
            if rows is self.record_rows:
                self.documents.rearrange(rows.position_of(rows.wanted))

        if not rows.whole:
            rows.whole = True
            self.run_job(
                "",
                lambda _: self.project.growing.ranking(rows.theme),
                extend,
                lane="past",
                quiet=True,
                replace=True,
            )

    def _show_record(self) -> None:
        if self.documents.current is None:
            self.go_to_pane(self.documents)
            return
        number, rows, focus = self.record, self.record_rows, self.focus_name
        record = self.project.records.get(number)
        marks = {"term": term_passages(record, [term.term for term in self.described_theme().terms])}

        sought = f"{self.theme.recipe.get('match', '')} {self.documents.filter}"
        marks["own"] = term_passages(record, [f"{word}!!t" for word in _WORD.findall(sought)])

        def show(keep: bool) -> None:
            above, below = remarks_text(self.project, number), self._holders(number)
            reveal = "label" if isinstance(rows, PassageRows) else ""
            self.reader.show_record(record, marks, above=above, below=below, keep=keep, reveal=reveal)

        def mark_labels(passages: list[Passage]) -> None:
            marks["label"] = label_passages(record, passages)
            show(keep=True)

        self.app.jobs.drop("passages")
        if isinstance(rows, PassageRows):
            marks["label"] = label_passages(record, rows.find(number))
        elif focus != GENERAL and self.labels.ready():
            find = self.project.labelling.passages
            self.run_job("", lambda _: find(number, focus), mark_labels, lane="passages", quiet=True)
        self.reader.title = f"Record {self.documents.notes()[1]} · {self.theme.name}"
        self.reader.note = with_keys("{explorer.left} {explorer.right} other records · {screen.back} closes")
        show(keep=self._in_reader == (number, rows))
        self._in_reader = (number, rows)

    def _holders(self, number: int) -> Text:
        themes = [f"{row.name}{'' if core else ' (near)'}" for row, core in self.catalog.themes_of(number)]
        return Text.assemble(styled("Themes: ", "quiet"), plain("; ".join(themes) or "none"))
